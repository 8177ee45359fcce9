package git

import (
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Stages returns a path's versions in the merge base, on our side and on theirs. All are absent unless it is unmerged.
func (r *Repo) Stages(path string) (stages [3]object.File, err error) {
	out, err := r.git(append([]string{"ls-files", "--unmerged", "-z"}, pathspecs([]string{path})...)...).output()
	for _, entry := range fields(out) {
		details, name, _ := strings.Cut(entry, "\t")
		if cells := strings.Fields(details); name == path && len(cells) == 3 {
			stage := &stages[cells[2][0]-'1']
			stage.Mode, _ = object.ParseMode(cells[0])
			stage.Blob, _ = object.ParseID(cells[1])
		}
	}
	return stages, err
}

// MarkResolved stages a file as it is on disk.
func (r *Repo) MarkResolved(path string) error {
	return r.git(append([]string{"add", "--force"}, pathspecs([]string{path})...)...).run()
}
