package origin

import (
	"bytes"
	"hash/fnv"

	"github.com/driftgate/driftgate/internal/transform"

	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// likeness is how a copy stands to one upstream version of its file.
type likeness int

const (
	unrelated likeness = iota // Also where the version is absent, binary or unreadable.
	patched
	alike // Equal but for headers and the space at the ends of lines.
	equal // After the transforms.
)

// fit is a likeness, and a distance that orders the versions of one file.
type fit struct {
	likeness likeness
	distance int
}

// The least distances. Any difference of content is further.
const (
	sameFile = iota
	otherMode
	otherContent
)

func (f fit) isMatch() bool { return f.likeness >= alike }

func (f fit) isNearerThan(other fit) bool {
	switch {
	case f.likeness == unrelated:
		return false
	case other.likeness == unrelated:
		return true
	}
	return f.distance < other.distance
}

func equalFit(sameMode bool) fit {
	if sameMode {
		return fit{equal, sameFile}
	}
	return fit{equal, otherMode}
}

// text is our copy's content, ready to be compared with many versions.
type text struct {
	path     string
	content  []byte
	features []uint32
}

// fitTo compares with a version whose content is not the same.
func (t *text) fitTo(version []byte) fit {
	if merge.IsBinary(version) || merge.IsBinary(t.content) {
		return fit{}
	}
	if t.features == nil {
		t.features = featuresOf(t.content)
	}
	features := featuresOf(version)
	shared := countShared(t.features, features)
	found := fit{distance: otherContent + len(t.features) + len(features) - 2*shared}
	switch {
	case lookalike.WhitespaceOnly(lookalike.Body(t.path, version), lookalike.Body(t.path, t.content)):
		found.likeness = alike
	case isPatchOf(len(t.features), len(features), shared):
		found.likeness = patched
	}
	return found
}

// isPatchOf reports whether two files share half of all that they have, or ours has nearly all of theirs.
func isPatchOf(ours, theirs, shared int) bool {
	shareHalf, holdsTheirs := 4*shared >= ours+theirs, 5*shared >= 4*theirs
	if shared == 0 {
		return false
	}
	return shareHalf || holdsTheirs
}

// featuresOf hashes each line, and each pair of neighbouring words and signs, and sorts the hashes.
// By lines alone, a line that upstream added and we then reworded would count against the version that added it.
func featuresOf(content []byte) []uint32 {
	features := make([]uint32, 0, len(content)/4)
	var previous uint64
	for line := range bytes.Lines(content) {
		line = bytes.TrimRight(line, " \t\r\n")
		features = append(features, uint32(hash(line)))
		for line = bytes.TrimLeft(line, " \t"); len(line) > 0; line = bytes.TrimLeft(line, " \t") {
			length := tokenLength(line)
			token := hash(line[:length])
			features = append(features, uint32(token+31*previous))
			previous, line = token, line[length:]
		}
	}
	sortHashes(features)
	return features
}

// sortHashes is a radix sort. Sorting by comparison took a third of the search in a large fork.
func sortHashes(hashes []uint32) {
	from, to := hashes, make([]uint32, len(hashes))
	for shift := 0; shift < 32; shift += 8 {
		var next [257]int
		for _, h := range from {
			next[h>>shift&0xff+1]++
		}
		for digit := range 256 {
			next[digit+1] += next[digit]
		}
		for _, h := range from {
			digit := h >> shift & 0xff
			to[next[digit]] = h
			next[digit]++
		}
		from, to = to, from
	}
}

// hash is FNV-1a. It has no random seed, so that every run finds the same pin.
func hash(text []byte) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write(text)
	return sum.Sum64()
}

// tokenLength returns the length of the word, or else 1 for the sign, that a text starts with.
func tokenLength(text []byte) int {
	length := 0
	for length < len(text) && transform.IsWordByte(text[length]) {
		length++
	}
	return max(length, 1)
}

// countShared counts what two sorted lists have in common.
func countShared(a, b []uint32) (shared int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return shared
}

// distance counts what only one of two sorted lists has.
func distance(a, b []uint32) int { return len(a) + len(b) - 2*countShared(a, b) }
