package adopt

import (
	"cmp"
	"maps"
	"path"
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
	Beside   []string // Those of the others that may be its files too.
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
func (d *draft) draftFileMaps(find Find, snapshot object.Snapshot) error {
	p := &placing{Layout: Layout{IsWorkedOut: true}, options: pairing.Options{OneFile: true}}
	search := func(names []string) error {
		ours, err := treeOf(snapshot, names)
		if err != nil {
			return err
		}
		return d.searchVersions(p, pairing.NewMatcher(ours, find.Folder).Search)
	}
	if err := search(find.Only); err != nil {
		return err
	}
	if !p.HasCopy() {
		return d.noCopy(p.Match, find.Only[0])
	}
	more, err := copiesBeside(find, snapshot, p.Match)
	if err == nil && len(more) > 0 {
		err = search(slices.Concat(find.Only, more))
	}
	if err != nil {
		return err
	}
	d.placing = p
	return d.useMaps()
}

// copiesBeside returns the neighbours of a find whose content shows that they are from its upstream too.
// That may be huge, so only their namesakes and the neighbours of the known originals are read.
func copiesBeside(find Find, snapshot object.Snapshot, known *pairing.Match) (copies []string, err error) {
	ours, err := treeOf(snapshot, find.Beside)
	if err != nil {
		return nil, err
	}
	folders, names := map[string]bool{}, map[string]bool{}
	for _, pair := range known.Pairs {
		folders[object.Parent(pair.Theirs)] = true
	}
	for _, name := range find.Beside {
		names[path.Base(name)] = true
	}
	theirs := known.LeftOutCode()
	maps.DeleteFunc(theirs.Files, func(name string, _ object.File) bool { return !folders[object.Parent(name)] && !names[path.Base(name)] })
	match, err := pairing.NewMatcher(ours, find.Folder).With(theirs)
	for name, pair := range match.Pairs {
		if !pair.ByPlace {
			copies = append(copies, name)
		}
	}
	return copies, err
}

func treeOf(snapshot object.Snapshot, names []string) (tree pairing.Tree, err error) {
	tree = pairing.Tree{Snapshot: snapshot, Files: map[string]object.File{}}
	for _, name := range names {
		if tree.Files[name], err = snapshot.File(name); err != nil {
			break
		}
	}
	return tree, err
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
