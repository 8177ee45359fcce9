package changes

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// errNoLines marks a file that cannot be compared line by line.
var errNoLines = errors.New("it has no lines")

// judge returns a tally for each step.
func (c copyOf) judge() ([]evidence.Tally, error) {
	if !c.file.Exists() {
		return c.eachStep(c.judgeVacant), nil
	}
	tallies, err := c.judgeLines()
	if errors.Is(err, errNoLines) || evidence.IsTooLarge(err) {
		tallies, err = c.eachStep(c.judgeWhole), nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", quote.Path(c.path), err)
	}
	for n, s := range c.steps {
		if !s.After.Exists() {
			tallies[n] = c.judgeDeletion(s)
			continue
		}
		tallies[n].Add(c.judgeName(s))
		tallies[n].Add(c.judgeMode(s))
	}
	return tallies, nil
}

func (c copyOf) eachStep(judge func(step) evidence.Tally) []evidence.Tally {
	tallies := make([]evidence.Tally, len(c.steps))
	for n, s := range c.steps {
		tallies[n] = judge(s)
	}
	return tallies
}

func (c copyOf) judgeVacant(s step) evidence.Tally {
	isGone := !c.newest.Exists() && !c.isOnlyOnABranch()
	switch filled := c.side.Filled(c.path, s.After); {
	case filled != nil:
		return c.judgeSubmodule(s, filled)
	case !s.After.Exists():
		return evidence.Fact(evidence.Present, "no longer has the file")
	case isGone:
		return evidence.Fact(evidence.Present, "no longer has the file, which upstream later deleted")
	}
	return evidence.Fact(evidence.Absent, "lacks the file")
}

// judgeSubmodule is for a submodule whose files we hold. Only the upstream of their folder can say which commit they are.
func (c copyOf) judgeSubmodule(s step, filled *drift.FilledSubmodule) evidence.Tally {
	switch commit := object.Short(filled.Commit); {
	case filled.IsPinnedThere:
		return evidence.Fact(evidence.Present, "has the submodule's commit "+commit+" from the upstream "+quote.Always(filled.Upstream))
	case s.inPin && filled.Upstream == "":
		return evidence.Fact(evidence.Unclear, "has a submodule's files, and nothing shows that they have its commit "+commit)
	default:
		return evidence.Fact(evidence.Absent, "has a submodule's files from before its commit "+commit)
	}
}

func (c copyOf) judgeDeletion(s step) evidence.Tally {
	if c.isVersion(c.later(s)) {
		return evidence.Fact(evidence.Present, "has the file as upstream later put it back")
	}
	return evidence.Fact(evidence.Absent, "still has the file")
}

func (c copyOf) judgeLines() ([]evidence.Tally, error) {
	ours, err := c.side.Downstream.Content(c.file)
	if err != nil {
		return nil, err
	}
	if !c.file.IsRegular() || merge.IsBinary(ours) {
		return nil, errNoLines
	}
	expected, err := c.side.Expected(c.path, c.newest)
	if err != nil {
		return nil, err
	}
	if unresolved, err := c.hasMarkers(ours); err != nil || unresolved {
		// Between its markers, a conflict holds all of upstream's lines.
		return c.eachStep(func(step) evidence.Tally { return evidence.Fact(evidence.Unclear, "holds conflict markers") }), err
	}
	past := evidence.History{Read: c.read, Pin: c.pinned}
	for _, v := range c.versions {
		past.Versions = append(past.Versions, textOf(v.File))
	}
	steps := make([]evidence.Step, len(c.steps))
	for n, s := range c.steps {
		steps[n] = evidence.Step{Before: textOf(s.Before), After: textOf(s.After), InPin: s.inPin, Passed: s.inPin || expected.Blob == c.file.Blob}
		steps[n].Earlier, steps[n].Later = c.divide(s)
	}
	tallies, err := evidence.Trace(ours, past, steps)
	for n := 0; n < len(tallies) && err == nil; n++ {
		if s := c.steps[n]; !s.After.IsRegular() {
			tallies[n] = c.judgeWhole(s)
		} else if tallies[n] == (evidence.Tally{}) && s.Before.Blob != s.After.Blob {
			tallies[n], err = c.judgeWithoutTrace(s)
		}
	}
	return tallies, err
}

// judgeWithoutTrace is for a change that the transforms level out, or for a file that is new and empty.
func (c copyOf) judgeWithoutTrace(s step) (evidence.Tally, error) {
	if undone, err := TransformsUndo(c.side, c.path, s.Before, s.After); undone || err != nil {
		return evidence.Fact(evidence.Unclear, "has transforms that undo the change"), err
	}
	return evidence.Fact(evidence.Present, "has the file, and the change leaves no line to look for"), nil
}

// hasMarkers reports whether our copy holds conflict markers that upstream's file does not itself have.
func (c copyOf) hasMarkers(ours []byte) (bool, error) {
	if merge.Markers(ours) == 0 {
		return false, nil
	}
	theirs, err := c.read(textOf(c.newest))
	return merge.Markers(ours) > merge.Markers(theirs), err
}

// textOf takes a symlink or a submodule for an empty file.
func textOf(file object.File) object.ID {
	if !file.IsRegular() {
		return object.ID{}
	}
	return file.Blob
}

