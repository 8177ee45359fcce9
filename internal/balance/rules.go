package balance

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
)

// weighRules holds what the transforms did to upstream's old file against what they do to the new one.
//
// An edit that lives in a rule is in no file, so no merge can defend it: the rule just stops matching. And a rule
// cannot know that the text which it meets is a fix. Both show only where upstream's edits meet those of the rules.
func (l *ledger) weighRules(idle func(transform.Rule) bool, hasNewRules bool) (found []Finding, err error) {
	wasTransformed := !slices.Equal(l.lines[oldUpstream], l.lines[oldImage])
	isTransformed := !slices.Equal(l.lines[newUpstream], l.lines[newImage])
	meetsRules := wasTransformed || isTransformed
	if !meetsRules || l.Upstream.Before.Blob == l.Upstream.After.Blob || !l.Ours.After.Exists() {
		return nil, nil
	}
	declined := l.touchedBy(l.Declined)
	add := func(kind Kind, lines []string) {
		// A line that names the licence has its own check, which goes by upstream's bytes and asks for a person's word.
		lines = slices.DeleteFunc(lines, func(line string) bool { return declined[line] || strings.Contains(line, "SPDX-License-") })
		if len(lines) > 0 {
			found = append(found, Finding{Path: l.Path, Kind: kind, Lines: lines})
		}
	}
	upstream, err := editsOf(l.lines[oldUpstream], l.lines[newUpstream])
	if err != nil {
		return nil, err
	}
	before, err := editsOf(l.lines[oldUpstream], l.lines[oldImage])
	if err != nil {
		return nil, err
	}
	add(RuleStopped, slices.Concat(l.noLongerMatched(upstream, before), l.noLongerTaken()))
	add(Lost, l.noLongerInserted(before))
	undone := l.undone(upstream)
	if len(undone) > 0 {
		add(Undone, undone)
		return found, nil
	}
	// A new rule has nothing to do in the old file if it is for a file yet to come, or was mended for a new wording.
	reworded := l.where(oldUpstream, func(n [versions]int32) bool { return max(n[oldCopy], n[newUpstream]) < n[oldUpstream] })
	isMeant := hasNewRules && (!l.Upstream.Before.Exists() || len(reworded) > 0)
	if woken := l.takenByIdleRule(idle); len(woken) > 0 && !isMeant {
		add(RuleWoke, woken)
		return found, nil
	}
	after, err := editsOf(l.lines[newUpstream], l.lines[newImage])
	add(Swallowed, l.swallowed(after))
	return found, err
}

// edit replaces some lines with others.
type edit struct{ removed, added []string }

func editsOf(before, after []string) (edits []edit, err error) {
	join := func(lines []string) []byte { return []byte(strings.Join(append(slices.Clone(lines), ""), "\n")) }
	hunks, err := merge.Diff(join(before), join(after))
	for _, hunk := range hunks {
		isOpen := false
		for line := range strings.Lines(hunk.Text) {
			sign, text := line[0], strings.TrimSuffix(line[1:], "\n")
			if sign != '-' && sign != '+' {
				isOpen = false
				continue
			}
			if !isOpen {
				edits, isOpen = append(edits, edit{}), true
			}
			if last := &edits[len(edits)-1]; sign == '-' {
				last.removed = append(last.removed, text)
			} else {
				last.added = append(last.added, text)
			}
		}
	}
	return edits, err
}

// arrivesChanged reports whether upstream adds a line that the transforms do not let through as it is.
func (l *ledger) arrivesChanged(line string) bool {
	n := l.counts[line]
	return n[newUpstream]-n[oldUpstream] > max(0, n[newImage]-n[oldImage]) && n[newCopy] < n[newUpstream]
}

// noLongerMatched returns upstream's rewordings of lines that a rule rewrote, where they come in as they are.
//
// A new line is such a rewording if it brings back the words that the rule took out, beside most of the old line's others.
// Or it has the words by which the rule found the old line, as when only the value of a setting has changed.
func (l *ledger) noLongerMatched(upstream, rules []edit) (lines []string) {
	takenFrom := l.wordsTaken(rules)
	if len(takenFrom) == 0 {
		return nil
	}
	were, are := countWords(l.lines[oldImage]), countWords(l.lines[newCopy])
	arrived := l.where(newUpstream, func(n [versions]int32) bool { return n[newCopy] > n[oldImage] && n[newUpstream] > n[oldUpstream] })
	for _, e := range upstream {
		added, addedWords := countLines(e.added), countWords(e.added)
		for _, old := range e.removed {
			taken, wasRewritten := takenFrom[old]
			if !wasRewritten {
				continue
			}
			words := wordsOf(old)
			back := slices.DeleteFunc(slices.Clone(taken), func(word string) bool { return are[word] <= were[word] })
			anchors, areKnown := l.anchorsOf(old, taken)
			if len(back)+len(anchors) == 0 && (len(taken) > 0 || areKnown) {
				continue
			}
			isWrapped := 2*len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return addedWords[word] == 0 })) >= len(words)
			isRewording := func(line string) bool {
				isInItsPlace := added[line] > 0
				found := wordsAmong(anchors, line)
				hasAll, hasMost := len(found) > 0 && len(found) == len(anchors), 2*len(found) > len(anchors)
				switch {
				case hasAll && isDistinctive(found), hasAll && isInItsPlace && sharesMost(words, line):
					return true
				case hasMost && isInItsPlace && isDistinctive(found):
					return true
				case len(taken) == 0:
					return !areKnown && isInItsPlace && sharesMost(words, line)
				case isInItsPlace && isWrapped:
					return len(wordsAmong(back, line)) > 0 && 2*len(wordsAmong(back, strings.Join(e.added, " "))) > len(taken)
				}
				return 2*len(wordsAmong(back, line)) > len(taken) && sharesMost(words, line)
			}
			suspects := l.mayReword(words, e.added, arrived)
			if i := slices.IndexFunc(suspects, isRewording); i >= 0 && !slices.Contains(lines, suspects[i]) {
				lines = append(lines, suspects[i])
			}
		}
	}
	return lines
}

