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
	ours, theirs span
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
		merged = append(merged, t.ours.bytes(span{written, o.ours.start})...)
		switch o.choice {
		case keepOurs:
			merged = append(merged, t.ours.bytes(o.ours)...)
		case takeTheirs:
			merged = append(merged, t.theirs.bytes(o.theirs)...)
		case conflict:
			merged = t.appendConflict(merged, o, labels)
			conflicts++
		}
		written = o.ours.end
	}
	return append(merged, t.ours.bytes(span{written, len(t.ours.ids)})...), conflicts
}

func (t threeWay) outcomes() []outcome {
	outcomes := make([]outcome, 0, len(t.regions))
	for _, r := range t.regions {
		switch {
		case len(r.theirEdits) == 0:
			outcomes = append(outcomes, outcome{r.ours, r.theirs, keepOurs})
		case len(r.ourEdits) == 0:
			outcomes = append(outcomes, outcome{r.ours, r.theirs, takeTheirs})
		case !t.agree(r):
			// Only the lines in which the two versions differ are in conflict.
			for _, e := range compare(t.ours.lines(r.ours), t.theirs.lines(r.theirs), t.budgetFor(r)) {
				outcomes = t.addConflict(outcomes, e.old.movedBy(r.ours.start), e.new.movedBy(r.theirs.start))
			}
		}
	}
	return outcomes
}

// addConflict extends the conflict before, if there is too little between the
// two to be worth another set of markers.
func (t threeWay) addConflict(outcomes []outcome, ours, theirs span) []outcome {
	if len(outcomes) > 0 {
		last := &outcomes[len(outcomes)-1]
		between := span{last.ours.end, ours.start}
		if last.choice == conflict && t.isSlight(between) {
			last.ours.end, last.theirs.end = ours.end, theirs.end
			return outcomes
		}
	}
	return append(outcomes, outcome{ours, theirs, conflict})
}

// isSlight reports whether some of our lines are few, or only blanks and punctuation.
func (t threeWay) isSlight(lines span) bool {
	return lines.len() <= 3 || !hasWord(t.ours.bytes(lines))
}
