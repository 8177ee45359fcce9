package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ourRename is a copy that we seem to hold under another name than the maps give it.
type ourRename struct{ old, new rename.End }

func (o ourRename) String() string {
	return fmt.Sprintf("we seem to have renamed %s to %s, and as omitted and local it would never get another fix", quote.Path(o.old.Name), quote.Path(o.new.Name))
}

// findOurRenames looks for the pairs of a missing copy and a file of our own, of which the request would record either.
func (r *recorder) findOurRenames(all, wanted []drift.Path) (map[string]ourRename, error) {
	if r.Kind == baseline.Deferred || r.Forget {
		return nil, nil
	}
	isNews := map[string]bool{}
	for i := range wanted {
		p := &wanted[i]
		saidSo := r.named[p.Name] && r.Kind != ""
		if oneSided := p.Upstream.Exists() != p.Downstream.Exists(); oneSided && !saidSo && isNewlyOneSided(p) {
			isNews[p.Name] = true
		}
	}
	if len(isNews) == 0 {
		return nil, nil
	}
	var missing, own []rename.End
	for i := range all {
		switch p := &all[i]; p.State() {
		case drift.UpstreamOnly:
			missing = append(missing, rename.End{Name: p.Name, Source: p.Source, File: lastHeld(p)})
		case drift.DownstreamOnly:
			own = append(own, rename.End{Name: p.Name, Source: p.Name, File: p.Downstream})
		default:
		}
	}
	news := func(ends []rename.End) []rename.End {
		return slices.DeleteFunc(slices.Clone(ends), func(end rename.End) bool { return !isNews[end.Name] })
	}
	outside, err := r.outsideTheScope(news(missing))
	if err != nil {
		return nil, err
	}
	found := map[string]ourRename{}
	err = cmp.Or(r.pairOurs(news(missing), slices.Concat(own, outside), found), r.pairOurs(rename.Plausible(news(own), missing), news(own), found))
	maps.DeleteFunc(found, func(name string, _ ourRename) bool { return !isNews[name] })
	return found, err
}

// isNewlyOneSided reports whether we have deleted a copy, or added a file, since the path's row was written.
func isNewlyOneSided(p *drift.Path) bool {
	row := undeferred(p.Recorded())
	if p.Downstream.Exists() {
		return isVacant(row)
	}
	return row.Downstream.Exists()
}

// lastHeld returns the copy that we had of a missing file, or else upstream's.
func lastHeld(p *drift.Path) drift.File { return cmp.Or(p.Recorded().Downstream, p.Upstream) }

// outsideTheScope returns our files that no map fits, and that have the content or the name of a missing copy.
func (r *recorder) outsideTheScope(missing []rename.End) (ends []rename.End, err error) {
	if len(missing) == 0 {
		return nil, nil
	}
	blobs, names := map[object.ID]bool{}, map[string]bool{}
	for _, end := range missing {
		blobs[end.File.Blob], names[path.Base(end.Name)] = true, true
	}
	walker := object.Walk(r.Downstream, "", "", nil)
	for walker.Next() {
		name := string(walker.Path)
		if alike := blobs[walker.File.Blob] || names[path.Base(name)]; alike && !r.Scope.Matches(name) {
			ends = append(ends, rename.End{Name: name, Source: name, File: walker.File})
		}
	}
	return ends, walker.Err()
}

func (r *recorder) pairOurs(missing, own []rename.End, found map[string]ourRename) error {
	pairs, err := rename.Similar(r.Downstream, missing, own)
	for i, j := range pairs {
		hasBody, bodyErr := rename.HasBody(r.Downstream, own[j])
		if err = cmp.Or(err, bodyErr); hasBody {
			pair := ourRename{missing[i], own[j]}
			found[pair.old.Name], found[pair.new.Name] = pair, pair
		}
	}
	return err
}
