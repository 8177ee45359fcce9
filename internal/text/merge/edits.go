package merge

import (
	"math/bits"
	"slices"
)

// edit replaces lines of the old file by lines of the new. At least one
// unchanged line lies between two edits.
type edit struct{ old, new span }

func (e edit) growth() int { return e.new.len() - e.old.len() }

// side is one file of a comparison.
type side struct {
	ids     []int32
	changed []bool
}

// compare returns the edits that turn old into new, spending at most about
// budget steps on the search.
func compare(old, new []int32, budget int) []edit {
	a, b := side{old, make([]bool, len(old))}, side{new, make([]bool, len(new))}
	head, tail := commonEnds(old, new)
	middleA, middleB := span{head, len(old) - tail}, span{head, len(new) - tail}
	for i := middleA.start; i < middleA.end; i++ {
		a.changed[i] = true
	}
	for i := middleB.start; i < middleB.end; i++ {
		b.changed[i] = true
	}
	if middleA.len() > 0 && middleB.len() > 0 {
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
func worthMatching(ids []int32, middle span, other []int32) (runes []rune, lines []int32) {
	counts := make(map[int32]int, min(middle.len(), 1<<16))
	for _, id := range ids[middle.start:middle.end] {
		counts[id] = 0
	}
	for _, id := range other {
		if count, wanted := counts[id]; wanted {
			counts[id] = count + 1
		}
	}
	roughRoot := 1 << ((bits.Len(uint(len(ids))) + 1) / 2)
	presences := make([]presence, middle.len())
	for i := range presences {
		switch count := counts[ids[middle.start+i]]; {
		case count >= min(roughRoot, 1024):
			presences[i] = frequent
		case count > 0:
			presences[i] = rare
		}
	}
	runes, lines = make([]rune, 0, middle.len()), make([]int32, 0, middle.len())
	anyAbsent := slices.Contains(presences, absent)
	for i, p := range presences {
		stranded := p == frequent && anyAbsent && isStranded(presences, i)
		if p == absent || stranded {
			continue
		}
		runes = append(runes, runeFor(ids[middle.start+i]))
		lines = append(lines, int32(middle.start+i))
	}
	return runes, lines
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

func collectEdits(a, b side) []edit {
	var edits []edit
	for i, j := 0, 0; i <= len(a.ids); {
		e := edit{a.runFrom(i), b.runFrom(j)}
		if e.old.len()+e.new.len() > 0 {
			edits = append(edits, e)
		}
		i, j = e.old.end+1, e.new.end+1
	}
	return edits
}
