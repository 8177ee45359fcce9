package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// The maps and the pin depend on each other: the search for the origin needs to know each file's original, and
// which files we left out can only be told at the pin. So the maps are first drafted from the best of a few
// versions of upstream, and then worked out again at the commit that the search finds.

// Layout is what the content says about a place, beyond the maps.
type Layout struct {
	IsWorkedOut bool     // The maps come from the content, and not from flags.
	Own         []string // Our files at the place that have no original, and that the maps leave out.
	Restored    []string // Those of them that upstream once had, and deleted before the pin.
	// Amalgamations and Minified are files of ours that stem from upstream, but that no map can gate whole.
	Amalgamations, Minified []string
	// Strays are copies that the maps miss: from elsewhere in upstream than --from, or elsewhere here than the place.
	Strays []pairing.Pair
	// Newer is set if the copy is of a later version than any that upstream has.
	Newer pairing.Newer
}

// placing is the state of working the maps out.
type placing struct {
	*pairing.Match
	Layout
	version object.ID // The commit that the first maps were drafted from.
	options pairing.Options
}

// takesMapAtItsWord reports whether the flags say where the originals are. Globs do, since they start at upstream's root.
func (r *Request) takesMapAtItsWord() bool {
	return r.Map.From != "" || len(r.Map.Include)+len(r.Map.Exclude) > 0 || r.SameRepository
}

// draftMaps replaces the addition's one map with those that the content suggests. An empty place keeps it, so that a sync fills it.
func (d *draft) draftMaps() error {
	to := d.scope().Maps[0].To
	ours, err := d.ourFiles(to)
	if err != nil {
		return err
	}
	if len(ours.Files) == 0 {
		return d.needFolder(to)
	}
	d.showProgress(d.scope())
	_, isOneFile := ours.Files[to]
	place := to
	if isOneFile {
		place = object.Parent(to)
	}
	p := &placing{Layout: Layout{IsWorkedOut: true}, options: pairing.Options{OneFile: isOneFile, OnlyExisting: d.Map.OnlyExisting}}
	matcher := pairing.NewMatcher(ours, place)
	if d.Map.To == "" {
		if matcher, err = d.findPlace(p, matcher); err != nil {
			return err
		}
	}
	if p.Match == nil || p.HasCopy() {
		if err := d.searchVersions(p, matcher.Search); err != nil {
			return err
		}
	}
	switch hasPatches := len(d.addition.Transforms) > 0; {
	case p.HasCopy():
	case hasPatches && len(p.Pairs) == 0:
		return nil // The patches may be why nothing is alike.
	default:
		return d.noCopy(p.Match, to)
	}
	for _, pair := range p.Presumed() {
		p.Pairs[pair.Ours] = pair
	}
	d.placing = p
	return d.useMaps()
}

// ourFiles lists a place, without driftgate's own files. Where the copy is yet to be found, it also leaves out those of other upstreams.
func (d *draft) ourFiles(to string) (pairing.Tree, error) {
	snapshot, err := d.w.SnapshotFor(&baseline.Baseline{})
	if err != nil {
		return pairing.Tree{}, err
	}
	ours, err := pairing.List(snapshot, to)
	for _, name := range slices.Concat(d.w.OwnFiles(), d.w.PatchFiles(), []string{object.Join(to, ".gitkeep")}) {
		delete(ours.Files, name)
	}
	for _, scope := range d.w.AllScopes {
		delete(ours.Files, scope.Baseline)
		rows, _, _ := d.w.Baseline(scope) // One that cannot be read claims nothing.
		if rows == nil || d.Map.To != "" {
			continue
		}
		for row := range rows.Rows("") {
			if row.Upstream.Exists() {
				delete(ours.Files, row.Path)
			}
		}
	}
	return ours, err
}

// needFolder catches a mistyped place, which would otherwise get a second copy while the first stays ungated.
func (d *draft) needFolder(to string) error {
	if info, err := os.Stat(d.w.DiskPath(to)); err == nil && info.IsDir() {
		return nil
	}
	return fmt.Errorf("there is no %s here, counted from the repository's root; check the path, or leave it out to search for the copy, or add --from . to import upstream there", quote.Path(to))
}

// noCopy says why no map can be written.
func (d *draft) noCopy(match *pairing.Match, to string) error {
	const recipe = "add an [[upstream.generate]] table to " + drift.ConfigFile + " whose inputs are upstream's sources and whose run builds it, and run driftgate init"
	place := quote.Path(cmp.Or(to, "this repository"))
	if names := slices.Sorted(maps.Keys(match.Amalgamations)); len(names) > 0 {
		parts := match.Amalgamations[names[0]]
		return fmt.Errorf("%s is an amalgamation of %s of upstream's (%s), so no map fits; if upstream publishes it in an archive, use --archive, or else %s",
			quote.Path(names[0]), quote.Count(len(parts), "file"), quote.List(parts), recipe)
	}
	if names := match.Minified(); len(names) > 0 && to != "" {
		return fmt.Errorf("%s is minified, and upstream's repository has no such file; if it is built from that upstream, use --archive with the package that has it, or else %s", quote.Path(names[0]), recipe)
	}
	const cure = "check the URL and the path, or say where the originals are with --from"
	if len(match.Pairs) > 0 && to != "" {
		return fmt.Errorf("no code in %s is a copy of anything in %s, and only %s is alike; %s", place, d.Name, quote.List(slices.Sorted(maps.Keys(match.Pairs))), cure)
	}
	return fmt.Errorf("%s shares no file with %s; %s", place, d.Name, cure)
}

