package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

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
	if tookOurs(t.base.Bytes(r.Base), t.ours.Bytes(r.Ours), t.theirs.Bytes(r.Theirs)) {
		return t.theirs.Bytes(r.Theirs), true
	}
	ours, theirs := t.changes(r, changesByLine)
	if len(ours)+len(theirs) > mostChanges || bothAddLines(ours, theirs) {
		return nil, false
	}
	if text, ok = t.combine(r, ours, theirs); ok {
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

// tookOurs reports whether their text is ours in another layout, and ours was more than layout.
func tookOurs(was, ours, theirs []byte) bool {
	return slices.Equal(solid(ours), solid(theirs)) && !slices.Equal(solid(ours), solid(was))
}

// includes reports whether their change does all that ours does.
func includes(theirs, ours change) bool {
	switch {
	case ours.old.Start < theirs.old.Start, ours.old.End > theirs.old.End:
		return false
	case ours.old != theirs.old:
		return ours.whole && theirs.whole && len(ours.was) > 0 && len(ours.text)+len(theirs.text) == 0
	case bytes.Equal(ours.text, theirs.text), tookOurs(ours.was, ours.text, theirs.text):
		return true
	}
	return ours.insertsLines() && hasWord(ours.text) && strings.Contains(bareLines(theirs.text), bareLines(ours.text))
}

// bareLines returns the lines without their layout, each between two newlines.
func bareLines(text []byte) string {
	bare := []string{""}
	for line := range bytes.Lines(text) {
		if words := solid(line); len(words) > 0 {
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
	return !standsAlone(a) && !standsAlone(b)
}

// standsAlone reports a change that means the same whatever is changed right beside it: another name, or other spacing.
func standsAlone(c change) bool {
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
	return text, !t.mistakesMove(r, text) && !t.doublesLine(r, text)
}

// doublesLine reports a line that the text has more often than either side. One side's new line was then taken for a rewritten one.
func (t threeWay) doublesLine(r Region, text []byte) bool {
	ours, theirs := lineCounts(t.ours.Bytes(r.Ours)), lineCounts(t.theirs.Bytes(r.Theirs))
	for line, count := range lineCounts(text) {
		if inEither := max(ours[line], theirs[line]); inEither > 0 && count > inEither && hasWord([]byte(line)) {
			return true
		}
	}
	return false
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
