package mirror

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// This file finds copies that we hold under another name than the maps give them. As a file left out
// and a file of our own, such a copy would never get a fix, so no plan writes it down unasked.

// excludeFor spells a file as its map's exclude must, below from.
func excludeFor(scope *drift.Scope, end rename.End) string {
	for _, m := range scope.Maps {
		if below, isBelow := object.Below(end.Source, m.From); isBelow && object.Within(end.Name, m.To) {
			return glob.Literal(below)
		}
	}
	return ""
}

// findOurRenames pairs the missing copies with files of our own. News holds the paths that are about
// to be written down as one or the other, and each pair is returned under those of its names.
func findOurRenames(in *drift.Input, all []drift.Path, news map[string]bool) (map[string]cause.RenamedByUs, error) {
	found := map[string]cause.RenamedByUs{}
	if len(news) == 0 {
		return found, nil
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
	onlyNews := func(ends []rename.End) []rename.End {
		return slices.DeleteFunc(slices.Clone(ends), func(end rename.End) bool { return !news[end.Name] })
	}
	newlyMissing, newlyOwn := onlyNews(missing), onlyNews(own)
	outside, err := outsideTheScope(in, slices.DeleteFunc(slices.Clone(newlyMissing), func(end rename.End) bool {
		return !in.Baseline.Record(end.Name).Ours.Exists() // A file that we never held has not moved anywhere.
	}))
	if err != nil {
		return nil, err
	}
	elsewhere, err := amongRivals(in, all)
	if err != nil {
		return nil, err
	}
	if err := pairOurs(in, rename.Plausible(newlyOwn, missing), newlyOwn, found); err != nil {
		return nil, err
	}
	if err := pairOurs(in, newlyMissing, slices.Concat(own, outside, elsewhere), found); err != nil {
		return nil, err
	}
	err = pairOrphans(in, all, elsewhere, found)
	maps.DeleteFunc(found, func(name string, _ cause.RenamedByUs) bool { return !news[name] })
	return found, err
}

// pairOrphans finds the renamed copies of files that upstream has deleted. One that is recorded as ours is none.
// Own holds further files of ours.
func pairOrphans(in *drift.Input, all []drift.Path, own []rename.End, found map[string]cause.RenamedByUs) error {
	var gone []rename.End
	for i := range all {
		p := &all[i]
		if _, paired := found[p.Name]; paired || !isUnexplainedAndOneSided(p) {
			continue
		}
		switch record := p.Record(); p.State() {
		case drift.Absent:
			gone = append(gone, rename.End{Name: p.Name, Source: p.Source, File: cmp.Or(record.Ours, record.Base)})
		case drift.DownstreamOnly:
			own = append(own, rename.End{Name: p.Name, Source: p.Name, File: p.Downstream})
		default:
		}
	}
	orphans := map[string]cause.RenamedByUs{}
	err := pairOurs(in, gone, own, orphans)
	for name, pair := range orphans {
		pair.IsOrphan = true
		found[name] = pair
	}
	return err
}

// oneSidedNews returns the paths that the request would newly call omitted or local, without having said so.
func (r *recorder) oneSidedNews(wanted []drift.Path) map[string]bool {
	news := map[string]bool{}
	for i := range wanted {
		p := &wanted[i]
		saidSo := r.named[p.Name] && r.Kind != ""
		if !saidSo && r.Kind != baseline.Deferred && isUnexplainedAndOneSided(p) {
			news[p.Name] = true
		}
	}
	return news
}

// askAboutOurRenames keeps a change from being passed over because its file seems deleted.
func (p *planner) askAboutOurRenames(files []*file) error {
	news := map[string]bool{}
	for _, f := range files {
		isChanged := f.due || f.record.Deferred != nil
		if isChanged && !f.renamed() && f.State() != drift.DownstreamOnly && isUnexplainedAndOneSided(f.Path) {
			news[f.Name] = true
		}
	}
	renames, err := findOurRenames(&p.Input, p.result.Paths, news)
	for _, f := range files {
		switch renamed, found := renames[f.Name]; {
		case found && f.successor != nil:
			// Upstream's new file waits too, or it would come without our edits, and take their place.
			why := cause.RenamedByBoth{Old: f.Name, Ours: renamed.New, Theirs: f.successor.Name}
			f.ask(Leave, why)
			if f.successor.file != nil {
				f.successor.file.ask(Leave, why)
			}
		case found:
			f.ask(Leave, renamed)
		}
	}
	return err
}

// leaveOurRenames does the same for a pick, to which a deletion would seem carried already.
func (p *picker) leaveOurRenames(all []drift.Path, steps []Step) error {
	news := map[string]bool{}
	for _, f := range p.files {
		if f.State() == drift.UpstreamOnly && isUnexplainedAndOneSided(f.Path) {
			news[f.Name] = true
		}
	}
	renames, err := findOurRenames(&p.Input, all, news)
	for i, f := range p.files {
		if renamed, found := renames[f.Name]; found {
			steps[i] = f.open(Leave, renamed)
		}
	}
	return err
}

// isUnexplainedAndOneSided reports whether only one side holds a file, or did until upstream deleted it, and nobody has said why.
func isUnexplainedAndOneSided(p *drift.Path) bool {
	record := p.Record()
	mayHaveBeenHeld := record.Ours.Exists() || record.Kind == baseline.Unreviewed
	switch p.State() {
	case drift.DownstreamOnly:
		return record.IsVacant() || record.Kind == baseline.Unreviewed
	case drift.UpstreamOnly:
		return mayHaveBeenHeld
	case drift.Absent:
		return p.InScope() && record.Base.Exists() && mayHaveBeenHeld
	default:
		return false
	}
}

// lastHeld returns the copy that we had of a missing file, or else upstream's.
func lastHeld(p *drift.Path) drift.File { return cmp.Or(p.Record().Ours, p.Upstream) }

// outsideTheScope returns our files that no map fits, and that have the content or the name of a missing copy.
func outsideTheScope(in *drift.Input, missing []rename.End) (ends []rename.End, err error) {
	if len(missing) == 0 {
		return nil, nil
	}
	blobs, names := map[object.ID]bool{}, map[string]bool{}
	for _, end := range missing {
		blobs[end.File.Blob], names[path.Base(end.Name)] = true, true
	}
	walker := object.Walk(in.Downstream, "", "", nil)
	for walker.Next() {
		name := string(walker.Path)
		alike := blobs[walker.File.Blob] || names[path.Base(name)]
		if alike && !in.Scope.Matches(name) {
			ends = append(ends, rename.End{Name: name, Source: name, File: walker.File})
		}
	}
	return ends, walker.Err()
}

func pairOurs(in *drift.Input, missing, own []rename.End, found map[string]cause.RenamedByUs) error {
	pairs, err := rename.Similar(in.Downstream, missing, own)
	if err != nil {
		return err
	}
	for i, j := range pairs {
		hasBody, err := rename.HasBody(in.Downstream, own[j])
		if err != nil {
			return err
		}
		if old := missing[i]; hasBody {
			pair := cause.RenamedByUs{Old: old.Name, New: own[j].Name, Source: old.Source, Exclude: excludeFor(in.Scope, old), Upstream: in.Scope.Name, Pin: in.Baseline.PinAsRef()}
			found[pair.Old], found[pair.New] = pair, pair
		}
	}
	return nil
}

// RenamedCopies pairs the files that a comparison misses with files of our own, for a first baseline. Each pair stands under both of its names.
func RenamedCopies(in *drift.Input, result *drift.Result) (map[string]cause.RenamedByUs, error) {
	var missing, own []rename.End
	for _, p := range slices.Concat(result.Paths, result.Unlisted) {
		switch {
		case !p.HasOriginal(), p.Patches() != nil:
		case p.Upstream.Exists() && !p.Downstream.Exists():
			missing = append(missing, rename.End{Name: p.Name, Source: p.Source, File: p.Upstream})
		case p.State() == drift.DownstreamOnly:
			own = append(own, rename.End{Name: p.Name, Source: p.Name, File: p.Downstream})
		}
	}
	elsewhere, err := amongRivals(in, result.Paths)
	if err != nil {
		return nil, err
	}
	own = append(own, elsewhere...)
	missing = rename.Plausible(own, missing)
	found := map[string]cause.RenamedByUs{}
	return found, pairOurs(in, missing, rename.Plausible(missing, own), found)
}

// amongRivals returns our files in the maps that another upstream owns although it has no original for them, and nobody has called our own.
func amongRivals(in *drift.Input, listed []drift.Path) (ends []rename.End, err error) {
	if len(in.Rivals) == 0 {
		return nil, nil
	}
	isListed := map[string]bool{}
	for i := range listed {
		isListed[listed[i].Name] = true
	}
	isExplained := func(name string) bool {
		for _, rival := range in.Rivals {
			if rival.Baseline != nil && rival.Baseline.Record(name).Kind == baseline.Local {
				return true
			}
		}
		return isListed[name] || in.HasRivalOriginal(name) || !in.Baseline.Record(name).IsVacant()
	}
	files := object.Walk(in.Downstream, "", "", object.NewPlaces(in.Scope.Copies()).Overlap)
	for files.Next() {
		if name := string(files.Path); in.Scope.Matches(name) && !isExplained(name) {
			ends = append(ends, rename.End{Name: name, Source: name, File: files.File})
		}
	}
	return ends, files.Err()
}
