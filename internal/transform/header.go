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

const byteOrderMark = "\xef\xbb\xbf"

// opening is the start of a file that has to stay above a header.
type opening struct {
	length       int
	lacksNewline bool // It ends the file in the middle of a line that would swallow the header.
}

func openingOf(content []byte) opening {
	text := bytes.TrimPrefix(content, []byte(byteOrderMark))
	mark := len(content) - len(text)
	if length := xmlDeclaration(text); length > 0 {
		return opening{length: mark + length + blankRestOfLine(text[length:])}
	}
	length := codingLines(text)
	if length == 0 && hasShebang(text) {
		length = len(firstLine(text))
	}
	if rest := text[length:]; hasKeyword(rest, phpOpener) {
		code := rest[len(phpOpener):]
		if !isBlank(firstLine(code)) {
			// What shares the opener's line may start a comment or a string, so the header goes before it.
			return opening{length: mark + length + len(phpOpener+" ")}
		}
		length += len(firstLine(rest))
	}
	return opening{length: mark + length, lacksNewline: length > 0 && text[length-1] != '\n'}
}

const phpOpener = "<?php"

// hasShebang tells a #! line from Rust's inner attribute.
func hasShebang(text []byte) bool { return hasPrefix(text, "#!") && !hasPrefix(text, "#![") }

// xmlDeclaration returns the length of the one that text starts with, or 0.
func xmlDeclaration(text []byte) int {
	if !hasKeyword(text, "<?xml") {
		return 0
	}
	end := bytes.IndexByte(text, '>')
	if end < 0 || text[end-1] != '?' {
		return 0
	}
	return end + 1
}

// codingLines returns the length of text up to the end of its coding line, or 0.
// Python reads one in the first line, or in the second below a comment or a blank.
func codingLines(text []byte) int {
	first := firstLine(text)
	second := firstLine(text[len(first):])
	secondIsRead := isHashComment(first) || isBlank(first)
	switch {
	case isCodingLine(first):
		return len(first)
	case secondIsRead && isCodingLine(second):
		return len(first) + len(second)
	}
	return 0
}

func isCodingLine(line []byte) bool {
	namesCoding := bytes.Contains(line, []byte("coding:")) || bytes.Contains(line, []byte("coding="))
	return namesCoding && isHashComment(line)
}

func isHashComment(line []byte) bool { return hasPrefix(bytes.TrimLeft(line, " \t\f"), "#") }

// blankRestOfLine returns the length of the first line with its ending, if it is blank and has one.
func blankRestOfLine(text []byte) int {
	line := firstLine(text)
	if isBlank(line) && bytes.HasSuffix(line, []byte("\n")) {
		return len(line)
	}
	return 0
}

// firstLine keeps the line's ending.
func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

const spaces = " \t\r\n"

func isBlank(line []byte) bool { return len(bytes.TrimLeft(line, spaces)) == 0 }

// hasKeyword reports whether text starts with word, and a space or the end follows.
func hasKeyword(text []byte, word string) bool {
	if !hasPrefix(text, word) {
		return false
	}
	return len(text) == len(word) || strings.IndexByte(spaces, text[len(word)]) >= 0
}

func hasPrefix(text []byte, start string) bool {
	return len(text) >= len(start) && string(text[:len(start)]) == start
}
