package evidence

import (
	"slices"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// nowhere is the partner of a line that has none.
const nowhere = -1

// matched is an upstream file whose lines are paired with the copy's. Unlike a
// diff, the pairs may cross, so a block that we moved is still found.
type matched struct {
	*file
	copy     *file
	inCopy   []int32 // For each line, its partner in the copy.
	fromCopy []int32 // For each line of the copy, its partner here.
	// runs are the stretches of the copy that this file has too, line for line.
	runs      []merge.Span
	runLength []int32 // For each line of the copy, that of its run.
}

// match pairs the lines that each file has once, then their equal neighbours,
// and then what a diff finds in the gaps that are left.
func match(f, copy *file) *matched {
	unpaired := []int32{nowhere}
	m := &matched{
		file: f, copy: copy, runLength: make([]int32, copy.len()),
		inCopy: slices.Repeat(unpaired, f.len()), fromCopy: slices.Repeat(unpaired, copy.len()),
	}
	for i, key := range f.keys {
		if m.isLandmark(i) {
			m.pair(i, int(copy.last[key]))
		}
	}
	for i := range f.len() {
		if at := m.at(i - 1); i == 0 || at != nowhere {
			m.pairIfEqual(i, at+1)
		}
	}
	for i := f.len() - 1; i >= 0; i-- {
		if at := m.at(i + 1); at != nowhere {
			m.pairIfEqual(i, at-1)
		}
	}
	m.fillGaps(func(gap merge.Span) merge.Span { return m.unpairedFrom(m.at(gap.Start-1) + 1) })
	m.fillGaps(func(gap merge.Span) merge.Span { return m.unpairedUpTo(m.at(gap.End)) })
	m.measureRuns()
	return m
}

// measureRuns finds the pairs that stand in a row. A shared start or end of the file counts as one more.
func (m *matched) measureRuns() {
	for start := 0; start < m.len(); {
		end := start + 1
		if at := m.at(start); at != nowhere {
			for end < m.len() && m.at(end) == m.at(end-1)+1 {
				end++
			}
			m.addRun(merge.Span{Start: start, End: end})
		}
		start = end
	}
}

func (m *matched) addRun(lines merge.Span) {
	at := m.at(lines.Start)
	run := merge.Span{Start: at, End: at + lines.Len()}
	if lines.Start == 0 && run.Start == 0 {
		run.Start--
	}
	if lines.End == m.len() && run.End == m.copy.len() {
		run.End++
	}
	m.runs = append(m.runs, run)
	for i := range lines.Len() {
		m.runLength[at+i] = int32(run.Len())
	}
}

// isLandmark reports a distinctive line that this file and the copy each have once.
func (m *matched) isLandmark(line int) bool {
	key := m.keys[line]
	return m.weight(line) == distinctive && m.count(key) == 1 && m.copy.count(key) == 1
}

// at returns a line's partner. Just outside the file is just outside the copy.
func (m *matched) at(line int) int {
	switch {
	case line < 0:
		return -1
	case line >= m.len():
		return m.copy.len()
	}
	return int(m.inCopy[line])
}

func (m *matched) pair(line, at int) { m.inCopy[line], m.fromCopy[at] = int32(at), int32(line) }

func (m *matched) pairIfEqual(line, at int) {
	if at < 0 || at >= m.copy.len() {
		return
	}
	if m.inCopy[line] == nowhere && m.fromCopy[at] == nowhere && m.keys[line] == m.copy.keys[at] {
		m.pair(line, at)
	}
}

func (m *matched) unpairedFrom(start int) merge.Span {
	end := start
	for end < m.copy.len() && m.fromCopy[end] == nowhere {
		end++
	}
	return merge.Span{Start: start, End: end}
}

func (m *matched) unpairedUpTo(end int) merge.Span {
	start := end
	for start > 0 && m.fromCopy[start-1] == nowhere {
		start--
	}
	return merge.Span{Start: start, End: end}
}

// fillGaps compares each run of unpaired lines with the copy's lines that face it.
func (m *matched) fillGaps(facing func(gap merge.Span) merge.Span) {
	for start := 0; start < m.len(); start++ {
		gap := merge.Span{Start: start, End: start}
		for gap.End < m.len() && m.inCopy[gap.End] == nowhere {
			gap.End++
		}
		if gap.Len() > 0 {
			m.fill(gap, facing(gap))
		}
		start = gap.End
	}
}

func (m *matched) fill(gap, facing merge.Span) {
	if facing.Len() == 0 {
		return
	}
	edits := merge.ComparePart(m.keys[gap.Start:gap.End], m.copy.keys[facing.Start:facing.End], m.len()+m.copy.len())
	i, j := 0, 0
	for _, e := range append(edits, merge.Edit{Old: merge.Span{Start: gap.Len()}}) {
		for ; i < e.Old.Start; i, j = i+1, j+1 {
			m.pair(gap.Start+i, facing.Start+j)
		}
		i, j = e.Old.End, e.New.End
	}
}
