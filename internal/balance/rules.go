package balance

import (
	"bytes"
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
func (l *ledger) weighRules(idle func(transform.Rule) bool) (found []Finding, err error) {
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
	add(RuleStopped, l.noLongerMatched(upstream, before))
	add(Lost, l.noLongerInserted(before))
	undone := l.undone(upstream)
	if len(undone) > 0 {
		add(Undone, undone)
		return found, nil
	}
	if woken := l.takenByIdleRule(idle); len(woken) > 0 {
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

// noLongerMatched returns upstream's rewordings of lines that a rule rewrote, if they bring back what the rule took out.
// A rule that only added something has stopped if the rewording comes in untouched.
func (l *ledger) noLongerMatched(upstream, rules []edit) (lines []string) {
	takenFrom := map[string][]string{} // The words that the rules took out of each line that they rewrote.
	for _, e := range rules {
		kept := countWords(e.added)
		for _, line := range e.removed {
			if n := l.counts[line]; n[oldImage] < n[oldUpstream] {
				takenFrom[line] = slices.DeleteFunc(wordsOf(line), func(word string) bool { return kept[word] > 0 })
			}
		}
	}
	if len(takenFrom) == 0 {
		return nil
	}
	were, are := countWords(l.lines[oldImage]), countWords(l.lines[newCopy])
	for _, e := range upstream {
		for _, old := range e.removed {
			taken, wasRewritten := takenFrom[old]
			if !wasRewritten {
				continue
			}
			back := slices.DeleteFunc(slices.Clone(taken), func(word string) bool { return are[word] <= were[word] })
			isStopped := func(line string) bool {
				if len(taken) == 0 {
					return l.counts[line][newCopy] > l.counts[line][oldImage] && sharesMost(wordsOf(old), line)
				}
				return 2*sharedWords(back, line) > len(taken) && sharesMost(wordsOf(old), line)
			}
			if i := slices.IndexFunc(e.added, isStopped); i >= 0 && !slices.Contains(lines, e.added[i]) {
				lines = append(lines, e.added[i])
			}
		}
	}
	return lines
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
		}
	}
	return lines
}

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

func sharedWords(words []string, line string) (count int) {
	inLine := wordsOf(line)
	for _, word := range words {
		if slices.Contains(inLine, word) {
			count++
		}
	}
	return count
}

// sharesMost reports whether a line has at least half of some words, and so may be a rewording of theirs.
func sharesMost(words []string, line string) bool { return 2*sharedWords(words, line) >= len(words) }
