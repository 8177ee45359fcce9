package infer

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
)

// text is a file whose lines are paired with ours.
type text struct {
	File
	original  []byte // Theirs before any rule.
	stale     bool   // Theirs has changed since the comparison.
	edits     []merge.Edit
	differing int
	added     map[string]bool // The lines of ours that differ.
	// partners holds our version of each of their lines, or nil where we have none. It is empty for an equal file.
	partners [][]byte
	past     map[string]bool // The lines of its other versions, once they are needed.
}

func (t *text) isEvidence() bool { return t.Role == Evidence && t.differing > 0 }

func splitLines(content []byte) [][]byte { return slices.Collect(bytes.Lines(content)) }

// eachLine visits their lines, each with our version of it.
func (t *text) eachLine(visit func(line, partner []byte)) {
	i := 0
	for line := range bytes.Lines(t.Theirs) {
		if t.partners == nil {
			visit(line, line)
		} else {
			visit(line, t.partners[i])
		}
		i++
	}
}

// eachChange visits the lines of which we hold a changed version, if the file is evidence.
// One is alone if no line next to it came or went, but for a header.
func (t *text) eachChange(visit func(old, now tokens, isAlone bool)) {
	if !t.isEvidence() {
		return
	}
	lines := splitLines(t.Theirs)
	for _, edit := range t.edits {
		for i := edit.Old.Start; i < edit.Old.End; i++ {
			if partner := t.partners[i]; partner != nil && !isKept(lines[i], partner) {
				visit(tokenise(lines[i]), tokenise(partner), edit.Growth() == 0 || edit.Old.Start == 0)
			}
		}
	}
}

// isKept reports whether we hold a line as it is, but for the space around it.
func isKept(line, partner []byte) bool {
	return partner != nil && bytes.Equal(bytes.TrimSpace(line), bytes.TrimSpace(partner))
}

// rewrite replaces their text. As long as each line keeps its place, it keeps its partner until the next comparison.
func (t *text) rewrite(theirs []byte) {
	t.Theirs, t.stale = theirs, true
	if len(splitLines(theirs)) != len(t.partners) {
		t.align()
	}
}

func (t *text) align() {
	if !t.stale {
		return
	}
	t.stale, t.edits, t.differing, t.partners = false, nil, 0, nil
	if bytes.Equal(t.Theirs, t.Ours) {
		return
	}
	var ok bool
	t.edits, ok = compare(t.Theirs, t.Ours)
	if !ok {
		t.Role = Unread
		return
	}
	t.differing = size(t.edits)
	theirs, ours := splitLines(t.Theirs), splitLines(t.Ours)
	t.partners = slices.Clone(theirs)
	t.added = map[string]bool{}
	for _, edit := range t.edits {
		for _, line := range ours[edit.New.Start:edit.New.End] {
			t.added[string(line)] = true
		}
	}
	for _, edit := range t.edits {
		removed := theirs[edit.Old.Start:edit.Old.End]
		header := 0
		if edit.Old.Start == 0 {
			header = max(0, edit.Growth())
		}
		for i, partner := range pairLines(removed, ours[edit.New.Start:edit.New.End], header) {
			if !t.added[string(removed[i])] { // A line that only moved is still equal.
				t.partners[edit.Old.Start+i] = partner
			}
		}
	}
}

// compare returns the edits between two texts, unless they are too large.
func compare(theirs, ours []byte) (edits []merge.Edit, ok bool) {
	var splitter merge.Splitter
	old, oldErr := splitter.Split(theirs)
	now, nowErr := splitter.Split(ours)
	if oldErr != nil || nowErr != nil {
		return nil, false
	}
	return merge.Compare(old.IDs, now.IDs), true
}

func size(edits []merge.Edit) (lines int) {
	for _, edit := range edits {
		lines += edit.Old.Len() + edit.New.Len()
	}
	return lines
}

