package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Step is a commit, with how it differs from its first parent.
type Step struct {
	ID, Parent object.ID
	Changes    []FileChange
}

// FileChange is one path before and after a commit.
type FileChange struct {
	Path          string
	Before, After object.File
}

// Line lists the commits on a tip's first-parent line that change the paths, oldest first. It reads no blob.
func (r *Repo) Line(tip object.ID, paths []string) ([]Step, error) {
	return r.steps([]object.ID{tip}, paths, "--first-parent")
}

// Graph lists every commit that the tips reach, parents first, with its changes to the paths.
func (r *Repo) Graph(tips []object.ID, paths []string) ([]Step, error) {
	return r.steps(tips, paths, "--full-history", "--sparse", "--topo-order")
}

func (r *Repo) steps(tips []object.ID, paths []string, walk ...string) ([]Step, error) {
	args := []string{"log", "--stdin", "-z", "--format=%H %P", "--raw", "--no-abbrev", "--diff-merges=first-parent", "--encoding=UTF-8",
		"--no-show-signature", "--no-notes", "--no-renames", "--no-color", "--no-relative", "--ignore-submodules=none"}
	var revisions strings.Builder
	for _, id := range tips {
		fmt.Fprintln(&revisions, id)
	}
	out, err := r.git(slices.Concat(args, walk, pathspecs(paths))...).set("log.follow", "false").set("log.showRoot", "true").input(revisions.String()).output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	steps := parseSteps(out)
	slices.Reverse(steps)
	return steps, nil
}

// parseSteps reads items that end in NUL: a commit's ids, and then ":MODE MODE ID ID STATUS" and a path for each change.
func parseSteps(out string) (steps []Step) {
	for out != "" {
		var item string
		item, out, _ = strings.Cut(out, "\x00")
		raw, isChange := strings.CutPrefix(strings.TrimPrefix(item, "\n"), ":")
		switch cells := strings.Fields(raw); {
		case isChange && len(cells) >= 4 && len(steps) > 0:
			change := FileChange{Before: listedFile(cells[0], cells[2]), After: listedFile(cells[1], cells[3])}
			change.Path, out, _ = strings.Cut(out, "\x00")
			last := &steps[len(steps)-1]
			last.Changes = append(last.Changes, change)
		case len(cells) > 0:
			var step Step
			step.ID, _ = object.ParseID(cells[0])
			if len(cells) > 1 {
				step.Parent, _ = object.ParseID(cells[1])
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// NewestShared returns the newest commits in a head's history that another repository holds too.
// Each is the head, or a parent of a commit that the other lacks.
func (r *Repo) NewestShared(head object.ID, otherHolds func(object.ID) bool) (shared []object.ID, err error) {
	out, err := r.git("rev-list", "--topo-order", "--parents", head.String(), "--").output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	belowShared := map[string]bool{}
	for line := range strings.Lines(out) {
		commit, parents, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !belowShared[commit] {
			id, _ := object.ParseID(commit)
			if !otherHolds(id) {
				continue
			}
			shared = append(shared, id)
		}
		delete(belowShared, commit)
		for parent := range strings.FieldsSeq(parents) {
			belowShared[parent] = true
		}
	}
	return shared, nil
}
