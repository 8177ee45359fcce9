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
	side            *workspace.Side
	graph           *graph
	atPin           drift.Input
	held            map[string]drift.Path       // By our path, as they compare with the pin.
	edited          map[string]bool             // The upstream paths of those that are not upstream's own file at the pin.
	rewritten       map[string]bool             // And of those that the transforms change.
	differing       []string                    // Both of those together.
	differingPlaces object.Places               // The same, and the inputs of generators.
	lost            []string                    // The copies that a row records, and that are gone without a word.
	lines           map[string]lineSet          // By our path, of the files that were searched for moved code.
	edits           map[string]*evidence.Edited // By our path, of those that were held against a commit.
	holders         map[string][]string         // By distinctive line, our edited or transformed files that have it. It is filled when first needed.
	overlaps        map[object.ID]overlap       // By upstream's blob.
	met             map[object.ID]bool          // Whether our edits meet a commit.
	opposed         map[string][]object.ID      // By a list of commits, those that they seem to undo.
	wanted          []object.ID
	traced          map[object.ID]bool // The wanted commits for which even files that we have not edited are read.
	judged          map[object.ID]*changes.Commit
	undone          map[edit]string          // What takes some of it back: the transforms, or a second copy.
	seconds         map[string][]object.Blob // By our path, the other copies of it in our own repository that differ from it.
	// What examining a fix has found.
	whole        map[edit]bool // It is all there, among lines of our own.
	kept         map[edit]bool // Upstream took some of it back, and some of it stands.
	replacements map[edit]replacement
}

func readCopy(side *workspace.Side, h *graph) (*ourCopy, error) {
	atPin, err := side.At(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	atPin.All = true
	result, err := drift.Compare(atPin)
	if err != nil {
		return nil, err
	}
	c := &ourCopy{side: side, graph: h, atPin: atPin, held: map[string]drift.Path{}, edited: map[string]bool{}, judged: map[object.ID]*changes.Commit{},
		edits: map[string]*evidence.Edited{}, overlaps: map[object.ID]overlap{}, met: map[object.ID]bool{}, opposed: map[string][]object.ID{}, traced: map[object.ID]bool{},
		rewritten: map[string]bool{}, undone: map[edit]string{}, seconds: map[string][]object.Blob{}, lines: map[string]lineSet{}, whole: map[edit]bool{}, kept: map[edit]bool{}, replacements: map[edit]replacement{}}
	for _, p := range result.Paths {
		if isLost(&p) {
			c.lost = append(c.lost, p.Name)
		}
		if !p.InScope() || !p.Downstream.Exists() {
			continue
		}
		c.held[p.Name] = p
		// A patch file can undo a fix as any edit can.
		isPlain := p.Downstream.Blob == p.Expected.Blob && p.Patches() == nil
		if !p.HasOriginal() {
			isPlain = p.Finding == "" && p.IsVerbatim() && p.Recorded().Reason == ""
		}
		if !isPlain {
			c.edited[p.Source] = true
		}
		if p.HasOriginal() && p.Expected.Blob != p.Upstream.Blob {
			c.rewritten[p.Source] = true
		}
	}
	return c, nil
}

func (c *ourCopy) noteDiffering() {
	c.differing = sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(c.edited)), maps.Keys(c.rewritten)))
	places := slices.Clone(c.differing)
	if len(c.side.Scope.Generators) > 0 {
		places = append(places, c.side.Folders()...)
	}
	c.differingPlaces = object.NewPlaces(places)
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
					c.seconds[path], c.edited[c.held[path].Source] = append(c.seconds[path], second), true
				}
			}
		}
	}
	return nil
}

func isLost(p *drift.Path) bool {
	return p.InScope() && p.State() == drift.UpstreamOnly && p.Recorded().Downstream.Exists() && !isNotes(p.Source)
}

// isAheadOfPin reports a commit that descends from the pin, so that no file of the pin has its change.
func (c *ourCopy) isAheadOfPin(commit object.ID) bool {
	return !c.isBehindPin(commit) && c.graph.descends(commit, c.atPin.Commit)
}

// isPlain reports whether every file that we hold is upstream's own at the pin.
func (c *ourCopy) isPlain() bool { return len(c.edited) == 0 }

// arePlain is isPlain for some of our files.
func (c *ourCopy) arePlain(paths []string) bool {
	return all(paths, func(path string) bool {
		p, isHeld := c.held[path]
		return isHeld && !c.edited[p.Source]
	})
}

func (c *ourCopy) isBehindPin(commit object.ID) bool {
	return c.graph.contains(c.atPin.Commit, commit)
}

// trace is want for a commit that no version vouches for, so that upstream may have taken it back before the pin.
func (c *ourCopy) trace(commits ...object.ID) {
	c.want(commits...)
	for _, id := range commits {
		c.traced[id] = true
	}
}

// isAsPinned reports a file that we have not edited, and a commit that the pin has or lacks for certain. One on another branch may have been ported.
func (c *ourCopy) isAsPinned(commit object.ID, path string) bool {
	isInLine := c.isBehindPin(commit) || c.isAheadOfPin(commit)
	return isInLine && !c.traced[commit] && c.arePlain([]string{path}) && !c.rewritten[c.held[path].Source]
}

// want notes commits that the content must be asked about.
func (c *ourCopy) want(commits ...object.ID) {
	for _, id := range commits {
		if _, isWanted := c.judged[id]; !isWanted {
			c.wanted, c.judged[id] = append(c.wanted, id), nil
		}
	}
}

// judgeWanted compares the copy with the commits that were wanted since the last call.
func (c *ourCopy) judgeWanted(progress io.Writer) error {
	if len(c.wanted) == 0 {
		return nil
	}
	c.forget()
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

// forget drops what was read to choose the commits, and makes room for the listing that judges them.
func (c *ourCopy) forget() {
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
		undone, err := changes.TransformsUndo(c.side, f.Path, before, after)
		if unlessTooLarge(err) != nil {
			return err
		}
		if undone {
			c.undone[edit{commit, f.Path}] = "our transforms undo some of it"
		} else if err := c.noteSecondCopies(commit, f); unlessTooLarge(err) != nil {
			return err
		}
	}
	return nil
}

func (c *ourCopy) noteSecondCopies(commit object.ID, f changes.File) error {
	for _, second := range c.seconds[f.Path] {
		before, after, ours, err := c.versions(commit, f.Source, f.Path)
		if err != nil {
			return err
		}
		text, err := second.Bytes()
		if err != nil {
			return err
		}
		answer, err := evidence.Of(before, after, text)
		if answer.State != evidence.Present && !goesNoStepBack(before, ours, text) {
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

// holdsCodeOf is false for a file that every release may change.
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
	if file := c.held[path].Downstream; file.IsRegular() {
		ours, err = c.side.Downstream.Content(file)
	}
	return before, after, ours, err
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
