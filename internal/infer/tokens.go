package infer

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
)

// tokens is a line without its ending, cut into identifiers, runs of space, and single signs.
type tokens []string

func tokenise(line []byte) (cut tokens) {
	rest := string(bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n"))
	for rest != "" {
		end := 1
		for end < len(rest) && continues(rest[0], rest[end]) {
			end++
		}
		cut, rest = append(cut, rest[:end]), rest[end:]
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
