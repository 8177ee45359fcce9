package inspect

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/workspace"
)

// PatchedFiles counts upstream's files that we hold with an edit of ours, or under a patch file.
func PatchedFiles(side *workspace.Side) (count int) {
	for record := range side.Baseline.Records() {
		isEdited := record.Kind == baseline.Patch || record.Kind == baseline.Unreviewed
		if record.Base.Exists() && record.Ours.Exists() && (isEdited || side.Scope.Patches().Touches(record.Path)) {
			count++
		}
	}
	return count
}
