package adopt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
)

// Find is a copy of which only the place is known, and a repository that it may be from.
type Find struct {
	Name     string
	Upstream string   // A URL, or a path from the root.
	Folder   string   // It holds the copy.
	Only     []string // The copy's files, if others lie beside them.
}

// TryFind plans the adoption of a find as init would, with maps from the content.
func (b *Batch) TryFind(find Find) (*Trial, error) {
	request := b.request(find.Name, find.Upstream)
	request.Map.To = cmp.Or(find.Folder, ".")
	d, err := b.draft(request)
	if err != nil {
		return nil, err
	}
	d.findsMaps = find.Only == nil
	if _, err := d.prepare(); err != nil {
		return nil, err
	}
	if find.Only != nil {
		if err := d.draftFileMaps(find, b.Files); err != nil {
			return nil, err
		}
	}
	return d.trial()
}

// TryPatches plans a find's trial again with a glob of patch files. The maps stay, since they say what we meant to hold.
func (b *Batch) TryPatches(plain *Trial, patches string) (*Trial, error) {
	d, err := b.draft(b.request(plain.draft.Request.Name, plain.draft.Request.Upstream, patches))
	if err != nil {
		return nil, err
	}
	d.Maps, d.sources = slices.Clone(plain.draft.Maps), plain.draft.sources
	if _, err := d.prepare(); err != nil {
		return nil, err
	}
	return d.trial()
}

func (d *draft) trial() (trial *Trial, err error) {
	trial = &Trial{draft: d}
	if trial.Adopted, err = d.adoptOwnFiles(); err != nil {
		return nil, err
	}
	if err := d.followReleases(&trial.Adopted); err != nil {
		return nil, err
	}
	return trial, trial.finish()
}

// draftFileMaps gives each file of a find a map of its own, so that none takes in a neighbour.
func (d *draft) draftFileMaps(find Find, snapshot object.Snapshot) (err error) {
	ours := pairing.Tree{Snapshot: snapshot, Files: map[string]object.File{}}
	for _, name := range find.Only {
		if ours.Files[name], err = snapshot.File(name); err != nil {
			return err
		}
	}
	p := &placing{Layout: Layout{IsWorkedOut: true}, options: pairing.Options{OneFile: true}}
	if err := d.searchVersions(p, pairing.NewMatcher(ours, find.Folder).Search); err != nil {
		return err
	}
	if !p.HasCopy() {
		return d.noCopy(p.Match, find.Only[0])
	}
	d.placing = p
	return d.useMaps()
}

// CopiesOf returns, by our path, the files anywhere in the project that stem from a repository's, each with its original.
func (b *Batch) CopiesOf(location string) (map[string]string, error) {
	d, err := b.draft(b.request(location, location))
	if err != nil {
		return nil, err
	}
	if err := d.open(); err != nil {
		return nil, err
	}
	ours, err := pairing.List(b.Files, "")
	originals := map[string]string{}
	// One version explains one copy well. Another copy may be of another.
	const mostVersions = 3
	for round := 0; err == nil && round < mostVersions && len(ours.Files) > 0; round++ {
		p := &placing{}
		if err = d.searchVersions(p, pairing.NewMatcher(ours, "").Survey); err != nil {
			break
		}
		for name, parts := range p.Match.Amalgamations {
			originals[name] = parts[0]
		}
		if !p.HasCopy() {
			break
		}
		for name, pair := range p.Pairs {
			originals[name] = pair.Theirs
		}
		maps.DeleteFunc(ours.Files, func(name string, _ object.File) bool { return originals[name] != "" })
	}
	return originals, err
}
