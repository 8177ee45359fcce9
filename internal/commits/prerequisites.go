package commits

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/mirror"
)

// Prerequisites answers the question of that name in [mirror.History]. Where no lines tell, that is all open commits to the file.
func (h planHistory) Prerequisites(path string, stuck *mirror.Commit, wanted []mirror.Commit) ([]mirror.Commit, error) {
	side := h.side
	judged, err := changes.Between(side, side.Baseline.Pin(), stuck.ID, changes.Options{})
	if err != nil {
		return nil, err
	}
	sources := map[object.ID]string{}
	var open []object.ID
	for _, c := range slices.Backward(judged) {
		i := slices.IndexFunc(c.Files, func(f changes.File) bool { return f.Path == path })
		if i < 0 {
			continue
		}
		sources[c.ID] = c.Files[i].Source
		isWanted := slices.ContainsFunc(wanted, func(w mirror.Commit) bool { return w.ID == c.ID })
		if c.Files[i].State != changes.Carried && !c.IsMerge() && !isWanted {
			open = append(open, c.ID)
		}
	}
	earlier, err := Load(side, open)
	if err != nil {
		return nil, err
	}
	touched := hunkLines(stuck, sources[stuck.ID], '-')
	near := slices.DeleteFunc(slices.Clone(earlier), func(c Commit) bool {
		return !slices.ContainsFunc(hunkLines(&c.Commit, sources[c.ID], '+'), func(line string) bool { return slices.Contains(touched, line) })
	})
	if len(near) == 0 {
		return Plain(earlier), nil
	}
	return Plain(near), nil
}

// hunkLines returns the longer lines in and around a commit's edits of a file: before it for '-', and after it for '+'.
func hunkLines(c *mirror.Commit, source string, sign byte) (lines []string) {
	const shortest = 8
	old, _ := contentAt(c.Before, source) // A file that cannot be read has no lines to tell by.
	now, _ := contentAt(c.After, source)
	hunks, _ := merge.Diff(old, now)
	for _, hunk := range hunks {
		for line := range strings.Lines(hunk.Text) {
			isWanted := line[0] == ' ' || line[0] == sign
			if text := strings.TrimSpace(line[1:]); isWanted && len(text) >= shortest {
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
