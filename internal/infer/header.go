package infer

import (
	"bytes"
	"unicode/utf8"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/lookalike"
)

// findHeaders tries the changes that several files have at their top. One without an old text is a new header.
func (s *search) findHeaders(nominate func(t *text) change) {
	const mostTries, fewestFiles = 12, 2
	s.align()
	votes := countVotes(s.texts, func(t *text) []change {
		if !t.isEvidence() {
			return nil
		}
		if c := nominate(t); c.old != c.new && utf8.ValidString(c.old+c.new) {
			return []change{c}
		}
		return nil
	})
	changes := ranked(votes, max(fewestFiles, s.enough/several))
	for _, c := range changes[:min(len(changes), mostTries)] {
		rule := Rule{Kind: Header, Transform: drift.Transform{Replace: c.old, With: &c.new}}
		if c.old == "" {
			rule.Transform = drift.Transform{Header: c.new}
		}
		effects := trial(s.texts, rewriting(rule.Transform), c.byDiff)
		found := s.narrow(effects)
		if c.old == "" {
			found = cover(effects, s.patternsOfType)
		}
		rule.Transform = found.limit(rule.Transform)
		if found.explained >= s.enough {
			s.accept(rule, c.byDiff)
			s.align()
		}
	}
}

// byDiff is the probe for a change of whole lines, which explains a file only if ours has the new lines in their place.
func (c change) byDiff(t *text, apply rewriter) effect {
	switch {
	case !bytes.Contains(t.Theirs, []byte(c.old)):
		return effect{}
	case t.differing == 0, !bytes.Contains(t.Ours, []byte(c.new)):
		return effect{broken: 1}
	}
	edits, ok := compare(apply(t.Theirs), t.Ours)
	own, _ := compare([]byte(c.old), []byte(c.new))
	explained := t.differing - size(edits)
	if occurrences := max(1, c.occurrencesIn(t.Theirs)); !ok || explained < occurrences*size(own) {
		return effect{broken: 1}
	}
	return effect{explained: explained}
}

func (c change) occurrencesIn(content []byte) int {
	if c.old == "" {
		return 0
	}
	return bytes.Count(content, []byte(c.old))
}

// addedHeader nominates the lines that our copy has above all of theirs.
func addedHeader(t *text) change {
	const deepest = 40 // A diff can slide an insertion down past lines that it shares with the file.
	if first := t.edits[0]; first.Growth() > 0 && first.Old.Start < deepest {
		lines := splitLines(t.Ours[openingOf(t.Ours):])
		return change{new: string(bytes.Join(lines[:min(len(lines), first.Growth())], nil))}
	}
	return change{}
}

// openingOf returns the length of what stays above a header.
func openingOf(content []byte) int {
	marked := rewriting(drift.Transform{Header: "\x00"})(content)
	return min(len(content), bytes.IndexByte(marked, 0))
}

// changedHeader nominates the lines that differ between the two files' leading comments.
func changedHeader(t *text) change {
	const distinctive = 20 // In bytes. A shorter text, such as the end of a comment, is everywhere.
	theirHead, ourHead := headOf(t.Path, t.Theirs), headOf(t.Path, t.Ours)
	if bytes.HasSuffix(ourHead, theirHead) {
		return change{}
	}
	var old, now tokens
	for line := range bytes.Lines(theirHead) {
		old = append(old, string(line))
	}
	for line := range bytes.Lines(ourHead) {
		now = append(now, string(line))
	}
	edit := middle(old, now)
	start := edit.Old.Start
	for start > 0 && len(old.join(start, edit.Old.End)) < distinctive {
		start--
	}
	if start == edit.Old.End {
		return change{}
	}
	return change{old.join(start, edit.Old.End), now.join(start, edit.New.End)}
}

// headOf returns the whole lines between a file's opening and its code.
func headOf(path string, content []byte) []byte {
	body, end := lookalike.Body(path, content), len(content)
	// The body also has the directives from among the comments.
	for rest := len(body); rest > 0 && body[rest-1] == content[end-1]; rest-- {
		end--
	}
	end = bytes.LastIndexByte(content[:min(end+1, len(content))], '\n') + 1
	return content[min(end, openingOf(content)):end]
}
