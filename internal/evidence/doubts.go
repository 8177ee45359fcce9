package evidence

import (
	"slices"
	"sort"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Doubts is what a merge without conflicts has got wrong.
type Doubts struct {
	// Doubled is the blocks that it adds although the copy has them in another place, as after a backport.
	// A line or two count only nearby, and lines such as braces never do.
	Doubled []string
	// Survivors were deleted by upstream, and survive where we moved them.
	Survivors []string
	// Arrivals come to where upstream moved them, although we have deleted them or moved them too.
	Arrivals []string
}

// DoubtsOf looks at merged, which is the change from before to after, merged into copy.
func DoubtsOf(before, after, copy, merged []byte) (Doubts, error) {
	files, err := new(reader).readAll(before, after, copy, merged)
	if err != nil {
		return Doubts{}, err
	}
	base, theirs, ours, result := files[0], files[1], files[2], files[3]
	d := Doubts{Doubled: doubled(base, theirs, ours)}
	d.Survivors, d.Arrivals = crossed(base, theirs, ours, result)
	return d, nil
}

// crossed returns the lines that are wrong because one side has moved them. A line merge sees a move as a
// deletion and an addition, and the other side's deletion agrees with the first half. Only a line that stood once counts.
func crossed(base, theirs, ours, result *file) (survivors, arrivals []string) {
	for i, key := range result.keys {
		if base.count(key) != 1 || result.weight(i) != distinctive {
			continue
		}
		switch [3]int{theirs.count(key), ours.count(key), result.count(key)} {
		case [3]int{0, 1, 1}:
			survivors = append(survivors, string(result.Line(i)))
		case [3]int{1, 0, 1}, [3]int{1, 1, 2}:
			arrivals = append(arrivals, string(result.Line(i)))
		}
	}
	return survivors, arrivals
}

// How many lines apart the same addition is still taken for a backport.
const (
	idiomReach = 10 // A line that the file had before is often needed again.
	novelReach = 50
)

// doubled returns upstream's additions that the copy has in another place.
func doubled(before, after, copy *file) []string {
	d := doubling{before: before, after: after, copy: copy, holders: make(map[int32][]int)}
	var theirs []merge.Edit
	for _, r := range merge.Regions(merge.Compare(d.before.IDs, d.copy.IDs), merge.Compare(d.before.IDs, d.after.IDs)) {
		switch {
		case len(r.OurEdits) == 0:
			theirs = append(theirs, r.TheirEdits...)
		case len(r.TheirEdits) == 0:
			d.addOurs(r.OurEdits)
		}
	}
	var blocks []string
	for _, e := range theirs {
		if d.isBackported(d.gain(e, d.after)) {
			blocks = append(blocks, string(d.after.Bytes(e.New)))
		}
	}
	return blocks
}

// doubling finds the additions that both sides made, in places too far apart to conflict. It indexes ours by their
// distinctive lines. One of upstream's is a double if the nearest of ours with those lines shares enough of them.
type doubling struct {
	before, after, copy *file
	ours                []addition
	holders             map[int32][]int // By key, the additions of ours that have it, in order.
}

// addition is an edit with the keys of the distinctive lines that it brings, and does not just move.
type addition struct {
	merge.Edit
	keys []int32
}

// gain returns an edit of before as an addition. F is the file that the edit leads to.
func (d *doubling) gain(e merge.Edit, f *file) addition {
	a := addition{Edit: e}
	for i := e.New.Start; i < e.New.End; i++ {
		if key := f.keys[i]; f.weight(i) == distinctive && f.count(key) > d.before.count(key) {
			a.keys = append(a.keys, key)
		}
	}
	slices.Sort(a.keys)
	a.keys = slices.Compact(a.keys)
	return a
}

func (d *doubling) addOurs(edits []merge.Edit) {
	for _, e := range edits {
		a := d.gain(e, d.copy)
		for _, key := range a.keys {
			d.holders[key] = append(d.holders[key], len(d.ours))
		}
		d.ours = append(d.ours, a)
	}
}

// overlap counts the lines that two additions share, and those of them that the file never had.
type overlap struct{ lines, novel int }

func (d *doubling) isBackported(theirs addition) bool {
	overlaps := make(map[int]overlap)
	for _, key := range theirs.keys {
		for _, n := range d.closestHolders(key, theirs.Old.Start) {
			o := overlaps[n]
			o.lines++
			if d.before.count(key) == 0 {
				o.novel++
			}
			overlaps[n] = o
		}
	}
	for n, o := range overlaps {
		if d.isSame(theirs, d.ours[n], o) {
			return true
		}
	}
	return false
}

// closestHolders returns the additions of ours with a key, next above and next below a line of before.
func (d *doubling) closestHolders(key int32, line int) []int {
	holders := d.holders[key]
	below := sort.Search(len(holders), func(i int) bool { return d.ours[holders[i]].Old.Start >= line })
	return holders[max(below-1, 0):min(below+1, len(holders))]
}

func (d *doubling) isSame(theirs, ours addition, o overlap) bool {
	distance := max(theirs.Old.Start-ours.Old.End, ours.Old.Start-theirs.Old.End)
	mostOfEither := 2*o.lines >= min(len(theirs.keys), len(ours.keys))
	switch {
	case theirs.Old.Len() > 0 && slices.Equal(d.before.Lines(theirs.Old), d.before.Lines(ours.Old)):
		return false // Each side fixed one of two identical passages.
	case o.novel >= blockLines:
		return mostOfEither
	case o.novel > 0:
		return mostOfEither && distance <= novelReach
	}
	bothInsert := theirs.Growth() > 0 && ours.Growth() > 0
	return bothInsert && 2*o.lines >= len(theirs.keys) && distance <= idiomReach
}
