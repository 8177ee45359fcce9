package patch

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
)

// Likeness is what the lines of a file say about its being the one that a section means.
type Likeness int

// They go by half of the lines, since later patches, transforms and a resolution may have changed the others.
const (
	Unlike  Likeness = iota
	Unknown          // The section has no lines to go by.
	Alike            // The file has the lines that the section expects.
	Applied          // It has the section's change.
)

// Lines is the set of a file's lines, without the space around them.
type Lines []uint64

var lineSeed = maphash.MakeSeed()

// LinesOf indexes a file.
func LinesOf(content []byte) (set Lines) {
	for line := range bytes.Lines(content) {
		set = append(set, maphash.Bytes(lineSeed, bytes.TrimSpace(line)))
	}
	slices.Sort(set)
	return set
}

// tally counts lines, and those of them that a file has.
type tally struct{ all, held int }

func (t tally) and(other tally) tally { return tally{t.all + other.all, t.held + other.held} }
func (t tally) isMostlyHeld() bool    { return t.all > 0 && 2*t.held >= t.all }

// LikenessTo compares the section with a file.
func (s *Section) LikenessTo(file Lines) Likeness {
	byOp := map[byte]*tally{context: {}, removed: {}, added: {}}
	for _, h := range s.hunks {
		for op, text := range h.lines() {
			if !strings.ContainsFunc(text, unicode.IsLetter) { // Any file has braces and blank lines.
				continue
			}
			if _, isHeld := slices.BinarySearch(file, maphash.String(lineSeed, strings.TrimSpace(text))); isHeld {
				byOp[op].held++
			}
			byOp[op].all++
		}
	}
	around, gone, come := *byOp[context], *byOp[removed], *byOp[added]
	hasChange := come.isMostlyHeld()
	if come.all == 0 {
		hasChange = gone.held < gone.all
	}
	switch fitsAfter := around.and(come).isMostlyHeld(); {
	case around.and(gone).and(come).all == 0:
		return Unknown
	case fitsAfter && hasChange:
		return Applied
	case fitsAfter, around.and(gone).isMostlyHeld():
		return Alike
	}
	return Unlike
}
