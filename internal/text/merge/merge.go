package merge

// Labels are the names on a conflict's opening and closing markers.
type Labels struct{ Ours, Theirs string }

// Merge combines the changes that ours and theirs made to base, as git
// merge-file does. Changes that overlap or touch, and are not the same, become
// conflicts: merged then holds both versions between markers.
func Merge(base, ours, theirs []byte, labels Labels) (merged []byte, conflicts int, err error) {
	t, err := compareThreeWay(base, ours, theirs)
	if err != nil {
		return nil, 0, err
	}
	merged, conflicts = t.merge(labels)
	return merged, conflicts, nil
}

// outcome is what becomes of some of our lines.
type outcome struct {
	ours, theirs Span
	choice       choice
}

type choice int

const (
	keepOurs choice = iota
	takeTheirs
	conflict
)

func (t threeWay) merge(labels Labels) (merged []byte, conflicts int) {
	merged = make([]byte, 0, max(len(t.ours.content), len(t.theirs.content)))
	written := 0
	for _, o := range t.outcomes() {
		merged = append(merged, t.ours.Bytes(Span{written, o.ours.Start})...)
		switch o.choice {
		case keepOurs:
			merged = append(merged, t.ours.Bytes(o.ours)...)
		case takeTheirs:
			merged = append(merged, t.theirs.Bytes(o.theirs)...)
		case conflict:
			merged = t.appendConflict(merged, o, labels)
			conflicts++
		}
		written = o.ours.End
	}
	return append(merged, t.ours.Bytes(Span{written, len(t.ours.IDs)})...), conflicts
}

func (t threeWay) outcomes() []outcome {
	outcomes := make([]outcome, 0, len(t.regions))
	for _, r := range t.regions {
		switch {
		case len(r.TheirEdits) == 0:
			outcomes = append(outcomes, outcome{r.Ours, r.Theirs, keepOurs})
		case len(r.OurEdits) == 0:
			outcomes = append(outcomes, outcome{r.Ours, r.Theirs, takeTheirs})
		case !t.agree(r):
			// Only the lines in which the two versions differ are in conflict.
			for _, e := range ComparePart(t.ours.Lines(r.Ours), t.theirs.Lines(r.Theirs), t.size()) {
				outcomes = t.addConflict(outcomes, e.Old.MovedBy(r.Ours.Start), e.New.MovedBy(r.Theirs.Start))
			}
		}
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
	return append(outcomes, outcome{ours, theirs, conflict})
}

// isSlight reports whether some of our lines are few, or only blanks and punctuation.
func (t threeWay) isSlight(lines Span) bool {
	return lines.Len() <= 3 || !hasWord(t.ours.Bytes(lines))
}
