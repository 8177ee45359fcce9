package infer

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/transform"
)

// renamed is an identifier's change, and where it holds.
type renamed struct {
	change
	coverage
	effects    []effect
	exceptions []change
}

// findWords learns renamed identifiers. A rule must explain that percentage of its name's changes.
// One that falls short at first may be better explained by a literal, such as "package old".
func (s *search) findWords(percent int) {
	s.align()
	changes := s.nominatedWords()
	holders := s.holdersOf(changes)
	var names []renamed
	families, effects := map[change]int{}, map[change][]effect{}
	for _, c := range changes {
		if name, holds := s.tryWord(c, holders[c.old], percent); holds {
			names = append(names, name)
			families[c.family()]++
			effects[c.family()] = append(effects[c.family()], name.effects...)
		}
	}
	names = slices.DeleteFunc(names, func(name renamed) bool {
		isRare := name.explained < s.enough && families[name.family()] < several
		return isRare || filesExplained(effects[name.family()]) < s.leastFiles || !isOurRule(name.effects, rewriting(name.asWords()))
	})
	for _, rule := range tables(names) {
		s.accept(rule, byLine(""))
	}
}

// nominatedWords returns the commonest new name of each identifier that may be worth a trial.
func (s *search) nominatedWords() []change {
	votes := countVotes(s.texts, changedWords)
	changes := slices.DeleteFunc(commonestRenames(votes), func(c change) bool { return !utf8.ValidString(c.old + " " + c.new) })
	families := map[change]int{}
	for _, c := range changes {
		families[c.family()]++
	}
	return slices.DeleteFunc(changes, func(c change) bool { return votes[c] < s.enough && families[c.family()] < s.enough })
}

func changedWords(t *text) (changes []change) {
	t.eachChange(func(old, now tokens, _ bool) {
		edits, _ := wordForWord(old, now) // In a line that was restructured, a name was not just renamed.
		for _, edit := range edits {
			c := change{old.at(edit.Old.Start), now.at(edit.New.Start)}
			isInPath := old.at(edit.Old.Start-1) == "/" || old.at(edit.Old.End) == "/"
			if isName(c.old) && isName(c.new) && !isInPath {
				changes = append(changes, c)
			}
		}
	})
	return changes
}

// family returns what a rename does to a name, such as adding "hi_". A rare name counts where others changed in the same way.
func (c change) family() change {
	const stem = 3 // The fewest letters that stay.
	old, now := strings.ToLower(c.old), strings.ToLower(c.new)
	start, end := 0, 0
	for end < min(len(old), len(now)) && old[len(old)-1-end] == now[len(now)-1-end] {
		end++
	}
	for start+end < min(len(old), len(now)) && old[start] == now[start] {
		start++
	}
	if start+end < stem {
		return c
	}
	return change{old[start : len(old)-end], now[start : len(now)-end]}
}

// holdersOf returns the files that a trial of each old name must look at.
func (s *search) holdersOf(changes []change) map[string][]*text {
	holders := map[string][]*text{}
	if len(changes) == 0 {
		return holders
	}
	for _, c := range changes {
		holders[c.old] = nil
	}
	held := make([]map[string]bool, len(s.texts))
	each(s.texts, func(i int, t *text) {
		held[i] = map[string]bool{}
		for start, end := range transform.WordsIn(t.Theirs) {
			if _, isSought := holders[string(t.Theirs[start:end])]; isSought {
				held[i][string(t.Theirs[start:end])] = true
			}
		}
	})
	for i, t := range s.texts {
		names := maps.Keys(held[i])
		if t.Role == Unread {
			names = maps.Keys(holders)
		}
		for name := range names {
			holders[name] = append(holders[name], t)
		}
	}
	return holders
}

func (c change) asWords() drift.Transform {
	return drift.Transform{Words: map[string]string{c.old: c.new}}
}

func (s *search) tryWord(c change, holders []*text, percent int) (name renamed, holds bool) {
	name = renamed{change: c, effects: trial(holders, rewriting(c.asWords()), byLine(c.old))}
	name.coverage = s.narrow(name.effects)
	changed, kept := total(name.effects)
	if kept < changed && 100*name.explained < mostOccurrences*changed {
		name = s.withExceptions(name)
	}
	return name, name.isRuleAmong(name.effects, percent)
}