// pairLines returns, for each removed line of an edit, the added line that it most likely became, or nil.
// The first added lines, as many as header says, are probably new.
func pairLines(removed, added [][]byte, header int) [][]byte {
	const (
		longestLine = 1000
		window      = 24   // Lines on either side of the expected place.
		alike       = 0.4  // The least likeness of a pair.
		inPlace     = 0.15 // What the expected place adds to it.
		oneForOne   = 0.25 // And again, where the edit has as many lines on each side.
	)
	bonus, isEven := inPlace, len(removed) == len(added)-header
	if isEven {
		bonus += oneForOne
	}
	prints := make([]fingerprint, len(added))
	for i, line := range added {
		prints[i] = fingerprintOf(line)
	}
	partners, next := make([][]byte, len(removed)), header
	for i, line := range removed {
		own, best, bestScore := fingerprintOf(line), -1, alike
		for j := max(0, next-window); j < min(len(added), next+window); j++ {
			score := own.likeness(&prints[j])
			if j == next {
				score += bonus
			}
			if score > bestScore && len(line)+len(added[j]) < 2*longestLine {
				best, bestScore = j, score
			}
		}
		if best >= 0 {
			partners[i], next = added[best], best+1
		} else if isEven {
			next++
		}
	}
	return partners
}

// fingerprint has a bit for each pair of neighbouring bytes in a line.
type fingerprint [8]uint64

func fingerprintOf(line []byte) (f fingerprint) {
	line = bytes.TrimSpace(line)
	for i := 1; i < len(line); i++ {
		bit := (uint(line[i-1])*37 + uint(line[i])) % 512
		f[bit/64] |= 1 << (bit % 64)
	}
	return f
}

// likeness is between 0 and 1.
func (f *fingerprint) likeness(other *fingerprint) float64 {
	both, either := 0, 0
	for i := range f {
		both += bits.OnesCount64(f[i] & other[i])
		either += bits.OnesCount64(f[i] | other[i])
	}
	return float64(both) / float64(max(either, 1))
}

// tokens is a line without its ending, cut into identifiers, runs of space, and single signs.
type tokens []string

func tokenise(line []byte) (cut tokens) {
	rest := string(bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n"))
	for rest != "" {
		end := 1
		for end < len(rest) && continues(rest[0], rest[end]) {
			end++
		}
		cut = append(cut, rest[:end])
		rest = rest[end:]
	}
	return cut
}

func continues(first, next byte) bool {
	if isSpace(first) {
		return isSpace(next)
	}
	return transform.IsWordByte(first) && transform.IsWordByte(next)
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

func isWord(token string) bool { return token != "" && transform.IsWordByte(token[0]) }

// isName is false for a number, which is a value.
func isName(token string) bool { return isWord(token) && !unicode.IsDigit(rune(token[0])) }

// at returns "" beyond either end.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i]
}

func (t tokens) join(start, end int) string { return strings.Join(t[start:end], "") }

// middle returns the one edit that covers all that differs between two lines.
func middle(old, now tokens) merge.Edit {
	start, oldEnd, nowEnd := 0, len(old), len(now)
	for start < min(oldEnd, nowEnd) && old[start] == now[start] {
		start++
	}
	for start < min(oldEnd, nowEnd) && old[oldEnd-1] == now[nowEnd-1] {
		oldEnd, nowEnd = oldEnd-1, nowEnd-1
	}
	return merge.Edit{Old: merge.Span{Start: start, End: oldEnd}, New: merge.Span{Start: start, End: nowEnd}}
}

// tokenEdits returns each edit between two lines.
func tokenEdits(old, now tokens) []merge.Edit {
	if edits, ok := wordForWord(old, now); ok {
		return edits
	}
	ids := map[string]int32{}
	number := func(line tokens) []int32 {
		numbers := make([]int32, len(line))
		for i, token := range line {
			if _, known := ids[token]; !known {
				ids[token] = int32(len(ids))
			}
			numbers[i] = ids[token]
		}
		return numbers
	}
	return merge.Compare(number(old), number(now))
}

// wordForWord returns the edits between two lines of one shape. A diff would take swapped names for a move.
func wordForWord(old, now tokens) (edits []merge.Edit, ok bool) {
	if !slices.EqualFunc(old, now, func(a, b string) bool { return a == b || areWords(a, b) }) {
		return nil, false
	}
	for i := range old {
		if span := (merge.Span{Start: i, End: i + 1}); old[i] != now[i] {
			edits = append(edits, merge.Edit{Old: span, New: span})
		}
	}
	return edits, true
}

func areWords(a, b string) bool { return isWord(a) && isWord(b) }

// distance counts the tokens that differ between two lines.
func distance(line, partner []byte) int {
	if bytes.Equal(line, partner) {
		return 0
	}
	return size(tokenEdits(tokenise(line), tokenise(partner)))
}
