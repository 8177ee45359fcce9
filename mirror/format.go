package mirror

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// format brings both of upstream's versions into our style, so that a merge sees only what upstream changed.
// A copy that is nearer to upstream's own style is merged as it is, and so is a change that the formatter would spoil.
func (p *planner) format(f *file, change *incoming) error {
	formatter, copied := p.Scope.FormatterOf(f.Name), p.Ours(f.from.Name, f.copied())
	before, after := change.Before, change.After
	allFiles := before.IsRegular() && after.IsRegular() && copied.IsRegular()
	if formatter == nil || !allFiles || before.Blob == after.Blob || before.Blob == copied.Blob {
		return nil
	}
	texts, err := object.Texts(before, after, copied)
	if texts == nil {
		return err
	}
	if p.Format == nil {
		change.needsFormatter = true
		return nil
	}
	base, changed := formatting{raw: texts[0]}, formatting{raw: texts[1]}
	for _, version := range []*formatting{&base, &changed} {
		version.formatted, err = p.Format(formatter, f.Name, version.raw)
		if err != nil {
			return err
		}
	}
	if bytes.Equal(base.formatted, changed.formatted) && p.ignoresInput(formatter, f.Name, base.formatted) {
		return fmt.Errorf("the formatter %s prints the same for %s whatever it is given, so nothing was written; it must format standard input, and not the file",
			quote.Always(strings.Join(formatter.Run, " ")), quote.Path(f.Name))
	}
	change.formatterDrops, err = lostInFormatting(base, changed)
	if err != nil || change.formatterDrops != nil {
		return err
	}
	change.isFormatted = unsharedLines(base.formatted, texts[2]) <= unsharedLines(base.raw, texts[2])
	if change.isFormatted {
		change.Before, change.After = before.With(before.Mode, base.formatted), after.With(after.Mode, changed.formatted)
	}
	return nil
}

// ignoresInput catches a formatter that prints the same whatever it is given, which would pass every change off as one of style.
func (p *planner) ignoresInput(formatter *drift.Formatter, path string, printed []byte) bool {
	ofNothing, err := p.Format(formatter, path, nil)
	return err == nil && len(bytes.TrimSpace(printed)) > 0 && bytes.Equal(ofNothing, printed)
}

// unsharedLines counts the lines that one text has more often than the other.
func unsharedLines(a, b []byte) (count int) {
	surplus := map[string]int{}
	for line := range bytes.Lines(a) {
		surplus[string(line)]++
	}
	for line := range bytes.Lines(b) {
		surplus[string(line)]--
	}
	for _, n := range surplus {
		count += max(n, -n)
	}
	return count
}

// formatting is a text before and after our formatter.
type formatting struct{ raw, formatted []byte }

// lostInFormatting names what the formatter has dropped from upstream's change, or is nil.
// Formatters move, add and delete signs, and change case. So it goes by words, in any order.
func lostInFormatting(base, changed formatting) (cause.Cause, error) {
	before, after := base.dropped(), changed.dropped()
	// A merge would miss such a word, or take its loss for upstream's wish.
	for _, word := range slices.Concat(slices.Sorted(maps.Keys(after)), slices.Sorted(maps.Keys(before))) {
		if before[word] != after[word] {
			return cause.FormatterDrops{Word: word}, nil
		}
	}
	if ending(base.raw) != ending(changed.raw) && ending(base.formatted) == ending(changed.formatted) {
		return cause.FormatterDrops{}, nil
	}
	// A change of signs or of order shows in no count of words, but is lost with its line or those around it.
	hunks, err := merge.Diff(base.raw, changed.raw)
	for _, hunk := range hunks {
		_, lines, _ := strings.Cut(hunk.Text, "\n")
		for line := range strings.Lines(lines) {
			words := wordsOf([]byte(line))
			if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return after[word] == 0 }) {
				return cause.FormatterDrops{Line: strings.TrimSpace(line[1:])}, nil
			}
		}
	}
	return nil, err
}

// dropped counts the words that the formatter has left out. It has left out none if it has only put others in their place.
func (f formatting) dropped() map[string]int {
	raw, formatted := wordsOf(f.raw), wordsOf(f.formatted)
	if len(raw) == len(formatted) {
		return nil
	}
	counts := map[string]int{}
	for _, word := range raw {
		counts[word]++
	}
	for _, word := range formatted {
		counts[word]--
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count <= 0 })
	return counts
}

func isSign(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func wordsOf(text []byte) []string { return strings.FieldsFunc(strings.ToLower(string(text)), isSign) }

// ending returns the signs after the last word, without space.
func ending(text []byte) string {
	return string(bytes.Join(bytes.Fields(text[len(bytes.TrimRightFunc(text, isSign)):]), nil))
}
