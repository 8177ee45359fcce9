package sync

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// planner makes a plan for an input. It must depend on nothing else that a write changes.
type planner func(drift.Input) (mirror.Plan, error)

// planFromStart plans from the copies that go with the rows on disk.
//
// That is HEAD's copy while the row is HEAD's: any other content may be the work of an
// interrupted sync, and must not alter its plan. A row that has moved since HEAD speaks of the
// file on disk, which may hold what an earlier sync merged. HEAD's copy then serves only if
// the plan from it gives that very file, as it does after an interruption.
func planFromStart(w *workspace.Workspace, side *workspace.Side, plan planner) (mirror.Plan, error) {
	in := side.Input
	in.AllowEmpty = true // The gate on the planned tree refuses an empty map.
	start, err := startingPoint(w, side)
	if err != nil {
		return mirror.Plan{}, err
	}
	in.Downstream = start.Snapshot
	first, err := plan(in)
	if err != nil {
		return first, err
	}
	if side.Scope.AllowsEdits() {
		start.doubtProofs(&first)
	}
	onDisk := notWrittenBy(&first, start.doubtful)
	if len(onDisk) == 0 {
		return first, nil
	}
	if in.Downstream, err = start.With(onDisk...); err != nil {
		return mirror.Plan{}, err
	}
	return plan(in)
}

// notWrittenBy returns those of the files that an earlier run of the same plan cannot have left.
func notWrittenBy(plan *mirror.Plan, files map[string]drift.File) (others []object.Edit) {
	files = maps.Clone(files)
	for _, change := range changesOf(plan) {
		file := files[change.Path]
		isItsConflict := file.Exists() && slices.Contains(change.Disposable, file)
		if file == change.File || isItsConflict {
			delete(files, change.Path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		others = append(others, object.Edit{Path: path, File: files[path]})
	}
	return others
}

// start is HEAD with those uncommitted changes that the baseline records.
type start struct {
	drift.Snapshot
	doubtful map[string]drift.File // Files on disk that the snapshot lacks, although their rows have moved.
	edited   map[string]drift.File // All that it lacks.
}

// doubtProofs keeps a row from advancing on HEAD's copy alone. The file on disk may
// have lost the change, and where edits are allowed, the gate would never say so.
func (s *start) doubtProofs(plan *mirror.Plan) {
	for _, step := range plan.Steps {
		if file, isEdited := s.edited[step.Path]; isEdited && step.Action == mirror.UpdateRow && !step.Writes {
			s.doubtful[step.Path] = file
		}
	}
}

func startingPoint(w *workspace.Workspace, side *workspace.Side) (s start, err error) {
	edited, err := uncommittedCopies(w, side)
	if err != nil {
		return s, err
	}
	var recorded []object.Edit
	var unrecorded []editedCopy
	for _, c := range edited {
		if row, _ := side.Baseline.Row(c.path); row.Downstream == c.onDisk {
			recorded = append(recorded, object.Edit{Path: c.path, File: c.onDisk})
		} else {
			unrecorded = append(unrecorded, c)
		}
	}
	s.Snapshot, s.doubtful, s.edited = w.Head.Snapshot, map[string]drift.File{}, map[string]drift.File{}
	s.Store = side.Downstream.Store
	if len(unrecorded) > 0 {
		old, err := committedRows(w, side)
		if err != nil {
			return s, err
		}
		recorded = append(recorded, s.settle(unrecorded, old, side.Baseline, departed(edited, old, side.Baseline))...)
	}
	s.Snapshot, err = s.With(recorded...)
	return s, err
}

// settle notes which of the unrecorded copies are doubtful, and returns stand-ins for those that HEAD lacks.
func (s *start) settle(unrecorded []editedCopy, old, rows *baseline.Baseline, departed map[rowBlobs]drift.File) (standIns []object.Edit) {
	for _, c := range unrecorded {
		row, listed := rows.Row(c.path)
		assumed := c.committed
		if !assumed.Exists() && row.Downstream.Exists() {
			// A conflict that came with a rename has moved its row, and not advanced it. With HEAD's
			// copy under the new name, the next sync plans the same conflict, and a side can be chosen.
			assumed = cmp.Or(departed[blobsOf(row)], c.onDisk)
			standIns = append(standIns, object.Edit{Path: c.path, File: assumed})
		}
		if assumed == c.onDisk {
			continue
		}
		s.edited[c.path] = c.onDisk
		before, wasListed := old.Row(c.path)
		if rowMoved := listed != wasListed || before != row; rowMoved {
			s.doubtful[c.path] = c.onDisk
		}
	}
	return standIns
}

// editedCopy is a file in scope that is not on disk as HEAD has it.
type editedCopy struct {
	path              string
	committed, onDisk drift.File
}

func uncommittedCopies(w *workspace.Workspace, side *workspace.Side) ([]editedCopy, error) {
	paths, err := object.Changed(w.Head.Snapshot, side.Downstream, nil)
	if err != nil {
		return nil, err
	}
	copies := make([]editedCopy, len(paths))
	for i, path := range paths {
		committed, errCommitted := w.Head.File(path)
		onDisk, errOnDisk := side.Downstream.File(path)
		if err := errors.Join(errCommitted, errOnDisk); err != nil {
			return nil, err
		}
		copies[i] = editedCopy{path, committed, onDisk}
	}
	return copies, nil
}

// rowBlobs identifies a row whatever its path.
type rowBlobs struct{ upstream, downstream drift.File }

func blobsOf(row baseline.Row) rowBlobs { return rowBlobs{row.Upstream, row.Downstream} }

// departed returns HEAD's copies that are gone together with their rows.
func departed(edited []editedCopy, old, rows *baseline.Baseline) map[rowBlobs]drift.File {
	copies := map[rowBlobs]drift.File{}
	for _, c := range edited {
		if _, listed := rows.Row(c.path); listed || c.onDisk.Exists() {
			continue
		}
		row, _ := old.Row(c.path)
		file := c.committed
		if twin, seen := copies[blobsOf(row)]; seen && twin != file {
			file = drift.File{} // Either could be the one.
		}
		copies[blobsOf(row)] = file
	}
	return copies
}
