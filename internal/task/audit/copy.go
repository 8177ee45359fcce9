package audit

import (
	"io"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// ourCopy is our copy of an upstream, and what its content says of upstream's commits.
type ourCopy struct {
	side  *workspace.Side
	graph *graph
	atPin drift.Input

	// How our files compare with the pin.
	held            map[string]drift.Path    // By our path.
	edited          map[string]bool          // The upstream paths of those that are not upstream's own file at the pin.
	rewritten       map[string]bool          // And of those that the transforms change.
	differing       []string                 // Both of those together.
	differingPlaces object.Places            // The same, and the inputs of generators.
	lost            []string                 // The copies that have a row, and were deleted without a reason.
	secondCopies    map[string][]object.Blob // By our path, the other copies of it in our own repository that differ from it.

	// Caches for choosing the commits to judge. See edits.go.
	lines        map[string]lineSet            // By our path.
	edits        map[string]*evidence.Edited   // By our path.
	disabled     map[string]map[string]lineUse // By our path. See disabled.go.
	holders      map[string][]string           // By distinctive line, our edited or transformed files that have it. Nil until needed.
	overlaps     map[object.ID]overlap         // By upstream's blob.
	isOverlapped map[object.ID]bool            // Whether our edits overlap a commit.
	undoneAmong  map[string][]object.ID        // By a list of commits, those that our edits seem to undo.

	// The commits to judge, and the results.
	wanted []object.ID                   // Not judged yet.
	traced map[object.ID]bool            // The commits for which even files that we have not edited are read.
	judged map[object.ID]*changes.Commit // Nil for one that is still wanted.
	undone map[edit]string               // What takes some of a change back: the transforms, a comment around it, or a second copy.

	// What examining a fix has found. See fixes.go.
	whole        map[edit]bool // It is all there, among lines of our own.
	kept         map[edit]bool // Upstream took some of it back, and some of it stands.
	replacements map[edit]replacement
}

func readCopy(side *workspace.Side, g *graph) (*ourCopy, error) {
	atPin, err := side.At(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	atPin.All = true
	result, err := drift.Compare(atPin)
	if err != nil {
		return nil, err
	}
	c := &ourCopy{
		side: side, graph: g, atPin: atPin,
		held: map[string]drift.Path{}, edited: map[string]bool{}, rewritten: map[string]bool{}, secondCopies: map[string][]object.Blob{},
		disabled: map[string]map[string]lineUse{}, isOverlapped: map[object.ID]bool{}, undoneAmong: map[string][]object.ID{},
		traced: map[object.ID]bool{}, judged: map[object.ID]*changes.Commit{}, undone: map[edit]string{},
		whole: map[edit]bool{}, kept: map[edit]bool{}, replacements: map[edit]replacement{},
	}
	c.resetCaches()
	for _, p := range result.Paths {
		if !p.InScope() {
			continue
		}
		if p.State() == drift.UpstreamOnly && p.Recorded().Downstream.Exists() && !isNotes(p.Source) {
			c.lost = append(c.lost, p.Name)
		}
		if !p.Downstream.Exists() {
			continue
		}
		c.held[p.Name] = p
		// A patch file can undo a fix as any edit can.
		isPristine := p.Downstream.Blob == p.Expected.Blob && p.Patches() == nil
		if !p.HasOriginal() {
			isPristine = p.Finding == "" && p.IsVerbatim() && p.Recorded().Reason == ""
		}
		if !isPristine {
			c.edited[p.Source] = true
		}
		if p.HasOriginal() && p.Expected.Blob != p.Upstream.Blob {
			c.rewritten[p.Source] = true
		}
	}
	if err := c.readSecondCopies(); err != nil {
		return nil, err
	}
	c.differing = sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(c.edited)), maps.Keys(c.rewritten)))
	places := slices.Clone(c.differing)
	if len(side.Scope.Generators) > 0 {
		places = append(places, side.Folders()...)
	}
	c.differingPlaces = object.NewPlaces(places)
	return c, nil
}

