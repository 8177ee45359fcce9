package baseline

import (
	"slices"
	"strings"
)

// Comments returns the comment lines that people have written in the parsed file, in order.
// It leaves out the reasons, and every other line that driftgate writes.
func (b *Baseline) Comments() (comments []string) {
	keys := []string{versionKey, pinKey, archiveKey, transformsKey, declinedKey, acceptedKey, reasonKey}
	for line := range strings.FieldsFuncSeq(b.file.text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		text, isComment := commentText(line)
		if isComment && text != "" && !hasKey(text, keys...) {
			comments = append(comments, text)
		}
	}
	return comments
}

// Differences returns the paths whose rows are not the same in two baselines, in order.
func Differences(a, b *Baseline) (paths []string) {
	if a == b {
		return nil
	}
	for row := range a.Rows("") {
		if other, _ := b.Row(row.Path); other != *row {
			paths = append(paths, row.Path)
		}
	}
	for row := range b.Rows("") {
		if _, listed := a.Row(row.Path); !listed {
			paths = append(paths, row.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// SayTheSame reports whether two baselines have the same head, rows, notes and comments, however they are laid out.
func SayTheSame(a, b *Baseline) bool {
	sameHead := a.Pin() == b.Pin() && a.Archive() == b.Archive() && a.Transforms() == b.Transforms()
	sameNotes := slices.Equal(a.declined, b.declined) && slices.Equal(a.accepted, b.accepted)
	return sameHead && sameNotes && len(Differences(a, b)) == 0 && slices.Equal(a.Comments(), b.Comments())
}
