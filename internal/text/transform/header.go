package transform

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// Header puts text at the top, but below what works only there: a byte-order
// mark, a #! line, an XML declaration, PHP's opener and Python's coding line.
// The text is literal, so its line endings are its own.
//
// Baselines rely on where the text lands, so that list must never change.
func Header(text string) (Step, error) {
	if text == "" {
		return Step{}, errors.New("header needs the text to add")
	}
	return Step{header(text)}, nil
}

// Displaces reports whether s is a [Prepend] that would land before a byte-order
// mark, a #! line or an XML declaration in content, and so put it out of force.
func (s Step) Displaces(content []byte) bool {
	if _, prepends := s.rewrite.(prefix); !prepends {
		return false
	}
	return hasPrefix(content, byteOrderMark) || hasShebang(content) || xmlDeclaration(content) > 0
}

type header string

func (h header) apply(content []byte) []byte {
	top := openingOf(content)
	lineBreak := ""
	if top.lacksNewline {
		lineBreak = h.newline()
	}
	return slices.Concat(content[:top.length], []byte(lineBreak), []byte(h), content[top.length:])
}

func (h header) newline() string {
	if strings.Contains(string(h), "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// undo looks through the whole opening, since the text may itself read as part of one.
func (h header) undo(content []byte) ([]byte, bool) {
	for at := range openingOf(content).length + 1 {
		if !hasPrefix(content[at:], string(h)) {
			continue
		}
		without := slices.Concat(content[:at], content[at+len(h):])
		if bytes.Equal(h.apply(without), content) {
			return without, true
		}
	}
	return content, false
}

func (h header) String() string { return "header " + quote(string(h)) }
