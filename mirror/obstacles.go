package mirror

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// leaveObstructed holds back each new file whose place is taken by something that stays.
func leaveObstructed(downstream drift.Snapshot, steps []Step) error {
	for {
		// A rename that is held back keeps its old file, which may be in another's way.
		if heldRename, err := leaveObstructedOnce(downstream, steps); err != nil || !heldRename {
			return err
		}
	}
}

func leaveObstructedOnce(downstream drift.Snapshot, steps []Step) (heldRename bool, err error) {
	var removals []object.Edit
	for i := range steps {
		removals = append(removals, slices.DeleteFunc(steps[i].Edits(), func(e object.Edit) bool { return e.File.Exists() })...)
	}
	remaining, err := downstream.With(removals...)
	if err != nil {
		return false, err
	}
	free := map[string]bool{"": true}
	for i := range steps {
		step := &steps[i]
		if !step.Writes || !step.File.Exists() || step.occupied {
			continue
		}
		obstacle, err := obstacleTo(remaining, step.Path, free)
		if err != nil {
			return false, err
		}
		if obstacle != "" {
			heldRename = heldRename || step.From != ""
			*step = Step{Path: step.Path, From: step.From, Action: Conflict, Detail: "our " + quote.Path(obstacle) + " is in its way",
				Open: true, Next: "move that away, commit, and run the command again"}
		}
	}
	return heldRename, nil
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
