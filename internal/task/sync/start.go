package sync

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// startingPoint returns the downstream that a sync plans from: it is HEAD with those uncommitted changes that the baseline records.
// Any other may be the work of an interrupted sync, and must not alter its plan.
func startingPoint(w *workspace.Workspace, side *workspace.Side) (drift.Snapshot, error) {
	head := w.Head.Snapshot
	paths, err := object.Changed(head, side.Downstream, nil)
	if err != nil {
		return head, err
	}
	var recorded, arrived []object.Edit
	departed := map[string]drift.File{}
	for _, path := range paths {
		file, err := side.Downstream.File(path)
		if err != nil {
			return head, err
		}
		committed, err := head.File(path)
		if err != nil {
			return head, err
		}
		row, listed := side.Baseline.Row(path)
		if !listed && !file.Exists() {
			departed[path] = committed
		}
		if row.Downstream == file {
			recorded = append(recorded, object.Edit{Path: path, File: file})
		} else if listed && !committed.Exists() {
			if !row.Downstream.Exists() {
				file = committed
			}
			arrived = append(arrived, object.Edit{Path: path, File: file})
		}
	}
	if len(arrived) > 0 && len(departed) > 0 {
		undoConflicts(w, side, arrived, departed)
	}
	head.Store = side.Downstream.Store
	return head.With(append(recorded, arrived...)...)
}

// undoConflicts handles a conflict that came with a rename, whose row has moved and not advanced.
// It puts HEAD's copy under the new name, so that the next sync plans the same conflict, and a side can be chosen.
func undoConflicts(w *workspace.Workspace, side *workspace.Side, arrived []object.Edit, departed map[string]drift.File) {
	rows, err := committedRows(w, side)
	if err != nil || rows.TwoColumn() {
		return // Without HEAD's rows, the files count as they are.
	}
	copies := map[[2]drift.File]drift.File{}
	for path, file := range departed {
		row, _ := rows.Row(path)
		blobs := [2]drift.File{row.Upstream, row.Downstream}
		if twin, seen := copies[blobs]; seen && twin != file {
			file = drift.File{} // Either could be the one.
		}
		copies[blobs] = file
	}
	for i := range arrived {
		row, _ := side.Baseline.Row(arrived[i].Path)
		if file := copies[[2]drift.File{row.Upstream, row.Downstream}]; file.Exists() {
			arrived[i].File = file
		}
	}
}
