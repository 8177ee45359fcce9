// Package evidence answers one question from content alone: is this upstream
// change in this copy? It goes by the added lines, the removed lines and their
// order, anywhere in the file.
//
// Start with [Of], which judges one change and can prove it. [Trace] also weighs upstream's other
// versions. [DoubtsOf], [Undoing] and [Rewords] judge a merge or an edit of the copy. Callers apply
// the transforms first, and keep binary files out.
//
// Some words recur. A line's partner is the line of the copy that it is matched with. A landmark is
// a distinctive line that a version and the copy each have once. A local line is one of the copy
// that upstream's versions do not account for.
package evidence

import (
	"bytes"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// State is how much of a change a copy has.
type State int

// The zero State claims nothing.
const (
	Unclear State = iota // The copy differs so much there that the content cannot tell.
	Absent
	Partly
	Present
)

func (s State) String() string {
	return [...]string{"unclear", "absent", "partly", "present"}[s]
}

// HasSome reports whether the copy has the change, or part of it.
func (s State) HasSome() bool { return s == Present || s == Partly }

// LacksSome reports whether the copy lacks the change, or part of it.
func (s State) LacksSome() bool { return s == Absent || s == Partly }

// IsTooLarge reports whether a file was past a limit, for reading it or for comparing its lines.
func IsTooLarge(err error) bool {
	return errors.Is(err, object.ErrTooLarge) || errors.Is(err, merge.ErrTooLarge)
}

// Answer says whether a copy has a change, and what shows it.
type Answer struct {
	State State
	// Exact is proof: every edit stands in its place byte for byte, and no
	// removed line survives. Anything else is a guess. It implies Present.
	Exact bool
	// Lacking is the part of the change that was not found. It is empty only if
	// State is Present. What the copy has of the change appears as context.
	Lacking []merge.Hunk
	// Unplaced is for a change that is Present. It holds the lines that upstream moved, if our copy may have them in another place.
	Unplaced []merge.Hunk
	// Why is a sentence that quotes a line which shows the state.
	Why string
}

// Of reports whether copy has the change from before to after. The only error
// is [merge.ErrTooLarge].
func Of(before, after, copy []byte) (Answer, error) {
	switch {
	case bytes.Equal(before, after):
		return Answer{State: Present, Exact: true, Why: "upstream's change alters no line"}, nil
	case bytes.Equal(copy, after):
		return Answer{State: Present, Exact: true, Why: "our copy equals upstream's changed file"}, nil
	}
	c, err := readChange(before, after, copy)
	if err != nil {
		return Answer{}, err
	}
	findings, exact := c.findWithProof()
	var sum Tally
	for _, f := range findings {
		sum.Add(c.tally(f))
	}
	answer := Answer{State: sum.State(), Exact: exact, Why: sum.Why()}
	switch {
	case answer.State != Present:
		answer.Lacking, err = c.missingHunks(findings)
	case slices.ContainsFunc(findings, func(f finding) bool { return !f.isProven && c.movesLine(f.Edit) }):
		answer.Unplaced, err = c.missingHunks(findings)
	}
	return answer, err
}

// change is two versions of an upstream file, each matched with the copy.
type change struct {
	before, after *matched
	copy          *file
	edits         []merge.Edit
	// For each line of before and of after, whether an edit holds it.
	removed, added []bool
	paired         []int // The lines of after that are not blank and have a partner.
}

func readChange(before, after, copy []byte) (*change, error) {
	files, err := new(reader).readAll(before, after, copy)
	if err != nil {
		return nil, err
	}
	return newChange(match(files[0], files[2]), match(files[1], files[2])), nil
}

func newChange(before, after *matched) *change {
	c := &change{
		before: before, after: after, copy: after.copy, edits: merge.Compare(before.IDs, after.IDs),
		removed: make([]bool, before.len()), added: make([]bool, after.len()),
	}
	for _, e := range c.edits {
		for i := e.Old.Start; i < e.Old.End; i++ {
			c.removed[i] = true
		}
		for i := e.New.Start; i < e.New.End; i++ {
			c.added[i] = true
		}
	}
	for i := range after.len() {
		if after.at(i) != nowhere && after.weight(i) != blank {
			c.paired = append(c.paired, i)
		}
	}
	return c
}

// missingHunks returns the hunks that are left once what the copy has is applied to before.
func (c *change) missingHunks(findings []finding) ([]merge.Hunk, error) {
	var sofar []byte
	written := 0
	for _, f := range findings {
		sofar = append(sofar, c.before.Bytes(merge.Span{Start: written, End: f.Old.Start})...)
		sofar = c.appendPresent(sofar, f)
		written = f.Old.End
	}
	sofar = append(sofar, c.before.Bytes(merge.Span{Start: written, End: c.before.len()})...)
	hunks, err := merge.Diff(sofar, c.after.whole())
	if err == nil && len(hunks) == 0 {
		// Repeated lines can make the parts add up to the whole.
		hunks = merge.Hunks(c.before.Text, c.after.Text, c.edits)
	}
	return hunks, err
}

// appendPresent appends an edit's lines as far as the copy has carried it.
func (c *change) appendPresent(out []byte, f finding) []byte {
	switch t := c.tally(f); {
	case !f.isProven && c.movesLine(f.Edit):
		return append(out, c.before.Bytes(f.Old)...) // That the copy has such a line says nothing of its place.
	case t.State() == Present:
		return append(out, c.after.Bytes(f.New)...)
	case t.counts[linePresent] == 0:
		return append(out, c.before.Bytes(f.Old)...)
	}
	for i, s := range f.removed {
		if s.isMissingOrUnclear() {
			out = append(out, c.before.Line(f.Old.Start+i)...)
		}
	}
	for i, s := range f.added {
		if !s.isMissingOrUnclear() {
			out = append(endLine(out), c.after.Line(f.New.Start+i)...)
		}
	}
	return out
}

// movesLine reports whether an edit adds or removes a distinctive line that the other version has too.
func (c *change) movesLine(e merge.Edit) bool {
	shares := func(own, other *matched, lines merge.Span) bool {
		for i := lines.Start; i < lines.End; i++ {
			if own.weight(i) == distinctive && other.count(own.keys[i]) > 0 {
				return true
			}
		}
		return false
	}
	return shares(c.after, c.before, e.New) || shares(c.before, c.after, e.Old)
}

func endLine(content []byte) []byte {
	if len(content) == 0 || content[len(content)-1] == '\n' {
		return content
	}
	return append(content, '\n')
}
