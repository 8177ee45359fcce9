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

// anchor is a position in each of two files.
type anchor struct{ a, b int }

// bestAnchors returns pairs of equal lines, in order, that very likely belong
// together. Lines that occur once serve for source code. A table has too few of
// those, so there it takes the starts of runs of lines that occur once.
func bestAnchors(a, b []rune) []anchor {
	best := anchors(a, b, 1)
	for _, length := range [...]int{8, 64} {
		if isDense := len(best)*16 >= min(len(a), len(b), maxRuns); isDense {
			break
		}
		if chain := anchors(a, b, length); len(chain) > len(best) {
			best = chain
		}
	}
	return best
}

// anchors returns the most runs of that length which each file holds exactly once, and in the same order.
func anchors(a, b []rune, length int) []anchor {
	oneIn := uint64(1)
	if length > 1 {
		oneIn += uint64(max(len(a), len(b)) / maxRuns)
	}
	inB := uniqueRuns(b, length, oneIn)
	var all []anchor
	for hash, i := range uniqueRuns(a, length, oneIn) {
		// Different runs can share a hash, and only equal lines may pair.
		if j, held := inB[hash]; held && min(i, j) != several && a[i] == b[j] {
			all = append(all, anchor{i, j})
		}
	}
	slices.SortFunc(all, func(x, y anchor) int { return x.a - y.a })
	return longestChain(all)
}

const (
	// maxRuns bounds memory: of a longer file's runs, a sample is looked at.
	maxRuns = 1 << 19
	// several stands for the position of a run that has more than one.
	several = -1
)

// uniqueRuns maps the hash of each run to where it starts. The sample goes by the
// hash, so that two files keep the same runs.
func uniqueRuns(lines []rune, length int, oneIn uint64) map[uint64]int {
	const base = 0x9E3779B97F4A7C15
	oldestWeight := uint64(1)
	for range length - 1 {
		oldestWeight *= base
	}
	positions := make(map[uint64]int)
	var hash uint64
	for end, line := range lines {
		hash = hash*base + mix(uint64(line)+1)
		start := end + 1 - length
		if start < 0 {
			continue
		}
		if _, seen := positions[hash]; seen {
			positions[hash] = several
		} else if mix(hash)%oneIn == 0 {
			positions[hash] = start
		}
		hash -= mix(uint64(lines[start])+1) * oldestWeight
	}
	return positions
}

// longestChain returns the most anchors that rise in b as they do in a.
func longestChain(all []anchor) []anchor {
	previous := make([]int, len(all)) // for each of all, the one before it in its best chain
	var chainEnds []int
	for n, next := range all {
		length := sort.Search(len(chainEnds), func(k int) bool { return all[chainEnds[k]].b > next.b })
		previous[n] = -1
		if length > 0 {
			previous[n] = chainEnds[length-1]
		}
		if length == len(chainEnds) {
			chainEnds = append(chainEnds, 0)
		}
		chainEnds[length] = n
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
