// Package infer works out config from the differences between copies and their originals.
// Start with [Rules] for transforms, [Moves] for renamed files and folders, and [IsNamesake].
//
// Differences only nominate a rule. It is then tried on every file, and kept if it explains
// several differences and makes no equal line unequal. This package touches no disk, network or clock.
package infer

import (
	"bytes"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/transform"
)

// File is a text file that both sides hold. Equal ones matter too: they say where a rule must not reach.
type File struct {
	Path   string // In the downstream.
	Theirs []byte // After the transforms that the config has.
	Ours   []byte
	Role   Role
}

// Role says what a file's content may decide.
type Role int

// The roles.
const (
	Evidence Role = iota // It speaks for and against a rule.
	Veto                 // It speaks only against one.
	Unread               // Its content is unknown, so no rule may cover it.
)

// Kind is what a rule is about.
type Kind int

// The kinds.
const (
	LineEndings Kind = iota
	Header
	Literal
	Words
)

// Rule is a transform, and what it explains.
type Rule struct {
	Kind Kind
	drift.Transform
	// Exceptions follow it, and put back what our copies did not change.
	Exceptions   []drift.Transform
	Lines, Files int
}

// Transforms returns the tables of some rules, in order.
func Transforms(rules ...Rule) (all []drift.Transform) {
	for _, rule := range rules {
		all = append(append(all, rule.Transform), rule.Exceptions...)
	}
	return all
}

// Tally counts what differs. A changed line counts once on each side, as in a diff.
type Tally struct{ Files, Lines int }

// Inference is the rules, in the order in which they must run, and what differs without and with them.
type Inference struct {
	Rules         []Rule
	Before, After Tally
	Expected      [][]byte // What the rules make of each file's Theirs.
}

const (
	// several is the fewest differences that a rule explains.
	several = 3
	// linesPerRule raises that number in a large fork, where thousands of edits repeat a few times.
	linesPerRule = 1000
)

// Rules infers the transforms that bring upstream's texts closer to ours.
func Rules(files []File) Inference {
	s := &study{texts: make([]*text, len(files))}
	for i, file := range files {
		s.texts[i] = &text{File: file, original: file.Theirs, stale: true}
	}
	s.root = commonFolder(files)
	before := s.align()
	if s.hasEvidence() {
		s.findLineEndings()
		s.enough = max(several, s.align().Lines/linesPerRule)
		// A path is one name. Left to the words, its parts would be renamed everywhere.
		s.findLiterals(onlyPaths)
		s.findHeaders(changedHeader)
		s.findWords(mostOccurrences)
		s.findLiterals(anyLiteral)
		s.findWords(someOccurrences)
		// A new header comes last, so that no other rule rewrites it.
		s.findHeaders(addedHeader)
	}
	result := Inference{Rules: s.standing(), Before: before, After: s.align()}
	for _, t := range s.texts {
		result.Expected = append(result.Expected, t.Theirs)
	}
	return result
}

// study is the files, as the rules so far have left them.
type study struct {
	texts  []*text
	root   string // The folder that holds them all.
	enough int    // The fewest differences that a rewrite within lines explains.
	rules  []*accepted
}

func (s *study) hasEvidence() bool { return slices.ContainsFunc(s.texts, (*text).isEvidence) }

func commonFolder(files []File) (folder string) {
	for i, file := range files {
		if i == 0 {
			folder = object.Parent(file.Path)
		}
		for !object.Within(file.Path, folder) {
			folder = object.Parent(folder)
		}
	}
	return folder
}

// align brings every file's comparison up to date.
func (s *study) align() (tally Tally) {
	each(s.texts, func(_ int, t *text) { t.align() })
	for _, t := range s.texts {
		if t.differing > 0 {
			tally.Files, tally.Lines = tally.Files+1, tally.Lines+t.differing
		}
	}
	return tally
}

func each(texts []*text, do func(i int, t *text)) {
	_ = parallel.Each(len(texts), func(i int) error {
		do(i, texts[i])
		return nil
	})
}

// accept is the one way into the result. It tries a rule just as the config will run it, and keeps it if that holds.
func (s *study) accept(rule Rule, try probe) {
	isReached := reach{paths: rule.Paths, exclude: rule.Exclude}.matcher()
	reached := slices.DeleteFunc(slices.Clone(s.texts), func(t *text) bool { return !isReached(t.Path) })
	apply := rewriting(Transforms(rule)...)
	effects := trial(reached, apply, try)
	kept := &accepted{Rule: rule, apply: apply, isReached: isReached, explains: map[*text]int{}}
	for _, e := range effects {
		if e.isBarred() {
			return
		}
		kept.explains[e.text] = e.explained
	}
	if kept.lines() < several {
		return
	}
	each(reached, func(_ int, t *text) {
		if after := apply(t.Theirs); !bytes.Equal(after, t.Theirs) {
			t.rewrite(after)
		}
	})
	s.rules = append(s.rules, kept)
	s.supersede(kept)
}

// rewriter is what some transforms do to a text.
type rewriter func([]byte) []byte

// rewriting takes the transforms that this package makes, which are all valid.
func rewriting(transforms ...drift.Transform) rewriter {
	steps := make([]transform.Step, len(transforms))
	for i, t := range transforms {
		switch {
		case t.Words != nil:
			steps[i], _ = transform.Words(t.Words)
		case t.Header != "":
			steps[i], _ = transform.Header(t.Header)
		case t.EOL != "":
			steps[i], _ = transform.EOL(t.EOL)
		default:
			steps[i], _ = transform.Replace(t.Replace, *t.With)
		}
	}
	return func(content []byte) []byte {
		for _, step := range steps {
			content = step.Apply(content)
		}
		return content
	}
}
