package merge

import (
	"math/bits"
	"slices"
	"sync"
)

// A diff, by git's steps, since a merge agrees with git's only if the diffs below it do. The common
// start and end are cut off. Lines that the other file lacks are set aside as changed, and so are
// frequent lines in the midst of those. The rest is aligned by Myers's algorithm, within a budget of
// steps (align.go). Last, each run of changed lines slides to its canonical place.

// Edit replaces lines of the old file by lines of the new. At least one
// unchanged line lies between two edits.
type Edit struct{ Old, New Span }

// Growth is the number of lines that the file gains.
func (e Edit) Growth() int { return e.New.Len() - e.Old.Len() }

// side is one file of a comparison.
type side struct {
	ids     []int32
	changed []bool
}

// Compare returns the edits that turn the lines old into the lines new.
func Compare(old, new []int32) []Edit { return compare(old, new, searchBudget) }

// ComparePart is [Compare] for parts of two files that have whole lines between
// them. It takes only their share of the search, so that many hard parts cost no
// more than one.
func ComparePart(old, new []int32, whole int) []Edit {
	return compare(old, new, int(int64(len(old)+len(new))*searchBudget/int64(whole+1)))
}

// compare returns the edits that turn old into new, spending at most about
// budget steps on the search.
func compare(old, new []int32, budget int) []Edit {
	a, b := side{old, make([]bool, len(old))}, side{new, make([]bool, len(new))}
	head, tail := commonEnds(old, new)
	middleA, middleB := Span{head, len(old) - tail}, Span{head, len(new) - tail}
	for i := middleA.Start; i < middleA.End; i++ {
		a.changed[i] = true
	}
	for i := middleB.Start; i < middleB.End; i++ {
		b.changed[i] = true
	}
	if middleA.Len() > 0 && middleB.Len() > 0 {
		runesA, linesA := worthMatching(old, middleA, new)
		runesB, linesB := worthMatching(new, middleB, old)
		align(runesA, runesB, budget, func(i, j int) {
			a.changed[linesA[i]], b.changed[linesB[j]] = false, false
		})
	}
	slide(a, b)
	slide(b, a)
	return collectEdits(a, b)
}

func commonEnds[T comparable](a, b []T) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// presence is how often the other file holds a line.
type presence uint8

const (
	absent presence = iota
	rare
	frequent
)

// worthMatching returns a rune and a line number for each line of the middle
// that may pair with one in other. Setting the rest aside makes the search
// fast, and choosing them by git's thresholds makes merges agree with git's.
func worthMatching(ids []int32, middle Span, other []int32) (runes []rune, lines []int32) {
	presences := presencesIn(other, ids[middle.Start:middle.End], len(ids))
	runes, lines = make([]rune, 0, middle.Len()), make([]int32, 0, middle.Len())
	anyAbsent := slices.Contains(presences, absent)
	for i, p := range presences {
		stranded := p == frequent && anyAbsent && isStranded(presences, i)
		if p == absent || stranded {
			continue
		}
		runes = append(runes, runeFor(ids[middle.Start+i]))
		lines = append(lines, int32(middle.Start+i))
	}
	return runes, lines
}

// counters holds slices of zeros. By id they are far quicker than a map, and too long to make anew for each small part.
var counters = sync.Pool{New: func() any { return new([]int32) }}

// presencesIn returns how often other holds each of some lines, which are of a file of the given length.
func presencesIn(other, lines []int32, length int) []presence {
	counter := counters.Get().(*[]int32)
	defer counters.Put(counter)
	if missing := int(max(slices.Max(lines), slices.Max(other))) + 1 - len(*counter); missing > 0 {
		*counter = append(*counter, make([]int32, missing)...)
	}
	counts := *counter
	for _, id := range other {
		counts[id]++
	}
	roughRoot := 1 << ((bits.Len(uint(length)) + 1) / 2)
	presences := make([]presence, len(lines))
	for i, id := range lines {
		switch count := int(counts[id]); {
		case count >= min(roughRoot, 1024):
			presences[i] = frequent
		case count > 0:
			presences[i] = rare
		}
	}
	for _, id := range other {
		counts[id] = 0
	}
	return presences
}

