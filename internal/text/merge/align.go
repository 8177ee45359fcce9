package merge

import (
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// searchBudget bounds lines times edits, which is go-diff's worst case, to a
// few seconds. It stands in for go-diff's timeout, which makes results vary.
const searchBudget = 1 << 29

// runeFor skips the surrogates, which go-diff's strings would turn into U+FFFD.
func runeFor(id int32) rune {
	const firstSurrogate, surrogates = 0xD800, 0x800
	if id >= firstSurrogate {
		return id + surrogates
	}
	return id
}

// align calls pair for each two positions of a common subsequence of a and b.
// It is a longest one if the budget allows. Otherwise the search is confined to
// the gaps between anchors, and a gap that is still too hard is crossed in
// stages, which can make a diff longer but never wrong.
func align(a, b []rune, budget int, pair func(i, j int)) {
	maxEdits := budget / (len(a) + len(b) + 1)
	if withinEdits(a, b, maxEdits) {
		alignExactly(a, b, pair)
		return
	}
	from := anchor{}
	for _, to := range append(bestAnchors(a, b), anchor{len(a), len(b)}) {
		alignGap(a[from.a:to.a], b[from.b:to.b], maxEdits, func(i, j int) { pair(from.a+i, from.b+j) })
		if to.a < len(a) {
			pair(to.a, to.b)
		}
		from = anchor{to.a + 1, to.b + 1}
	}
}

func alignGap(a, b []rune, maxEdits int, pair func(i, j int)) {
	if withinEdits(a, b, maxEdits) {
		alignExactly(a, b, pair)
		return
	}
	head, tail := commonEnds(a, b)
	for i := range head {
		pair(i, i)
	}
	alignInStages(a[head:len(a)-tail], b[head:len(b)-tail], maxEdits, func(i, j int) { pair(head+i, head+j) })
	for i := 1; i <= tail; i++ {
		pair(len(a)-i, len(b)-i)
	}
}

// alignInStages goes as far as some edits can take it, aligns that much exactly,
// and starts again from there, as git does when a search grows too costly.
func alignInStages(a, b []rune, maxEdits int, pair func(i, j int)) {
	const longestStage = 1024 // in edits; more take longer, and anchors bridge the longer changes
	edits := min(max(maxEdits, 1), longestStage)
	for from := (anchor{}); from.a < len(a) && from.b < len(b); {
		restA, restB := a[from.a:], b[from.b:]
		to := furthest(restA, restB, edits)
		alignExactly(restA[:to.a], restB[:to.b], func(i, j int) { pair(from.a+i, from.b+j) })
		from = anchor{from.a + to.a, from.b + to.b}
	}
}

func alignExactly(a, b []rune, pair func(i, j int)) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	differ := diffmatchpatch.DiffMatchPatch{DiffTimeout: 0}
	i, j := 0, 0
	for _, piece := range differ.DiffMainRunes(a, b, false) {
		count := utf8.RuneCountInString(piece.Text)
		switch piece.Type {
		case diffmatchpatch.DiffDelete:
			i += count
		case diffmatchpatch.DiffInsert:
			j += count
		case diffmatchpatch.DiffEqual:
			for range count {
				pair(i, j)
				i, j = i+1, j+1
			}
		}
	}
}

// withinEdits reports whether limit insertions and deletions can turn a into b.
func withinEdits(a, b []rune, limit int) bool {
	return len(a)+len(b) <= limit || furthest(a, b, limit) == anchor{len(a), len(b)}
}

// furthest returns the longest starts of a and b that limit insertions and deletions can make equal.
func furthest(a, b []rune, limit int) (best anchor) {
	// reach holds, for each diagonal, how far into a the edits so far can get.
	reach := make([]int, 2*limit+3)
	centre, end := limit+1, anchor{len(a), len(b)}
	for edits := 0; edits <= limit && best != end; edits++ {
		for diagonal := -edits; diagonal <= edits; diagonal += 2 {
			i := reach[centre+diagonal+1]
			if diagonal > -edits {
				i = max(i, reach[centre+diagonal-1]+1)
			}
			j := i - diagonal
			for i < len(a) && j < len(b) && a[i] == b[j] {
				i, j = i+1, j+1
			}
			reach[centre+diagonal] = i
			if at := (anchor{min(i, end.a), min(j, end.b)}); at.a+at.b > best.a+best.b {
				best = at
			}
		}
	}
	return best
}
