package transform

import (
	"bytes"
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// prefilter is the literal texts that every match of a regex holds. Looking for those is
// many times quicker than running the regex, and most files and lines have none.
//
// It is read off the regex's syntax tree. A literal requires itself, a concatenation all that its
// parts require, and an alternation one text of any branch. An optional part, a class or a branch
// without a literal requires nothing. So (foo|bar)_\d+\.h gives {foo, bar}, {.h} and {_}, and content
// passes if it has a text of each set. Passing proves nothing, and an empty prefilter lets everything pass.
type prefilter []anyOf

type anyOf []literal

// literal is a text that is not empty. With anyCase, it is ASCII in lower case.
type literal struct {
	text    []byte
	anyCase bool
}

func prefilterOf(tree *syntax.Regexp) (s prefilter) {
	switch {
	case tree.Op == syntax.OpLiteral:
		return prefilterOfLiteral(tree)
	case tree.Op == syntax.OpAlternate:
		return prefilterOfBranches(tree.Sub)
	case needsEachPart(tree):
		for _, part := range tree.Sub {
			s = append(s, prefilterOf(part)...)
		}
		slices.SortStableFunc(s, func(a, b anyOf) int { return b.shortest() - a.shortest() }) // A long text is rare.
	}
	return s
}

func needsEachPart(tree *syntax.Regexp) bool {
	if tree.Op == syntax.OpRepeat {
		return tree.Min > 0
	}
	return tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus
}

func prefilterOfBranches(branches []*syntax.Regexp) prefilter {
	var either anyOf
	for _, branch := range branches {
		s := prefilterOf(branch)
		if len(s) == 0 {
			return nil
		}
		either = append(either, s[0]...)
	}
	return prefilter{either}
}

func prefilterOfLiteral(tree *syntax.Regexp) (s prefilter) {
	anyCase := tree.Flags&syntax.FoldCase != 0
	matchesOtherBytes := func(r rune) bool {
		if anyCase {
			// K and S also match the Kelvin sign and the long s.
			return r >= utf8.RuneSelf || strings.ContainsRune("ks", unicode.ToLower(r))
		}
		return r == utf8.RuneError // It matches any byte that is not UTF-8.
	}
	for text := range bytes.FieldsFuncSeq([]byte(string(tree.Rune)), matchesOtherBytes) {
		if anyCase {
			text = lowerASCII(text)
		}
		s = append(s, anyOf{{text, anyCase}})
	}
	return s
}

func (c anyOf) shortest() int {
	return len(slices.MinFunc(c, func(a, b literal) int { return cmp.Compare(len(a.text), len(b.text)) }).text)
}

// passes is false only if content holds no match.
func (s prefilter) passes(content []byte) bool {
	var lower []byte
	holds := func(l literal) bool {
		if !l.anyCase {
			return bytes.Contains(content, l.text)
		}
		if lower == nil {
			lower = lowerASCII(content)
		}
		return bytes.Contains(lower, l.text)
	}
	return !slices.ContainsFunc(s, func(c anyOf) bool { return !slices.ContainsFunc(c, holds) })
}

func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b - 'A' + 'a'
		}
	}
	return lower
}

// looksPastLine reports whether a regex can match a line feed, or tell the ends of a file from those of a line.
func looksPastLine(tree *syntax.Regexp) bool {
	switch tree.Op { //nolint:exhaustive // The others match nothing themselves, or never a line feed.
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return true
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(tree.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(tree.Sub, looksPastLine)
}
