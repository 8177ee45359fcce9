package balance

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
)

// findMoved adds the files in which lines arrive that upstream has taken from a place where we had deleted them.
func findMoved(scope *Scope, ledgers []*ledger, found [][]Finding) error {
	departed := map[string]string{}
	for i, l := range ledgers {
		for _, line := range l.departed(scope.HasNewRules) {
			departed[line] = scope.Files[i].Path
		}
	}
	if len(departed) == 0 {
		return nil
	}
	return parallel.Each(len(scope.Files), func(i int) error {
		f := &scope.Files[i]
		result := f.Ours.After
		if f.Waits {
			result = f.Upstream.After
		}
		if f.Upstream.Before.Blob == f.Upstream.After.Blob || !result.IsRegular() {
			return nil
		}
		texts, err := object.Texts(f.Ours.Before, result)
		if texts == nil {
			return unlessUnreadable(err)
		}
		if f.Waits {
			texts[1] = apply(scope.Rules(f.Path), texts[1])
		}
		had := countLines(linesOf(texts[0]))
		arrived := slices.DeleteFunc(linesOf(texts[1]), func(line string) bool {
			return departed[line] == "" || departed[line] == f.Path || had[line] > 0
		})
		if arrived = recognisable(arrived); len(arrived) > 0 {
			found[i] = append(found[i], Finding{Path: f.Path, Kind: Moved, Lines: arrived, From: departed[arrived[0]]})
		}
		return nil
	})
}

// departed returns the lines, raw and transformed, that our copy lacked and that upstream now takes out of its original.
func (l *ledger) departed(hasNewRules bool) []string {
	if l == nil || !l.Ours.Before.Exists() {
		return nil
	}
	if hasNewRules && len(l.lines[oldCopy]) == len(l.lines[oldImage]) {
		return nil // It lacks what a new rule writes, and we have deleted nothing.
	}
	lines := slices.Concat(
		l.where(oldUpstream, func(n [versions]int32) bool { return n[oldCopy] == 0 && n[newUpstream] < n[oldUpstream] }),
		l.where(oldImage, func(n [versions]int32) bool { return n[oldCopy] == 0 && n[newImage] < n[oldImage] }))
	if len(lines) == 0 {
		return nil
	}
	picked := l.touchedBy(l.Picked)
	return slices.DeleteFunc(lines, func(line string) bool { return picked[line] || isImport(line) || ownLetters(wordsOf(line)) == 0 })
}

// recognisable returns those of some lines that can be known again in another place: the distinctive ones, or several short ones together.
func recognisable(lines []string) []string {
	const several = 3
	if len(countLines(lines)) >= several {
		return lines
	}
	return slices.DeleteFunc(lines, func(line string) bool { return !isDistinctive(wordsOf(line)) })
}

func isImport(line string) bool {
	return slices.ContainsFunc([]string{"#include <", "import ", "use std"}, func(start string) bool { return strings.HasPrefix(line, start) })
}

var commonWords = countLines(strings.Fields(
	"break case const continue default define else endif err error false for if include int nil none null nullptr return static true void while"))

// isDistinctive reports whether some words say enough to be known again in another place.
func isDistinctive(words []string) bool {
	const fewestLetters = 8
	return ownLetters(words) >= fewestLetters
}

// ownLetters counts the letters and digits of those words that are no common keywords.
func ownLetters(words []string) (letters int) {
	for _, word := range words {
		if commonWords[strings.ToLower(word)] == 0 {
			letters += len(word)
		}
	}
	return letters
}