// findPlace narrows a matcher of the whole repository to the one folder that holds the copy, and notes the copies that lie elsewhere.
func (d *draft) findPlace(p *placing, matcher *pairing.Matcher) (*pairing.Matcher, error) {
	if err := d.searchVersions(p, matcher.Survey); err != nil || !p.HasCopy() {
		return matcher, err
	}
	place := p.Place()
	for _, name := range slices.Sorted(maps.Keys(p.Pairs)) {
		if pair := p.Pairs[name]; !object.Within(name, place) && pairing.IsCode(name) && !pair.ByPlace {
			p.Strays = append(p.Strays, pair)
		}
	}
	return matcher.Within(place), nil
}

// useMaps opens the draft under the maps that the pairs make.
func (d *draft) useMaps() error {
	p := d.placing
	d.Maps, d.sources = p.Maps(p.options), map[string]string{}
	for name, pair := range p.Pairs {
		d.sources[name] = pair.Theirs
	}
	if len(d.addition.Transforms) > 0 && len(d.Maps) == 1 {
		d.Maps[0].Include, d.Maps[0].Exclude = nil, nil // Patch files may add and delete files, and speak of the whole folder.
	}
	return d.open()
}

// settleMaps works the maps out again at the pin, and searches again for as long as that gives a file another original.
func (d *draft) settleMaps(side *workspace.Side, found *origin.Origin) (_ *workspace.Side, _ *origin.Origin, err error) {
	const mostRounds = 3
	p := d.placing
	if found.Method == origin.NoMatch {
		// The tracked ref has never had these files. The version that had them must do.
		d.At = p.version.String()
		if side, found, err = d.searchUncontested(); err != nil {
			return nil, nil, err
		}
	}
	for range mostRounds {
		searched, pin := d.sources, found.ID
		for _, name := range found.Unrelated {
			delete(searched, name)
		}
		if err := p.pairAtPin(side, found); err != nil {
			return nil, nil, err
		}
		if err := d.useMaps(); err != nil {
			return nil, nil, err
		}
		if maps.Equal(searched, d.sources) {
			break
		}
		if side, found, err = d.searchUncontested(); err != nil {
			return nil, nil, err
		}
		if found.ID == pin {
			break
		}
	}
	if len(p.Tie) > 0 {
		return nil, nil, fmt.Errorf("upstream's %s and %s fit the copy equally well; choose one with --from", quote.Always(cmp.Or(p.Tie[0], ".")), quote.Always(cmp.Or(p.Tie[1], ".")))
	}
	if p.IsMostlyAmalgamated() {
		// A sync would raise the version in its headers, and an audit go by that, while the code stays as it is.
		return nil, nil, d.noCopy(p.Match, d.Map.To)
	}
	p.Own = slices.DeleteFunc(p.Unpaired(), d.scope().Matches)
	p.Layout.Amalgamations, p.Layout.Minified = slices.Sorted(maps.Keys(p.Match.Amalgamations)), p.Match.Minified()
	if !found.SideBranch && side.HasHistory() {
		p.Newer, err = p.NewerThan(side.Upstream)
	}
	return side, found, err
}

// findPartsElsewhere notes our copies of what the maps leave out, such as headers in a shared include folder.
// A sync would leave them at the old version.
func (d *draft) findPartsElsewhere(side *workspace.Side) error {
	p := d.placing
	if d.Map.To == "" || p.options.OneFile {
		return nil // The whole repository has been searched, or nothing else is wanted.
	}
	missed, names := p.LeftOutCode(), map[string]bool{}
	for source := range missed.Files {
		names[path.Base(source)] = true
	}
	ours := pairing.Tree{Snapshot: side.Downstream, Files: map[string]object.File{}}
	files := object.Walk(side.Downstream, "", "", nil)
	for len(names) > 0 && files.Next() {
		name := string(files.Path)
		if names[path.Base(name)] && !slices.ContainsFunc(d.w.AllScopes, func(s *drift.Scope) bool { return s.Matches(name) }) {
			ours.Files[name] = files.File
		}
	}
	match, err := pairing.NewMatcher(ours, "").ByName(missed)
	for _, name := range slices.Sorted(maps.Keys(match.Pairs)) {
		if !slices.Contains(p.Own, name) {
			p.Strays = append(p.Strays, match.Pairs[name])
		}
	}
	return cmp.Or(files.Err(), err)
}

