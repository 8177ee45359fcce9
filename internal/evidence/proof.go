package evidence

import (
	"slices"
	"sort"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Proving a change. The states of find.go are an estimate, which ignores white space and allows
// for moves. Proof is stricter, since a sync may skip a file on the strength of it. An edit is
// proven if a three-way comparison shows it in the copy with no local edit that could have made or
// undone it, or if the copy has the whole passage between the landmarks around it, byte for byte.
// In both cases the lines that upstream reordered must be in their new order.

// findWithProof returns the findings, and whether they amount to proof.
func (c *change) findWithProof() (findings []finding, exact bool) {
	findings, exact = c.find(c.provenEdits()), true
	for _, f := range findings {
		if !f.isProven || slices.Contains(f.removed, lineMissing) {
			exact = false
			continue
		}
		if slices.Contains(f.removed, lineUnclear) {
			fill(f.removed, linePresent)
		}
	}
	return findings, exact
}

// provenEdits returns the edits that stand in their place in the copy, byte for byte.
func (c *change) provenEdits() map[merge.Edit]bool {
	proven := make(map[merge.Edit]bool, len(c.edits))
	for _, r := range merge.Regions(merge.Compare(c.before.IDs, c.copy.IDs), c.edits) {
		if len(r.OurEdits) > 0 && len(r.TheirEdits) > 0 {
			c.proveIn(r, proven)
		}
	}
	for _, e := range c.edits {
		stands := proven[e] || c.standsBetweenLandmarks(e)
		proven[e] = stands && c.hasNewOrder(e)
	}
	return proven
}

// hasNewOrder reports whether the lines that an edit moved past a landmark are past it in the copy too.
func (c *change) hasNewOrder(e merge.Edit) bool {
	for _, landmark := range [...]int{c.landmarkFrom(e.New.Start-1, -1), c.landmarkFrom(e.New.End, 1)} {
		for i := e.New.Start; i < e.New.End; i++ {
			if c.hasOldOrder(i, landmark) {
				return false
			}
		}
	}
	return true
}

// hasOldOrder reports two lines of after that upstream swapped, and we did not.
func (c *change) hasOldOrder(a, b int) bool {
	if b < 0 || b >= c.after.len() || !c.after.isLandmark(a) || !c.after.isLandmark(b) {
		return false
	}
	atA, atB := c.after.at(a), c.after.at(b)
	wasA, wasB := c.before.fromCopy[atA], c.before.fromCopy[atB]
	wereSwapped := min(wasA, wasB) != nowhere && (wasA < wasB) != (a < b)
	return wereSwapped && (atA < atB) != (a < b)
}

// proveIn looks at a region that both sides changed. It supposes that we carried
// their edits, and asks whether our own edits on top leave any doubt.
func (c *change) proveIn(r merge.Region, proven map[merge.Edit]bool) {
	own := merge.ComparePart(c.after.Lines(r.Theirs), c.copy.Lines(r.Ours), c.after.len()+c.copy.len())
	dropped, added := make(map[int32]bool), make(map[int32]bool)
	for i, e := range own {
		own[i] = merge.Edit{Old: e.Old.MovedBy(r.Theirs.Start), New: e.New.MovedBy(r.Ours.Start)}
		for _, id := range c.after.Lines(own[i].Old) {
			dropped[id] = true
		}
		for _, id := range c.copy.Lines(own[i].New) {
			added[id] = true
		}
	}
	for _, e := range r.TheirEdits {
		// Going by content and not by position, a repeated line cannot stand in for its twin.
		undone := holdsAny(dropped, c.after.Lines(e.New)) || holdsAny(added, c.before.Lines(e.Old))
		proven[e] = !undone && c.standsInPlace(e, own)
	}
}

func holdsAny(set map[int32]bool, ids []int32) bool {
	return slices.ContainsFunc(ids, func(id int32) bool { return set[id] })
}

// standsInPlace reports whether our own edits, which start from after, leave no doubt about their edit e.
func (c *change) standsInPlace(e merge.Edit, own []merge.Edit) bool {
	first := sort.Search(len(own), func(i int) bool { return own[i].Old.End >= e.New.Start })
	last := sort.Search(len(own), func(i int) bool { return own[i].Old.Start > e.New.End })
	touching := own[first:last]
	onlyDeletions, lineForLine := true, true
	for _, o := range touching {
		if e.New.Len() > 0 && o.Old.End > e.New.Start && o.Old.Start < e.New.End {
			return false
		}
		onlyDeletions = onlyDeletions && o.New.Len() == 0
		lineForLine = lineForLine && o.Growth() == 0
	}
	switch {
	case len(touching) == 0:
		return true
	case e.New.Len() == 0:
		// A line of ours at the gap may be the deleted one, reworded. If we moved the passage, the gap went with it.
		return onlyDeletions && !c.hasLocalBeside(e.New)
	case len(words(c.after.Bytes(e.New))) == 0:
		return false // Our own edit may have brought a brace or a blank line.
	case !c.keepsOrder(e.New):
		return false
	}
	// With our lines on both sides, only their count fixes the place.
	return len(touching) == 1 || onlyDeletions || lineForLine
}

// keepsOrder reports whether the lines s of after still lie between their
// neighbours. To a diff, a neighbour that we moved past them is just deleted.
func (c *change) keepsOrder(s merge.Span) bool {
	above, below := c.pairedAround(s)
	for i := s.Start; i < s.End; i++ {
		at := c.after.at(i)
		if at == nowhere || c.after.weight(i) == blank {
			continue
		}
		if at < c.after.at(above) || at > c.after.at(below) {
			return false
		}
	}
	return true
}

// landmarkReach bounds the search for a landmark, which a table may not have.
const landmarkReach = 50

// standsBetweenLandmarks reports whether the copy has, anywhere, all of after
// from the landmark above an edit to the landmark below it.
func (c *change) standsBetweenLandmarks(e merge.Edit) bool {
	above, below := c.landmarkFrom(e.New.Start-1, -1), c.landmarkFrom(e.New.End, 1)
	if max(e.New.Start-above, below-e.New.End) > landmarkReach {
		return false
	}
	from, to := c.after.at(above)+1, c.after.at(below)
	return from <= to && slices.Equal(c.after.IDs[above+1:below], c.copy.IDs[from:to])
}

// landmarkFrom returns the first landmark of after, going by step, or a line outside the file or out of reach.
func (c *change) landmarkFrom(line, step int) int {
	for range landmarkReach + 1 {
		if line < 0 || line >= c.after.len() || c.after.isLandmark(line) {
			break
		}
		line += step
	}
	return line
}
