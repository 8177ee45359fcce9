package audit

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// unlessMoved withdraws a safe finding if the fix changes code that upstream moved out of one of our files, and our copy has not followed.
// We then hold none of the fix's files, and still hold its code.
func (s *subject) unlessMoved(safe Finding, fix object.ID) (Finding, error) {
	if s.copy.isBehindPin(fix) && s.copy.isPlain() {
		return safe, nil
	}
	sources, err := s.changedPaths(fix)
	if err != nil {
		return safe, err
	}
	for _, source := range sources {
		isOurs := func(f changes.File) bool { return f.Source == source && s.copy.holds(f.Path) }
		if s.isAsideIn(fix, source) || slices.ContainsFunc(s.copy.judged[fix].Files, isOurs) {
			continue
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

// holderOf returns our file with the code that a fix changes in a file that we lack, or "". In a former home, a part of it is enough.
func (s *subject) holderOf(fix object.ID, source string) (string, error) {
	homes, err := s.formerHomes(fix, source)
	if err != nil {
		return "", err
	}
	for _, path := range homes {
		if holds, err := s.copy.holdsPassage(fix, source, path); holds || err != nil {
			return path, err
		}
	}
	return s.copy.stayedIn(fix, source)
}

// formerHomes returns our files that upstream changed in the commits which made a file that we lack, and that the pin lacks too.
func (s *subject) formerHomes(fix object.ID, source string) (paths []string, err error) {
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
func (c *copied) holdsPassage(commit object.ID, source, path string) (bool, error) {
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
func (c *copied) passages(commit object.ID, source, path string) (passages [][]byte, ours []byte, err error) {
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
