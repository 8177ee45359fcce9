package glob

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftgate/driftgate/internal/object"
)

// index finds the few patterns, among thousands, that can match a path. The zero index is empty.
//
// Each pattern is filed in a trie under one literal text that all its matches hold: for
// src/**/*_test.c that is "src" or "_test.c", whichever has fewer patterns so far. A look-up walks
// the trie from each byte of the path, and so meets exactly the texts that the path contains.
// Only their patterns are tried, along with those at the root, which have no literal text.
type index struct {
	known map[string]bool
	root  node // It holds the patterns that have no text, such as *.
}

// node is a text in a trie.
type node struct {
	labels   []byte // The byte that leads to each child.
	children []*node
	patterns []matcher
}

type matcher struct {
	pattern string
	// lastName is the X of a **/X that can match only a last name, which is much quicker to try.
	lastName string
}

func (m matcher) matches(path string) bool {
	if m.lastName != "" {
		return doublestar.MatchUnvalidated(m.lastName, path[strings.LastIndexByte(path, '/')+1:])
	}
	return doublestar.MatchUnvalidated(m.pattern, path)
}

func (m matcher) covers(path string) bool {
	for ; path != ""; path = object.Parent(path) {
		if m.matches(path) {
			return true
		}
	}
	return false
}

// add takes a valid pattern.
func (x *index) add(pattern string) {
	if x.known[pattern] {
		return
	}
	if x.known == nil {
		x.known = map[string]bool{}
	}
	x.known[pattern] = true
	m := matcher{pattern: pattern}
	if name, ok := strings.CutPrefix(pattern, "**/"); ok && !strings.ContainsAny(name, "/[") && !strings.Contains(name, "**") {
		m.lastName = name
	}
	// Of its texts, the least used tells it best from the other patterns.
	best := &x.root
	for _, text := range literalTexts(pattern) {
		if n := x.root.insert(text); best == &x.root || len(n.patterns) < len(best.patterns) {
			best = n
		}
	}
	best.patterns = append(best.patterns, m)
}

// candidates yields every pattern that matches path or a folder above it, among others.
func (x *index) candidates(path string) iter.Seq[matcher] {
	return func(yield func(matcher) bool) {
		if !x.root.yieldAll(yield) || x.root.children == nil {
			return
		}
		for start := range len(path) {
			for n, rest := x.root.after(path[start:]); n != nil; n, rest = n.after(rest) {
				if !n.yieldAll(yield) {
					return
				}
			}
		}
	}
}

func (x *index) matches(path string) bool {
	for m := range x.candidates(path) {
		if m.matches(path) {
			return true
		}
	}
	return false
}

func (n *node) yieldAll(yield func(matcher) bool) bool {
	for _, m := range n.patterns {
		if !yield(m) {
			return false
		}
	}
	return true
}

// after follows the first letter of text. It returns nil where the trie ends.
func (n *node) after(text string) (next *node, rest string) {
	if text != "" {
		if i := bytes.IndexByte(n.labels, text[0]); i >= 0 {
			return n.children[i], text[1:]
		}
	}
	return nil, ""
}

func (n *node) insert(text string) *node {
	for i := range len(text) {
		next, _ := n.after(text[i:])
		if next == nil {
			next = &node{}
			n.labels, n.children = append(n.labels, text[i]), append(n.children, next)
		}
		n = next
	}
	return n
}

// literalTexts returns texts that every match of a valid pattern holds.
func literalTexts(pattern string) (texts []string) {
	for depth := 0; pattern != ""; {
		// The replacement character is a wildcard too: it matches any byte that is not UTF-8.
		end := strings.IndexAny(pattern+"*", `*?[{}\`+string(utf8.RuneError))
		// A slash beside ** need not be in the path.
		if text := strings.Trim(pattern[:end], "/"); text != "" && depth == 0 {
			texts = append(texts, text)
		}
		meta := metaAt(pattern[end:])
		switch {
		case meta == "{":
			depth++
		case meta == "}":
			depth--
		case strings.ContainsAny(meta, "{}"):
			return texts // It is not certain how deep in braces the rest lies.
		}
		pattern = pattern[end+len(meta):]
	}
	return texts
}

// metaAt returns the wildcard, brace or escape that a pattern starts with. Brackets count as one, up to the last.
func metaAt(pattern string) string {
	_, length := utf8.DecodeRuneInString(pattern)
	switch {
	case strings.HasPrefix(pattern, "["):
		length = max(length, strings.LastIndexByte(pattern, ']')+1)
	case strings.HasPrefix(pattern, `\`):
		_, escaped := utf8.DecodeRuneInString(pattern[length:])
		length += escaped
	}
	return pattern[:length]
}
