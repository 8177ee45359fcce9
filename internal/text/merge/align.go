package merge

import (
	"slices"
	"sort"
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
// the gaps between anchors, and a gap that is still too hard pairs only its
// ends, which makes a diff longer but never wrong.
func align(a, b []rune, budget int, pair func(i, j int)) {
	maxEdits := budget / (len(a) + len(b) + 1)
	if withinEdits(a, b, maxEdits) {
		alignExactly(a, b, pair)
		return
	}
	from := anchor{}
	for _, to := range append(anchors(a, b), anchor{len(a), len(b)}) {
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
	for i := 1; i <= tail; i++ {
		pair(len(a)-i, len(b)-i)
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
	if len(a)+len(b) <= limit {
		return true
	}
	// reach holds, for each diagonal, how far into a the edits so far can get.
	reach := make([]int, 2*limit+3)
	centre := limit + 1
	for edits := 0; edits <= limit; edits++ {
		for diagonal := -edits; diagonal <= edits; diagonal += 2 {
			i := reach[centre+diagonal+1]
			if diagonal > -edits {
				i = max(i, reach[centre+diagonal-1]+1)
			}
			j := i - diagonal
			for i < len(a) && j < len(b) && a[i] == b[j] {
				i, j = i+1, j+1
			}
			if i >= len(a) && j >= len(b) {
				return true
			}
			reach[centre+diagonal] = i
		}
	}
	return false
}

// anchor is the position, in each file, of a line that both hold exactly once.
type anchor struct{ a, b int }

// anchors returns the most anchors that stand in the same order in both files.
func anchors(a, b []rune) []anchor {
	inA, inB := solePositions(a), solePositions(b)
	var all []anchor
	var previous []int // for each of all, the one before it in its best chain
	var chainEnds []int
	for i, r := range a {
		j, held := inB[r]
		if !held || j < 0 || inA[r] < 0 {
			continue
		}
		length := sort.Search(len(chainEnds), func(n int) bool { return all[chainEnds[n]].b > j })
		before := -1
		if length > 0 {
			before = chainEnds[length-1]
		}
		if length == len(chainEnds) {
			chainEnds = append(chainEnds, 0)
		}
		chainEnds[length] = len(all)
		all, previous = append(all, anchor{i, j}), append(previous, before)
	}
	if len(chainEnds) == 0 {
		return nil
	}
	var chain []anchor
	for n := chainEnds[len(chainEnds)-1]; n >= 0; n = previous[n] {
		chain = append(chain, all[n])
	}
	slices.Reverse(chain)
	return chain
}

// solePositions maps each rune to its position, or to -1 if it has several.
func solePositions(runes []rune) map[rune]int {
	positions := make(map[rune]int)
	for i, r := range runes {
		if _, seen := positions[r]; seen {
			i = -1
		}
		positions[r] = i
	}
	return positions
}
