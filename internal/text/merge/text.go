package merge

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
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

// SniffedBytes is how much of a file [IsBinary] looks at.
const SniffedBytes = 8000

// IsBinary applies git's rule: a NUL near the start.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), SniffedBytes)], 0) >= 0
}

// Text is content cut into lines, each with its line ending.
type Text struct {
	content []byte
	IDs     []int32 // equal for equal lines, among the texts of one Splitter
	offsets []int32 // where each line starts, and where the last one ends
}

// Span is the lines from start up to end.
type Span struct{ Start, End int }

func (s Span) Len() int { return s.End - s.Start }

func (s Span) MovedBy(lines int) Span { return Span{s.Start + lines, s.End + lines} }

func (t Text) Bytes(s Span) []byte { return t.content[t.offsets[s.Start]:t.offsets[s.End]] }

func (t Text) Line(i int) []byte { return t.Bytes(Span{i, i + 1}) }

func (t Text) Lines(s Span) []int32 { return t.IDs[s.Start:s.End] }

// Splitter cuts contents into lines, and numbers the distinct ones from 0 as it
// meets them. The zero value is ready to use.
type Splitter struct {
	known map[string]int32
	lines []knownLine // By id.
}

type knownLine struct {
	text     string
	follower int32 // The line that came after it the last time.
}

// Split returns content as lines. The only error is [ErrTooLarge].
func (s *Splitter) Split(content []byte) (Text, error) {
	if len(content) > MaxBytes {
		return Text{}, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, MaxBytes>>20)
	}
	count := bytes.Count(content, []byte("\n"))
	if count > maxLines {
		return Text{}, fmt.Errorf("%w: the limit is %d lines", ErrTooLarge, maxLines)
	}
	if s.known == nil {
		s.known = make(map[string]int32, min(count, 1<<16))
	}
	t := Text{content, make([]int32, 0, count+1), make([]int32, 1, count+2)}
	offset, id := 0, int32(0)
	for line := range bytes.Lines(content) {
		id = s.number(line, id)
		if id >= maxDistinctLines {
			return Text{}, fmt.Errorf("%w: the limit is %d distinct lines", ErrTooLarge, maxDistinctLines)
		}
		offset += len(line)
		t.IDs = append(t.IDs, id)
		t.offsets = append(t.offsets, int32(offset))
	}
	return t, nil
}

// number returns the id of a line that comes after another. Versions of one file mostly keep
// their order, and looking there first spares the map, which is slow once it outgrows the processor's cache.
func (s *Splitter) number(line []byte, previous int32) int32 {
	if len(s.lines) > 0 {
		if guess := s.lines[previous].follower; s.lines[guess].text == string(line) {
			return guess
		}
	}
	id, seen := s.known[string(line)]
	if !seen {
		id = int32(len(s.lines))
		s.lines = append(s.lines, knownLine{text: string(line)})
		s.known[s.lines[id].text] = id
	}
	s.lines[previous].follower = id
	return id
}

func split(contents ...[]byte) (texts []Text, err error) {
	var s Splitter
	texts = make([]Text, len(contents))
	for i, content := range contents {
		if texts[i], err = s.Split(content); err != nil {
			return nil, err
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
