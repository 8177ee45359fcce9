package merge

import (
	"bytes"
	"cmp"
	"slices"
)

// Match is a likely rename: indexes into the two lists, and how alike they are.
type Match struct{ Old, New, Percent int }

const minPercent = 50

// Similar returns every pair of an old and a new file that is at least 50%
// alike by git's measure for renames: the bytes in shared lines, over the larger
// size. The best come first, and ties go by Old, then New. Empty files match
// nothing. As in git, 100 does not prove that two files are equal.
func Similar(olds, news [][]byte) []Match {
	oldPrints, newPrints, chunkCount := fingerprintAll(olds, news)
	index := indexRareChunks(newPrints, chunkCount)

	var byPercent [101][]Match
	var found []Match
	oldBytes := make([]int, chunkCount)
	lastTriedBy := slices.Repeat([]int{-1}, len(news))
	for o, old := range oldPrints {
		for _, c := range old.chunks {
			oldBytes[c.id] = c.bytes
		}
		found = found[:0]
		for _, c := range old.rareChunks() {
			for _, p := range index[c.id] {
				if lastTriedBy[p.file] == o {
					continue
				}
				lastTriedBy[p.file] = o
				// This is the rarest chunk that the two share, so the rest bounds the score.
				rest := newPrints[p.file].chunks[p.position:]
				larger := max(old.size, newPrints[p.file].size)
				if percentOf(min(c.bytesFromHere, rest[0].bytesFromHere), larger) < minPercent {
					continue
				}
				percent := percentOf(sharedBytes(oldBytes, rest), larger)
				if bytes.Equal(olds[o], news[p.file]) {
					percent = 100 // the count leaves out the CR of each CRLF
				}
				if percent >= minPercent {
					found = append(found, Match{o, p.file, percent})
				}
			}
		}
		slices.SortFunc(found, func(a, b Match) int { return cmp.Compare(a.New, b.New) })
		for _, m := range found {
			byPercent[m.Percent] = append(byPercent[m.Percent], m)
		}
		for _, c := range old.chunks {
			oldBytes[c.id] = 0
		}
	}
	slices.Reverse(byPercent[:])
	return slices.Concat(byPercent[:]...)
}

func percentOf(part, whole int) int { return int(int64(part) * 100 / int64(whole)) }

func sharedBytes(oldBytes []int, chunks []chunk) int {
	shared := 0
	for _, c := range chunks {
		shared += min(c.bytes, oldBytes[c.id])
	}
	return shared
}

type posting struct{ file, position int }

func indexRareChunks(prints []fingerprint, chunkCount int) [][]posting {
	index := make([][]posting, chunkCount)
	for file, f := range prints {
		for position, c := range f.rareChunks() {
			index[c.id] = append(index[c.id], posting{file, position})
		}
	}
	return index
}
