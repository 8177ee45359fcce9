package origin

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/text/merge"
	releases "github.com/driftgate/driftgate/internal/version"
)

// An edit of ours on the lines of an upstream change makes that change look missing. Three kinds of edit
// cannot have come from lacking it, so they are taken back before the copy is asked again:
//
//   - a line of the base's that we have only added to, as with a prefix or another import path;
//   - a deleted passage that was there before the change, so that the change has nothing to apply to;
//   - version numbers and dates, in a file that declares a later one than the base.

// askBeneath is ask for our copy without such edits of a base. It also returns that text, which is nil if one cannot be read.
func (s *search) askBeneath(t *track, before, after, base int) (evidence.State, []byte, error) {
	texts, err := textsOf(s.contentOf(t, before), s.contentOf(t, after), s.contentOf(t, base), s.ourContent(t))
	if texts == nil {
		return evidence.Unclear, nil, err
	}
	beneath := withoutOwnEdits(texts[0], texts[1], texts[2], texts[3])
	state, err := s.askOf(t, before, after, func() ([]byte, error) { return beneath, nil })
	return state, beneath, err
}

// withoutOwnEdits returns our copy of a base without the edits that say nothing about the change from before to after.
func withoutOwnEdits(before, after, base, ours []byte) []byte {
	ids := map[string]int32{}
	old, now, theirs, copied := linesOf(before, ids), linesOf(after, ids), linesOf(base, ids), linesOf(ours, ids)
	c := newEarlierChange(old, now, copied)
	edits := merge.Compare(theirs.ids(), copied.ids())
	isLater := slices.ContainsFunc(edits, func(e merge.Edit) bool { return declaresLater(theirs.in(e.Old).text(), copied.in(e.New).text()) })
	for _, e := range edits {
		c.learnPrefixes(theirs.in(e.Old), copied.in(e.New))
	}
	var result lines
	done := 0
	for _, e := range edits {
		result, done = append(result, copied[done:e.New.Start]...), e.New.End
		gone, own := theirs.in(e.Old), copied.in(e.New)
		if isLater && releases.OnlyMarksRelease(gone.text(), own.text()) {
			result = append(result, gone...)
		} else {
			result = append(result, c.takeBack(gone, own)...)
		}
	}
	return []byte(append(result, copied[done:]...).text())
}

// textLine has one id with all that differ from it only in white space.
type textLine struct {
	id   int32
	text string
}

type lines []textLine

