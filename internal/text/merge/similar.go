package merge

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
)

// Finding renames without scoring every pair. Files are cut into chunks, which are ordered from the
// rarest to the commonest. Two files that share half their bytes must share a chunk from the rarer
// half of each, so only those chunks are indexed, and only the pairs that the index yields are scored.
// This is prefix filtering, and it loses no match.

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

// fingerprint is what a file may share with those of the other list.
type fingerprint struct {
	size   int
	chunks []chunk // rarest first, in an order common to all files
}

// chunk is a distinct line, or 64 bytes of a longer one, or several of those
// that only ever occur together.
type chunk struct {
	id            int
	bytes         int // of all its occurrences in the file
	bytesFromHere int // with those of the chunks after it
}

// rareChunks leaves out the commonest chunks, as long as they are too few bytes
// to make a match. Files that match must then share a rare chunk, and a licence
// that every file has does not bring every pair together.
func (f fingerprint) rareChunks() []chunk {
	return f.chunks[:sort.Search(len(f.chunks), func(i int) bool {
		return percentOf(f.chunks[i].bytesFromHere, f.size) < minPercent
	})]
}

func fingerprintAll(olds, news [][]byte) (oldPrints, newPrints []fingerprint, chunkCount int) {
	c := chunkCounter{ids: make(map[uint64]int)}
	oldPrints, newPrints = c.read(olds, oldList), c.read(news, newList)
	for _, prints := range [...][]fingerprint{oldPrints, newPrints} {
		for i := range prints {
			prints[i].chunks = c.rarestFirst(prints[i].chunks)
		}
	}
	return oldPrints, newPrints, len(c.tallies)
}

const (
	oldList = iota
	newList
)

// chunkCounter numbers the chunks, and counts the files that hold each.
type chunkCounter struct {
	ids     map[uint64]int
	tallies []tally
}

type tally struct {
	files    [2]int32 // in oldList and newList
	position int32    // in the last fingerprint that held it
	holders  uint64   // a hash of the file of each occurrence
}

func (c *chunkCounter) read(contents [][]byte, list int) []fingerprint {
	prints := make([]fingerprint, len(contents))
	var chunks []chunk
	for i, content := range contents {
		chunks = chunks[:0]
		eachChunk(content, func(hash uint64, size int) {
			id, known := c.ids[hash]
			if !known {
				if list == newList {
					return // no old file has it
				}
				id = len(c.tallies)
				c.ids[hash] = id
				c.tallies = append(c.tallies, tally{})
			}
			t := &c.tallies[id]
			if int(t.position) >= len(chunks) || chunks[t.position].id != id {
				t.position = int32(len(chunks))
				t.files[list]++
				chunks = append(chunks, chunk{id: id})
			}
			chunks[t.position].bytes += size
			t.holders = mix(t.holders + uint64(2*i+list+1))
		})
		prints[i] = fingerprint{len(content), slices.Clone(chunks)}
	}
	return prints
}

func (c *chunkCounter) rarestFirst(chunks []chunk) []chunk {
	pairs := func(of chunk) int64 {
		files := c.tallies[of.id].files
		return int64(files[oldList]) * int64(files[newList])
	}
	chunks = slices.DeleteFunc(chunks, func(of chunk) bool { return pairs(of) == 0 })
	slices.SortFunc(chunks, func(a, b chunk) int {
		return cmp.Or(cmp.Compare(pairs(a), pairs(b)), cmp.Compare(c.holders(a), c.holders(b)), cmp.Compare(a.id, b.id))
	})
	chunks = c.fuse(chunks)
	total := 0
	for i := len(chunks) - 1; i >= 0; i-- {
		total += chunks[i].bytes
		chunks[i].bytesFromHere = total
	}
	return chunks
}

func (c *chunkCounter) holders(of chunk) uint64 { return c.tallies[of.id].holders }

// fuse joins neighbours that occur equally often in every file. No score
// changes, and a whole licence costs a pair one step.
func (c *chunkCounter) fuse(chunks []chunk) []chunk {
	fused := chunks[:0]
	for _, next := range chunks {
		if last := len(fused) - 1; last >= 0 && c.holders(fused[last]) == c.holders(next) {
			fused[last].bytes += next.bytes
		} else {
			fused = append(fused, next)
		}
	}
	return fused
}

// mix spreads each bit of x over the whole word.
func mix(x uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	x = (x ^ x>>32) * odd
	x = (x ^ x>>29) * odd
	return x ^ x>>32
}

// eachChunk cuts content as git does, and hashes each piece with FNV-1a.
func eachChunk(content []byte, visit func(hash uint64, size int)) {
	const maxChunk, fnvOffset, fnvPrime = 64, 14695981039346656037, 1099511628211
	isText := !IsBinary(content)
	hash, size := uint64(fnvOffset), 0
	for i, b := range content {
		if b == '\r' && isText && bytes.HasPrefix(content[i+1:], []byte("\n")) {
			continue
		}
		hash, size = (hash^uint64(b))*fnvPrime, size+1
		if b == '\n' || size == maxChunk || i == len(content)-1 {
			visit(hash, size)
			hash, size = fnvOffset, 0
		}
	}
}
