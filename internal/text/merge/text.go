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
	known  map[string]int32
	last   Text
	places []int32 // By id, a line of the last text that has it, if any does.
}

// Split returns content as lines, and holds on to it until the next call. The only error is [ErrTooLarge].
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
	// Versions of one file mostly keep their order. So whole stretches are taken from the last text, and only what breaks one is looked up.
	for offset, next := 0, 0; offset < len(content); offset = int(t.offsets[len(t.IDs)]) {
		if shared := s.last.linesAtStartOf(content[offset:], next); shared.Len() > 0 {
			t.appendLines(s.last, shared)
			next = shared.End
			continue
		}
		line := content[offset:]
		if end := bytes.IndexByte(line, '\n'); end >= 0 {
			line = line[:end+1]
		}
		id, seen := s.known[string(line)]
		if !seen {
			id = int32(len(s.known))
			if id >= maxDistinctLines {
				return Text{}, fmt.Errorf("%w: the limit is %d distinct lines", ErrTooLarge, maxDistinctLines)
			}
			s.known[string(line)] = id
		} else if int(id) < len(s.places) {
			next = int(s.places[id]) + 1
		}
		t.IDs, t.offsets = append(t.IDs, id), append(t.offsets, int32(offset+len(line)))
	}
	s.last, s.places = t, append(s.places, make([]int32, len(s.known)-len(s.places))...)
	for i, id := range t.IDs {
		s.places[id] = int32(i)
	}
	return t, nil
}

// linesAtStartOf returns the whole lines, from one on, with which some content starts.
func (t Text) linesAtStartOf(content []byte, first int) Span {
	shared := Span{first, first}
	// The steps double while they fit, so a long stretch takes few comparisons.
	for step := 1; step > 0 && shared.End < len(t.IDs); {
		more := Span{shared.End, min(shared.End+step, len(t.IDs))}
		if lines := t.Bytes(more); bytes.HasPrefix(content, lines) && lines[len(lines)-1] == '\n' {
			content, shared.End, step = content[len(lines):], more.End, 2*step
		} else {
			step /= 4
		}
	}
	return shared
}

func (t *Text) appendLines(from Text, lines Span) {
	shift := t.offsets[len(t.IDs)] - from.offsets[lines.Start]
	t.IDs, t.offsets = append(t.IDs, from.Lines(lines)...), append(t.offsets, from.offsets[lines.Start+1:lines.End+1]...)
	moved := t.offsets[len(t.offsets)-lines.Len():]
	for i := range moved {
		moved[i] += shift
	}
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
