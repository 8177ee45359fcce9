package lookalike

import (
	"bytes"
	"path"
	"strings"
)

// HarmlessWhitespace is [WhitespaceOnly], and also false where the space that
// differs has a meaning: in a patch or a data file, in a #! line, after the mark
// that continues a line, in a value of make, or in a text of several lines. So has
// a carriage return to a shell or to make. Use it to grant; a row that exists is
// held to WhitespaceOnly.
func HarmlessWhitespace(file string, a, b []byte) bool {
	if !WhitespaceOnly(a, b) {
		return false
	}
	if bytes.Equal(a, b) {
		return true
	}
	rules := spaceRulesOf(file, a)
	if rules.everyByteCounts || holdsPatch(a) {
		return false
	}
	quoted := quotedText{lang: rules.lang, isYAML: rules.isYAML}
	for len(a)+len(b) > 0 {
		var text []byte
		var endA, endB lineEnd
		text, endA, a = cutLineEnd(a)
		_, endB, b = cutLineEnd(b)
		endIsQuoted := quoted.read(text)
		if endA.space != endB.space && endIsQuoted {
			return false
		}
		if endA != endB && rules.minds(text, endA, endB) {
			return false
		}
	}
	return true
}

// lineEnd is what follows a line's last visible character.
type lineEnd struct {
	space          string
	carriageReturn bool
	lineFeed       bool
}

func cutLineEnd(content []byte) (text []byte, end lineEnd, rest []byte) {
	line, rest, lineFeed := bytes.Cut(content, []byte("\n"))
	line, carriageReturn := bytes.CutSuffix(line, []byte("\r"))
	text = trimLineEnd(line)
	return text, lineEnd{string(line[len(text):]), carriageReturn, lineFeed}, rest
}

// spaceRules says what a kind of file makes of the ends of its lines.
type spaceRules struct {
	lang            *language
	everyByteCounts bool // a patch, or what a test compares with
	spaceIsData     bool // a value runs to the end of its line
	returnIsData    bool // its reader knows only LF
	isMake, isYAML  bool
	continuation    string // continues a line, beside the backslash
}

func spaceRulesOf(file string, content []byte) spaceRules {
	rules := spaceRules{lang: languageOf(file, content)}
	name := strings.TrimSuffix(strings.ToLower(path.Base(file)), ".in")
	extension := path.Ext(name)
	if stem, _, _ := strings.Cut(name, "."); stem == "makefile" || stem == "gnumakefile" || stem == "kbuild" {
		extension = ".mk"
	}
	switch extension {
	case ".patch", ".diff", ".rej", ".dpatch", ".debdiff", ".mbox", ".eml", ".golden", ".snap":
		rules.everyByteCounts = true
	case ".csv", ".tsv", ".properties":
		rules.spaceIsData = true
	case ".mk", ".mak", ".am":
		rules.isMake, rules.returnIsData = true, true
	case ".sh", ".bash", ".zsh", ".ksh", ".fish", ".ac":
		rules.returnIsData = true
	case ".bat", ".cmd":
		rules.spaceIsData = true // after ^, and in what set assigns
	case ".ps1", ".psm1", ".psd1":
		rules.continuation = "`"
	case ".yaml", ".yml":
		rules.isYAML = true
	}
	if first, _ := cutLine(content); hasShebang(first) && contains(first, "sh") {
		rules.returnIsData = true
	}
	return rules
}

// minds reports whether it matters which of two different ends a line has.
func (r spaceRules) minds(text []byte, a, b lineEnd) bool {
	spaceDiffers, returnDiffers := a.space != b.space, a.carriageReturn != b.carriageReturn
	switch {
	case hasShebang(text):
		return spaceDiffers || returnDiffers
	case isContinued(text):
		// C joins lines after it has read their endings, whichever they are.
		onlyReturnDiffers := !spaceDiffers && a.lineFeed == b.lineFeed
		return r.lang != cLike || !onlyReturnDiffers
	case returnDiffers && r.returnIsData:
		return true
	}
	return spaceDiffers && r.readsSpaceAfter(text)
}

func (r spaceRules) readsSpaceAfter(text []byte) bool {
	switch {
	case r.isMake:
		return contains(text, "=") && !startsWith(text, "#")
	case r.continuation != "":
		return bytes.HasSuffix(text, []byte(r.continuation))
	}
	return r.spaceIsData
}

// holdsPatch looks for a hunk of a unified or a context diff, or for git's header.
func holdsPatch(content []byte) bool {
	var above []byte
	for line := range bytes.Lines(content) {
		line = trimLineEnd(bytes.TrimSuffix(line, []byte("\n")))
		unified := startsWith(line, "@@ -", "@@@ -") && contains(line, " +")
		context := string(above) == "***************" && startsWith(line, "*** ")
		if unified || context || startsWith(line, "diff --git ") {
			return true
		}
		above = line
	}
	return false
}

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