// readSecondCopies finds those that another upstream of the config makes from our files. One that differs may lack a fix.
func (c *ourCopy) readSecondCopies() error {
	for _, scope := range c.side.Workspace.AllScopes {
		if !scope.SameRepository || c.side.Scope.SameRepository {
			continue
		}
		originals := only(slices.Sorted(maps.Keys(c.held)), func(path string) bool { return len(scope.Places(path)) > 0 })
		if len(originals) == 0 {
			continue
		}
		own, err := c.side.Workspace.Load(scope)
		if err != nil {
			return err
		}
		for _, path := range originals {
			for _, name := range own.CopiesOf(path) {
				second, err := own.Downstream.BlobAt(name)
				if err != nil {
					return err
				}
				if second.IsRegular() && second.Blob != c.held[path].Downstream.Blob {
					c.secondCopies[path] = append(c.secondCopies[path], second)
					c.edited[c.held[path].Source] = true
				}
			}
		}
	}
	return nil
}

// isAheadOfPin reports a commit that descends from the pin, so that no file of the pin has its change.
func (c *ourCopy) isAheadOfPin(commit object.ID) bool {
	return !c.isBehindPin(commit) && c.graph.descends(commit, c.atPin.Commit)
}

// hasEdits reports whether any file that we hold is not upstream's own at the pin.
func (c *ourCopy) hasEdits() bool { return len(c.edited) > 0 }

// isPristine reports whether we hold a file, and it is upstream's own at the pin.
func (c *ourCopy) isPristine(path string) bool {
	p, isHeld := c.held[path]
	return isHeld && !c.edited[p.Source]
}

// differs reports whether our edits or transforms change an upstream file.
func (c *ourCopy) differs(source string) bool { return c.edited[source] || c.rewritten[source] }

func (c *ourCopy) isBehindPin(commit object.ID) bool {
	return c.graph.contains(c.atPin.Commit, commit)
}

// trace wants commits, and has even our unedited files read for them, since upstream may have reverted one before the pin.
func (c *ourCopy) trace(commits ...object.ID) {
	c.want(commits...)
	for _, id := range commits {
		c.traced[id] = true
	}
}

// isAsPinned reports whether ancestry alone says if one of our files has a commit: we have not changed the file,
// and the commit is behind or ahead of the pin. One on another branch may have been ported.
func (c *ourCopy) isAsPinned(commit object.ID, path string) bool {
	isInLine := c.isBehindPin(commit) || c.isAheadOfPin(commit)
	return isInLine && !c.traced[commit] && c.isPristine(path) && !c.rewritten[c.held[path].Source]
}

// want notes commits that the content must be asked about.
func (c *ourCopy) want(commits ...object.ID) {
	for _, id := range commits {
		if _, isWanted := c.judged[id]; !isWanted {
			c.wanted = append(c.wanted, id)
			c.judged[id] = nil
		}
	}
}

// judgeWanted compares the copy with the commits that were wanted since the last call.
func (c *ourCopy) judgeWanted(progress io.Writer) error {
	if len(c.wanted) == 0 {
		return nil
	}
	c.resetCaches()
	// Newest first, git finds where their ancestors meet in one walk.
	slices.SortFunc(c.wanted, func(a, b object.ID) int { return c.graph.index[a] - c.graph.index[b] })
	commits, err := changes.Judge(c.side, c.wanted, changes.Options{Progress: progress, IsAsPinned: c.isAsPinned})
	if err != nil {
		return err
	}
	c.wanted = nil
	for i := range commits {
		c.judged[commits[i].ID] = &commits[i]
		if err := c.noteUndone(commits[i].ID); err != nil {
			return err
		}
	}
	return nil
}

// resetCaches drops what was read to choose the commits, which frees memory for judging them.
func (c *ourCopy) resetCaches() {
	c.edits, c.lines, c.overlaps, c.holders = map[string]*evidence.Edited{}, map[string]lineSet{}, map[object.ID]overlap{}, nil
}

