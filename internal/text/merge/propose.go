package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Proposing a resolution. Many conflicts are only an artefact of merging whole lines. So each side's
// edits are cut finer: old lines are paired with the new lines most like them, and each pair is
// compared word by word. If the two sides' small changes do not clash, all are applied to the base.
// If they do, a second try compares words across line breaks, for text that was rewrapped. There is
// no proposal where both sides add lines at one place, since nothing tells their order, or where the
// result would double a line or revive a word that one side moved.

// Past these sizes a conflict is no mechanical one, and the search would be slow.
const (
	mostProposedBytes = 256 << 10
	mostChanges       = 2000
)

// propose returns the text for a conflict in which the sides changed different words or neighbouring
// lines, or in which their change includes ours. It is a guess, which a person has to accept.
func (t threeWay) propose(r Region) (text []byte, ok bool) {
	if max(len(t.base.Bytes(r.Base)), len(t.ours.Bytes(r.Ours)), len(t.theirs.Bytes(r.Theirs))) > mostProposedBytes {
		return nil, false
	}
	if isOursReformatted(t.base.Bytes(r.Base), t.ours.Bytes(r.Ours), t.theirs.Bytes(r.Theirs)) {
		return t.theirs.Bytes(r.Theirs), true
	}
	ours, theirs := t.changes(r, changesByLine)
	if len(ours)+len(theirs) > mostChanges || bothAddLines(ours, theirs) {
		return nil, false
	}
	text, ok = t.combine(r, ours, theirs)
	if ok {
		return text, true
	}
	ours, theirs = t.changes(r, changesAcrossLines)
	if len(ours)+len(theirs) > mostChanges {
		return nil, false
	}
	return t.combine(r, ours, theirs)
}

func (t threeWay) changes(r Region, refine func(base, side Text, e Edit) []change) (ours, theirs []change) {
	for _, e := range r.OurEdits {
		ours = append(ours, refine(t.base, t.ours, e)...)
	}
	for _, e := range r.TheirEdits {
		theirs = append(theirs, refine(t.base, t.theirs, e)...)
	}
	return ours, theirs
}

// isOursReformatted reports whether their text is ours in another layout, and ours was more than layout.
func isOursReformatted(was, ours, theirs []byte) bool {
	return slices.Equal(nonBlankTokens(ours), nonBlankTokens(theirs)) && !slices.Equal(nonBlankTokens(ours), nonBlankTokens(was))
}

// includes reports whether their change does all that ours does.
func includes(theirs, ours change) bool {
	switch {
	case ours.old.Start < theirs.old.Start, ours.old.End > theirs.old.End:
		return false
	case ours.old != theirs.old:
		return ours.whole && theirs.whole && len(ours.was) > 0 && len(ours.text)+len(theirs.text) == 0
	case bytes.Equal(ours.text, theirs.text), isOursReformatted(ours.was, ours.text, theirs.text):
		return true
	}
	return ours.insertsLines() && hasWord(ours.text) && strings.Contains(bareLines(theirs.text), bareLines(ours.text))
}

// bareLines returns the lines without their layout, each between two newlines.
func bareLines(text []byte) string {
	bare := []string{""}
	for line := range bytes.Lines(text) {
		if words := nonBlankTokens(line); len(words) > 0 {
			bare = append(bare, strings.Join(words, " "))
		}
	}
	return strings.Join(bare, "\n") + "\n"
}

func withoutIncluded(ours, theirs []change) []change {
	return slices.DeleteFunc(slices.Clone(ours), func(our change) bool {
		return slices.ContainsFunc(theirs, func(their change) bool { return includes(their, our) })
	})
}

func meet(a, b change) bool { return a.old.Start <= b.old.End && b.old.Start <= a.old.End }

// bothAddLines reports new lines of both sides at one place, whose order nothing tells, or the same new line at two.
func bothAddLines(ours, theirs []change) bool {
	theirLines := map[string]bool{}
	for _, their := range theirs {
		for _, line := range newLines(their) {
			theirLines[line] = true
		}
	}
	return slices.ContainsFunc(withoutIncluded(ours, theirs), func(our change) bool {
		atOnePlace := our.addsLines() && slices.ContainsFunc(theirs, func(their change) bool { return their.addsLines() && meet(our, their) })
		return atOnePlace || slices.ContainsFunc(newLines(our), func(line string) bool { return theirLines[line] })
	})
}

func newLines(c change) []string {
	if !c.whole {
		return nil
	}
	return slices.DeleteFunc(strings.Split(bareLines(c.text), "\n"), func(line string) bool { return !hasWord([]byte(line)) })
}

