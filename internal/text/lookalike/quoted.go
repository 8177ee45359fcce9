package lookalike

import "bytes"

// quotedText follows a file's texts of several lines: raw strings, here-documents
// and YAML's block scalars. It goes by their marks, and parses no language.
type quotedText struct {
	lang   *language
	isYAML bool

	closer      string // ends the open string
	terminator  string // the line that ends the open here-document
	inBlock     bool
	blockIndent int // of the line that opened the block scalar
}

// read takes the next line, and reports whether its end is part of such a text.
func (q *quotedText) read(line []byte) bool {
	switch {
	case q.isYAML:
		return q.readYAML(line)
	case q.terminator != "":
		// The terminator counts too: with a space after it, it is none.
		if string(bytes.TrimRight(bytes.TrimLeft(line, " \t"), ";")) == q.terminator {
			q.terminator = ""
		}
		return true
	}
	q.readStrings(line)
	hasHereDocuments := q.lang == script || q.lang == php || q.lang == hcl || q.lang == dockerfile
	if hasHereDocuments && q.closer == "" {
		q.terminator = hereDocumentWord(line)
	}
	return q.closer != ""
}

func (q *quotedText) readStrings(line []byte) {
	marks := q.lang.stringMarks()
	for len(line) > 0 && len(marks) > 0 {
		length := 1
		switch {
		case q.closer == "":
			for _, mark := range marks {
				if startsWith(line, mark.opener) {
					q.closer, length = mark.closer, len(mark.opener)
				}
			}
		case startsWith(line, q.closer):
			q.closer, length = "", len(q.closer)
		}
		line = line[length:]
	}
}

type stringMark struct{ opener, closer string }

func (lang *language) stringMarks() []stringMark {
	switch lang {
	case golang, javaScript:
		return []stringMark{{"`", "`"}}
	case script, java, nestingC:
		return []stringMark{{`"""`, `"""`}, {`'''`, `'''`}}
	case cLike:
		return []stringMark{{`R"(`, `)"`}, {`"""`, `"""`}}
	case rust:
		return []stringMark{{`r#"`, `"#`}}
	case lua:
		return []stringMark{{"[[", "]]"}}
	}
	return nil
}

// hereDocumentWord returns the word that ends a here-document which line opens, or "".
func hereDocumentWord(line []byte) string {
	_, rest, _ := bytes.Cut(line, []byte("<<"))
	word, _ := cutWord(bytes.TrimLeft(rest, `<-~ \'"`))
	if len(word) == 0 || isDigit(word[0]) {
		return ""
	}
	return string(word)
}

func (q *quotedText) readYAML(line []byte) bool {
	indent := len(line) - len(bytes.TrimLeft(line, " "))
	belowOpener := len(line) == 0 || indent > q.blockIndent
	if q.inBlock && belowOpener {
		return true
	}
	value, _, _ := bytes.Cut(line, []byte(" #"))
	value = bytes.TrimRight(value, "+-0123456789 ")
	q.inBlock = bytes.HasSuffix(value, []byte("|")) || bytes.HasSuffix(value, []byte(">"))
	q.blockIndent = indent
	return false
}