func (c *ourCopy) noteUndone(commit object.ID) error {
	parent, child := c.graph.snapshots(commit)
	for _, f := range c.files(commit) {
		if f.State == changes.Open {
			continue
		}
		before, err := parent.File(f.Source)
		if err != nil {
			return err
		}
		after, err := child.File(f.Source)
		if err != nil {
			return err
		}
		why, err := c.whyVoid(f.Path, before, after)
		if unlessTooLarge(err) != nil {
			return err
		}
		if why != "" {
			c.undone[edit{commit, f.Path}] = why
		} else if err := c.noteSecondCopies(commit, f); unlessTooLarge(err) != nil {
			return err
		}
	}
	return nil
}

// whyVoid says what keeps a change from working in one of our files, whatever lines that has, or is "".
func (c *ourCopy) whyVoid(path string, before, after object.File) (string, error) {
	switch undone, err := changes.TransformsUndo(c.side, path, before, after); {
	case undone:
		return "our transforms undo some of it", err
	case err != nil:
		return "", err
	}
	if isDisabled, err := c.disables(path, before, after); err != nil || !isDisabled {
		return "", err
	}
	return "some of it is in a comment or under #if 0", nil
}

func (c *ourCopy) noteSecondCopies(commit object.ID, f changes.File) error {
	for _, second := range c.secondCopies[f.Path] {
		before, after, ours, err := c.versions(commit, f.Source, f.Path)
		if err != nil {
			return err
		}
		text, err := second.Bytes()
		if err != nil {
			return err
		}
		answer, err := evidence.Of(before, after, text)
		if answer.State != evidence.Present && !revertsNothing(before, ours, text) {
			c.undone[edit{commit, f.Path}] = "our second copy of it, " + quote.Path(second.Path) + ", has not followed"
			return err
		}
	}
	return nil
}

func (c *ourCopy) isJudged(commit object.ID) bool { return c.judged[commit] != nil }

// copiesOf returns the files that we hold of an upstream path.
func (c *ourCopy) copiesOf(source string) []string {
	return slices.DeleteFunc(append(c.side.CopiesOf(source), c.side.Scope.OutputsOf(source)...), func(path string) bool { return !c.holds(path) })
}

// holdsCodeOf reports whether we hold an upstream file, other than a changelog or a version file, which every release may change.
func (c *ourCopy) holdsCodeOf(source string) bool {
	return !isNotes(source) && !isVersionCode(source) && len(c.copiesOf(source)) > 0
}

func (c *ourCopy) holds(path string) bool { return c.held[path].Downstream.Exists() }

// versions returns an upstream file before and after a commit, as they would read at one of our paths, and our file there.
func (c *ourCopy) versions(commit object.ID, source, path string) (before, after, ours []byte, err error) {
	parent, child := c.graph.snapshots(commit)
	if before, err = c.expected(parent, source, path); err != nil {
		return nil, nil, nil, err
	}
	if after, err = c.expected(child, source, path); err != nil {
		return nil, nil, nil, err
	}
	ours, err = c.ourContent(path)
	return before, after, ours, err
}

// ourContent returns one of our files, or nil if it is no regular file.
func (c *ourCopy) ourContent(path string) ([]byte, error) {
	file := c.held[path].Downstream
	if !file.IsRegular() {
		return nil, nil
	}
	return c.side.Downstream.Content(file)
}

// expected returns an upstream file as it would read at one of our paths, or nil if it is no regular file.
func (c *ourCopy) expected(upstream object.Snapshot, source, path string) ([]byte, error) {
	file, err := upstream.File(source)
	if err != nil {
		return nil, err
	}
	return c.content(file, path)
}

func (c *ourCopy) content(file object.File, path string) ([]byte, error) {
	if !file.IsRegular() {
		return nil, nil
	}
	return c.side.ExpectedContent(path, file)
}

// compareDirectly asks whether our file has a commit's change, with no regard to upstream's other commits.
func (c *ourCopy) compareDirectly(commit object.ID, f changes.File) (evidence.Answer, error) {
	before, after, ours, err := c.versions(commit, f.Source, f.Path)
	if err != nil {
		return evidence.Answer{}, err
	}
	return evidence.Of(before, after, ours)
}
