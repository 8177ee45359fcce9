package changes

import (
	"errors"
	"path"
	"slices"

	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// shuffle is the files that a commit deletes and adds, among which its renames are.
type shuffle struct {
	*revision
	gone, arrived []gitrepo.FileChange
}

func shuffleOf(r *revision) shuffle {
	s := shuffle{revision: r}
	for _, change := range r.Changes {
		if !change.After.Exists() {
			s.gone = append(s.gone, change)
		} else if !change.Before.Exists() {
			s.arrived = append(s.arrived, change)
		}
	}
	return s
}

func (s *shuffle) mayRename() bool { return len(s.gone) > 0 && len(s.arrived) > 0 }

// findRenames finds the renames that lead to or from a file that the commits in
// question change, also by way of other renames.
func (h *history) findRenames() error {
	wanted := make(map[string]bool)
	var waiting []shuffle
	for _, r := range h.commits {
		for _, change := range r.Changes {
			wanted[change.Path] = wanted[change.Path] || r.asked
		}
		if s := shuffleOf(r); s.mayRename() {
			waiting = append(waiting, s)
		}
	}
	for {
		var round []shuffle
		if round, waiting = takeWanted(waiting, wanted); len(round) == 0 {
			return nil
		}
		if err := pairAll(h.side.Upstream, round); err != nil {
			return err
		}
		for _, s := range round {
			for name, old := range s.renames {
				either := wanted[name] || wanted[old.Path]
				wanted[name], wanted[old.Path] = either, either
			}
		}
	}
}

func takeWanted(all []shuffle, wanted map[string]bool) (taken, left []shuffle) {
	isWanted := func(change gitrepo.FileChange) bool { return wanted[change.Path] }
	for _, s := range all {
		if slices.ContainsFunc(s.gone, isWanted) || slices.ContainsFunc(s.arrived, isWanted) {
			taken = append(taken, s)
		} else {
			left = append(left, s)
		}
	}
	return taken, left
}

func pairAll(upstream object.Snapshot, round []shuffle) error {
	var files []object.File
	for i := range round {
		s := &round[i]
		s.pairIdentical(upstream.Format.Sum("blob", nil))
		if s.mayRename() {
			files = slices.Concat(files, ends(s.gone), ends(s.arrived))
		}
	}
	if err := object.Prefetch(upstream, files); err != nil {
		return err
	}
	return parallel.Each(len(round), func(i int) error { return round[i].pairSimilar(upstream) })
}

// ends returns the file that each addition or deletion has.
func ends(changes []gitrepo.FileChange) []object.File {
	files := make([]object.File, len(changes))
	for i, change := range changes {
		if files[i] = change.After; !change.After.Exists() {
			files[i] = change.Before
		}
	}
	return files
}

// pairIdentical needs no content. Of several equal files, one that keeps its name is the rename.
func (s *shuffle) pairIdentical(empty object.ID) {
	type key struct {
		blob object.ID
		name string
	}
	s.renames = make(map[string]gitrepo.FileChange)
	for _, nameOf := range [...]func(string) string{path.Base, func(string) string { return "" }} {
		olds := make(map[key]int)
		for i, old := range s.gone {
			olds[key{old.Before.Blob, nameOf(old.Path)}] = i
		}
		var matches []merge.Match
		for j, added := range s.arrived {
			if i, ok := olds[key{added.After.Blob, nameOf(added.Path)}]; ok && added.After.Blob != empty {
				matches = append(matches, merge.Match{Old: i, New: j})
			}
		}
		s.pair(matches)
	}
}

func (s *shuffle) pairSimilar(upstream object.Snapshot) error {
	if !s.mayRename() {
		return nil
	}
	olds, err := contents(upstream, ends(s.gone))
	if err != nil {
		return err
	}
	news, err := contents(upstream, ends(s.arrived))
	if err == nil {
		s.pair(merge.Similar(olds, news))
	}
	return err
}

// pair takes the matches in order, each file at most once, and leaves the other files.
func (s *shuffle) pair(matches []merge.Match) {
	taken := make(map[string]bool)
	for _, match := range matches {
		old, name := s.gone[match.Old], s.arrived[match.New].Path
		if !taken[old.Path] && !taken[name] {
			taken[old.Path], taken[name], s.renames[name] = true, true, old
		}
	}
	isTaken := func(change gitrepo.FileChange) bool { return taken[change.Path] }
	s.gone, s.arrived = slices.DeleteFunc(s.gone, isTaken), slices.DeleteFunc(s.arrived, isTaken)
}

// contents leaves nil for a file that is no regular one, or too large to be worth comparing.
func contents(upstream object.Snapshot, files []object.File) ([][]byte, error) {
	const largest = 8 << 20
	all := make([][]byte, len(files))
	for i, file := range files {
		if !file.IsRegular() {
			continue
		}
		content, err := upstream.Store.Blob(file.Blob, largest)
		if err != nil && !errors.Is(err, object.ErrTooLarge) {
			return nil, err
		}
		all[i] = content
	}
	return all, nil
}
