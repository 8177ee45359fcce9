package mirror

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// headBytes is how much of a file is searched for an LFS pointer or an SPDX line.
const headBytes = 8192

// vet holds back a write that must not be made, and notes what a person should know of the others.
func (s syncer) vet(t *task, step Step) (Step, error) {
	byHand := "carry it by hand and run driftgate refresh, or " + recordCommand(t.Name) + " --reason \"why not\""
	if s.Scope.IsFrozen(t.Name) || s.Scope.IsFrozen(t.from.Name) {
		return t.open(Leave, "it is frozen", byHand), nil
	}
	if step.File.Mode == object.Submodule || t.copied().Mode == object.Submodule {
		return t.open(Leave, "it is a submodule, which a sync cannot fill", "with git submodule, "+byHand), nil
	}
	if !t.Upstream.IsRegular() || step.Action == UpdateRow {
		return step, nil
	}
	now, err := object.Beginning(s.Upstream, t.Upstream, headBytes)
	if err != nil {
		return step, fmt.Errorf("upstream's %s: %w", quote.Path(t.Name), err)
	}
	if t.Upstream.Blob != t.copied().Blob && len(now) < 1024 && bytes.HasPrefix(now, []byte("version https://git-lfs.github.com/spec/")) {
		return t.open(Leave, "it is a Git LFS pointer, whose content would not come along", "with git lfs, "+byHand), nil
	}
	if t.row.Upstream.IsRegular() && s.Upstream.Store.Has(t.row.Upstream.Blob) {
		before, err := object.Beginning(s.Upstream, t.row.Upstream, headBytes)
		if was, is := spdx(before), spdx(now); err == nil && was != is {
			step.spdx = "from " + was + " to " + is
		}
	}
	return step, nil
}

func spdx(head []byte) string {
	_, rest, found := bytes.Cut(head, []byte("SPDX-License-"+"Identifier:"))
	if !found {
		return "none"
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return quote.Always(strings.Trim(string(line), " \t\r*/->"))
}

// leaveObstructed holds back each new file whose place is taken by something that stays.
func (s syncer) leaveObstructed(tasks []task, steps []Step) error {
	for again := true; again; {
		again = false
		var removals []object.Edit
		for i := range steps {
			removals = append(removals, slices.DeleteFunc(steps[i].Edits(), func(e object.Edit) bool { return e.File.Exists() })...)
		}
		remaining, err := s.Downstream.With(removals...)
		if err != nil {
			return err
		}
		free := map[string]bool{"": true}
		for i := range steps {
			if !steps[i].Writes || !steps[i].File.Exists() || tasks[i].Downstream.Exists() {
				continue
			}
			obstacle, err := obstacleTo(remaining, steps[i].Path, free)
			if err != nil {
				return err
			}
			if obstacle != "" {
				// A rename that is held back keeps its old file, which may be in another's way.
				again = again || tasks[i].renamed()
				steps[i] = tasks[i].open(Conflict, "our "+quote.Path(obstacle)+" is in its way", "move that away, commit, and sync again")
			}
		}
	}
	return nil
}

// obstacleTo returns the folder at a path, or the file above it. Free holds the folders already looked at.
func obstacleTo(tree drift.Snapshot, name string, free map[string]bool) (string, error) {
	if entry, err := tree.Entry(name); err != nil || entry.Exists() {
		return name + "/", err
	}
	for folder := object.Parent(name); !free[folder]; folder = object.Parent(folder) {
		if file, err := tree.File(folder); err != nil || file.Exists() {
			return folder, err
		}
	}
	free[object.Parent(name)] = true
	return "", nil
}
