package lookalike

import "bytes"

// role is what a piece of the file's top means. A line has the greatest role of
// its pieces.
type role int

const (
	prose     role = iota // a comment or space: dropped
	directive             // kept, and the header goes on
	code                  // kept, and the header is over
)

// splitHeader returns the directives in text's header and the code below it. It
// fails where dropping the comments would change what the rest means.
func splitHeader(lang *language, text []byte) (directives, rest []byte, ok bool) {
	offset, opened := openersEnd(lang, text)
	if !opened {
		return nil, nil, false
	}
	directives = bytes.Clone(text[:offset])
	blankLineDue := false
	for offset < len(text) {
		length, kind := lang.scanLine(text[offset:])
		if kind == code {
			break
		}
		switch line := text[offset : offset+length]; {
		case kind == directive:
			if !lang.inForce(text[:offset], line, len(directives) < offset) {
				return nil, nil, false
			}
			directives = append(directives, line...)
			blankLineDue = blankLineDue || lang.needsBlankLine(line)
		case blankLineDue && len(bytes.TrimSpace(line)) == 0:
			directives, blankLineDue = append(directives, line...), false
		case blankLineDue && contains(line, "/*"):
			return nil, nil, false
		}
		offset += length
	}
	rest = text[offset:]
	return directives, rest, len(directives) == offset || !lang.dependsOnWhatIsAbove(rest)
}

// openersEnd passes the lines that have to come first. It fails for PHP without
// its opener, where everything is output, comments too.
func openersEnd(lang *language, text []byte) (offset int, ok bool) {
	rest := text
	if hasShebang(rest) {
		_, rest = cutLine(rest)
	}
	line, below := cutLine(rest)
	line = trimLineEnd(line)
	mayBePHP := lang == php || lang == unknown
	switch {
	case mayBePHP && string(line) == "<?php":
		rest = below
	case lang == php:
		return 0, false
	case lang == markup && startsWith(line, "<?xml ") && bytes.IndexByte(line, '>') == len(line)-1:
		rest = below
	}
	return len(text) - len(rest), true
}

// scanLine measures the first line of text, which a block comment may stretch
// over several. The length means nothing for code.
func (lang *language) scanLine(text []byte) (length int, kind role) {
	if lang == markdown && startsWith(bytes.TrimLeft(text, " \t"), lang.open) && !startsWith(text, lang.open) {
		return 0, code // indentation can make it a code block
	}
	rest := text
	for {
		rest = bytes.TrimLeft(rest, " \t\f")
		if len(rest) == 0 || startsWith(rest, "\n", "\r\n") {
			_, rest = cutLine(rest)
			return len(text) - len(rest), kind
		}
		comment := lang.comment(rest)
		if comment == nil {
			return 0, code
		}
		kind = max(kind, lang.roleOf(comment))
		if kind == code {
			return 0, code
		}
		rest = rest[len(comment):]
	}
}

// comment returns the comment that text starts with, or nil unless there is one
// whose end is certain.
func (lang *language) comment(text []byte) []byte {
	switch {
	case startsWith(text, lang.code...):
		return nil
	case lang.open != "" && startsWith(text, lang.open):
		return lang.blockComment(text)
	case startsWith(text, lang.line...):
		return lang.lineComment(text)
	}
	return nil
}

func (lang *language) lineComment(text []byte) []byte {
	line, _ := cutLine(text)
	trimmed := trimLineEnd(line)
	switch {
	case isContinued(line), contains(trimmed, lang.hazards...):
		return nil
	case contains(trimmed, "\r", "\u0085", "\u2028", "\u2029"): // line breaks to some compilers
		return nil
	case lang == unknown && line[0] == '#' && !isPlainHashComment(trimmed):
		return nil
	case lang == haskell && isHaskellOperator(trimmed):
		return nil
	}
	return line
}

func (lang *language) blockComment(text []byte) []byte {
	depth := 1
	for i := len(lang.open); i < len(text); {
		switch rest := text[i:]; {
		case startsWith(rest, lang.close):
			i += len(lang.close)
			depth--
			if depth == 0 {
				return text[:i]
			}
		case lang.nests && startsWith(rest, lang.open):
			i += len(lang.open)
			depth++
		case startsWith(rest, lang.hazards...), isSplicedClose(rest):
			return nil
		default:
			i++
		}
	}
	return nil
}

// isContinued reports a final backslash, which pulls the next line into the
// comment in C, make and Tcl. GCC allows space after it.
func isContinued(line []byte) bool { return bytes.HasSuffix(trimLineEnd(line), []byte(`\`)) }

// isSplicedClose reports a "*/" that C would join from two lines.
func isSplicedClose(text []byte) bool {
	return startsWith(text, `*\`) && startsWith(bytes.TrimLeft(text[1:], "\\ \t\r\n"), "/")
}

func isHaskellOperator(line []byte) bool {
	after := bytes.TrimLeft(line, "-")
	if len(after) == 0 {
		return false
	}
	return after[0] >= 0x80 || bytes.ContainsAny(after[:1], `!#$%&*+./<=>?@\^|~:`)
}

// isPlainHashComment is for files that may be C under another name.
func isPlainHashComment(line []byte) bool {
	if len(line) == 1 {
		return true
	}
	if line[1] != ' ' {
		return false
	}
	words := bytes.TrimLeft(line[1:], " \t")
	word, _ := cutWord(words)
	switch string(word) {
	case "define", "undef", "include", "include_next", "import", "embed", "if", "ifdef", "ifndef", "elif", "elifdef",
		"elifndef", "else", "endif", "error", "warning", "pragma", "line", "ident", "assert", "unassert", "using",
		"region", "endregion", "version", "extension", "cmakedefine", "cmakedefine01":
		return false
	}
	// A comment can hide the directive's name, and `# 12 "file"` is a line marker.
	afterNumber := bytes.TrimLeft(words, "0123456789")
	return !startsWith(words, "/*") && !startsWith(afterNumber, ` "`)
}
