package evidence

import (
	"slices"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Finding a change in a copy. Upstream's file before the change and after it are each matched
// with the copy, line by line. Then every line of every edit gets a state.
//
// An added line is present if it has a partner in the copy that the old version does not explain
// better, and if that partner is there by more than chance: the edit stands beside one of its
// neighbours, or brings enough new lines to be known anywhere. A removed line is missing (the
// removal is) if the copy still has it, wherever that is. Where the copy has local lines in the
// place of an edit, they may be the change in other words, so the lines are unclear unless
// something else decides. Last, the braces and blanks that are not plainly missing are ignored
// in any edit that has weightier lines.

// lineState is what one added or removed line says about the copy.
type lineState uint8

const (
	lineIgnored lineState = iota // It says nothing that the rest of its edit does not say better.
	linePresent                  // An added line is there, or a removed one is gone.
	lineMissing                  // An added line is not in its place, or a removed one survives.
	lineUnclear                  // The copy has local lines there, or lacks the whole passage.

	// Only upstream's history tells these.
	lineRewrittenUpstream // The copy has what upstream later made of the line.
	lineReplacedUpstream  // The copy has newer lines of upstream's in its place, among local ones.
	lineRevertedUpstream  // The copy lacks it, and upstream later reverted it.
	lineRevertFollowed    // The same, and the copy has followed upstream past the revert.
	linePredatesChange    // The copy only seems to have it, being older than the change that this one reverts.
	lineStates
)

func (s lineState) isMissingOrUnclear() bool { return s == lineMissing || s == lineUnclear }

// finding is an edit with a state for each of its lines.
type finding struct {
	merge.Edit
	removed, added []lineState
	isProven       bool
}

const (
	// near is how many other lines may lie between a line and its neighbour.
	near = 3
	// blockLines is how many new, distinctive lines do not come together by chance.
	blockLines = 3
)

// find gives each line of the change a state. Edits that are proven have their added lines.
func (c *change) find(proven map[merge.Edit]bool) []finding {
	findings := make([]finding, len(c.edits))
	held := make([]bool, c.after.len())
	for n, e := range c.edits {
		findings[n] = finding{e, make([]lineState, e.Old.Len()), make([]lineState, e.New.Len()), proven[e]}
		if proven[e] {
			fill(held[e.New.Start:e.New.End], true)
		} else {
			c.markHeld(e, held[e.New.Start:e.New.End])
		}
	}
	for _, f := range findings {
		c.judgeRemoved(f, held)
		c.judgeAdded(f, held)
		if f.isProven {
			fill(f.added, linePresent)
		}
		c.ignoreTrivial(f)
	}
	return findings
}

func fill[T lineState | bool](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

// markHeld marks the added lines that the copy has, and not by chance.
func (c *change) markHeld(e merge.Edit, held []bool) {
	inPlace := c.newLinesInCopy(e) >= blockLines || c.isAttached(e)
	for i := range held {
		held[i] = inPlace && c.hasAdded(e.New.Start+i)
	}
}

// hasAdded reports whether an added line has a partner that no unchanged line accounts for.
func (c *change) hasAdded(line int) bool {
	at := c.after.at(line)
	if at == nowhere {
		return false
	}
	switch was := c.before.fromCopy[at]; {
	case was == nowhere:
		return true
	case c.removed[was]:
		return c.bias(at) >= 0
	}
	return c.bias(at) > 0
}

// bias is for a line of the copy that both versions have. It is positive if
// the line reads as it does in after, or stands as it does there, and negative for before.
func (c *change) bias(at int) int {
	id, was, now := c.copy.IDs[at], c.before.IDs[c.before.fromCopy[at]], c.after.IDs[c.after.fromCopy[at]]
	switch {
	case was != now && id == now:
		return 1
	case was != now && id == was:
		return -1
	}
	return int(c.after.runLength[at] - c.before.runLength[at])
}

// isNew reports a distinctive line of after that before has nowhere.
func (c *change) isNew(line int) bool {
	return c.after.weight(line) == distinctive && c.before.count(c.after.keys[line]) == 0
}

func (c *change) newLinesInCopy(e merge.Edit) (count int) {
	for i := e.New.Start; i < e.New.End; i++ {
		if c.isNew(i) && c.hasAdded(i) {
			count++
		}
	}
	return count
}

// isAttached reports whether the copy has an edit's added lines beside the line above them or the line below.
func (c *change) isAttached(e merge.Edit) bool {
	first, last, heaviest := nowhere, nowhere, c.after.heaviest(e.New)
	for i := e.New.Start; i < e.New.End; i++ {
		if c.after.weight(i) == heaviest && c.hasAdded(i) {
			last = i
			if first == nowhere {
				first = i
			}
		}
	}
	if first == nowhere {
		return false
	}
	above, below := c.pairedAround(e.New)
	return c.areNeighbours(above, first) || c.areNeighbours(last, below)
}

// pairedAround returns the nearest lines of after, above s and below it, that are
// not blank and have a partner. Either may be just outside the file.
func (c *change) pairedAround(s merge.Span) (above, below int) {
	above, below = -1, c.after.len()
	if n, _ := slices.BinarySearch(c.paired, s.Start); n > 0 {
		above = c.paired[n-1]
	}
	if n, _ := slices.BinarySearch(c.paired, s.End); n < len(c.paired) {
		below = c.paired[n]
	}
	return above, below
}

// areNeighbours reports whether two lines of after are about as close in the
// copy, in the same order, with nothing between them that belongs elsewhere.
func (c *change) areNeighbours(upper, lower int) bool {
	from, to := c.after.at(upper), c.after.at(lower)
	if to <= from {
		return false
	}
	own := 0
	for at := from + 1; at < to && own <= near+lower-upper; at++ {
		switch line := int(c.after.fromCopy[at]); {
		case c.copy.weight(at) == blank:
		case line == nowhere:
			own++
		case line < upper || line > lower:
			return false
		}
	}
	return own <= near+lower-upper
}

// isLocal reports a line of the copy that says something, and that neither version accounts for.
func (c *change) isLocal(at int) bool {
	if at < 0 || at >= c.copy.len() {
		return false
	}
	return c.copy.weight(at) != blank && c.after.fromCopy[at] == nowhere && c.before.fromCopy[at] == nowhere
}

// hasLocalBeside reports whether the copy has a line of its own where the lines s of after belong.
func (c *change) hasLocalBeside(s merge.Span) bool {
	above, below := c.pairedAround(s)
	return c.isLocal(c.skipBlanks(c.after.at(above)+1, 1)) || c.isLocal(c.skipBlanks(c.after.at(below)-1, -1))
}

func (c *change) skipBlanks(at, step int) int {
	for at >= 0 && at < c.copy.len() && c.copy.weight(at) == blank {
		at += step
	}
	return at
}

// hasPassage reports whether the copy has a line close to the lines s of after.
func (c *change) hasPassage(s merge.Span) bool {
	above, below := c.pairedAround(s)
	return s.Start-above <= near || below-s.End < near
}

func (c *change) judgeRemoved(f finding, held []bool) {
	gone := lineIgnored // Where lines take their place, those tell.
	switch {
	case c.after.heaviest(f.New) >= c.before.heaviest(f.Old) && f.New.Len() > 0:
	case c.hasLocalBeside(f.New):
		gone = lineUnclear // Our line may be the removed one, reworded.
	default:
		gone = linePresent
	}
	for i := range f.removed {
		f.removed[i] = gone
		if c.survives(f.Old.Start+i, held) {
			f.removed[i] = lineMissing
		}
	}
}

// survives reports whether the copy still has a removed line, wherever that is.
func (c *change) survives(line int, held []bool) bool {
	key, at := c.before.keys[line], c.before.at(line)
	if at == nowhere {
		wasSole := c.before.weight(line) == distinctive && c.before.count(key) == 1
		return wasSole && c.after.count(key) == 0 && c.copy.count(key) > 0
	}
	now := int(c.after.fromCopy[at])
	switch {
	case now == nowhere:
		return true
	case !c.added[now]:
		return c.bias(at) < 0 // It has a twin that stays.
	}
	return !held[now] // Upstream moved or indented it, and we did not.
}

func (c *change) judgeAdded(f finding, held []bool) {
	for start := f.New.Start; start < f.New.End; {
		if held[start] {
			f.added[start-f.New.Start] = c.judgeHeld(start)
			start++
			continue
		}
		run := merge.Span{Start: start, End: start}
		for run.End < f.New.End && !held[run.End] {
			run.End++
		}
		fill(f.added[run.Start-f.New.Start:run.End-f.New.Start], c.judgeMissing(f, run))
		start = run.End
	}
}

// judgeHeld tells a line that is new from one that only has new white space.
func (c *change) judgeHeld(line int) lineState {
	at := c.after.at(line)
	if at == nowhere || c.copy.IDs[at] == c.after.IDs[line] {
		return linePresent
	}
	if c.before.fromCopy[at] == nowhere || c.bias(at) > 0 {
		return linePresent
	}
	return lineIgnored
}

// judgeMissing judges a run of added lines that the copy does not hold.
func (c *change) judgeMissing(f finding, run merge.Span) lineState {
	isWholeInsertion := run == f.New && f.Old.Len() == 0
	switch {
	case slices.Contains(f.removed, lineMissing):
		return lineMissing
	case isWholeInsertion && run.Len() >= blockLines && !c.hasLookalike(run):
		return lineMissing
	case c.hasLocalBeside(run), !c.hasPassage(run):
		return lineUnclear
	}
	return lineMissing
}

// hasLookalike reports whether our own lines in the place of some added lines share most of their words.
func (c *change) hasLookalike(run merge.Span) bool {
	ours := make(map[string]bool)
	above, _ := c.pairedAround(run)
	start := c.after.at(above) + 1
	for at := start; at < min(start+2*run.Len()+near, c.copy.len()); at++ {
		if c.isLocal(at) {
			for _, word := range words(c.copy.Line(at)) {
				ours[string(word)] = true
			}
		}
	}
	theirs, shared := words(c.after.Bytes(run)), 0
	for _, word := range theirs {
		if ours[string(word)] {
			shared++
		}
	}
	return 3*shared > 2*len(theirs)
}

// ignoreTrivial lets only the weightiest lines of an edit count: a brace that
// is paired one way or another says nothing beside a line with words.
func (c *change) ignoreTrivial(f finding) {
	heaviest := max(c.before.heaviest(f.Old), c.after.heaviest(f.New))
	for i, s := range f.removed {
		if s != lineMissing && c.before.weight(f.Old.Start+i) < heaviest {
			f.removed[i] = lineIgnored
		}
	}
	for i, s := range f.added {
		if s != lineMissing && c.after.weight(f.New.Start+i) < heaviest {
			f.added[i] = lineIgnored
		}
	}
}
