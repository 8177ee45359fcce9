package worktree

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// checkCase refuses a write that this disk could not keep apart from another file.
// Where case counts, it only warns of a new pair, since a colleague's disk may ignore it.
func (g *guard) checkCase(worktree object.Snapshot) error {
	var paths []string
	for i := range g.writes {
		w := &g.writes[i]
		isOfConcern := g.Repo.IgnoresCase || !w.head.Exists()
		if isOfConcern && w.File.Exists() {
			paths = append(paths, w.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	after, err := worktree.With(editsOf(g.writes)...)
	if err != nil {
		return err
	}
	twins, err := object.CaseTwins(after, paths)
	first := slices.IndexFunc(paths, func(path string) bool { return twins[path] != "" })
	if err != nil || first < 0 {
		return err
	}
	pair := quote.Path(paths[first]) + " and " + quote.Path(twins[paths[first]])
	if g.Repo.IgnoresCase {
		return fmt.Errorf("%s differ only in case, and this disk can hold only one of them, so nothing was written; "+
			"exclude one or give it another name with rename, or sync on a disk where case counts", pair)
	}
	zerolog.Ctx(g.ctx).Warn().Str("paths", quote.LogLine(pair)).
		Msg("two names differ only in case, so a checkout on macOS or Windows can hold only one; exclude one, or give it another name with rename")
	return nil
}

// pairCaseTwins handles a rename that changes only case, on a disk where both names are one file.
func (g *guard) pairCaseTwins() {
	gone := map[string]*write{}
	for i := range g.writes {
		if !g.writes[i].File.Exists() {
			gone[strings.ToLower(g.writes[i].Path)] = &g.writes[i]
		}
	}
	for i := 0; i < len(g.writes) && len(gone) > 0; i++ {
		added := &g.writes[i]
		if old := gone[strings.ToLower(added.Path)]; old != nil && added.File.Exists() {
			first, errFirst := os.Lstat(g.diskPath(old.Path))
			second, errSecond := os.Lstat(g.diskPath(added.Path))
			// Some file systems give each spelling of a name its own identity.
			isOneFile := g.Repo.IgnoresCase || os.SameFile(first, second)
			if errFirst == nil && errSecond == nil && isOneFile {
				old.expendable, added.expendable = append(old.expendable, added.File), append(added.expendable, old.head)
			}
		}
	}
}
