package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Stages is the base, our side and their side of a conflict, as the index numbers them from 1.
type Stages [3]object.File

// SetUnmerged puts conflicts in place of whatever the index holds at their paths.
func (x *Index) SetUnmerged(conflicts map[string]Stages) error {
	var lines strings.Builder
	for _, path := range slices.Sorted(maps.Keys(conflicts)) {
		fmt.Fprintf(&lines, "0 %s\t%s\x00", strings.Repeat("00", int(x.repo.Format)), path)
		for i, file := range conflicts[path] {
			if file.Exists() {
				fmt.Fprintf(&lines, "%s %s %d\t%s\x00", file.Mode, file.Blob, i+1, path)
			}
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return x.git("update-index", "-z", "--index-info").input(lines.String()).run()
}

// ForgetResolved drops what [Repo.Resolved] reads.
func (x *Index) ForgetResolved() error { return x.git("update-index", "--clear-resolve-undo").run() }

// Resolved returns the conflicts that the index held until something was staged in their place.
func (r *Repo) Resolved() (map[string]Stages, error) {
	out, err := r.git("ls-files", "--resolve-undo", "--full-name", "-z", "--", ":/").output()
	resolved := map[string]Stages{}
	for _, line := range fields(out) {
		about, path, _ := strings.Cut(line, "\t")
		parts := strings.Fields(about)
		if len(parts) != 3 {
			continue
		}
		if i := slices.Index([]string{"1", "2", "3"}, parts[2]); i >= 0 {
			stages := resolved[path]
			stages[i] = listedFile(parts[0], parts[1])
			resolved[path] = stages
		}
	}
	return resolved, err
}

// ConflictStyle returns the user's merge.conflictStyle, or "".
func (r *Repo) ConflictStyle() (string, error) {
	return r.git("config", "--default=", "--get", "merge.conflictStyle").line()
}

// Rerere runs git rerere, which does nothing unless the user has turned it on. It never stages what it resolves.
func (r *Repo) Rerere(args ...string) error {
	return r.git(append([]string{"rerere"}, args...)...).set("rerere.autoUpdate", "false").run()
}
