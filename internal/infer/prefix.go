package infer

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/drift"
)

// findPrefixes learns a changed prefix as one rule, which also reaches the names that upstream has yet to write.
//
// A prefix is nominated by several names that changed in the same way. It is then tried in each form that a
// vendoring script may have had: at the start of identifiers or anywhere in the text, and with or without
// sparing the names of included files. The simplest form that explains the most wins.
func (s *search) findPrefixes() {
	const most = 8
	tried := map[change]bool{}
	for range most {
		s.align()
		renames := commonestRenames(countVotes(s.texts, changedWords))
		votes := map[change]int{}
		for _, c := range renames {
			if prefix, hasOne := c.prefix(); hasOne && !tried[prefix] {
				votes[prefix]++
			}
		}
		nominated := ranked(votes, several)
		if len(nominated) == 0 {
			return
		}
		tried[nominated[0]] = true
		s.tryPrefix(nominated[0], renames)
	}
}

// commonestRenames returns the commonest new name of each identifier that has one.
func commonestRenames(votes map[change]int) []change {
	seen := map[string]bool{}
	return slices.DeleteFunc(ranked(votes, 1), func(c change) bool {
		isRival := seen[c.old]
		seen[c.old] = true
		return isRival
	})
}

// prefix returns the shortest start of the old name that holds all of the change and ends a part, as "buf_" and "Buf" do, with its new form.
func (c change) prefix() (prefix change, ok bool) {
	const shortest = 3
	for end := shortest; end < len(c.old); end++ {
		endsHump := unicode.IsLower(rune(c.old[end-1])) && unicode.IsUpper(rune(c.old[end]))
		if c.old[end-1] != '_' && !endsHump {
			continue
		}
		if start, keepsRest := strings.CutSuffix(c.new, c.old[end:]); keepsRest {
			return change{c.old[:end], start}, isName(start) && isASCII(c.old[:end]+start)
		}
	}
	return change{}, false
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

func (s *search) tryPrefix(prefix change, renames []change) {
	const namesPerException = 10
	names, following := map[string]string{prefix.old + "*": prefix.new + "*"}, 0
	for _, c := range renames {
		switch rest, hasPrefix := strings.CutPrefix(c.old, prefix.old); {
		case !hasPrefix:
		case c.new == prefix.new+rest:
			following++
		case isASCII(c.old + c.new):
			names[c.old] = c.new
		}
	}
	if namesPerException*(len(names)-1) > following {
		return
	}
	var best Rule
	bestScore := 0
	for _, rule := range prefixForms(prefix, names) {
		effects := trial(s.texts, rewriting(Transforms(rule)...), byLine(prefix.old))
		found := s.narrow(effects)
		score := found.explained - several*found.patterns() // A pattern must be worth as much as a rule.
		if !found.isRuleAmong(effects, mostOccurrences) || score <= bestScore {
			continue
		}
		best, bestScore = rule, score
		best.Transform = found.limit(rule.Transform)
		for i := range best.Exceptions {
			best.Exceptions[i] = found.limit(best.Exceptions[i])
		}
	}
	if bestScore > 0 {
		s.accept(best, byLine(prefix.old))
	}
}

// prefixForms returns the rules that could stand for a prefix, the simplest first. Names is the one for identifiers, with its exceptions.
func prefixForms(prefix change, names map[string]string) (rules []Rule) {
	forms := []drift.Transform{{Words: maps.Clone(names)}}
	if len(names) == 1 {
		forms = append(forms, prefix.asLiteral())
	}
	for _, form := range forms {
		rules = append(rules, Rule{Kind: Prefix, Transform: form})
	}
	// The files keep their names, so the lines that include them must too.
	restored := "${1}" + prefix.old
	for _, include := range []string{`^([ \t]*#[ \t]*include.*)`, `^(#include.*)`} {
		for _, form := range forms {
			exception := drift.Transform{Regex: include + regexp.QuoteMeta(prefix.new), With: &restored}
			rules = append(rules, Rule{Kind: Prefix, Transform: form, Exceptions: []drift.Transform{exception}})
		}
	}
	return rules
}
