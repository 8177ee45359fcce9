package merge

import (
	"math"
	"slices"
)

// threeWay is two descendants of one base, each compared with it.
type threeWay struct {
	base, ours, theirs text
	theirEdits         []edit
	regions            []region
}

// region is a stretch of the base in which edits overlap or touch, with what
// each side made of it. Lines between regions are the same in all three.
type region struct {
	ours, theirs         span
	ourEdits, theirEdits []edit
}

func compareThreeWay(base, ours, theirs []byte) (threeWay, error) {
	texts, err := split(base, ours, theirs)
	if err != nil {
		return threeWay{}, err
	}
	t := threeWay{base: texts[0], ours: texts[1], theirs: texts[2]}
	t.theirEdits = compare(t.base.ids, t.theirs.ids, searchBudget)
	t.regions = findRegions(compare(t.base.ids, t.ours.ids, searchBudget), t.theirEdits)
	return t, nil
}

// agree reports whether both sides made the same of r.
func (t threeWay) agree(r region) bool {
	return slices.Equal(t.ours.lines(r.ours), t.theirs.lines(r.theirs))
}

// budgetFor is r's share of the search budget, so that many hard regions cost
// no more than one.
func (t threeWay) budgetFor(r region) int {
	share := int64(r.ours.len()+r.theirs.len()) * searchBudget / int64(len(t.ours.ids)+len(t.theirs.ids)+1)
	return int(share)
}

func findRegions(ourEdits, theirEdits []edit) []region {
	var regions []region
	ours, theirs := editQueue{edits: ourEdits}, editQueue{edits: theirEdits}
	for ours.taken < len(ourEdits) || theirs.taken < len(theirEdits) {
		start := min(ours.nextStart(), theirs.nextStart())
		oursBefore, theirsBefore := ours, theirs
		end := start
		for min(ours.nextStart(), theirs.nextStart()) <= end {
			end = theirs.takeUpTo(ours.takeUpTo(end))
		}
		regions = append(regions, region{
			ours:       span{start + oursBefore.growth, end + ours.growth},
			theirs:     span{start + theirsBefore.growth, end + theirs.growth},
			ourEdits:   ourEdits[oursBefore.taken:ours.taken],
			theirEdits: theirEdits[theirsBefore.taken:theirs.taken],
		})
	}
	return regions
}

type editQueue struct {
	edits  []edit
	taken  int
	growth int // lines gained by the edits taken
}

func (q *editQueue) nextStart() int {
	if q.taken == len(q.edits) {
		return math.MaxInt
	}
	return q.edits[q.taken].old.start
}

// takeUpTo takes the edits that start by the base's line end, and returns where
// the region ends with them.
func (q *editQueue) takeUpTo(end int) int {
	for q.nextStart() <= end {
		e := q.edits[q.taken]
		end = max(end, e.old.end)
		q.growth += e.growth()
		q.taken++
	}
	return end
}