// clash reports whether two changes, one of each side, cannot both be made.
func clash(a, b change) bool {
	switch {
	case !meet(a, b):
		return false
	case a.old.Start < b.old.End && b.old.Start < a.old.End:
		return true
	case a.whole || b.whole:
		return false // They are on neighbouring lines.
	case a.old == b.old:
		return true // Two insertions at one place.
	}
	return !isIndependent(a) && !isIndependent(b)
}

// isIndependent reports a change that means the same whatever is changed right beside it: another name, or other spacing.
func isIndependent(c change) bool {
	isName := func(text []byte) bool { return len(tokens(text)) == 1 && isWordByte(text[0]) && !isDigit(text[0]) }
	isSpacing := func(text []byte) bool { return len(tokens(text)) == 1 && isBlank(text[0]) }
	if isName(c.was) {
		return isName(c.text)
	}
	return isSpacing(c.was) && isSpacing(c.text)
}

// combine makes both sides' changes to the region, if none clash.
func (t threeWay) combine(r Region, ours, theirs []change) (text []byte, ok bool) {
	ours = withoutIncluded(ours, theirs)
	for _, our := range ours {
		if slices.ContainsFunc(theirs, func(their change) bool { return clash(our, their) }) {
			return nil, false
		}
	}
	all := slices.Concat(ours, theirs)
	slices.SortStableFunc(all, inOrder)
	written := int(t.base.offsets[r.Base.Start])
	for _, c := range all {
		text = append(text, t.base.content[written:c.old.Start]...)
		if c.whole && len(text) > 0 && text[len(text)-1] != '\n' {
			return nil, false // The other side has taken the line break away.
		}
		text, written = append(text, c.text...), c.old.End
	}
	text = append(text, t.base.content[written:t.base.offsets[r.Base.End]]...)
	// A line is doubled where one side's new line was taken for a rewritten one.
	doublesLine := RepeatsNewLine(nil, t.ours.Bytes(r.Ours), t.theirs.Bytes(r.Theirs), text)
	return text, !doublesLine && !t.mistakesMove(r, text)
}

// RepeatsNewLine reports a line that base lacks, and that merged has more often than either side: one side's backport of the other's.
func RepeatsNewLine(base, ours, theirs, merged []byte) bool {
	old, our, their := lineCounts(base), lineCounts(ours), lineCounts(theirs)
	for line, count := range lineCounts(merged) {
		if inEither := max(our[line], their[line]); old[line] == 0 && inEither > 0 && count > inEither && hasWord([]byte(line)) {
			return true
		}
	}
	return false
}

func lineCounts(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(bareLines(text)) {
		counts[line]++
	}
	return counts
}

// mistakesMove reports a word that one side has moved, and that lives on or is doubled although the other removed or moved it.
func (t threeWay) mistakesMove(r Region, text []byte) bool {
	ours, theirs, result := bagOf(t.ours.Bytes(r.Ours)), bagOf(t.theirs.Bytes(r.Theirs)), bagOf(text)
	for word, count := range bagOf(t.base.Bytes(r.Base)).counts {
		neitherAdds := max(ours.counts[word], theirs.counts[word]) <= count
		if neitherAdds && isWordByte(word[0]) && result.counts[word] > min(ours.counts[word], theirs.counts[word]) {
			return true
		}
	}
	return false
}

// inOrder puts new lines above what is inserted at the start of the next line.
func inOrder(a, b change) int {
	switch order := cmp.Or(a.old.Start-b.old.Start, a.old.End-b.old.End); {
	case order != 0, a.whole == b.whole:
		return order
	case a.whole:
		return -1
	}
	return 1
}

// change is one side's edit of the base, as fine as its words allow.
type change struct {
	old   Span // In bytes of the base.
	was   []byte
	text  []byte
	whole bool // It removes or adds only whole lines.
}

func (c change) insertsLines() bool { return c.whole && len(c.was) == 0 }

func (c change) addsLines() bool {
	return c.whole && lineCount(c.text) > lineCount(c.was)
}

