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

// FirstBytes returns the mark at the start of content that a [Prepend] would put out of force:
// a byte-order mark, or the start of a #! line or of an XML declaration. It is "" if there is none.
func FirstBytes(content []byte) string {
	switch {
	case hasPrefix(content, byteOrderMark):
		return byteOrderMark
	case hasShebang(content):
		return "#!"
	case xmlDeclaration(content) > 0:
		return "<?xml"
	}
	return ""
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
