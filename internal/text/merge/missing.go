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
	unproven := make(map[Edit]bool)
	for _, r := range t.regions {
		for _, e := range t.unprovenEdits(r) {
			unproven[e] = true
		}
	}
	var hunks []Hunk
	for _, group := range groupByContext(t.theirEdits) {
		if slices.ContainsFunc(group, func(e Edit) bool { return unproven[e] }) {
			hunks = append(hunks, newHunk(t.base, t.theirs, group))
		}
	}
	return hunks, nil
}

// unprovenEdits returns their edits in r that our side may lack.
func (t threeWay) unprovenEdits(r Region) []Edit {
	if len(r.TheirEdits) == 0 || t.agree(r) {
		return nil
	}
	if len(r.OurEdits) == 0 {
		return r.TheirEdits
	}
	// Suppose that we did carry them. Then these are our own edits on top.
	own := ComparePart(t.theirs.Lines(r.Theirs), t.ours.Lines(r.Ours), t.size())
	dropped, added := make(map[int32]bool), make(map[int32]bool)
	for i, e := range own {
		own[i] = Edit{e.Old.MovedBy(r.Theirs.Start), e.New.MovedBy(r.Ours.Start)}
		for _, id := range t.theirs.Lines(own[i].Old) {
			dropped[id] = true
		}
		for _, id := range t.ours.Lines(own[i].New) {
			added[id] = true
		}
	}
	var unproven []Edit
	for _, e := range r.TheirEdits {
		// Going by content and not by position, a repeated line cannot stand in for its twin.
		undone := holdsAny(dropped, t.theirs.Lines(e.New)) || holdsAny(added, t.base.Lines(e.Old))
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
func (t threeWay) standsInPlace(e Edit, own []Edit) bool {
	first := sort.Search(len(own), func(i int) bool { return own[i].Old.End >= e.New.Start })
	last := sort.Search(len(own), func(i int) bool { return own[i].Old.Start > e.New.End })
	touching := own[first:last]
	onlyDeletions, lineForLine := true, true
	for _, o := range touching {
		if e.New.Len() > 0 && o.Old.End > e.New.Start && o.Old.Start < e.New.End {
			return false
		}
		onlyDeletions = onlyDeletions && o.New.Len() == 0
		lineForLine = lineForLine && o.Growth() == 0
	}
	switch {
	case len(touching) == 0:
		return true
	case e.New.Len() == 0:
		// A line of ours at the gap may be the deleted one, reworded.
		return onlyDeletions
	case !hasWord(t.theirs.Bytes(e.New)):
		return false // our own edit may have brought a brace or a blank line
	}
	// With our lines on both sides, only their count fixes the place.
	return len(touching) == 1 || onlyDeletions || lineForLine
}
