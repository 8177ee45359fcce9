package merge

import (
	"slices"
	"sort"
)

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
	inB := soleRuns(b, length, oneIn)
	var all []anchor
	for hash, i := range soleRuns(a, length, oneIn) {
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

// soleRuns maps the hash of each run to where it starts. The sample goes by the
// hash, so that two files keep the same runs.
func soleRuns(lines []rune, length int, oneIn uint64) map[uint64]int {
	const base = 0x9E3779B97F4A7C15
	oldestWeight := uint64(1)
	for range length - 1 {
		oldestWeight *= base
	}
	positions := make(map[uint64]int)
	var hash uint64
	for end, line := range lines {
		hash = hash*base + scramble(uint64(line)+1)
		start := end + 1 - length
		if start < 0 {
			continue
		}
		if _, seen := positions[hash]; seen {
			positions[hash] = several
		} else if scramble(hash)%oneIn == 0 {
			positions[hash] = start
		}
		hash -= scramble(uint64(lines[start])+1) * oldestWeight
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