// pairAtPin pairs our files with the pin's. A file keeps its earlier original where history shows that it stems
// from another version of that, unless the pin has one that is as like.
func (p *placing) pairAtPin(side *workspace.Side, found *origin.Origin) error {
	pin, err := side.Source.Commit(found.ID)
	if err != nil {
		return err
	}
	theirs, err := pairing.List(pin.Snapshot, "")
	if err != nil {
		return err
	}
	earlier := p.Pairs
	p.Restored = nil
	if p.Match, err = p.With(theirs); err != nil {
		return err
	}
	// A file that upstream has deleted is one that we restored, unless other copies show that we have not come that far.
	isBehind := slices.ContainsFunc(slices.Collect(maps.Keys(found.Bases)), func(name string) bool { return theirs.Files[earlier[name].Theirs].Exists() })
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		pair := earlier[name]
		atPin, isPaired := p.Pairs[name]
		isAtPin, hasOlderBase := theirs.Files[pair.Theirs].Exists(), found.Bases[name].Exists()
		switch {
		case !hasFolder(pin.Snapshot, object.Parent(pair.Theirs)) && !hasOlderBase:
			// No map could start there.
		case isAtPin && hasOlderBase && (!isPaired || atPin.Likeness < pair.Likeness):
			p.Pairs[name] = pair
		case isPaired, p.Match.Amalgamations[name] != nil, slices.Contains(found.Unrelated, name):
		case isAtPin:
			if !pair.ByPlace && pairing.IsCode(name) {
				p.Pairs[name] = pair
			}
		case !hasOlderBase && !pair.ByPlace:
			p.Pairs[name] = pair // We took it from after the pin.
		case hasOlderBase && isBehind && hasFolder(pin.Snapshot, object.Parent(pair.Theirs)):
			p.Pairs[name] = pair
		case hasOlderBase:
			p.Restored = append(p.Restored, name)
		}
	}
	if len(p.Pairs) == 0 {
		p.Pairs = earlier
	}
	p.options.Awaited = found.Uncarried
	if found.ID == side.Commit {
		return nil
	}
	return p.AddLater(side.Upstream)
}

func hasFolder(snapshot object.Snapshot, folder string) bool {
	entry, _ := snapshot.Entry(folder) // Its trees have just been listed.
	return entry.Mode == object.Folder
}

// strays returns, for a map that the user gave, our files there that have no original but are copies of other files of upstream's.
func (d *draft) strays(side *workspace.Side, found *origin.Origin) (strays []pairing.Pair, err error) {
	if d.addition.SameRepository {
		return nil, nil
	}
	atPin, err := side.At(found.ID)
	if err != nil {
		return nil, err
	}
	atPin.All, atPin.AllowEmpty = true, true
	result, err := drift.Compare(atPin)
	ours := pairing.Tree{Snapshot: side.Downstream, Files: map[string]object.File{}}
	for _, p := range result.Paths {
		if p.HasOriginal() && p.State() == drift.DownstreamOnly && pairing.IsCode(p.Name) {
			ours.Files[p.Name] = p.Downstream
		}
	}
	if err != nil || len(ours.Files) == 0 {
		return nil, err
	}
	matcher, pairs := pairing.NewMatcher(ours, ""), map[string]pairing.Pair{}
	for _, version := range []object.Snapshot{side.Upstream, atPin.Upstream} { // They had no say in the pin, so they may be newer.
		theirs, err := pairing.List(version, "")
		if err != nil {
			return nil, err
		}
		match, err := matcher.ByName(theirs)
		if err != nil {
			return nil, err
		}
		maps.Copy(pairs, match.Pairs)
	}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if len(side.Scope.Places(pairs[name].Theirs)) == 0 {
			strays = append(strays, pairs[name])
		}
	}
	return strays, nil
}

// needSameShape refuses a map from a folder to a file of ours, or from a file to a folder. No file would be compared.
func needSameShape(in drift.Input) error {
	for _, m := range in.Scope.Maps {
		theirs, theirErr := in.Upstream.Entry(m.From)
		ours, ourErr := in.Downstream.Entry(m.To)
		switch from := quote.Always(cmp.Or(m.From, ".")); {
		case theirErr != nil, ourErr != nil:
			return errors.Join(theirErr, ourErr)
		case theirs.Mode == object.Folder && ours.IsRegular():
			return fmt.Errorf("upstream's %s is a directory, and our %s is a file; let from name that file's original", from, quote.Path(m.To))
		case theirs.IsRegular() && ours.Mode == object.Folder:
			return fmt.Errorf("upstream's %s is a file, and our %s is a directory; let to name the copy, as in %s", from, quote.Path(cmp.Or(m.To, ".")), quote.Path(object.Join(m.To, path.Base(m.From))))
		}
	}
	return nil
}
