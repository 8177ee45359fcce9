package origin

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
	releases "github.com/driftgate/driftgate/internal/version"
)

// An edit of ours on the lines of an upstream change makes that change look missing, or hides that it is. Three kinds
// of edit cannot have come from lacking it, so they are taken back before the copy is asked again:
//
//   - a line of upstream's that we have only added to, as with a prefix or another import path;
//   - a deleted passage that was there before the change, so that the change has nothing to apply to;
//   - version numbers and dates, in a file that declares a later one than the base.
//
// Likewise, a line from before the change that we have only added to is put back as it was, so that it shows the lack.

// askBeneath is ask for our copy without such edits of a base. It also returns that text, which is nil if one cannot be read.
func (s *search) askBeneath(t *track, before, after, base int) (evidence.State, []byte, error) {
	texts, err := textsOf(s.contentOf(t, before), s.contentOf(t, after), s.contentOf(t, base), s.ourContent(t))
	if texts == nil {
		return evidence.Unclear, nil, err
	}
	ours := withoutPrefixes(slices.Concat(texts[0], texts[2]), texts[3]) // A name from before the change is none of ours.
	beneath := newOwnEdits(texts[2], ours).beneath(texts[0], texts[1])
	return stateOf(texts[0], texts[1], beneath), beneath, nil
}

// ownEdits is how our copy differs from a base.
type ownEdits struct {
	*lexicon
	base, ours    lines
	edits         []merge.Edit
	raisesVersion map[merge.Edit]bool
}

func newOwnEdits(base, ours []byte) *ownEdits {
	o := &ownEdits{lexicon: newLexicon(), raisesVersion: map[merge.Edit]bool{}}
	o.base, o.ours = o.linesOf(base), o.linesOf(ours)
	o.edits = merge.Compare(o.base.ids(), o.ours.ids())
	if slices.ContainsFunc(o.edits, func(e merge.Edit) bool { return declaresLater(o.base.in(e.Old).text(), o.ours.in(e.New).text()) }) {
		for _, e := range o.edits {
			o.raisesVersion[e] = releases.OnlyMarksRelease(o.base.in(e.Old).text(), o.ours.in(e.New).text())
		}
	}
	return o
}

// moved returns the lines that we take out in one place and have in another, without the space around them.
func (o *ownEdits) moved() map[string]bool {
	gone, moved := map[int32]bool{}, map[string]bool{}
	for _, e := range o.edits {
		for _, line := range o.base.in(e.Old) {
			gone[line.id] = line.hasWords()
		}
	}
	for _, e := range o.edits {
		for _, line := range o.ours.in(e.New) {
			if gone[line.id] {
				moved[strings.TrimSpace(line.text)] = true
			}
		}
	}
	return moved
}

// withoutPrefixes takes off our names each prefix that we have given to several of the base's.
func withoutPrefixes(base, ours []byte) []byte {
	const fewestNames = 3
	theirs, names := map[string]bool{}, map[string]int{}
	for start, end := range transform.WordsIn(base) {
		theirs[string(base[start:end])] = true
	}
	seen := maps.Clone(theirs)
	for start, end := range transform.WordsIn(ours) {
		name := string(ours[start:end])
		for cut := 1; !seen[name] && cut <= len(name)-shortestName; cut++ {
			if seen[name] = theirs[name[cut:]]; seen[name] {
				names[name[:cut]]++
			}
		}
	}
	var result []byte
	done := 0
	for start, end := range transform.WordsIn(ours) {
		name := string(ours[start:end])
		for cut := len(name) - shortestName; cut > 0 && !theirs[name]; cut-- {
			if names[name[:cut]] >= fewestNames {
				result, done = append(result, ours[done:start]...), start+cut
				break
			}
		}
	}
	return append(result, ours[done:]...)
}

// beneath returns our copy without the edits that say nothing about the change from before to after.
func (o *ownEdits) beneath(before, after []byte) []byte {
	c := newEarlierChange(o.linesOf(before), o.linesOf(after), o.ours)
	for _, e := range o.edits {
		c.learnPrefixes(o.base.in(e.Old), o.ours.in(e.New))
	}
	var result lines
	done := 0
	for _, e := range o.edits {
		result, done = append(result, o.ours[done:e.New.Start]...), e.New.End
		if o.raisesVersion[e] {
			result = append(result, o.base.in(e.Old)...)
		} else {
			result = append(result, c.takeBack(o.base.in(e.Old), o.ours.in(e.New))...)
		}
	}
	return []byte(append(result, o.ours[done:]...).text())
}