// wordsTaken returns the words that the rules took out of each line which they rewrote, and which upstream has now changed.
func (l *ledger) wordsTaken(rules []edit) map[string][]string {
	takenFrom := map[string][]string{}
	for _, e := range rules {
		kept := countWords(e.added)
		for _, line := range e.removed {
			if n := l.counts[line]; n[oldImage] < n[oldUpstream] && n[newUpstream] < n[oldUpstream] {
				takenFrom[line] = slices.DeleteFunc(wordsOf(line), func(word string) bool { return kept[word] > 0 })
			}
		}
	}
	return takenFrom
}

// noLongerTaken returns the lines that a rule rewrote, and now lets through although upstream has kept their words.
// So it is when upstream changes only the space around them, or another line that the rule needs.
func (l *ledger) noLongerTaken() []string {
	return l.where(newUpstream, func(n [versions]int32) bool {
		return n[oldImage] < n[oldUpstream] && n[newImage]-n[oldImage] > max(0, n[newUpstream]-n[oldUpstream]) && n[newCopy] > n[oldCopy]
	})
}

// mayReword returns the arrived lines that could be rewordings of an old line with some words.
// If a line in its place has all those words, and the rules still rewrite it, no line elsewhere is one.
func (l *ledger) mayReword(words, inItsPlace, arrived []string) []string {
	livesOn := func(line string) bool { return l.arrivesChanged(line) && len(wordsAmong(words, line)) == len(words) }
	if !slices.ContainsFunc(inItsPlace, livesOn) {
		return arrived
	}
	return slices.DeleteFunc(slices.Clone(arrived), func(line string) bool { return !slices.Contains(inItsPlace, line) })
}

var aWord = regexp.MustCompile(`[\pL\pN_]+`)

// anchorsOf returns the words of a line that the rules keep, and without which they would leave the line alone.
// They are not known if the rules need more than this one line.
func (l *ledger) anchorsOf(line string, taken []string) (anchors []string, areKnown bool) {
	isRewritten := func(line string) bool { return !slices.Contains(linesOf(apply(l.rules, []byte(line+"\n"))), line) }
	if !isRewritten(line) {
		return nil, false
	}
	for _, word := range wordsOf(line) {
		without := aWord.ReplaceAllStringFunc(line, func(other string) string {
			if other == word {
				return "_"
			}
			return other
		})
		if !slices.Contains(taken, word) && !isRewritten(without) {
			anchors = append(anchors, word)
		}
	}
	return anchors, true
}

