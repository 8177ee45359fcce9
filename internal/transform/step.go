// Package transform turns an upstream file's bytes into the bytes that the
// downstream expects. Build a [Step] with [Replace], [Regex], [Words], [Prepend],
// [Header] or [EOL], then call [Step.Apply].
package transform

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Step is one rewrite. It is immutable, so goroutines may share it. The zero
// Step changes nothing.
type Step struct {
	rewrite rewrite
}

type rewrite interface {
	apply(content []byte) []byte
	undo(content []byte) ([]byte, bool)
	fmt.Stringer
}

// Apply returns the rewritten content. It never modifies content, but may
// return it as it is.
func (s Step) Apply(content []byte) []byte {
	if s.rewrite == nil {
		return content
	}
	return s.rewrite.apply(content)
}

// Undo guesses what Apply was given. It is only a guess, because several inputs
// can have one output. It returns content and false for a regex, for a
// replacement by nothing, and where the added text is not there.
func (s Step) Undo(content []byte) ([]byte, bool) {
	if s.rewrite == nil {
		return content, true
	}
	return s.rewrite.undo(content)
}

// String describes the step on one line, differently for different steps.
// Baselines keep a digest of it, so the wording must never change.
func (s Step) String() string {
	if s.rewrite == nil {
		return "none"
	}
	return s.rewrite.String()
}

// quote sticks to ASCII: what strconv.Quote escapes depends on the Unicode
// version of the Go release, which would change the digest.
func quote(text string) string { return strconv.QuoteToASCII(text) }

// Replace puts with in the place of every occurrence of old. Both are literal.
func Replace(old, with string) (Step, error) {
	if old == "" {
		return Step{}, errors.New("replace needs the text to look for")
	}
	return Step{replacement{old: old, with: with}}, nil
}

type replacement struct{ old, with string }

func (r replacement) apply(content []byte) []byte {
	old := []byte(r.old)
	if !bytes.Contains(content, old) {
		return content
	}
	return bytes.ReplaceAll(content, old, []byte(r.with))
}

func (r replacement) undo(content []byte) ([]byte, bool) {
	if r.with == "" {
		return content, false
	}
	return replacement{old: r.with, with: r.old}.apply(content), true
}

func (r replacement) String() string {
	return "replace " + quote(r.old) + " with " + quote(r.with)
}

// Prepend puts text at byte 0, even ahead of a shebang or a byte order mark.
func Prepend(text string) (Step, error) {
	if text == "" {
		return Step{}, errors.New("prepend needs the text to add")
	}
	return Step{prefix(text)}, nil
}

type prefix string

func (p prefix) apply(content []byte) []byte { return slices.Concat([]byte(p), content) }

func (p prefix) undo(content []byte) ([]byte, bool) {
	return bytes.CutPrefix(content, []byte(p))
}

func (p prefix) String() string { return "prepend " + quote(string(p)) }

// EOL ends every line in the given style, "lf" or "crlf". A carriage return
// with no line feed after it stays, and no final newline is added.
func EOL(style string) (Step, error) {
	ending := lineEnding(style)
	if ending != lf && ending != crlf {
		return Step{}, fmt.Errorf(`eol must be "lf" or "crlf", not %q`, style)
	}
	return Step{ending}, nil
}

type lineEnding string

const (
	lf   lineEnding = "lf"
	crlf lineEnding = "crlf"
)

func (e lineEnding) apply(content []byte) []byte {
	content = replacement{old: "\r\n", with: "\n"}.apply(content)
	if e == lf {
		return content
	}
	return replacement{old: "\n", with: "\r\n"}.apply(content)
}

func (e lineEnding) undo(content []byte) ([]byte, bool) {
	if e == lf {
		return crlf.apply(content), true
	}
	return lf.apply(content), true
}

func (e lineEnding) String() string { return "eol " + string(e) }

// Rule is a step in its place among an upstream's transforms.
type Rule struct {
	Step
	Position int
}