// newLinesIn counts the lines that only a change has brought to the base, and those of them that a text has.
func (o *ownEdits) newLinesIn(text lines, before, after []byte) (all, kept int) {
	inBefore, inBase, inText := o.linesOf(before).counts(), o.base.counts(), text.counts()
	for _, line := range o.linesOf(after) {
		if line.hasWords() && inBefore[line.id] == 0 && inBase[line.id] == 1 {
			all, kept = all+1, kept+min(1, inText[line.id])
		}
	}
	return all, kept
}

// earlierChange is the change that the copy seems to lack.
type earlierChange struct {
	removed lines
	// older holds the lines that it has neither added nor moved, and replacing those that it put in the place of lines which we do not have either.
	older, replacing map[int32]bool
	prefixes         map[string]bool // The words that we add to older lines too.
}

func newEarlierChange(before, after, ours lines) *earlierChange {
	c := &earlierChange{older: map[int32]bool{}, replacing: map[int32]bool{}, prefixes: map[string]bool{}}
	inAfter, inOurs := after.counts(), ours.counts()
	for _, line := range before {
		c.older[line.id] = line.hasWords()
	}
	for _, e := range merge.Compare(before.ids(), after.ids()) {
		removed := slices.DeleteFunc(slices.Clone(before.in(e.Old)), func(line *textLine) bool { return !line.hasWords() })
		c.removed = append(c.removed, removed...)
		survives := slices.ContainsFunc(removed, func(line *textLine) bool { return inOurs[line.id] > inAfter[line.id] })
		for _, line := range after.in(e.New) {
			c.older[line.id] = false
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
			for _, word := range line.words.beyond(gone[i].words) {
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
func (c *earlierChange) originalOf(line *textLine, gone lines) int {
	const lookAhead = 32
	ours, best := line.words, -1
	var original words
	for i, candidate := range gone[:min(len(gone), lookAhead)] {
		if theirs := candidate.words; theirs.size() > original.size() && ours.extends(theirs) {
			best, original = i, theirs
		}
	}
	isRival := func(removed *textLine) bool {
		isRelated := ours.extends(removed.words) || (removed.words.extends(original) && !c.onlyGainsPrefixes(original, ours))
		return isRelated && (!line.hasMarksOf(gone[best], removed) || line.hasTraceOf(removed, gone[best]))
	}
	if best < 0 || slices.ContainsFunc(c.removed, isRival) {
		return -1
	}
	return best
}

func (c *earlierChange) onlyGainsPrefixes(theirs, ours words) bool {
	added := ours.beyond(theirs)
	return len(added) > 0 && !slices.ContainsFunc(added, func(word string) bool { return !c.prefixes[word] })
}

// asRemoved writes our lines as upstream had them before the change, where they stem from those and not from the base's.
func (c *earlierChange) asRemoved(gone, own lines) lines {
	newer := slices.DeleteFunc(slices.Clone(gone), func(line *textLine) bool { return c.older[line.id] || !line.hasWords() })
	own = slices.Clone(own)
	for i, line := range own {
		longest := 0
		for _, removed := range c.removed {
			if removed.words.size() <= longest || !line.words.extends(removed.words) {
				continue
			}
			if successor := newer.likest(removed); successor != nil && line.hasMarksOf(removed, successor) {
				own[i], longest = removed, removed.words.size()
			}
		}
	}
	return own
}

// between is takeBack for lines without an original. Of a deletion, it puts back what lies between older lines,
// and what replaced such. A check that the change added at the edge may have been for the code that we kept.
func (c *earlierChange) between(gone, own lines) lines {
	isOlder := func(line *textLine) bool { return c.older[line.id] }
	if slices.ContainsFunc(own, (*textLine).hasWords) || !slices.ContainsFunc(gone, isOlder) {
		return c.asRemoved(gone, own)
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