// noLongerInserted returns the lines that a rule put beside upstream's, and no longer does.
func (l *ledger) noLongerInserted(rules []edit) (lines []string) {
	for _, e := range rules {
		for _, line := range e.added {
			if n := l.counts[line]; len(e.removed) == 0 && n[oldCopy] > 0 && n[newImage]+n[newCopy] == 0 {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// undone returns upstream's new lines where the transforms make of them what upstream has just replaced.
func (l *ledger) undone(upstream []edit) (lines []string) {
	staysAllTheSame := func(line string) bool {
		n := l.counts[line]
		wasVerbatim := n[oldImage] >= n[oldUpstream]
		return wasVerbatim && n[newImage]-n[oldImage] > n[newUpstream]-n[oldUpstream] && n[newUpstream] < n[oldUpstream] && n[newCopy] > n[newUpstream]
	}
	for _, e := range upstream {
		if slices.ContainsFunc(e.removed, staysAllTheSame) {
			lines = append(lines, slices.DeleteFunc(slices.Clone(e.added), func(line string) bool { return !l.arrivesChanged(line) })...)
		} else {
			lines = slices.Concat(lines, l.masked(e), l.renamedBack(e))
		}
	}
	return slices.Compact(lines)
}

// renamedBack returns the lines of an edit in which the rules put a word that it takes out in place of one that it brings in.
func (l *ledger) renamedBack(e edit) []string {
	were, are := countWords(e.removed), countWords(e.added)
	return slices.DeleteFunc(slices.Clone(e.added), func(line string) bool {
		if !l.arrivesChanged(line) {
			return true
		}
		image := wordsOf(string(apply(l.rules, []byte(line+"\n"))))
		isBack := func(word string) bool { return were[word] > 0 && are[word] == 0 }
		isTaken := func(word string) bool { return were[word] == 0 && !slices.Contains(image, word) }
		return !slices.ContainsFunc(image, isBack) || !slices.ContainsFunc(wordsOf(line), isTaken)
	})
}

// masked returns the lines with new code in an edit that the rules rewrite to just what they made of an old one.
// A rule that sets a value, whatever it is, has no regard for a fix of that value.
func (l *ledger) masked(e edit) []string {
	lines := slices.DeleteFunc(slices.Clone(e.added), func(line string) bool { return !l.arrivesChanged(line) })
	if len(lines) == 0 {
		return nil
	}
	imageOf := func(line string) string { return strings.Join(linesOf(apply(l.rules, []byte(line+"\n"))), "\n") }
	codeOf := func(line string) string { return squeezed(label.ReplaceAllString(line, "")) }
	images, code := map[string]bool{}, map[string]bool{"": true}
	for _, line := range e.removed {
		images[imageOf(line)], code[codeOf(line)] = true, true
	}
	delete(images, imageOf(""))
	return slices.DeleteFunc(lines, func(line string) bool { return code[codeOf(line)] || !images[imageOf(line)] })
}

// label matches what rules mask on purpose: a comment, a string, an import, a release number and a copyright.
var label = regexp.MustCompile(`(//|/\*|#\s).*|"[^"]*"|^(\*|--|;+|#include|import|from|use)\s.*|\d+(\.\d+){2,}|(?i:.*(copyright|\bversion\b|_major|_minor|_patch).*)`)

// takenByIdleRule returns upstream's new lines from which a rule takes words, if that rule had nothing to do before.
// Nobody has seen what it does, so it is no known difference of ours.
func (l *ledger) takenByIdleRule(idle func(transform.Rule) bool) []string {
	if !l.Upstream.After.IsRegular() {
		return nil
	}
	old, now := l.texts[oldUpstream], l.texts[newUpstream]
	for _, rule := range l.rules {
		nextOld, next := rule.Apply(old), rule.Apply(now)
		isNewHere := bytes.Equal(old, nextOld) && !bytes.Equal(now, next)
		if isNewHere && len(wordsOf(string(next))) < len(wordsOf(string(now))) && idle(rule) {
			given, left := countLines(linesOf(now)), countLines(linesOf(next))
			lacking := l.where(newUpstream, func(n [versions]int32) bool { return n[newCopy] < n[newUpstream] })
			return slices.DeleteFunc(lacking, func(line string) bool { return given[line] > 0 && left[line] >= given[line] })
		}
		old, now = nextOld, next
	}
	return nil
}

// swallowed returns upstream's new lines of which the transforms leave nothing.
func (l *ledger) swallowed(rules []edit) (lines []string) {
	for _, e := range rules {
		if len(e.added) >= len(e.removed) {
			continue
		}
		for _, line := range e.removed {
			isRewritten := slices.ContainsFunc(e.added, func(image string) bool { return sharesMost(wordsOf(line), image) })
			if l.arrivesChanged(line) && !isRewritten {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// idleRules returns the test for a rule that changed none of upstream's old files. It reads them once, if at all.
func idleRules(scope *Scope) func(transform.Rule) bool {
	active := sync.OnceValue(func() map[int]bool {
		active := map[int]bool{}
		for _, file := range scope.Transformed() {
			text, _ := file.Text() // One that cannot be read shows no rule at work.
			for _, rule := range scope.Rules(file.Path) {
				next := rule.Apply(text)
				active[rule.Position] = active[rule.Position] || !bytes.Equal(text, next)
				text = next
			}
		}
		return active
	})
	return func(rule transform.Rule) bool { return scope.Transformed != nil && !active()[rule.Position] }
}

func countLines(lines []string) map[string]int {
	counts := make(map[string]int, len(lines))
	for _, line := range lines {
		counts[line]++
	}
	return counts
}

func countWords(lines []string) map[string]int { return countLines(wordsOf(strings.Join(lines, "\n"))) }

// wordsAmong returns those of some words that a line has.
func wordsAmong(words []string, line string) []string {
	if len(words) == 0 {
		return nil
	}
	inLine := wordsOf(line)
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(inLine, word) })
}

// sharesMost reports whether a line has at least half of some words, and so may be a rewording of theirs.
func sharesMost(words []string, line string) bool {
	return 2*len(wordsAmong(words, line)) >= len(words)
}
