package drift

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

// FilledSubmodule is a submodule of upstream's whose files we hold, as a folder in its place.
// Its row looks like that of an omitted file, but a move of its commit is a change that we lack.
type FilledSubmodule struct {
	Commit baseline.ID // The one that upstream names.
	// Upstream is the one of ours that the folder has for itself, or "". At is the commit that a sync gives it.
	Upstream      string
	At            baseline.ID
	IsThere       bool // At is Commit, or has it in its history.
	IsPinnedThere bool // So does the pin of Upstream, which its files have now.
}

// Filled returns how we hold a version of upstream's file at one of our paths. It is nil unless that is a filled submodule.
func (in *Input) Filled(path string, theirs File) *FilledSubmodule {
	if !in.IsFilled(path, theirs) {
		return nil
	}
	filled := &FilledSubmodule{Commit: theirs.Blob}
	for _, m := range in.Scope.allMaps {
		rival := in.Rivals[m.scope.Name]
		if m.scope == in.Scope || !object.Within(m.To, path) || rival.HasCommit == nil {
			continue
		}
		isThere := rival.HasCommit(rival.Commit, theirs.Blob)
		if filled.Upstream == "" || isThere {
			filled.Upstream, filled.At, filled.IsThere = m.scope.Name, rival.Commit, isThere
			filled.IsPinnedThere = rival.Baseline != nil && rival.HasCommit(rival.Baseline.Pin(), theirs.Blob)
		}
	}
	return filled
}

// IsFilled reports whether [Input.Filled] has an answer. A folder that cannot be read counts, since it may hold the files.
func (in *Input) IsFilled(path string, theirs File) bool {
	if theirs.Mode != object.Submodule {
		return false
	}
	ours, err := in.Downstream.Entry(path)
	return err != nil || ours.Mode == object.Folder
}
