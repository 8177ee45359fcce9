package audit

import (
	"bytes"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// stayedIn returns a file of ours that has the code which a fix changes in a file that we lack, or "".
// It seeks no commit that moved the code, so it serves wherever that went, and on either side of the pin.
func (c *copied) stayedIn(fix object.ID, source string) (string, error) {
	then, _ := c.graph.snapshots(fix)
	if c.isBehindPin(fix) {
		then = c.atPin.Upstream
	}
	homes, err := object.Changed(c.atPin.Upstream, then, nil)
	if err != nil {
		return "", err
	}
	var paths []string
	for _, home := range sortedSet(slices.AppendSeq(homes, maps.Keys(c.edited))) {
		paths = append(paths, c.copiesOf(home)...)
	}
	if len(paths) == 0 {
		return "", nil
	}
	// One path stands for all in the choice of transforms, since this reads both versions of the file.
	texts, _, err := c.passages(fix, source, paths[0])
	var passages []lineSet
	for _, text := range texts {
		passages = append(passages, tellingLines(text))
	}
	for _, path := range paths {
		if holds, err := c.holdsAlone(passages, path, then); holds || unlessTooLarge(err) != nil {
			return path, err
		}
	}
	return "", unlessTooLarge(err)
}

// unlessTooLarge passes a huge file over. It serves the checks that only look for a reason to doubt.
func unlessTooLarge(err error) error {
	if evidence.IsTooLarge(err) {
		return nil
	}
	return err
}

// holdsAlone reports whether our file has a passage that upstream's version of it lacks. One that both have is a twin, and has not moved.
func (c *copied) holdsAlone(passages []lineSet, path string, upstream object.Snapshot) (bool, error) {
	held := c.held[path]
	if !held.Downstream.IsRegular() {
		return false, nil
	}
	if c.lines[path] == nil {
		ours, err := c.side.Downstream.Content(held.Downstream)
		if err != nil {
			return false, err
		}
		c.lines[path] = tellingLines(lookalike.Body(path, ours)) // Unrelated files share their licence.
	}
	hasBeyond := func(theirs lineSet) bool {
		return slices.ContainsFunc(passages, func(passage lineSet) bool { return c.lines[path].hasMostOf(passage, theirs) })
	}
	if !hasBeyond(nil) {
		return false, nil
	}
	theirs, err := c.expected(upstream, held.Source, path)
	return err == nil && hasBeyond(tellingLines(theirs)), err
}

// lineSet is the telling lines of a text, without the space around them.
type lineSet map[string]bool

func tellingLines(text []byte) lineSet {
	const shortest = 8 // A brace or a "break;" is everywhere.
	set := lineSet{}
	if merge.IsBinary(text) {
		return set
	}
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) >= shortest {
			set[string(line)] = true
		}
	}
	return set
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
