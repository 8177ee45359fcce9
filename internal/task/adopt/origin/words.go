package origin

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// textLine has one id with all that differ from it only in white space.
type textLine struct {
	id    int32
	text  string
	words words
}

type lines []*textLine

// lexicon takes each line apart once, however many versions have it.
type lexicon struct {
	byText map[string]*textLine
	ids    map[string]int32
}

func newLexicon() *lexicon { return &lexicon{map[string]*textLine{}, map[string]int32{}} }

func (l *lexicon) linesOf(content []byte) (all lines) {
	for text := range strings.Lines(string(content)) {
		line := l.byText[text]
		if line == nil {
			text = strings.Clone(text)
			key := strings.Join(strings.Fields(text), "")
			if _, known := l.ids[key]; !known {
				l.ids[key] = int32(len(l.ids))
			}
			isOutsideWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
			line = &textLine{l.ids[key], strings.TrimSuffix(text, "\n") + "\n", strings.FieldsFunc(text, isOutsideWord)}
			l.byText[text] = line
		}
		all = append(all, line)
	}
	return all
}

func (all lines) in(span merge.Span) lines { return all[span.Start:span.End] }

func (all lines) ids() []int32 {
	ids := make([]int32, len(all))
	for i, line := range all {
		ids[i] = line.id
	}
	return ids
}

func (all lines) text() string {
	var text strings.Builder
	for _, line := range all {
		text.WriteString(line.text)
	}
	return text.String()
}

func (all lines) counts() map[int32]int {
	counts := map[int32]int{}
	for _, line := range all {
		counts[line.id]++
	}
	return counts
}

// likest returns the line that has most of another's words, or nil if none has half of them.
func (all lines) likest(other *textLine) (best *textLine) {
	most := (other.words.size() - 1) / 2
	for _, line := range all {
		shared := slices.DeleteFunc(slices.Clone(other.words), func(word string) bool { return !slices.Contains(line.words, word) })
		if shared.size() > most {
			best, most = line, shared.size()
		}
	}
	return best
}

func (l *textLine) hasWords() bool { return len(l.words) > 0 }

// hasMarksOf reports whether a line has most of what one version of it has beyond another, if that is anything.
func (l *textLine) hasMarksOf(one, other *textLine) bool {
	ours, others := l.parts(), other.parts()
	marks, kept := 0, 0
	for part, count := range one.parts() {
		more := max(0, count-others[part])
		marks, kept = marks+more, kept+min(more, max(0, ours[part]-others[part]))
	}
	return marks == 0 || 2*kept > marks
}

// hasTraceOf reports whether a line has any pair of neighbours that one version of it has beyond another.
func (l *textLine) hasTraceOf(one, other *textLine) bool {
	ours, others := l.parts(), other.parts()
	for part, count := range one.parts() {
		if isPair := part[1] != ""; isPair && min(count, ours[part]) > others[part] {
			return true
		}
	}
	return false
}

// parts counts a line's words and signs, and each pair of neighbours among them.
func (l *textLine) parts() map[[2]string]int {
	counts, previous := map[[2]string]int{}, "\n"
	for _, part := range wordOrSign.FindAllString(l.text, -1) {
		counts[[2]string{part}]++
		counts[[2]string{previous, part}]++
		previous = part
	}
	return counts
}

var wordOrSign = regexp.MustCompile(`[\pL\pN]+|\S`)

type words []string

// shortestName is the length from which a word is not found within another by chance.
const shortestName = 3

func (w words) size() (size int) {
	for _, word := range w {
		size += len(word)
	}
	return size
}

// beyond returns the words that another line lacks.
func (w words) beyond(other words) words {
	return slices.DeleteFunc(slices.Clone(w), func(word string) bool { return slices.Contains(other, word) })
}

// extends reports whether a line has all the words of another, in order, and at most two more for each.
// A name may have gained a prefix or a suffix.
func (w words) extends(short words) bool {
	if len(short) == 0 || len(w) < len(short) || len(w) > 3*len(short) {
		return false
	}
	for _, word := range w {
		want := short[0]
		isName := len(want) >= shortestName && !unicode.IsDigit(rune(want[0]))
		if word == want || (isName && strings.Contains(word, want)) {
			if short = short[1:]; len(short) == 0 {
				return true
			}
		}
	}
	return false
}
