package merge

import (
	"bytes"
	"slices"
	"sort"
)

// Missing returns those hunks of Diff(base, changed) that copy does not
// provably contain. None is proof that the change was carried. Some is not
// proof of the opposite: the copy may have reworked the very same lines.
//
// There are none where merging the change into copy is clean and alters
// nothing. An edit also counts as carried where it stands whole and in its place
// with the copy's own edits right beside it.
func Missing(base, changed, copy []byte) ([]Hunk, error) {
	t, err := compareThreeWay(base, copy, changed)
	if err != nil {
		return nil, err
	}
	if merged, conflicts := t.merge(Labels{}); conflicts == 0 && bytes.Equal(merged, copy) {
		return nil, nil
	}
	unproven := make(map[edit]bool)
	for _, r := range t.regions {
		for _, e := range t.unprovenEdits(r) {
			unproven[e] = true
		}
	}
	var hunks []Hunk
	for _, group := range groupByContext(t.theirEdits) {
		if slices.ContainsFunc(group, func(e edit) bool { return unproven[e] }) {
			hunks = append(hunks, newHunk(t.base, t.theirs, group))
		}
	}
	return hunks, nil
}

// unprovenEdits returns their edits in r that our side may lack.
func (t threeWay) unprovenEdits(r region) []edit {
	if len(r.theirEdits) == 0 || t.agree(r) {
		return nil
	}
	if len(r.ourEdits) == 0 {
		return r.theirEdits
	}
	// Suppose that we did carry them. Then these are our own edits on top.
	own := compare(t.theirs.lines(r.theirs), t.ours.lines(r.ours), t.budgetFor(r))
	dropped, added := make(map[int32]bool), make(map[int32]bool)
	for i, e := range own {
		own[i] = edit{e.old.movedBy(r.theirs.start), e.new.movedBy(r.ours.start)}
		for _, id := range t.theirs.lines(own[i].old) {
			dropped[id] = true
		}
		for _, id := range t.ours.lines(own[i].new) {
			added[id] = true
		}
	}
	var unproven []edit
	for _, e := range r.theirEdits {
		// Going by content and not by position, a repeated line cannot stand in for its twin.
		undone := holdsAny(dropped, t.theirs.lines(e.new)) || holdsAny(added, t.base.lines(e.old))
		if undone || !t.standsInPlace(e, own) {
			unproven = append(unproven, e)
		}
	}
	return unproven
}

func holdsAny(set map[int32]bool, ids []int32) bool {
	return slices.ContainsFunc(ids, func(id int32) bool { return set[id] })
}

// standsInPlace reports whether our own edits, which start from their text,
// leave no doubt about their edit e.
func (t threeWay) standsInPlace(e edit, own []edit) bool {
	first := sort.Search(len(own), func(i int) bool { return own[i].old.end >= e.new.start })
	last := sort.Search(len(own), func(i int) bool { return own[i].old.start > e.new.end })
	touching := own[first:last]
	onlyDeletions, lineForLine := true, true
	for _, o := range touching {
		if e.new.len() > 0 && o.old.end > e.new.start && o.old.start < e.new.end {
			return false
		}
		onlyDeletions = onlyDeletions && o.new.len() == 0
		lineForLine = lineForLine && o.growth() == 0
	}
	switch {
	case len(touching) == 0:
		return true
	case e.new.len() == 0:
		// A line of ours at the gap may be the deleted one, reworded.
		return onlyDeletions
	case !hasWord(t.theirs.bytes(e.new)):
		return false // our own edit may have brought a brace or a blank line
	}
	// With our lines on both sides, only their count fixes the place.
	return len(touching) == 1 || onlyDeletions || lineForLine
}
