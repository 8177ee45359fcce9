package mirror

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// renameEnd is a file that upstream no longer has, or newly has.
type renameEnd struct {
	name, source string
	file         drift.File
}

// findRenames pairs gone files with new ones, and returns for each pair the
// index of the new one by that of the gone one. Unless bySimilarity, it reads no content.
func findRenames(upstream drift.Snapshot, gone, arrived []renameEnd, bySimilarity bool) (map[int]int, error) {
	pairs, taken := map[int]int{}, map[int]bool{}
	choose := func(matches []merge.Match) {
		slices.SortStableFunc(matches, func(a, b merge.Match) int {
			return cmp.Or(b.Percent-a.Percent, kinship(gone[b.Old], arrived[b.New])-kinship(gone[a.Old], arrived[a.New]))
		})
		for _, match := range matches {
			if _, paired := pairs[match.Old]; !paired && !taken[match.New] {
				pairs[match.Old], taken[match.New] = match.New, true
			}
		}
	}
	choose(identical(upstream.Format.Sum("blob", nil), gone, arrived))
	if !bySimilarity || len(pairs) == len(gone) || len(taken) == len(arrived) {
		return pairs, nil
	}
	olds, err := renameContents(upstream, gone, func(i int) bool { _, paired := pairs[i]; return paired })
	if err != nil {
		return nil, err
	}
	news, err := renameContents(upstream, arrived, func(i int) bool { return taken[i] })
	choose(merge.Similar(olds, news))
	return pairs, err
}

func identical(empty object.ID, gone, arrived []renameEnd) (matches []merge.Match) {
	// Content that many files share says little, so there the name must agree too.
	const common = 50
	byBlob := map[object.ID][]int{}
	for i, end := range arrived {
		byBlob[end.file.Blob] = append(byBlob[end.file.Blob], i)
	}
	for i, end := range gone {
		candidates, found := byBlob[end.file.Blob], 0
		for _, j := range candidates {
			telling := end.file.Blob != empty && len(candidates) < common || path.Base(end.name) == path.Base(arrived[j].name)
			if telling && found < common && end.file.IsRegular() == arrived[j].file.IsRegular() {
				matches, found = append(matches, merge.Match{Old: i, New: j, Percent: 100}), found+1
			}
		}
	}
	return matches
}

// kinship ranks equally good matches: first those of one map, then those that keep their name.
func kinship(a, b renameEnd) (score int) {
	if a.placement() == b.placement() {
		score += 2
	}
	if path.Base(a.name) == path.Base(b.name) {
		score++
	}
	return score
}

// placement is what is left of the two paths without their common ending, which tells the maps apart.
func (e renameEnd) placement() [2]string {
	name, source := "/"+e.name, "/"+e.source
	for name != "" && source != "" && path.Base(name) == path.Base(source) {
		name, source = name[:strings.LastIndexByte(name, '/')], source[:strings.LastIndexByte(source, '/')]
	}
	return [2]string{name, source}
}

// renameContents leaves nil for a file that takes no part.
func renameContents(upstream drift.Snapshot, ends []renameEnd, skip func(int) bool) ([][]byte, error) {
	const largest = 8 << 20
	var files []drift.File
	for i, end := range ends {
		if !skip(i) {
			files = append(files, end.file)
		}
	}
	_ = object.Prefetch(upstream, files) // A file that cannot be had is no rename, and its own step says why.
	contents := make([][]byte, len(ends))
	return contents, parallel.Each(len(ends), func(i int) (err error) {
		if skip(i) || !ends[i].file.IsRegular() {
			return nil
		}
		if contents[i], err = upstream.Store.Blob(ends[i].file.Blob, largest); errors.Is(err, object.ErrMissing) || errors.Is(err, object.ErrTooLarge) {
			return nil
		}
		return err
	})
}
