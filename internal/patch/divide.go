package patch

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Dividing a resolution among the patches. A person resolves the whole file at once, although several patches may have
// conflicted. So each patch is first forced onto upstream's new file, which shows the lines that are its own there.
// Then each is taken out of the copy again, the last first, together with whatever the person made of those lines.
// Neither step can change what the series gives in the end, only which patch holds a line.

// edit replaces some lines of a base.
type edit struct {
	merge.Edit
	text []byte
}

// editsOf returns a base's lines and its edits in each version, or false if one is no text that can be compared.
// Lines that are replaced one for one are an edit each, so that neighbours can go to different patches.
func editsOf(base Version, versions ...Version) (lines merge.Text, edits [][]edit, ok bool) {
	var splitter merge.Splitter
	lines, err := splitter.Split(base.Content)
	if err != nil || !base.isText() {
		return lines, nil, false
	}
	edits = make([][]edit, len(versions))
	for i, version := range versions {
		text, err := splitter.Split(version.Content)
		if err != nil || !version.isText() {
			return lines, nil, false
		}
		for _, e := range merge.Compare(lines.IDs, text.IDs) {
			for e.Growth() == 0 && e.Old.Len() > 1 {
				first := e
				e.Old.Start, e.New.Start = e.Old.Start+1, e.New.Start+1
				first.Old.End, first.New.End = e.Old.Start, e.New.Start
				edits[i] = append(edits[i], edit{first, text.Bytes(first.New)})
			}
			edits[i] = append(edits[i], edit{e, text.Bytes(e.New)})
		}
	}
	return lines, edits, true
}

func overlap(a, b merge.Span) bool { return a.Start < b.End && b.Start < a.End }

// meet also counts an insertion at the very edge of the other lines.
func meet(a, b merge.Span) bool {
	if a.Len() == 0 || b.Len() == 0 {
		return a.Start <= b.End && b.Start <= a.End
	}
	return overlap(a, b)
}

func anyAt(edits []edit, span merge.Span, related func(a, b merge.Span) bool) bool {
	return slices.ContainsFunc(edits, func(e edit) bool { return related(e.Old, span) })
}

// withEdits makes edits that do not overlap.
func withEdits(base merge.Text, edits []edit) (content []byte) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.Old.Start-b.Old.Start, a.Old.End-b.Old.End) })
	done := 0
	for _, e := range edits {
		content = append(append(content, base.Bytes(merge.Span{Start: done, End: e.Old.Start})...), e.text...)
		done = e.Old.End
	}
	return append(content, base.Bytes(merge.Span{Start: done, End: len(base.IDs)})...)
}

// force brings a patch's change into a file with which it conflicts. The patch wins, but where our copy has kept the file's lines.
func force(before, after, file, copied Version) Version {
	base, edits, isText := editsOf(before, after, file)
	_, resolved, isResolved := editsOf(file, copied)
	switch {
	case file.Equal(copied):
		return file
	case !isText, !isResolved:
		return after
	}
	ours, theirs := edits[0], edits[1]
	kept := slices.DeleteFunc(slices.Clone(theirs), func(e edit) bool { return anyAt(resolved[0], e.New, meet) })
	ours = slices.DeleteFunc(ours, func(e edit) bool { return anyAt(kept, e.Old, overlap) })
	theirs = slices.DeleteFunc(theirs, func(e edit) bool { return anyAt(ours, e.Old, overlap) })
	file.Content = withEdits(base, append(theirs, ours...))
	if before.Mode != after.Mode {
		file.Mode = after.Mode
	}
	return file
}

// takeOut returns a file without a patch's change, and without what has been made of it since.
func takeOut(before, after, file Version) Version {
	base, edits, isText := editsOf(after, before, file)
	switch {
	case before.Equal(after):
		return file
	case !isText:
		if without, isClean := merge3("", after, before, file); isClean {
			return without
		}
		return before
	case before.Mode != after.Mode:
		file.Mode = before.Mode
	}
	undoing, later := edits[0], edits[1]
	isReworded := func(e edit) bool {
		return anyAt(later, e.Old, overlap) || (e.Old.Len() == 0 && anyAt(later, e.Old, meet))
	}
	if !slices.ContainsFunc(undoing, isReworded) {
		file.Content = withEdits(base, append(later, undoing...))
		return file
	}
	base, edits, isText = editsOf(before, after, file)
	if !isText {
		return before
	}
	own, all := edits[0], edits[1]
	// An edit with nothing in its place may stand elsewhere now, as on the other side of what upstream inserted there.
	moved := slices.DeleteFunc(slices.Clone(own), func(e edit) bool { return len(e.text) == 0 || anyAt(all, e.Old, meet) })
	file.Content = withEdits(base, slices.DeleteFunc(all, func(e edit) bool {
		return anyAt(own, e.Old, meet) || slices.ContainsFunc(moved, func(m edit) bool { return bytes.Contains(e.text, m.text) })
	}))
	return file
}
