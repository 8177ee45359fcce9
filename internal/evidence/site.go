package evidence

import (
	"bytes"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// site is what is remembered of an edit until all versions have been seen.
type site struct {
	// passage is the copy's lines from the landmark above the edit to the one below.
	passage merge.Span
	// How long the runs of the two versions are that have the whole passage; 0 for none.
	before, after   int
	removed, added  []line
	removesNewLines bool // The pin's version had none of the lines that it removes.
	isDistinctive   bool // One of its lines is.
}

// line is an added or removed line.
type line struct {
	id, key int32
	sign    sign
	at      int        // Its partner in the copy.
	gap     merge.Span // For a missing line, the copy's lines from the one above it to the one below.
	count   int        // How many lines like it the changed file has.
	isNovel bool       // It is distinctive, and the file had none like it.
	dropped int        // The first later version that has fewer.
}

const never = 1 << 30

func (c *change) siteOf(f finding) *site {
	s := &site{passage: c.facing(c.widen(f.New, c.after.isLandmark))}
	s.isDistinctive = max(c.before.heaviest(f.Old), c.after.heaviest(f.New)) == distinctive
	s.before, s.after = longestAround(c.before.runs, s.passage), longestAround(c.after.runs, s.passage)
	for i, sign := range f.removed {
		if n := f.Old.Start + i; sign != silent {
			s.removed = append(s.removed, line{id: c.before.IDs[n], sign: sign, at: c.before.at(n)})
		}
	}
	var gap merge.Span
	var isRewrapped bool
	for i, sign := range f.added {
		n := f.New.Start + i
		if i == 0 || c.isPaired(n-1) || c.isPaired(n) {
			lines := c.widen(merge.Span{Start: n, End: n + 1}, c.isPaired)
			gap = c.facing(lines)
			isRewrapped = !c.isPaired(n) && c.isRewrapped(lines, gap)
		}
		if isRewrapped && sign == unknown {
			sign = found
		}
		if key := c.after.keys[n]; sign != silent {
			s.added = append(s.added, line{c.after.IDs[n], key, sign, c.after.at(n), gap, c.after.count(key), c.isNovel(n), never})
		}
	}
	return s
}

func (c *change) isPaired(line int) bool {
	return c.after.at(line) != nowhere && c.after.weight(line) == distinctive
}

// widen adds to the lines s of after all those up to the nearest fitting line on each side.
func (c *change) widen(s merge.Span, fits func(line int) bool) merge.Span {
	const reach = 2000 // A table may have no such line.
	wide := s
	for wide.Start > 0 && s.Start-wide.Start < reach && !fits(wide.Start-1) {
		wide.Start--
	}
	for wide.End < c.after.len() && wide.End-s.End < reach && !fits(wide.End) {
		wide.End++
	}
	return wide
}

// facing returns the copy's lines from the partner of the line above s to that of
// the line below, both included. If we moved one past the other, it is the whole copy.
func (c *change) facing(s merge.Span) merge.Span {
	from, to := c.after.at(s.Start-1), c.after.at(s.End)
	isLost := s.Start > 0 && from == nowhere
	if isLost || to <= from {
		return merge.Span{Start: -1, End: c.copy.len() + 1}
	}
	return merge.Span{Start: from, End: to + 1}
}

// isRewrapped reports lines of after that the copy has with other line breaks, as a formatter leaves them.
func (c *change) isRewrapped(lines, facing merge.Span) bool {
	const longest = 200
	if max(lines.Len(), facing.Len()) > longest {
		return false
	}
	ours := c.copy.Bytes(merge.Span{Start: facing.Start + 1, End: facing.End - 1})
	return bytes.Equal(squeeze(ours), squeeze(c.after.Bytes(lines)))
}

func covers(run, passage merge.Span) bool {
	return run.Start <= passage.Start && passage.End <= run.End
}

func longestAround(runs []merge.Span, passage merge.Span) int {
	for _, run := range runs {
		if covers(run, passage) {
			return run.Len()
		}
	}
	return 0
}
