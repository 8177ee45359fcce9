package merge

import (
	"math"
	"slices"
)

// threeWay is two descendants of one base, each compared with it.
type threeWay struct {
	base, ours, theirs Text
	theirEdits         []Edit
	regions            []Region
}

// Region is a stretch of the base in which edits overlap or touch, with what
// each side made of it. Lines between regions are the same in all three.
type Region struct {
	Base, Ours, Theirs   Span
	OurEdits, TheirEdits []Edit
}

func compareThreeWay(base, ours, theirs []byte) (threeWay, error) {
	texts, err := split(base, ours, theirs)
	if err != nil {
		return threeWay{}, err
	}
	t := threeWay{base: texts[0], ours: texts[1], theirs: texts[2]}
	t.theirEdits = compare(t.base.IDs, t.theirs.IDs, searchBudget)
	t.regions = Regions(compare(t.base.IDs, t.ours.IDs, searchBudget), t.theirEdits)
	return t, nil
}

// agree reports whether both sides made the same of r.
func (t threeWay) agree(r Region) bool {
	return slices.Equal(t.ours.Lines(r.Ours), t.theirs.Lines(r.Theirs))
}

func (t threeWay) size() int { return len(t.ours.IDs) + len(t.theirs.IDs) }

// Regions groups the edits that two sides made to one base.
func Regions(ourEdits, theirEdits []Edit) []Region {
	var regions []Region
	ours, theirs := editQueue{edits: ourEdits}, editQueue{edits: theirEdits}
	for ours.taken < len(ourEdits) || theirs.taken < len(theirEdits) {
		start := min(ours.nextStart(), theirs.nextStart())
		oursBefore, theirsBefore := ours, theirs
		end := start
		for min(ours.nextStart(), theirs.nextStart()) <= end {
			end = theirs.takeUpTo(ours.takeUpTo(end))
		}
		regions = append(regions, Region{
			Base:       Span{start, end},
			Ours:       Span{start + oursBefore.growth, end + ours.growth},
			Theirs:     Span{start + theirsBefore.growth, end + theirs.growth},
			OurEdits:   ourEdits[oursBefore.taken:ours.taken],
			TheirEdits: theirEdits[theirsBefore.taken:theirs.taken],
		})
	}
	return regions
}

type editQueue struct {
	edits  []Edit
	taken  int
	growth int // lines gained by the edits taken
}

func (q *editQueue) nextStart() int {
	if q.taken == len(q.edits) {
		return math.MaxInt
	}
	return q.edits[q.taken].Old.Start
}

// takeUpTo takes the edits that start by the base's line end, and returns where
// the region ends with them.
func (q *editQueue) takeUpTo(end int) int {
	for q.nextStart() <= end {
		e := q.edits[q.taken]
		end = max(end, e.Old.End)
		q.growth += e.Growth()
		q.taken++
	}
	return end
}