// isStranded reports a frequent line, such as a lone brace, in the midst of
// rewritten ones, where a match would be chance.
func isStranded(presences []presence, at int) bool {
	const reach = 100
	absents, frequents := 0, 2
	for _, step := range [...]int{-1, 1} {
		before := absents
		for n, i := 0, at+step; n < reach && i >= 0 && i < len(presences) && presences[i] != rare; n, i = n+1, i+step {
			if presences[i] == absent {
				absents++
			} else {
				frequents++
			}
		}
		if absents == before {
			return false
		}
	}
	return absents > 3*frequents
}

func collectEdits(a, b side) []Edit {
	var edits []Edit
	for i, j := 0, 0; i <= len(a.ids); {
		e := Edit{a.runFrom(i), b.runFrom(j)}
		if e.Old.Len()+e.New.Len() > 0 {
			edits = append(edits, e)
		}
		i, j = e.Old.End+1, e.New.End+1
	}
	return edits
}

// runFrom returns the changed lines from start on, which may be none.
func (s side) runFrom(start int) Span {
	end := start
	for end < len(s.changed) && s.changed[end] {
		end++
	}
	return Span{start, end}
}

// runUpTo returns the changed lines just before end, which may be none.
func (s side) runUpTo(end int) Span {
	start := end
	for start > 0 && s.changed[start-1] {
		start--
	}
	return Span{start, end}
}

// slider is a run of changed lines, with the run that faces it in the other file.
type slider struct {
	own, other  side
	run, facing Span
}

// slide gives one place to each run of changed lines that repeated lines leave free to move, so that
// two sides of a merge describe the same edit in the same way. Where "x" is added to "a x b", either
// x may be the new one: a run can move down a line if its first line equals the line below it, and
// up likewise. Each run rises as far as it can and then sinks as far as it can, and swallows the
// runs that it meets. It stays at the bottom, unless it passed a change in the other file: then it
// goes back to the lowest such place, where the two make one edit. This is git's xdl_change_compact,
// without the indent heuristic.
func slide(own, other side) {
	s := slider{own, other, own.runFrom(0), other.runFrom(0)}
	for {
		if s.run.Len() > 0 {
			s.settle()
		}
		if s.run.End == len(own.ids) {
			return
		}
		s.run, s.facing = own.runFrom(s.run.End+1), other.runFrom(s.facing.End+1)
	}
}

func (s *slider) settle() {
	canFaceChange := false
	// A run that swallows a neighbour may be free to move further.
	for size := 0; size != s.run.Len(); {
		size = s.run.Len()
		for s.canRise() {
			s.rise()
		}
		canFaceChange = s.facing.Len() > 0
		for s.canSink() {
			s.sink()
			canFaceChange = canFaceChange || s.facing.Len() > 0
		}
	}
	for canFaceChange && s.facing.Len() == 0 {
		s.rise()
	}
}

func (s *slider) canRise() bool {
	return s.run.Start > 0 && s.own.ids[s.run.Start-1] == s.own.ids[s.run.End-1]
}

func (s *slider) canSink() bool {
	return s.run.End < len(s.own.ids) && s.own.ids[s.run.Start] == s.own.ids[s.run.End]
}

func (s *slider) rise() {
	s.own.changed[s.run.Start-1], s.own.changed[s.run.End-1] = true, false
	s.run = Span{s.own.runUpTo(s.run.Start).Start, s.run.End - 1}
	s.facing = s.other.runUpTo(s.facing.Start - 1)
}

func (s *slider) sink() {
	s.own.changed[s.run.Start], s.own.changed[s.run.End] = false, true
	s.run = Span{s.run.Start + 1, s.own.runFrom(s.run.End).End}
	s.facing = s.other.runFrom(s.facing.End + 1)
}
