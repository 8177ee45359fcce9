package evidence

import (
	"slices"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// sign is what one added or removed line says about the copy.
type sign uint8

const (
	silent  sign = iota // It says nothing that the rest of its edit does not say better.
	found               // An added line is there, or a removed one is gone.
	lacking             // An added line is missing from its place, or a removed one lives on.
	unknown             // The copy has lines of its own there, or lacks the whole passage.

	// Only upstream's history tells these.
	rewritten // The copy has what upstream later made of the line.
	replaced  // The copy has newer lines of upstream's in its place, among some of its own.
	undone    // The copy lacks it, and upstream later took it back.
	outlived  // The same, and the copy has followed upstream past that.
	neverHad  // The copy only seems to have it, being older than the change that it undoes.
	signCount
)

func (s sign) isWanting() bool { return s == lacking || s == unknown }

// finding is an edit with a sign for each of its lines.
type finding struct {
	merge.Edit
	removed, added []sign
}

const (
	// near is how many other lines may lie between a line and its neighbour.
	near = 3
	// blockLines is how many new, distinctive lines do not come together by chance.
	blockLines = 3
)

// find gives each line of the change a sign. Edits that are proven have their added lines.
func (c *change) find(proven map[merge.Edit]bool) []finding {
	findings := make([]finding, len(c.edits))
	held := make([]bool, c.after.len())
	for n, e := range c.edits {
		findings[n] = finding{e, make([]sign, e.Old.Len()), make([]sign, e.New.Len())}
		if proven[e] {
			fill(held[e.New.Start:e.New.End], true)
		} else {
			c.markHeld(e, held[e.New.Start:e.New.End])
		}
	}
	for _, f := range findings {
		c.signRemoved(f, held)
		c.signAdded(f, held)
		if proven[f.Edit] {
			fill(f.added, found)
		}
		c.silenceLight(f)
	}
	return findings
}

func fill[T sign | bool](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

// markHeld marks the added lines that the copy has, and not by chance.
func (c *change) markHeld(e merge.Edit, held []bool) {
	inPlace := c.novelLinesInCopy(e) >= blockLines || c.isAttached(e)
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
		return c.leaning(at) >= 0
	}
	return c.leaning(at) > 0
}

// leaning is for a line of the copy that both versions have. It is positive if
// the line reads as it does in after, or stands as it does there, and negative for before.
func (c *change) leaning(at int) int {
	id, was, now := c.copy.IDs[at], c.before.IDs[c.before.fromCopy[at]], c.after.IDs[c.after.fromCopy[at]]
	switch {
	case was != now && id == now:
		return 1
	case was != now && id == was:
		return -1
	}
	return int(c.after.runLength[at] - c.before.runLength[at])
}

// isNovel reports a distinctive line of after that before has nowhere.
func (c *change) isNovel(line int) bool {
	return c.after.weight(line) == distinctive && c.before.count(c.after.keys[line]) == 0
}

func (c *change) novelLinesInCopy(e merge.Edit) (count int) {
	for i := e.New.Start; i < e.New.End; i++ {
		if c.isNovel(i) && c.hasAdded(i) {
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

// isOwn reports a line of the copy that says something, and that neither version accounts for.
func (c *change) isOwn(at int) bool {
	if at < 0 || at >= c.copy.len() {
		return false
	}
	return c.copy.weight(at) != blank && c.after.fromCopy[at] == nowhere && c.before.fromCopy[at] == nowhere
}

// hasOwnBeside reports whether the copy has a line of its own where the lines s of after belong.
func (c *change) hasOwnBeside(s merge.Span) bool {
	above, below := c.pairedAround(s)
	return c.isOwn(c.skipBlanks(c.after.at(above)+1, 1)) || c.isOwn(c.skipBlanks(c.after.at(below)-1, -1))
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

func (c *change) signRemoved(f finding, held []bool) {
	gone := silent // Where lines take their place, those tell.
	switch {
	case c.after.heaviest(f.New) >= c.before.heaviest(f.Old) && f.New.Len() > 0:
	case c.hasOwnBeside(f.New):
		gone = unknown // Our line may be the removed one, reworded.
	default:
		gone = found
	}
	for i := range f.removed {
		f.removed[i] = gone
		if c.livesOn(f.Old.Start+i, held) {
			f.removed[i] = lacking
		}
	}
}

// livesOn reports whether the copy still has a removed line, wherever that is.
func (c *change) livesOn(line int, held []bool) bool {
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
		return c.leaning(at) < 0 // It has a twin that stays.
	}
	return !held[now] // Upstream moved or indented it, and we did not.
}

func (c *change) signAdded(f finding, held []bool) {
	for start := f.New.Start; start < f.New.End; {
		if held[start] {
			f.added[start-f.New.Start] = c.signHeld(start)
			start++
			continue
		}
		run := merge.Span{Start: start, End: start}
		for run.End < f.New.End && !held[run.End] {
			run.End++
		}
		fill(f.added[run.Start-f.New.Start:run.End-f.New.Start], c.signMissing(f, run))
		start = run.End
	}
}

// signHeld tells a line that is new from one that only has new white space.
func (c *change) signHeld(line int) sign {
	at := c.after.at(line)
	if at == nowhere || c.copy.IDs[at] == c.after.IDs[line] {
		return found
	}
	if c.before.fromCopy[at] == nowhere || c.leaning(at) > 0 {
		return found
	}
	return silent
}

// signMissing judges a run of added lines that the copy does not hold.
func (c *change) signMissing(f finding, run merge.Span) sign {
	isWholeInsertion := run == f.New && f.Old.Len() == 0
	switch {
	case slices.Contains(f.removed, lacking):
		return lacking
	case isWholeInsertion && run.Len() >= blockLines && !c.hasLookalike(run):
		return lacking
	case c.hasOwnBeside(run), !c.hasPassage(run):
		return unknown
	}
	return lacking
}

// hasLookalike reports whether our own lines in the place of some added lines share most of their words.
func (c *change) hasLookalike(run merge.Span) bool {
	ours := make(map[string]bool)
	above, _ := c.pairedAround(run)
	start := c.after.at(above) + 1
	for at := start; at < min(start+2*run.Len()+near, c.copy.len()); at++ {
		if c.isOwn(at) {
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

// silenceLight lets only the most telling lines of an edit speak: a brace that
// is paired one way or another says nothing beside a line with words.
func (c *change) silenceLight(f finding) {
	heaviest := max(c.before.heaviest(f.Old), c.after.heaviest(f.New))
	for i, s := range f.removed {
		if s != lacking && c.before.weight(f.Old.Start+i) < heaviest {
			f.removed[i] = silent
		}
	}
	for i, s := range f.added {
		if s != lacking && c.after.weight(f.New.Start+i) < heaviest {
			f.added[i] = silent
		}
	}
}
