package evidence

import (
	"slices"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Edited is how a copy differs from the upstream file that it started from. It tells, without history, whether those
// edits can have brought in or undone a change of upstream's. If not, the copy has the change exactly if that file has.
type Edited struct {
	base, copy *file
	places     []merge.Span   // The lines of base that the edits replace.
	keys       map[int32]bool // The distinctive lines that they add or remove.
}

// NewEdited returns the edits from base to copy. The only error is [merge.ErrTooLarge].
func NewEdited(base, copy []byte) (*Edited, error) {
	files, err := new(reader).readAll(base, copy)
	if err != nil {
		return nil, err
	}
	e := &Edited{base: files[0], copy: files[1], keys: map[int32]bool{}}
	for _, edit := range merge.Compare(files[0].IDs, files[1].IDs) {
		e.places = append(e.places, edit.Old)
		for _, key := range distinctiveKeys(files[0], files[1], edit) {
			e.keys[key] = true
		}
	}
	return e, nil
}

func distinctiveKeys(before, after *file, e merge.Edit) []int32 {
	keys := slices.Concat(before.keys[e.Old.Start:e.Old.End], after.keys[e.New.Start:e.New.End])
	return slices.DeleteFunc(keys, func(key int32) bool { return before.reader.weights[key] != distinctive })
}

// Meets reports whether the edits add or remove a line that a change does, or lie in one of its passages.
func (e *Edited) Meets(before, after []byte) (bool, error) {
	return e.someEdit(before, after, func(old, now *file, edit merge.Edit) bool {
		sharesLine := slices.ContainsFunc(distinctiveKeys(old, now, edit), func(key int32) bool { return e.keys[key] })
		return sharesLine || slices.ContainsFunc(e.passagesOf(now, edit.New), e.liesIn)
	})
}

// Undoes is Meets for a change that base has, and asks for a sign of a loss: the edits take back one of its lines,
// or remove what stands in its place by now. A line that the file repeats counts only in the change's own passage.
func (e *Edited) Undoes(before, after []byte) (bool, error) {
	return e.someEdit(before, after, func(old, now *file, edit merge.Edit) bool {
		passages := e.passagesOf(now, edit.New)
		takesBack := func(key int32) bool {
			ours, theirs := e.copy.count(key)-e.base.count(key), now.count(key)-old.count(key)
			isOpposed := ours*theirs < 0 || (ours == 0 && theirs == 0) // Or both only move it.
			isSole := max(e.base.count(key), e.copy.count(key)) == 1
			return e.keys[key] && isOpposed && (isSole || slices.ContainsFunc(passages, e.liesIn))
		}
		isItsPlace := len(passages) == 1 && passages[0].Len() <= edit.New.Len()+2*near
		return slices.ContainsFunc(distinctiveKeys(old, now, edit), takesBack) || (isItsPlace && e.removesFrom(passages[0]))
	})
}

// removesFrom reports whether the edits remove a line from between a passage's landmarks.
func (e *Edited) removesFrom(passage merge.Span) bool {
	return slices.ContainsFunc(e.places, func(place merge.Span) bool {
		return e.base.heaviest(merge.Span{Start: max(place.Start, passage.Start+1), End: min(place.End, passage.End)}) > blank
	})
}

func (e *Edited) someEdit(before, after []byte, holds func(old, now *file, edit merge.Edit) bool) (bool, error) {
	if len(e.places) == 0 {
		return false, nil
	}
	files, err := e.base.reader.readAll(before, after)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(merge.Compare(files[0].IDs, files[1].IDs), func(edit merge.Edit) bool { return holds(files[0], files[1], edit) }), nil
}

// Follows reports whether the edits add a distinctive line that a change adds, or remove one that it removes.
func (e *Edited) Follows(before, after []byte) (bool, error) {
	return e.agrees(before, after, (*file).count)
}

// Borrows is Follows for a line that comes or goes altogether. Among the changes of a whole release, some repeat any common line.
func (e *Edited) Borrows(before, after []byte) (bool, error) {
	return e.agrees(before, after, func(f *file, key int32) int { return min(f.count(key), 1) })
}

func (e *Edited) agrees(before, after []byte, count func(*file, int32) int) (bool, error) {
	files, err := e.base.reader.readAll(before, after)
	if err != nil {
		return false, err
	}
	for key := range e.keys {
		ours, theirs := count(e.copy, key)-count(e.base, key), count(files[1], key)-count(files[0], key)
		if ours*theirs > 0 {
			return true, nil
		}
	}
	return false, nil
}

// passagesOf returns the lines of base from the landmark above to the one below some lines of another version.
// Where upstream has moved those apart, it returns what lies beside each.
func (e *Edited) passagesOf(other *file, lines merge.Span) []merge.Span {
	landmarks := matched{file: other, copy: e.base}
	wide := other.widen(lines, landmarks.isLandmark)
	passage := merge.Span{Start: -1, End: e.base.len()}
	if above := wide.Start - 1; above >= 0 && landmarks.isLandmark(above) {
		passage.Start = e.base.lineOf(other.keys[above])
	}
	if below := wide.End; below < other.len() && landmarks.isLandmark(below) {
		passage.End = e.base.lineOf(other.keys[below])
	}
	if passage.Start <= passage.End && passage.Len() <= longestPassage {
		return []merge.Span{passage}
	}
	return []merge.Span{{Start: passage.Start, End: passage.Start + near}, {Start: passage.End - near, End: passage.End}}
}

func (e *Edited) liesIn(passage merge.Span) bool {
	return slices.ContainsFunc(e.places, func(place merge.Span) bool { return place.Start <= passage.End && passage.Start <= place.End })
}
