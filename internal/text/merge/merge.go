package merge

import "bytes"

// Labels are the names on a conflict's opening and closing markers.
type Labels struct{ Ours, Theirs string }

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

// Result is a merged text, and how much of it a person has to look at.
type Result struct {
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
func With(base, ours, theirs []byte, options Options) (Result, error) {
	t, err := compareThreeWay(base, ours, theirs)
	if err != nil {
		return Result{}, err
	}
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

func (t threeWay) merge(options Options) (result Result) {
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
		case !t.agree(r):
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
	for _, e := range ComparePart(t.ours.Lines(r.Ours), t.theirs.Lines(r.Theirs), t.size()) {
		outcomes = t.addConflict(outcomes, e.Old.MovedBy(r.Ours.Start), e.New.MovedBy(r.Theirs.Start))
	}
	return outcomes
}

// addConflict extends the conflict before, if there is too little between the
// two to be worth another set of markers.
func (t threeWay) addConflict(outcomes []outcome, ours, theirs Span) []outcome {
	if len(outcomes) > 0 {
		last := &outcomes[len(outcomes)-1]
		between := Span{last.ours.End, ours.Start}
		if last.choice == conflict && t.isSlight(between) {
			last.ours.End, last.theirs.End = ours.End, theirs.End
			return outcomes
		}
	}
	return append(outcomes, outcome{ours: ours, theirs: theirs, choice: conflict})
}

// isSlight reports whether some of our lines are few, or only blanks and punctuation.
func (t threeWay) isSlight(lines Span) bool {
	return lines.Len() <= 3 || !hasWord(t.ours.Bytes(lines))
}
