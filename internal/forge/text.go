package forge

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// OneLine joins the words of text with single spaces, and cuts it to limit bytes.
func OneLine(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	return Cut(strings.Join(words, " "), limit, "…")
}

// Cut shortens text to limit, with ending at its end. It counts bytes, which is
// within the limit however a forge counts.
func Cut(text string, limit int, ending string) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(ending)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ending
}
