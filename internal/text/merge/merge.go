// Package merge compares and merges files line by line, the way git does.
// Lines are bytes: CRLF, a missing final newline and invalid UTF-8 all survive.
// Results depend on the input alone, never on time.
//
// Start with [Merge] and [Diff]. Callers keep binary files out, with [IsBinary].
package merge

import (
	"bytes"
	"math"
	"slices"
)

// A three-way merge. Ours and theirs are each compared with the base. Edits that overlap or touch
// in the base form a region, and all between regions is the same in the three texts. A region that
// one side changed takes that side, and one that both changed alike is kept. Any other is a
// conflict. As in git, the two sides' lines are then compared with each other, so that only those
// which differ stand between markers, and conflicts with next to nothing between them are joined.

// Labels are the names on a conflict's opening and closing markers, and their size.
type Labels struct {
	Ours, Theirs string
	Size         int // Git's conflict-marker-size. Zero, or one too small to tell from text, is git's default.
}

// Style is the form of a conflict, by the values of git's merge.conflictStyle. Any other is git's default.
type Style string

// The styles that show the base too.
const (
	Diff3        Style = "diff3"
	ZealousDiff3 Style = "zdiff3" // Lines that both sides have at either end stand outside the markers.
)

// Options says what becomes of conflicts.
type Options struct {
	Labels
	Style   Style
	Propose bool // Write a likely resolution in place of markers, where there is one.
}

// Merged is a merged text, and how much of it a person has to look at.
type Merged struct {
	Content   []byte
	Conflicts int
	Proposals []Proposal
}

// Proposal is the text that stands in place of a conflict, from a line of the result that counts from 1.
type Proposal struct {
	Line               int
	Ours, Theirs, Text string
}

// Merge combines the changes that ours and theirs made to base, as git
// merge-file does. Changes that overlap or touch, and are not the same, become
// conflicts: merged then holds both versions between markers.
func Merge(base, ours, theirs []byte, labels Labels) (merged []byte, conflicts int, err error) {
	result, err := With(base, ours, theirs, Options{Labels: labels})
	return result.Content, result.Conflicts, err
}

// With is [Merge] with options.
func With(base, ours, theirs []byte, options Options) (Merged, error) {
	texts, err := split(base, ours, theirs)
	if err != nil {
		return Merged{}, err
	}
	t := threeWay{base: texts[0], ours: texts[1], theirs: texts[2]}
	t.regions = Regions(Compare(t.base.IDs, t.ours.IDs), Compare(t.base.IDs, t.theirs.IDs))
	return t.merge(options), nil
}

// outcome is what becomes of some of our lines.
type outcome struct {
	ours, theirs Span
	choice       choice
	text         []byte // The proposal, or the base's lines of a conflict that shows them.
}

type choice int

const (
	keepOurs choice = iota
	takeTheirs
	conflict
	conflictWithBase
	proposal
)

func (t threeWay) merge(options Options) (result Merged) {
	merged := make([]byte, 0, max(len(t.ours.content), len(t.theirs.content)))
	written, counted, line := 0, 0, 1
	for _, o := range t.outcomes(options) {
		merged = append(merged, t.ours.Bytes(Span{written, o.ours.Start})...)
		switch o.choice {
		case keepOurs:
			merged = append(merged, t.ours.Bytes(o.ours)...)
		case takeTheirs:
			merged = append(merged, t.theirs.Bytes(o.theirs)...)
		case conflict, conflictWithBase:
			merged = t.appendConflict(merged, o, options.Labels)
			result.Conflicts++
		case proposal:
			line, counted = line+bytes.Count(merged[counted:], []byte("\n")), len(merged)
			result.Proposals = append(result.Proposals, Proposal{line, string(t.ours.Bytes(o.ours)), string(t.theirs.Bytes(o.theirs)), string(o.text)})
			merged = append(merged, o.text...)
		}
		written = o.ours.End
	}
	merged = append(merged, t.ours.Bytes(Span{written, len(t.ours.IDs)})...)
	result.Content = merged
	return result
}