// tables gathers the names that can share their paths.
func tables(names []renamed) (rules []Rule) {
	var excepted []Rule
	for _, name := range names {
		rule := Rule{Kind: Words, Transform: name.limit(name.asWords())}
		for _, c := range name.exceptions {
			rule.Exceptions = append(rule.Exceptions, name.limit(c.asLiteral()))
		}
		if len(rule.Exceptions) > 0 {
			excepted = append(excepted, rule)
		} else if i := slices.IndexFunc(rules, name.fits); i >= 0 {
			rules[i].Words[name.old] = name.new
		} else {
			rules = append(rules, rule)
		}
	}
	return append(rules, excepted...)
}

// fits reports whether another rule's paths would serve a name as well as its own.
func (r *renamed) fits(other Rule) bool {
	isCovered := coverage{paths: other.Paths, exclude: other.Exclude}.matcher()
	covered := slices.DeleteFunc(slices.Clone(r.effects), func(e effect) bool { return !isCovered(e.Path) })
	explained, _ := total(covered)
	return explained >= r.explained && !slices.ContainsFunc(covered, effect.mustExclude)
}

// withExceptions saves a name that changed in hundreds of lines and stayed in a few of the
// same files, as in #include "name.h". It returns the name as it is if that takes too many literals.
func (s *search) withExceptions(name renamed) renamed {
	const mostExceptions, linesPerException = 4, 20
	excepted := renamed{change: name.change, effects: slices.Clone(name.effects)}
	uses := name.usesOfNew()
	// The files that gain come first. For the others, no further literal is worth it.
	slices.SortStableFunc(excepted.effects, func(a, b effect) int { return b.explained - a.explained })
	for i, e := range excepted.effects {
		most := mostExceptions
		if e.explained == 0 {
			most = len(excepted.exceptions)
		}
		if e.broken == 0 || e.Role == Unread || e.broken > max(mostExceptions, e.explained/4) {
			continue
		}
		if more, ok := name.exceptionsIn(e.text, uses, excepted.exceptions, most); ok {
			excepted.exceptions, excepted.effects[i].broken = more, 0
		}
	}
	excepted.coverage = s.narrow(excepted.effects)
	if excepted.explained-name.explained < linesPerException*len(excepted.exceptions) {
		return name
	}
	return excepted
}

// usesOfNew returns our lines that have the new name, which no exception may touch.
func (r *renamed) usesOfNew() (lines []byte) {
	for _, e := range r.effects {
		for line := range bytes.Lines(e.Ours) {
			if bytes.Contains(line, []byte(r.new)) {
				lines = append(lines, line...)
			}
		}
	}
	return lines
}

// exceptionsIn adds to some literals those that put back each line of a file which the rename breaks.
func (r *renamed) exceptionsIn(t *text, uses []byte, known []change, most int) (all []change, ok bool) {
	apply := rewriting(r.asWords())
	all, ok = slices.Clone(known), true
	t.eachLine(func(line, partner []byte) {
		if !ok || !bytes.Contains(line, []byte(r.old)) || !isKept(line, partner) {
			return
		}
		after := apply(line)
		for _, c := range all {
			after = bytes.ReplaceAll(after, []byte(c.old), []byte(c.new))
		}
		if !bytes.Equal(after, line) {
			c, found := reverseLiteral(tokenise(after), tokenise(line), uses)
			all = append(all, c)
			ok = found && len(all) <= most
		}
	})
	return all, ok
}

// reverseLiteral returns the shortest literal that turns a broken line back, and that none of our uses of the new name has.
func reverseLiteral(broken, line tokens, uses []byte) (change, bool) {
	const mostContext = 8
	edit := middle(broken, line)
	for context := 2; context <= mostContext; context += 2 {
		for left := 0; left <= context; left += 2 {
			c, fits := widened(broken, line, edit, left, context-left)
			if fits && !bytes.Contains(uses, []byte(c.old)) {
				return c, true
			}
		}
	}
	return change{}, false
}
