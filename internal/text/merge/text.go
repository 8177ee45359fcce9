// Package merge compares and merges files line by line, the way git does.
// Lines are bytes: CRLF, a missing final newline and invalid UTF-8 all survive.
// Results depend on the input alone, never on time.
//
// Start with [Merge] and [Diff]. Callers keep binary files out, with [IsBinary].
package merge

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxBytes is the size of the largest input.
const MaxBytes = 64 << 20

const (
	// maxLines bounds memory, which grows with lines and not with bytes.
	maxLines = 8 << 20
	// maxDistinctLines is what fits in runes, the only alphabet go-diff has.
	maxDistinctLines = 1_100_000
)

// ErrTooLarge is wrapped by an error that names the limit that was passed.
var ErrTooLarge = errors.New("too large to compare line by line")

// IsBinary applies git's rule: a NUL in the first 8000 bytes.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// text is content cut into lines, each with its line ending.
type text struct {
	content []byte
	ids     []int32 // equal for equal lines, among texts that were split together
	offsets []int32 // where each line starts, and where the last one ends
}

// span is the lines from start up to end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

func (s span) movedBy(lines int) span { return span{s.start + lines, s.end + lines} }

func (t text) bytes(s span) []byte { return t.content[t.offsets[s.start]:t.offsets[s.end]] }

func (t text) line(i int) []byte { return t.bytes(span{i, i + 1}) }

func (t text) lines(s span) []int32 { return t.ids[s.start:s.end] }

func split(contents ...[]byte) ([]text, error) {
	texts := make([]text, len(contents))
	longest := 0
	for i, content := range contents {
		if len(content) > MaxBytes {
			return nil, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, MaxBytes>>20)
		}
		count := bytes.Count(content, []byte("\n"))
		if count > maxLines {
			return nil, fmt.Errorf("%w: the limit is %d lines", ErrTooLarge, maxLines)
		}
		texts[i] = text{content, make([]int32, 0, count+1), make([]int32, 1, count+2)}
		longest = max(longest, count)
	}
	known := make(map[string]int32, min(longest, 1<<16))
	for i := range texts {
		t := &texts[i]
		offset := 0
		// One copy for the file saves one for each key.
		for line := range strings.Lines(string(t.content)) {
			id, seen := known[line]
			if !seen {
				if len(known) == maxDistinctLines {
					return nil, fmt.Errorf("%w: the limit is %d distinct lines", ErrTooLarge, maxDistinctLines)
				}
				id = int32(len(known))
				known[line] = id
			}
			offset += len(line)
			t.ids = append(t.ids, id)
			t.offsets = append(t.offsets, int32(offset))
		}
	}
	return texts, nil
}

// hasWord tells lines that say something from blank lines and punctuation.
func hasWord(lines []byte) bool {
	return slices.ContainsFunc(lines, func(c byte) bool {
		digit, lower, upper := '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z'
		return digit || lower || upper
	})
}
