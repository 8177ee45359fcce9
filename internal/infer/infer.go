// Package infer works out config from the differences between copies and their originals.
// Start with [Rules] for transforms. [Moves] fits the renamed files that package pairing has found into a config that exists.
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
	// Pinned is the pin's text, if our copy stems from another version. It is empty, and not nil, if the pin has none.
	Pinned []byte
	// Others returns some of upstream's versions from before and after Theirs. It may be nil.
	Others func() [][]byte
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
	Prefix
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

// Distance counts the lines in which two texts differ, as a [Tally] does.
func Distance(theirs, ours []byte) int {
	edits, _ := compare(theirs, ours) // Texts that are too large count as equal, whatever the rules.
	return size(edits)
}

// Rules infers the transforms that bring upstream's texts closer to ours.
// One that rewrites code must explain differences in leastFiles files.
func Rules(files []File, leastFiles int) Inference {
	s := &search{texts: make([]*text, len(files)), leastFiles: leastFiles}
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
		s.findPrefixes()
		s.findHeaders(changedHeader)
		s.findWords(mostOccurrences)
		s.findLiterals(anyLiteral)
		s.findWords(someOccurrences)
		// A new header comes last, so that no other rule rewrites it.
		s.findHeaders(addedHeader)
	}
	result := Inference{Rules: s.neededRules(), Before: before, After: s.align()}
	for _, t := range s.texts {
		result.Expected = append(result.Expected, t.Theirs)
	}
	return result
}

// search is the files, as the rules so far have left them.
type search struct {
	texts      []*text
	root       string // The folder that holds them all.
	enough     int    // The fewest differences that a rewrite within lines explains.
	leastFiles int    // The fewest files in which it does.
	rules      []*accepted
}

func (s *search) hasEvidence() bool { return slices.ContainsFunc(s.texts, (*text).isEvidence) }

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
func (s *search) align() (tally Tally) {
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
func (s *search) accept(rule Rule, try probe) {
	isCovered := coverage{paths: rule.Paths, exclude: rule.Exclude}.matcher()
	files := slices.DeleteFunc(slices.Clone(s.texts), func(t *text) bool { return !isCovered(t.Path) })
	apply := rewriting(Transforms(rule)...)
	effects := trial(files, apply, try)
	kept := &accepted{Rule: rule, apply: apply, isCovered: isCovered, explains: map[*text]int{}}
	for _, e := range effects {
		if e.mustExclude() {
			return
		}
		kept.explains[e.text] = e.explained
	}
	if kept.lines() < several {
		return
	}
	rewritesCode := rule.Kind == Literal || rule.Kind == Words || rule.Kind == Prefix
	if rewritesCode && (filesExplained(effects) < s.leastFiles || !isOurRule(effects, apply)) {
		return
	}
	each(files, func(_ int, t *text) {
		if after := apply(t.Theirs); !bytes.Equal(after, t.Theirs) {
			t.rewrite(after)
		}
		if len(t.Pinned) > 0 {
			t.Pinned = apply(t.Pinned)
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
		case t.Regex != "":
			steps[i], _ = transform.Regex(t.Regex, *t.With)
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

// accepted is a rule that has passed its trial.
type accepted struct {
	Rule
	apply        rewriter
	isCovered    func(path string) bool
	explains     map[*text]int // How many lines of each file.
	isSuperseded bool
}

func (a *accepted) lines() (sum int) {
	for _, lines := range a.explains {
		sum += lines
	}
	return sum
}

// neededRules returns the rules that are needed, in order.
func (s *search) neededRules() (rules []Rule) {
	for _, a := range s.rules {
		if !a.isSuperseded {
			a.Lines, a.Files = a.lines(), len(a.explains)
			rules = append(rules, a.Rule)
		}
	}
	return rules
}

// supersede lets the newest literal take the place of earlier ones whose work it does too, as "from net" does that of "net.errors".
// Import paths are sought first, so the narrower rule is often the earlier.
func (s *search) supersede(newest *accepted) {
	for _, earlier := range s.rules[:len(s.rules)-1] {
		areLiterals := earlier.Kind == Literal && newest.Kind == Literal
		if !areLiterals || earlier.isSuperseded || s.isNeeded(earlier) {
			continue
		}
		earlier.isSuperseded = true
		for t, lines := range earlier.explains {
			newest.explains[t] += lines
		}
	}
}

// isNeeded reports whether some file would come out differently without a rule.
func (s *search) isNeeded(rule *accepted) bool {
	differs := func(t *text) bool { return !bytes.Equal(s.rewrittenWithout(rule, t), t.Theirs) }
	// The files that it explains nearly always settle this, and spare rewriting all the others.
	for t := range rule.explains {
		if differs(t) {
			return true
		}
	}
	return slices.ContainsFunc(s.texts, differs)
}

func (s *search) rewrittenWithout(left *accepted, t *text) []byte {
	content := t.original
	for _, a := range s.rules {
		if a != left && !a.isSuperseded && a.isCovered(t.Path) {
			content = a.apply(content)
		}
	}
	return content
}
