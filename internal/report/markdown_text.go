package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file puts other people's text into Markdown as inline code. Escaping is not
// enough: a forge still acts on an @mention or a #reference after a backslash.

const (
	longestText = 1000 // Bytes of one path, reason or message.
	longestDiff = 6000 // Bytes of one file's hunks.
)

// cellSpan is span for a table's cell.
func cellSpan(text string) string { return strings.ReplaceAll(span(text), "|", `\|`) }

// span returns Markdown inline code that keeps any text inert outside a table.
func span(text string) string {
	text = quote.LogLine(text)
	if strings.TrimSpace(text) == "" {
		text = quote.Always(text)
	}
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	ticks := backticksFor(text, 1)
	return ticks + text + ticks
}

// CodeSpan is span for text of any length, which it cuts.
func CodeSpan(text string) string { return span(quote.Clip(text, longestText)) }

func backticksFor(text string, least int) string {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func pathSpan(path string) string { return CodeSpan(quote.LogPath(path)) }

// prose keeps a sentence inert and readable: whatever is not a plain word becomes code.
// It must not start a line, where "1." would start a list.
func prose(text string) string {
	var out, odd []string
	flush := func() {
		if len(odd) > 0 {
			joined := strings.Join(odd, " ")
			code, after := joined, ""
			if last := len(joined) - 1; last > 0 && strings.IndexByte(".,;:", joined[last]) >= 0 {
				code, after = joined[:last], joined[last:]
			}
			out, odd = append(out, span(code)+after), nil
		}
	}
	for word := range strings.FieldsSeq(quote.Clip(quote.LogLine(text), longestText)) {
		if isPlainWord(word) {
			flush()
			out = append(out, word)
		} else {
			odd = append(odd, word)
		}
	}
	flush()
	return strings.Join(out, " ")
}

// isPlainWord accepts letters or a short number, with a sentence's punctuation around them.
// Letters mixed with digits may be a commit or a ticket, and a dot within may make a link.
func isPlainWord(word string) bool {
	word = strings.TrimRight(strings.TrimLeft(word, `("`), `.,;:?)"…`)
	if word == "" || word[0] == '-' || strings.EqualFold(word, "www") {
		return false
	}
	isLetters := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '-' })
	isShortNumber := len(word) < 7 && strings.Trim(word, "0123456789") == ""
	return isLetters || isShortNumber
}

// diffBlock returns hunks as a fenced block, and says so where they are too long.
func diffBlock(d threeway.Delta) string {
	var shown strings.Builder
	left := 0
	for _, hunk := range d.Hunks {
		for _, line := range quote.HunkLines(hunk) {
			line = quote.Clip(line, longestText)
			if left > 0 || shown.Len()+len(line) > longestDiff {
				left++
			} else {
				shown.WriteString(line + "\n")
			}
		}
	}
	if shown.Len() == 0 {
		return ""
	}
	fence := backticksFor(shown.String(), 3)
	block := fence + "diff\n" + shown.String() + fence + "\n\n"
	if left > 0 {
		block += fmt.Sprintf("_Cut: %s of this diff._\n\n", quote.Count(left, "more line"))
	}
	return block
}
