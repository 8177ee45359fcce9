package balance

import (
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/lookalike"
)

// findMoved adds the files in which lines arrive that upstream has taken from a place where we had deleted them.
func findMoved(scope *Scope, ledgers []*ledger, found [][]Finding) error {
	departed := map[string]*File{} // By the line without any space, since moved code is often formatted anew.
	for i, l := range ledgers {
		for _, line := range l.departed(scope.HasNewRules) {
			departed[squeezed(line)] = &scope.Files[i]
		}
	}
	if len(departed) == 0 {
		return nil
	}
	held := sync.OnceValue(scope.heldLines)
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
		had := map[string]bool{}
		for _, line := range linesOf(texts[0]) {
			had[squeezed(line)] = true
		}
		arrived := slices.DeleteFunc(linesOf(texts[1]), func(line string) bool {
			// A line that leaves another of our copies may as well come from there.
			from := departed[squeezed(line)]
			return from == nil || from == f || had[squeezed(line)] || held()[squeezed(line)]
		})
		// Several lines tell in any case. One does if it is distinctive, we had singled it out, and no other copy has it.
		const several = 3
		if len(countLines(arrived)) < several {
			arrived = slices.DeleteFunc(arrived, func(line string) bool {
				_, isCommon := held()[squeezed(line)]
				return isCommon || departed[squeezed(line)].IsUnwanted || !isDistinctive(wordsOf(line))
			})
		}
		if len(arrived) > 0 {
			found[i] = append(found[i], Finding{Path: f.Path, Kind: Moved, Lines: arrived, From: departed[squeezed(arrived[0])].Path})
		}
		return nil
	})
}

// departed returns the lines, raw and transformed, that our copy lacked and that upstream now takes out of its original.
func (l *ledger) departed(hasNewRules bool) []string {
	switch {
	case l == nil, !l.Ours.Before.Exists() && !l.IsUnwanted:
		return nil
	case hasNewRules && len(l.lines[oldCopy]) == len(l.lines[oldImage]):
		return nil // It lacks what a new rule writes, and we have deleted nothing.
	}
	lines := slices.Concat(
		l.where(oldUpstream, func(n [versions]int32) bool { return n[oldCopy] == 0 && n[newUpstream] < n[oldUpstream] }),
		l.where(oldImage, func(n [versions]int32) bool { return n[oldCopy] == 0 && n[newImage] < n[oldImage] }))
	if len(lines) == 0 {
		return nil
	}
	// Every new file has the comments that an old one starts with.
	all, body := countLines(l.lines[oldUpstream]), countLines(linesOf(lookalike.Body(l.Path, l.texts[oldUpstream])))
	picked := l.touchedBy(l.Picked)
	return slices.DeleteFunc(lines, func(line string) bool {
		isHeader := all[line] > 0 && body[line] == 0
		return picked[line] || isHeader || isImport(line) || ownLetters(wordsOf(line)) == 0
	})
}

// heldLines returns the lines that our copies had, and for each whether it leaves one of them.
func (s *Scope) heldLines() map[string]bool {
	leaves := map[string]bool{}
	for i := range s.Files {
		texts, _ := object.Texts(s.Files[i].Ours.Before, s.Files[i].Ours.After)
		if texts == nil {
			continue
		}
		staying := countLines(linesOf(texts[1]))
		for _, line := range linesOf(texts[0]) {
			leaves[squeezed(line)] = leaves[squeezed(line)] || staying[line] == 0
		}
	}
	return leaves
}

func squeezed(line string) string { return strings.Join(strings.Fields(line), "") }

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
