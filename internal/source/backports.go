package source

import (
	"regexp"
	"slices"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// A backport is often fitted to older code, so that the new branch has none of its lines. Upstream's history still tells it
// from a change of the old branch's own: it names the commit that it was picked from.

// backports looks at the commits of two branches since they parted. It lists them on first use.
type backports struct {
	fork
	from     object.ID
	folders  []string
	old, now []*history.Commit
}

var pickedFrom = regexp.MustCompile(`(?m)^\(cherry picked from commit ([0-9a-f]{40,64})\)`)

// linesIn returns, for each line that the old branch has added to a file or removed from it, whether only backports did that.
// Path is the file's name on the new branch.
func (b *backports) linesIn(oldPath, path string) (isBackported map[string]bool, err error) {
	if b.old == nil {
		if b.old, err = b.commitsUpTo(b.from); err != nil {
			return nil, err
		}
		if b.now, err = b.commitsUpTo(b.to.ID); err != nil {
			return nil, err
		}
	}
	var changes []history.Change
	var files []object.File
	for _, commit := range b.old {
		if i := slices.Index(commit.Paths(), oldPath); i >= 0 {
			change := commit.Changes[i]
			change.Commit = commit
			changes, files = append(changes, change), append(files, change.Before, change.After)
		}
	}
	if err := object.Prefetch(b.to.Snapshot, files); err != nil {
		return nil, err
	}
	isBackported = map[string]bool{}
	for _, change := range changes {
		texts, err := object.Texts(b.to.BlobOf(oldPath, change.Before), b.to.BlobOf(oldPath, change.After))
		if texts == nil {
			return nil, unlessTooLarge(err)
		}
		hasOriginal := b.hasOriginal(change.Commit, oldPath, path)
		for _, line := range changedLines(texts[0], texts[1]) {
			sofar, isKnown := isBackported[line]
			isBackported[line] = hasOriginal && (sofar || !isKnown)
		}
	}
	return isBackported, nil
}

func (b *backports) commitsUpTo(tip object.ID) ([]*history.Commit, error) {
	return b.history.Log(history.Query{From: []object.ID{tip}, Not: []object.ID{b.base.ID}, Paths: b.folders, Changes: true, Messages: true})
}

// hasOriginal reports whether the new branch has the commit that one was made from, and that changes the same file.
func (b *backports) hasOriginal(commit *history.Commit, paths ...string) bool {
	var named []string
	for _, match := range pickedFrom.FindAllStringSubmatch(commit.Message, -1) {
		named = append(named, match[1])
	}
	return slices.ContainsFunc(b.now, func(other *history.Commit) bool {
		return slices.Contains(named, other.ID.String()) &&
			slices.ContainsFunc(other.Changes, func(change history.Change) bool { return slices.Contains(paths, change.Path) })
	})
}

// changedLines returns the lines that one text has more often than the other.
func changedLines(before, after []byte) (lines []string) {
	counts := map[string]int{}
	for _, line := range linesOf(before) {
		counts[line]--
	}
	for _, line := range linesOf(after) {
		counts[line]++
	}
	for line, count := range counts {
		if count != 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