func (c copyOf) read(blob object.ID) ([]byte, error) {
	if blob.IsZero() {
		return nil, nil
	}
	return c.side.ExpectedContent(c.path, object.File{Blob: blob, Mode: object.Regular})
}

// judgeWhole is for a file without lines, which either is one of upstream's versions or says nothing.
func (c copyOf) judgeWhole(s step) evidence.Tally {
	earlier, _ := c.divide(s)
	switch {
	case s.Before.Blob == s.After.Blob:
		return evidence.Tally{}
	case c.file.Blob == s.After.Blob:
		return evidence.Fact(evidence.Present, "equals the changed file")
	case c.file.Blob == s.Before.Blob, c.isVersion(c.versions[:earlier]):
		return evidence.Fact(evidence.Absent, "equals an earlier version of the file")
	case c.isVersion(c.later(s)):
		return evidence.Fact(evidence.Present, "equals a later version of the file")
	}
	return evidence.Fact(evidence.Unclear, "is none of upstream's versions, and has no lines to compare")
}

func (c copyOf) later(s step) []version {
	_, later := c.divide(s)
	return c.versions[later:]
}

func (c copyOf) isVersion(versions []version) bool {
	return slices.ContainsFunc(versions, func(v version) bool { return v.Blob == c.file.Blob })
}

func (c copyOf) judgeName(s step) evidence.Tally {
	switch {
	case s.RenamedFrom == "":
		return evidence.Tally{}
	case slices.Index(c.names, c.source) < slices.Index(c.names, s.Path):
		return evidence.Fact(evidence.Absent, "still has the name from before the move to "+quote.Path(s.Path))
	}
	return evidence.Fact(evidence.Present, "has followed the move to "+quote.Path(s.Path))
}

func (c copyOf) judgeMode(s step) evidence.Tally {
	isOurMode := func(v version) bool { return v.Mode == c.file.Mode }
	switch {
	case !s.Before.Exists(), s.Before.Mode == s.After.Mode:
		return evidence.Tally{}
	case c.file.Mode == s.After.Mode:
		return evidence.Fact(evidence.Present, "has the mode "+s.After.Mode.String())
	case slices.ContainsFunc(c.later(s), isOurMode):
		return evidence.Fact(evidence.Present, "has the mode that upstream later gave the file")
	}
	return evidence.Fact(evidence.Absent, "lacks the mode "+s.After.Mode.String())
}

// TransformsUndo reports whether the transforms of one of our paths take back some of a change to its original, below the header.
// Both versions pass through them before they are compared with our copy, so nothing else would miss those lines.
func TransformsUndo(side *workspace.Side, path string, before, after object.File) (bool, error) {
	if len(side.Scope.Transforms) == 0 || !before.IsRegular() || !after.IsRegular() {
		return false, nil
	}
	old, err := side.Upstream.Content(before)
	if err != nil {
		return false, err
	}
	now, err := side.Upstream.Content(after)
	if err != nil {
		return false, err
	}
	rewritten := side.Scope.Transform(path, now)
	if bytes.Equal(rewritten, now) {
		return false, nil
	}
	theirs, expected := countLines(path, now), countLines(path, rewritten)
	added := theirs.beyond(countLines(path, old))
	stillAdded := expected.beyond(countLines(path, side.Scope.Transform(path, old)))
	// A change also vanishes where upstream does what a transform did. Then we have its lines.
	return stillAdded.total() < added.total() && added.beyond(expected).total() > 0, nil
}

// lineCounts says how often a text has each line, without regard to the space around it.
type lineCounts map[string]int

func countLines(path string, content []byte) lineCounts {
	counts := lineCounts{}
	for line := range bytes.Lines(lookalike.Body(path, content)) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			counts[string(line)]++
		}
	}
	return counts
}

func (c lineCounts) beyond(other lineCounts) lineCounts {
	more := lineCounts{}
	for line, count := range c {
		if count > other[line] {
			more[line] = count - other[line]
		}
	}
	return more
}

func (c lineCounts) total() (sum int) {
	for _, count := range c {
		sum += count
	}
	return sum
}

// plainlyLacks returns the commits whose change to this file ids alone show to be lacking.
//
// A copy that is byte for byte a version of upstream's lacks each change that builds on that version, unless upstream
// comes back to it. That holds whatever single lines suggest, so a count of states and a listing agree.
// The shortcut is not taken for a copy with transforms, an upstream with generators, or a commit that one of ours names.
func (c copyOf) plainlyLacks(namedBy map[string]string) map[object.ID]bool {
	if !c.file.Exists() || len(c.side.Scope.Generators) > 0 || len(c.side.Scope.RulesFor(c.path)) > 0 {
		return nil
	}
	buildsOnOurs := map[object.ID]bool{c.file.Blob: true}
	for _, change := range c.past {
		if change.After.Blob == c.file.Blob && change.Before.Blob != c.file.Blob {
			return nil
		}
		if buildsOnOurs[change.Before.Blob] && change.After.Exists() {
			buildsOnOurs[change.After.Blob] = true
		}
	}
	lacks := map[object.ID]bool{}
	for _, s := range c.steps {
		isEdit := s.Before.Blob != s.After.Blob && s.Before.Mode == c.file.Mode
		lacks[s.commit.ID] = isEdit && buildsOnOurs[s.Before.Blob] && !s.inPin && namedBy[s.commit.ID.String()] == ""
	}
	return lacks
}
