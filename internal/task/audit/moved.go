package audit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// unlessMoved withdraws a safe finding if the fix changes code that upstream moved out of one of our files, and our copy has not followed.
// We then hold none of the fix's files, and still hold its code.
func (s *audited) unlessMoved(safe Finding, fix object.ID) (Finding, error) {
	if s.copy.isBehindPin(fix) && !s.copy.hasEdits() {
		return safe, nil
	}
	sources, err := s.changedPaths(fix)
	if err != nil {
		return safe, err
	}
	for _, source := range sources {
		if s.isAncillaryIn(fix, source) || s.copy.holdsFileOf(fix, source) {
			continue
		}
		if found, err := s.underFormerName(fix, source); err != nil || found.State.Fails() {
			return found, err
		}
		doubt := "%s changes code that upstream moved to %s, and that we still hold in %s"
		path, err := s.holderOf(fix, source)
		switch {
		case evidence.IsTooLarge(err):
			doubt = "%s changes %s, whose code upstream may have moved there from our %s, and they are too large to compare"
		case err != nil:
			return safe, err
		case path == "":
			continue
		case slices.ContainsFunc(s.Scope.Places(source), func(name string) bool { return slices.Contains(s.copy.lost, name) }):
			return s.doubtOfLost(safe), nil // It is we who moved it.
		}
		return Finding{State: Unclear, Paths: []string{path}, Evidence: fmt.Sprintf(doubt, s.name(fix), quote.Path(source), quote.Path(path))}, nil
	}
	return safe, nil
}

// holdsFileOf reports whether we hold a file that a commit changes. Only for a judged commit are the file's other names known.
func (c *ourCopy) holdsFileOf(commit object.ID, source string) bool {
	if !c.isJudged(commit) {
		return len(c.copiesOf(source)) > 0
	}
	return slices.ContainsFunc(c.judged[commit].Files, func(f changes.File) bool { return f.Source == source && c.holds(f.Path) })
}

// underFormerName returns a failing finding if a fix changes a file of ours that upstream has moved out of the mapped directories.
func (s *audited) underFormerName(fix object.ID, source string) (Finding, error) {
	if file, err := s.copy.atPin.Upstream.File(source); err != nil || file.Exists() || s.copy.isBehindPin(fix) {
		return Finding{}, err
	}
	name, err := s.nameAtPin(fix, source)
	if err != nil || name == "" {
		return Finding{}, err
	}
	found := Finding{State: Unclear, Paths: s.copy.copiesOf(name)}
	if len(found.Paths) == 0 {
		return Finding{}, nil
	}
	if all(found.Paths, s.copy.isPristine) && s.contains(fix, s.pin) {
		found.State = Affected
	}
	found.Evidence = fmt.Sprintf("%s changes %s, which we hold from before its move as %s", s.name(fix), quote.Path(source), quote.List(found.Paths))
	return found, nil
}

// holderOf returns our file with the code that a fix changes in a file that we lack, or "". In a file that once had it, a part of it is enough.
func (s *audited) holderOf(fix object.ID, source string) (string, error) {
	changed, err := s.formerFiles(fix, source)
	if err != nil {
		return "", err
	}
	for _, path := range changed {
		if holds, err := s.copy.holdsPassage(fix, source, path); holds || err != nil {
			return path, err
		}
	}
	return s.copy.findMovedCode(fix, source)
}

// formerFiles returns our files that upstream changed in the commits which made a file that we lack, and that the pin lacks too.
func (s *audited) formerFiles(fix object.ID, source string) (paths []string, err error) {
	if file, err := s.copy.atPin.Upstream.File(source); err != nil || file.Exists() || s.copy.isBehindPin(fix) {
		return nil, err
	}
	earlier, err := s.Log(history.Query{From: s.entry(fix).Parents, Not: []object.ID{s.pin}, Paths: []string{source}})
	if err != nil {
		return nil, err
	}
	for _, commit := range earlier {
		alongside, err := s.changedPaths(commit.ID)
		if err != nil {
			return nil, err
		}
		for _, other := range alongside {
			paths = append(paths, s.copy.copiesOf(other)...)
		}
	}
	return sortedSet(paths), nil
}

// holdsPassage reports whether one of our files has some of the lines around a commit's edits to another file.
func (c *ourCopy) holdsPassage(commit object.ID, source, path string) (bool, error) {
	passages, ours, err := c.passages(commit, source, path)
	for _, passage := range passages {
		answer, err := evidence.Of(nil, passage, ours)
		if err != nil || answer.State.HasSome() {
			return err == nil, err
		}
	}
	return false, err
}

