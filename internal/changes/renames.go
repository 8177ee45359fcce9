package changes

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/rename"
)

// shuffle is the files that a commit deletes and adds, among which its renames are.
type shuffle struct {
	*revision
	gone, arrived []rename.End
}

func shuffleOf(r *revision) shuffle {
	s := shuffle{revision: r}
	for _, change := range r.Changes {
		if !change.After.Exists() {
			s.gone = append(s.gone, rename.End{Source: change.Path, File: change.Before})
		} else if !change.Before.Exists() {
			s.arrived = append(s.arrived, rename.End{Source: change.Path, File: change.After})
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
				either := wanted[name] || wanted[old.Source]
				wanted[name], wanted[old.Source] = either, either
			}
		}
	}
}

func takeWanted(all []shuffle, wanted map[string]bool) (taken, left []shuffle) {
	isWanted := func(end rename.End) bool { return wanted[end.Source] }
	for _, s := range all {
		if slices.ContainsFunc(s.gone, isWanted) || slices.ContainsFunc(s.arrived, isWanted) {
			taken = append(taken, s)
		} else {
			left = append(left, s)
		}
	}
	return taken, left
}

// pairAll fetches in one batch the files that only their content can pair.
func pairAll(upstream object.Snapshot, round []shuffle) error {
	var files []object.File
	for _, s := range round {
		if len(rename.Identical(upstream.Format, s.gone, s.arrived)) == min(len(s.gone), len(s.arrived)) {
			continue
		}
		for _, end := range slices.Concat(s.gone, s.arrived) {
			files = append(files, end.File)
		}
	}
	if err := object.Prefetch(upstream, files); err != nil {
		return err
	}
	return parallel.Each(len(round), func(i int) error {
		s := round[i]
		pairs, err := rename.Similar(upstream, s.gone, s.arrived)
		s.renames = make(map[string]rename.End, len(pairs))
		for old, added := range pairs {
			s.renames[s.arrived[added].Source] = s.gone[old]
		}
		return err
	})
}