func lineCount(text []byte) (count int) {
	for range bytes.Lines(text) {
		count++
	}
	return count
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isWordByte includes all that is not ASCII, so that no character is cut in two.
func isWordByte(c byte) bool { return c == '_' || c >= 0x80 || hasWord([]byte{c}) }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// tokens cuts text into words, runs of blanks, line endings and single marks. A number with dots is one word.
func tokens(text []byte) (all []string) {
	for start := 0; start < len(text); {
		end := start + 1
		for end < len(text) && continuesToken(text, start, end) {
			end++
		}
		all, start = append(all, string(text[start:end])), end
	}
	return all
}

func continuesToken(text []byte, start, at int) bool {
	switch first := text[start]; {
	case isBlank(first):
		return isBlank(text[at])
	case first == '\r':
		return at == start+1 && text[at] == '\n'
	case !isWordByte(first):
		return false
	case text[at] == '.':
		return isDigit(text[at-1]) && at+1 < len(text) && isDigit(text[at+1])
	}
	return isWordByte(text[at])
}

// nonBlankTokens returns the tokens that are not white space.
func nonBlankTokens(text []byte) []string {
	return slices.DeleteFunc(tokens(text), func(token string) bool { return bytes.TrimSpace([]byte(token)) == nil })
}

// bag counts the tokens of a text that are not white space.
type bag struct {
	counts map[string]int
	size   int
}

func bagOf(text []byte) bag {
	b := bag{counts: map[string]int{}}
	for _, token := range nonBlankTokens(text) {
		b.counts[token]++
		b.size++
	}
	return b
}

// likeness is the percentage of their tokens that two texts share.
func (b bag) likeness(other bag) int {
	shared := 0
	for token, count := range b.counts {
		shared += min(count, other.counts[token])
	}
	return 200 * shared / max(b.size+other.size, 1)
}

// wordChanges compares a piece of the base, which starts at offset, with what a side made of it.
func wordChanges(offset int, was, text []byte) (changes []change) {
	known := map[string]int32{}
	number := func(text []byte) (ids []int32, offsets []int) {
		offsets = []int{0}
		for i, token := range tokens(text) {
			if _, seen := known[token]; !seen {
				known[token] = int32(len(known))
			}
			ids, offsets = append(ids, known[token]), append(offsets, offsets[i]+len(token))
		}
		return ids, offsets
	}
	oldIDs, oldAt := number(was)
	newIDs, newAt := number(text)
	const budget = 1 << 20
	for _, e := range compare(oldIDs, newIDs, budget) {
		old := Span{oldAt[e.Old.Start], oldAt[e.Old.End]}
		changes = append(changes, change{old: old.MovedBy(offset), was: was[old.Start:old.End], text: text[newAt[e.New.Start]:newAt[e.New.End]]})
	}
	return changes
}

// changesByLine compares each old line with the new one that it became. Lines that became none change whole.
func changesByLine(base, side Text, e Edit) (changes []change) {
	from := anchor{e.Old.Start, e.New.Start}
	for _, to := range append(pairLines(base, side, e), anchor{e.Old.End, e.New.End}) {
		if to != from {
			old := Span{int(base.offsets[from.a]), int(base.offsets[to.a])}
			changes = append(changes, change{old, base.Bytes(Span{from.a, to.a}), side.Bytes(Span{from.b, to.b}), true})
		}
		if to.a < e.Old.End {
			changes = append(changes, wordChanges(int(base.offsets[to.a]), base.Line(to.a), side.Line(to.b))...)
		}
		from = anchor{to.a + 1, to.b + 1}
	}
	return changes
}

// changesAcrossLines serves an edit that has joined, split or refilled lines, and kept most of their words.
func changesAcrossLines(base, side Text, e Edit) []change {
	const alike = 75
	was, text := base.Bytes(e.Old), side.Bytes(e.New)
	if bagOf(was).likeness(bagOf(text)) < alike {
		return changesByLine(base, side, e)
	}
	return wordChanges(int(base.offsets[e.Old.Start]), was, text)
}

// pairLines returns the old and new lines of an edit that are most alike, in order.
func pairLines(base, side Text, e Edit) (pairs []anchor) {
	const alike, mostPairs = 50, 1 << 16
	rows, columns := e.Old.Len(), e.New.Len()
	if int64(rows)*int64(columns) > mostPairs {
		return nil
	}
	news := make([]bag, columns)
	for j := range news {
		news[j] = bagOf(side.Line(e.New.Start + j))
	}
	// best holds the highest sum of likenesses among the lines from each two on.
	best := make([][]int, rows+1)
	best[rows] = make([]int, columns+1)
	for i := rows - 1; i >= 0; i-- {
		best[i] = make([]int, columns+1)
		old := bagOf(base.Line(e.Old.Start + i))
		for j := columns - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if likeness := old.likeness(news[j]); likeness >= alike {
				best[i][j] = max(best[i][j], best[i+1][j+1]+likeness)
			}
		}
	}
	for i, j := 0, 0; best[i][j] > 0; {
		switch best[i][j] {
		case best[i][j+1]:
			j++
		case best[i+1][j]:
			i++
		default:
			pairs = append(pairs, anchor{e.Old.Start + i, e.New.Start + j})
			i, j = i+1, j+1
		}
	}
	return pairs
}
