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
	search := similarSearch{
		olds: olds, news: news, newPrints: newPrints, index: indexRareChunks(newPrints, chunkCount),
		oldBytes: make([]int, chunkCount), lastTriedBy: slices.Repeat([]int{-1}, len(news)),
	}
	var byPercent [101][]Match
	var found []Match
	for o, old := range oldPrints {
		found = search.appendMatches(found[:0], o, old)
		slices.SortFunc(found, func(a, b Match) int { return cmp.Compare(a.New, b.New) })
		for _, m := range found {
			byPercent[m.Percent] = append(byPercent[m.Percent], m)
		}
	}
	slices.Reverse(byPercent[:])
	return slices.Concat(byPercent[:]...)
}

// similarSearch looks among the new files for those like an old one.
type similarSearch struct {
	olds, news  [][]byte
	newPrints   []fingerprint
	index       [][]posting // by chunk
	oldBytes    []int       // by chunk: its bytes in the old file at hand
	lastTriedBy []int       // by new file
}

func (s *similarSearch) appendMatches(found []Match, o int, old fingerprint) []Match {
	for _, c := range old.chunks {
		s.oldBytes[c.id] = c.bytes
	}
	for _, c := range old.rareChunks() {
		for _, p := range s.index[c.id] {
			if s.lastTriedBy[p.file] == o {
				continue
			}
			s.lastTriedBy[p.file] = o
			if percent := s.score(o, c, p); percent >= minPercent {
				found = append(found, Match{o, p.file, percent})
			}
		}
	}
	for _, c := range old.chunks {
		s.oldBytes[c.id] = 0
	}
	return found
}

// score is given the rarest chunk that two files share, so what follows it bounds the result.
func (s *similarSearch) score(o int, rarest chunk, p posting) int {
	rest := s.newPrints[p.file].chunks[p.position:]
	larger := max(len(s.olds[o]), len(s.news[p.file]))
	switch {
	case percentOf(min(rarest.bytesFromHere, rest[0].bytesFromHere), larger) < minPercent:
		return 0
	case bytes.Equal(s.olds[o], s.news[p.file]):
		return 100 // the count leaves out the CR of each CRLF
	}
	return percentOf(sharedBytes(s.oldBytes, rest), larger)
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