// passages returns the lines around each of a commit's edits to a file, as they would read at one of our paths, and our file there.
func (c *ourCopy) passages(commit object.ID, source, path string) (passages [][]byte, ours []byte, err error) {
	before, after, ours, err := c.versions(commit, source, path)
	if err != nil {
		return nil, nil, err
	}
	hunks, err := merge.Diff(before, after)
	lines := slices.Collect(bytes.Lines(before))
	for _, hunk := range hunks {
		if hunk.OldLines > 0 {
			passages = append(passages, bytes.Join(lines[hunk.OldStart-1:][:hunk.OldLines], nil))
		}
	}
	return passages, ours, err
}

// findMovedCode returns a file of ours that has the code which a fix changes in a file that we lack, or "".
// It seeks no commit that moved the code, so it serves wherever that went, and on either side of the pin.
func (c *ourCopy) findMovedCode(fix object.ID, source string) (string, error) {
	then, _ := c.graph.snapshots(fix)
	if c.isBehindPin(fix) {
		then = c.atPin.Upstream
	}
	changed, err := object.Changed(c.atPin.Upstream, then, nil)
	if err != nil {
		return "", err
	}
	var paths []string
	for _, source := range sortedSet(slices.AppendSeq(changed, maps.Keys(c.edited))) {
		paths = append(paths, c.copiesOf(source)...)
	}
	return c.holderAmong(paths, fix, source, then)
}

// holderAmong returns the first of our files with code that a fix changes in another file, and that upstream's version of ours lacks.
func (c *ourCopy) holderAmong(paths []string, fix object.ID, source string, then object.Snapshot) (string, error) {
	if len(paths) == 0 {
		return "", nil
	}
	// One path stands for all in the choice of transforms, since this reads both versions of the file.
	texts, _, err := c.passages(fix, source, paths[0])
	if unlessTooLarge(err) != nil {
		return "", err
	}
	var passages []lineSet
	for _, text := range texts {
		passages = append(passages, distinctiveLines(text))
	}
	for _, path := range paths {
		if holds, err := c.holdsAlone(passages, path, then); holds || unlessTooLarge(err) != nil {
			return path, err
		}
	}
	return "", nil
}

// holderOfCrash returns a file of ours that names a function on the stack of a record's crash, or "".
// Such a record's fix was found by bisection, which ends on any commit that hides the crash.
func (c *ourCopy) holderOfCrash(record *osv.Record) (string, error) {
	if len(record.Crash) == 0 {
		return "", nil
	}
	for _, path := range slices.Sorted(maps.Keys(c.held)) {
		file := c.held[path].Downstream
		if !file.IsRegular() || isNotes(path) || isDocumentOrTest(c.held[path].Source) {
			continue
		}
		content, err := c.side.Downstream.Content(file)
		if err != nil {
			return path, unlessTooLarge(err)
		}
		if slices.ContainsFunc(record.Crash, func(function string) bool { return bytes.Contains(content, []byte(function)) }) {
			return path, nil
		}
	}
	return "", nil
}

// unlessTooLarge passes a huge file over. It serves the checks that only look for a reason to doubt.
func unlessTooLarge(err error) error {
	if evidence.IsTooLarge(err) {
		return nil
	}
	return err
}

// holdsAlone reports whether our file has a passage that upstream's version of it lacks. One that both have was always in both files, and has not moved.
func (c *ourCopy) holdsAlone(passages []lineSet, path string, upstream object.Snapshot) (bool, error) {
	held := c.held[path]
	if !held.Downstream.IsRegular() {
		return false, nil
	}
	ours, err := c.linesOf(path)
	if err != nil {
		return false, err
	}
	hasBeyond := func(theirs lineSet) bool {
		return slices.ContainsFunc(passages, func(passage lineSet) bool { return ours.hasMostOf(passage, theirs) })
	}
	if !hasBeyond(nil) {
		return false, nil
	}
	theirs, err := c.expected(upstream, held.Source, path)
	return err == nil && hasBeyond(distinctiveLines(theirs)), err
}

func (c *ourCopy) linesOf(path string) (lineSet, error) {
	if c.lines[path] == nil {
		ours, err := c.side.Downstream.Content(c.held[path].Downstream)
		if err != nil {
			return nil, err
		}
		c.lines[path] = distinctiveLines(lookalike.Body(path, ours)) // Unrelated files share their licence.
	}
	return c.lines[path], nil
}

// lineSet is the distinctive lines of a text, without the space around them.
type lineSet map[string]bool

func distinctiveLines(text []byte) lineSet {
	if merge.IsBinary(text) {
		return lineSet{}
	}
	return rename.LongLines(text)
}

// hasMostOf reports whether several of a passage's lines, and more than half, are in the set and not in another.
func (set lineSet) hasMostOf(passage, other lineSet) bool {
	const several = 3
	found := 0
	for line := range passage {
		if set[line] && !other[line] {
			found++
		}
	}
	return found >= several && 2*found > len(passage)
}
