package sync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// noteDependencies names, for each conflict of a pick, the earlier commits that our copy lacks and that touch the same lines.
func noteDependencies(side *workspace.Side, wanted []commits.Commit, plan *mirror.Plan) error {
	conflicts := slices.DeleteFunc(plan.Open(), func(step mirror.Step) bool { return step.Action != mirror.Conflict })
	if len(conflicts) == 0 {
		return nil
	}
	stuck := &wanted[slices.IndexFunc(wanted, func(c commits.Commit) bool { return c.ID == conflicts[0].Commit })]
	judged, err := changes.Between(side, side.Baseline.Pin(), stuck.ID, changes.Options{})
	if err != nil {
		return err
	}
	for _, step := range conflicts {
		needed, err := neededFor(side, step.Path, stuck, judged, wanted)
		if err != nil {
			return err
		}
		if len(needed) > 0 {
			plan.Notes = append(plan.Notes, dependencyNote(step.Path, stuck, needed))
		}
	}
	return nil
}

// neededFor returns the commits that a conflict depends on, oldest first. Where no lines tell, that is all open ones to the file.
func neededFor(side *workspace.Side, path string, stuck *commits.Commit, judged []changes.Commit, wanted []commits.Commit) ([]commits.Commit, error) {
	sources := map[object.ID]string{}
	var open []object.ID
	for _, c := range slices.Backward(judged) {
		i := slices.IndexFunc(c.Files, func(f changes.File) bool { return f.Path == path })
		if i < 0 {
			continue
		}
		sources[c.ID] = c.Files[i].Source
		isWanted := slices.ContainsFunc(wanted, func(w commits.Commit) bool { return w.ID == c.ID })
		if c.Files[i].State != changes.Carried && !c.IsMerge && !isWanted {
			open = append(open, c.ID)
		}
	}
	earlier, err := commits.Load(side, open)
	if err != nil {
		return nil, err
	}
	touched := hunkLines(stuck, sources[stuck.ID], '-')
	near := slices.DeleteFunc(slices.Clone(earlier), func(c commits.Commit) bool {
		return !slices.ContainsFunc(hunkLines(&c, sources[c.ID], '+'), func(line string) bool { return slices.Contains(touched, line) })
	})
	if len(near) == 0 {
		return earlier, nil
	}
	return near, nil
}

// hunkLines returns the telling lines in and around a commit's edits of a file: before it for '-', and after it for '+'.
func hunkLines(c *commits.Commit, source string, sign byte) (lines []string) {
	const telling = 8
	old, _ := contentAt(c.Before, source) // A file that cannot be read has no lines to tell by.
	now, _ := contentAt(c.After, source)
	hunks, _ := merge.Diff(old, now)
	for _, hunk := range hunks {
		for line := range strings.Lines(hunk.Text) {
			isWanted := line[0] == ' ' || line[0] == sign
			if text := strings.TrimSpace(line[1:]); isWanted && len(text) >= telling {
				lines = append(lines, text)
			}
		}
	}
	return lines
}

func contentAt(files drift.Snapshot, path string) ([]byte, error) {
	file, err := files.File(path)
	if err != nil {
		return nil, err
	}
	return files.Content(file)
}

func dependencyNote(path string, stuck *commits.Commit, needed []commits.Commit) string {
	const most = 10
	var names []string
	if left := len(needed) - most; left > 0 {
		names, needed = append(names, quote.Count(left, "older commit")), needed[left:]
	}
	for i := range needed {
		names = append(names, needed[i].String())
	}
	return fmt.Sprintf("In %s, %s builds on what our copy lacks: %s. To pick that along, undo this pick with driftgate sync --abort, and name it too.",
		quote.Path(path), object.Short(stuck.ID), strings.Join(names, ", "))
}