func linesOf(content []byte, ids map[string]int32) (all lines) {
	for line := range bytes.Lines(content) {
		key := string(bytes.Join(bytes.Fields(line), nil))
		if _, known := ids[key]; !known {
			ids[key] = int32(len(ids))
		}
		all = append(all, textLine{ids[key], strings.TrimSuffix(string(line), "\n") + "\n"})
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

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (l textLine) hasWords() bool { return strings.ContainsFunc(l.text, isInWord) }

func (l textLine) words() words {
	return strings.FieldsFunc(l.text, func(r rune) bool { return !isInWord(r) })
}

type words []string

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
	const shortestName = 3
	if len(short) == 0 || len(w) < len(short) || len(w) > 3*len(short) {
		return false
	}
	for _, word := range w {
		want := short[0]
		isName := len(want) >= shortestName && !unicode.IsDigit(rune(want[0]))
		if word == want || isName && strings.Contains(word, want) {
			if short = short[1:]; len(short) == 0 {
				return true
			}
		}
	}
	return false
}

// earlierChange is the change that the copy seems to lack.
type earlierChange struct {
	removed []words
	// older holds the lines from before it, and replacing those that it put in the place of lines which we do not have either.
	older, replacing map[int32]bool
	prefixes         map[string]bool // The words that we add to older lines too.
}

func newEarlierChange(before, after, ours lines) *earlierChange {
	c := &earlierChange{older: map[int32]bool{}, replacing: map[int32]bool{}, prefixes: map[string]bool{}}
	inBefore, inAfter, inOurs := before.counts(), after.counts(), ours.counts()
	for _, line := range before {
		c.older[line.id] = line.hasWords() && inAfter[line.id] <= inBefore[line.id]
	}
	for _, e := range merge.Compare(before.ids(), after.ids()) {
		removed := slices.DeleteFunc(slices.Clone(before.in(e.Old)), func(line textLine) bool { return !line.hasWords() })
		for _, line := range removed {
			c.removed = append(c.removed, line.words())
		}
		survives := slices.ContainsFunc(removed, func(line textLine) bool { return inOurs[line.id] > inAfter[line.id] })
		for _, line := range after.in(e.New) {
			c.replacing[line.id] = len(removed) > 0 && !survives
		}
	}
	return c
}

func (c *earlierChange) learnPrefixes(gone, own lines) {
	for _, line := range own {
		i := c.originalOf(line, gone)
		if i < 0 {
			continue
		}
		if c.older[gone[i].id] {
			for _, word := range line.words().beyond(gone[i].words()) {
				c.prefixes[word] = true
			}
		}
		gone = gone[i+1:]
	}
}

// takeBack returns what is to stand where we have our own lines for some of the base's.
func (c *earlierChange) takeBack(gone, own lines) (result lines) {
	unpaired := 0 // The first of our lines that has not been written.
	for i, line := range own {
		original := c.originalOf(line, gone)
		if original < 0 {
			continue
		}
		result = append(append(result, c.between(gone[:original], own[unpaired:i])...), gone[original])
		gone, unpaired = gone[original+1:], i+1
	}
	return append(result, c.between(gone, own[unpaired:])...)
}

// originalOf returns the longest of the next few lines that ours extends, or -1.
// There is none if ours may as well stem from a line that the change removed.
func (c *earlierChange) originalOf(line textLine, gone lines) int {
	const lookAhead = 32
	ours, best := line.words(), -1
	var original words
	for i, candidate := range gone[:min(len(gone), lookAhead)] {
		if theirs := candidate.words(); theirs.size() > original.size() && ours.extends(theirs) {
			best, original = i, theirs
		}
	}
	added := ours.beyond(original)
	isAsElsewhere := len(added) > 0 && !slices.ContainsFunc(added, func(word string) bool { return !c.prefixes[word] })
	isRival := func(removed words) bool {
		if removed.extends(original) {
			return ours.extends(removed) || !isAsElsewhere
		}
		return ours.extends(removed) && !original.extends(removed)
	}
	if best < 0 || slices.ContainsFunc(c.removed, isRival) {
		return -1
	}
	return best
}

// between is takeBack for lines without an original. Of a deletion, it puts back what lies between older lines,
// and what replaced such. A check that the change added at the edge may have been for the code that we kept.
func (c *earlierChange) between(gone, own lines) lines {
	isOlder := func(line textLine) bool { return c.older[line.id] }
	if slices.ContainsFunc(own, textLine.hasWords) || !slices.ContainsFunc(gone, isOlder) {
		return own
	}
	first, last := len(gone), 0
	for i, line := range gone {
		if c.older[line.id] || c.replacing[line.id] {
			first, last = min(first, i), i
		}
	}
	return slices.Concat(gone[first:last+1], own)
}

var versionOrYear = regexp.MustCompile(`\d+(\.\d+)+|\b20\d\d\b`)

// declaresLater reports whether an edit only raises a version or a year.
func declaresLater(theirs, ours string) bool {
	old, now := versionOrYear.FindAllString(theirs, -1), versionOrYear.FindAllString(ours, -1)
	order := slices.CompareFunc(now, old, func(a, b string) int {
		first, _ := releases.Parse(a) // Numbers that are too long count as 0.
		second, _ := releases.Parse(b)
		return first.Compare(second)
	})
	return len(old) > 0 && order > 0 && releases.OnlyMarksRelease(theirs, ours)
}