func (t threeWay) outcomes(options Options) []outcome {
	outcomes := make([]outcome, 0, len(t.regions))
	for _, r := range t.regions {
		switch {
		case len(r.TheirEdits) == 0:
			outcomes = append(outcomes, outcome{ours: r.Ours, theirs: r.Theirs, choice: keepOurs})
		case len(r.OurEdits) == 0:
			outcomes = append(outcomes, outcome{ours: r.Ours, theirs: r.Theirs, choice: takeTheirs})
		case !slices.Equal(t.ours.Lines(r.Ours), t.theirs.Lines(r.Theirs)):
			outcomes = t.addDisagreement(outcomes, r, options)
		}
	}
	return outcomes
}

func (t threeWay) addDisagreement(outcomes []outcome, r Region, options Options) []outcome {
	if options.Propose {
		if text, ok := t.propose(r); ok {
			return append(outcomes, outcome{r.Ours, r.Theirs, proposal, text})
		}
	}
	switch options.Style {
	case Diff3:
		return append(outcomes, outcome{r.Ours, r.Theirs, conflictWithBase, t.base.Bytes(r.Base)})
	case ZealousDiff3:
		head, tail := commonEnds(t.ours.Lines(r.Ours), t.theirs.Lines(r.Theirs))
		inner := func(s Span) Span { return Span{s.Start + head, s.End - tail} }
		return append(outcomes, outcome{inner(r.Ours), inner(r.Theirs), conflictWithBase, t.base.Bytes(r.Base)})
	}
	// Only the lines in which the two versions differ are in conflict.
	for _, e := range ComparePart(t.ours.Lines(r.Ours), t.theirs.Lines(r.Theirs), len(t.ours.IDs)+len(t.theirs.IDs)) {
		outcomes = t.addConflict(outcomes, e.Old.MovedBy(r.Ours.Start), e.New.MovedBy(r.Theirs.Start))
	}
	return outcomes
}

// addConflict extends the conflict before, if only a few lines, or only blanks
// and punctuation, lie between the two.
func (t threeWay) addConflict(outcomes []outcome, ours, theirs Span) []outcome {
	if len(outcomes) > 0 {
		last := &outcomes[len(outcomes)-1]
		between := Span{last.ours.End, ours.Start}
		if last.choice == conflict && (between.Len() <= 3 || !hasWord(t.ours.Bytes(between))) {
			last.ours.End, last.theirs.End = ours.End, theirs.End
			return outcomes
		}
	}
	return append(outcomes, outcome{ours: ours, theirs: theirs, choice: conflict})
}

// threeWay is two descendants of one base, each compared with it.
type threeWay struct {
	base, ours, theirs Text
	regions            []Region
}

// Region is a stretch of the base in which edits overlap or touch, with what
// each side made of it. Lines between regions are the same in all three.
type Region struct {
	Base, Ours, Theirs   Span
	OurEdits, TheirEdits []Edit
}

// Regions groups the edits that two sides made to one base.
func Regions(ourEdits, theirEdits []Edit) []Region {
	var regions []Region
	ours, theirs := editQueue{edits: ourEdits}, editQueue{edits: theirEdits}
	for ours.taken < len(ourEdits) || theirs.taken < len(theirEdits) {
		start := min(ours.nextStart(), theirs.nextStart())
		oursBefore, theirsBefore := ours, theirs
		end := start
		for min(ours.nextStart(), theirs.nextStart()) <= end {
			end = theirs.takeUpTo(ours.takeUpTo(end))
		}
		regions = append(regions, Region{
			Base:       Span{start, end},
			Ours:       Span{start + oursBefore.growth, end + ours.growth},
			Theirs:     Span{start + theirsBefore.growth, end + theirs.growth},
			OurEdits:   ourEdits[oursBefore.taken:ours.taken],
			TheirEdits: theirEdits[theirsBefore.taken:theirs.taken],
		})
	}
	return regions
}

type editQueue struct {
	edits  []Edit
	taken  int
	growth int // lines gained by the edits taken
}

func (q *editQueue) nextStart() int {
	if q.taken == len(q.edits) {
		return math.MaxInt
	}
	return q.edits[q.taken].Old.Start
}

// takeUpTo takes the edits that start by the base's line end, and returns where
// the region ends with them.
func (q *editQueue) takeUpTo(end int) int {
	for q.nextStart() <= end {
		e := q.edits[q.taken]
		end = max(end, e.Old.End)
		q.growth += e.Growth()
		q.taken++
	}
	return end
}
