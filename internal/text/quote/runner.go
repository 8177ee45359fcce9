package quote

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Our output often lands in the log of a CI job. Its runner obeys a line that starts with "::",
// after any space, and "##[" or one of its kin anywhere in a line.

// respell writes the bracket that opens a runner's command in another way.
func respell(text, bracket string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	for _, opener := range [...]string{"##", "##vso", "##teamcity"} {
		text = strings.ReplaceAll(text, opener+"[", opener+bracket)
	}
	return text
}

const octalBracket = `\133`

func startsCommand(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "::") }

// LogLine is [Line] for a log. The text must not start its line.
func LogLine(text string) string { return respell(Line(text), octalBracket) }

// LogPath is [Path] for a log, and may start a line. [Undo] reads it back.
func LogPath(path string) string {
	if startsCommand(path) || respell(path, "") != path {
		return respell(Always(path), octalBracket)
	}
	return Path(path)
}

// LogArgument is [Argument] for a log. A shell still reads it as the same path.
func LogArgument(path string) string {
	word := Argument(path)
	if strings.HasPrefix(word, "$'") {
		return respell(word, octalBracket)
	}
	return respell(word, "''[")
}

// BlockLines returns the lines of a text, for a caller that prints something before each.
func BlockLines(text string) []string {
	return strings.Split(strings.TrimSuffix(respell(Block(text), octalBracket), "\n"), "\n")
}

// HunkLines returns the lines of a hunk. A context line that would be taken
// for a command keeps its text, and has "|" for its sign.
func HunkLines(hunk string) []string {
	lines := BlockLines(hunk)
	for i, line := range lines {
		lacksSign := line != "" && !strings.ContainsAny(line[:1], ` +-@\`)
		if startsCommand(line) || lacksSign {
			lines[i] = "|" + strings.TrimPrefix(line, " ")
		}
	}
	return lines
}

// Markup respells escaped XML or HTML text. A parser reads the same text from it.
func Markup(escaped string) string { return respell(escaped, "&#91;") }

// JSON respells a JSON document. A parser reads the same values from it.
func JSON(document []byte) []byte {
	if isPlainASCII(document) && !bytes.Contains(document, []byte("##")) {
		return document
	}
	var out bytes.Buffer
	out.Grow(len(document))
	for _, r := range respell(string(document), `\u005b`) {
		if r >= unicode.MaxASCII && Line(string(r)) != string(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes()
}

func isPlainASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c >= unicode.MaxASCII })
}

// WriteJSON writes a document on one line, through [JSON].
func WriteJSON[Document any](out io.Writer, document Document) error {
	encoded, err := json.Marshal(document)
	if err != nil {
		return err
	}
	_, err = out.Write(append(JSON(encoded), '\n'))
	return err
}

// Exact returns text for a JSON string, which can hold only UTF-8. Other text
// is quoted as git quotes paths, and so is text that starts with a quote.
func Exact(text string) string {
	if utf8.ValidString(text) && !strings.HasPrefix(text, `"`) {
		return text
	}
	return Always(text)
}

// Clip shortens text to at most limit bytes and an ellipsis, between two characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
