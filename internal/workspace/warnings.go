package workspace

import (
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// warnOfIdleGlobs tells of a glob that can match nothing in any map, as when it
// is written like an include, which starts below the map and not at the root.
func (w *Workspace) warnOfIdleGlobs(scope *drift.Scope) {
	warn := func(key string, patterns []string) {
		for _, pattern := range patterns {
			if !scope.MayMatchCopy(pattern) {
				w.warn(scope, w.warning().Str("upstream", scope.Name).Str(key, quote.LogLine(pattern)),
					"this glob can match no file in the scope; write it from the downstream's root")
			}
		}
	}
	for _, transform := range scope.Transforms {
		warn("paths", transform.Paths)
		warn("exclude", transform.Exclude)
		if transform.Patches != "" && len(scope.Patches().OwnFiles()) == 0 && w.isFirstWarning("patches of "+scope.Name) {
			w.warn(scope, w.warning().Str("upstream", scope.Name).Str("patches", quote.LogLine(transform.Patches)),
				"this glob matches no patch file that git would store; write it from the downstream's root")
		}
	}
	for _, formatter := range scope.Formatters {
		warn("paths", formatter.Paths)
	}
}

// warnOfIdleCovers tells of a folder that may be mistyped.
func (w *Workspace) warnOfIdleCovers(scope *drift.Scope, files drift.Snapshot) {
	covers, _ := scope.Coverage()
	for _, pattern := range covers {
		root := glob.Root(pattern)
		entry, err := files.Entry(root)
		isAbsent := root != "" && err == nil && !entry.Exists()
		if isAbsent && w.isFirstWarning("covers "+pattern) {
			w.warn(scope, w.warning().Str("covers", quote.LogLine(pattern)),
				"git holds no file there; check the spelling, and write it from the downstream's root")
		}
	}
}

// warnOfOddTags tells of releases that a range of tags may be missing.
func (w *Workspace) warnOfOddTags(src source.Source, scope *drift.Scope, followed string) {
	if scope.Tags == "" || !w.isFirstWarning("tags of "+scope.Name) {
		return
	}
	// Choosing the followed tag has already shown that the tags can be listed.
	if newer, _ := source.NewerOddTags(src, scope, followed); len(newer) > 0 {
		w.warn(scope, w.warning().Str("upstream", scope.Name).Str("newer", quote.LogLine(quote.List(newer))).Str("followed", quote.LogLine(followed)),
			"a newer tag cannot be read as a version, so tags skips it; if it is a release, add its form to tag_pattern in "+drift.ConfigFile)
	}
}

// warnOfOldMaster tells of a branch master that a server has left behind for main.
// Other pairs of branches are too often meant.
func (w *Workspace) warnOfOldMaster(src source.Source, scope *drift.Scope) {
	followsMaster := strings.TrimPrefix(scope.Ref, "refs/heads/") == "master" && w.options.Ref == ""
	if !followsMaster || !git.IsURL(scope.URL) {
		return
	}
	if branch, _ := src.Branch(); branch == "refs/heads/main" && w.isFirstWarning("branch of "+scope.Name) {
		w.warn(scope, w.warning().Str("upstream", scope.Name),
			"ref is master, but upstream's default branch is main; to follow the default, take ref out of "+drift.ConfigFile)
	}
}

// warnOfIgnored tells of files with rows that pass here, and would be missing from every clone.
func (w *Workspace) warnOfIgnored(scope *drift.Scope, paths []string) {
	paths = slices.DeleteFunc(paths, func(path string) bool { return !w.isFirstWarning("ignored " + path) })
	if len(paths) > 0 {
		w.warn(scope, w.warning().Str("ignored", quote.LogLine(quote.List(paths))),
			"git ignores a file that has a row, and will never commit it; run git add --force on it, or change the ignore rule")
	}
}

// warnOfCaseTwins explains a copy that looks edited because the checkout wrote another file over it.
func (w *Workspace) warnOfCaseTwins(scope *drift.Scope, worktree object.Snapshot, changes []git.Change, rows *baseline.Baseline) {
	if !w.Repo.IgnoresCase {
		return
	}
	var paths []string
	for _, change := range changes {
		if _, hasRow := rows.Row(change.Path); hasRow && change.Unstaged {
			paths = append(paths, change.Path)
		}
	}
	twins, _ := object.CaseTwins(worktree, paths) // The comparison reads the same trees, and reports their errors.
	for _, path := range paths {
		if twins[path] != "" && w.isFirstWarning("case "+path) {
			w.warn(scope, w.warning().Str("paths", quote.LogLine(quote.Path(path)+" and "+quote.Path(twins[path]))),
				"two names differ only in case, and this disk holds them as one file; do not record that, but check with --staged, or exclude or rename one")
		}
	}
}

// warnings keeps what a workspace logs in the config's order, and free of repeats.
type warnings struct {
	given sync.Map // The subjects so far.
	mutex sync.Mutex
	held  map[*drift.Scope][]func() // Nil unless upstreams are loading side by side.
}

func (w *Workspace) warning() *zerolog.Event { return zerolog.Ctx(w.ctx).Warn() }

// warn logs a warning about an upstream, now or in that upstream's turn.
func (w *Workspace) warn(scope *drift.Scope, warning *zerolog.Event, message string) {
	w.warnings.mutex.Lock()
	defer w.warnings.mutex.Unlock()
	if w.warnings.held == nil {
		warning.Msg(message)
		return
	}
	w.warnings.held[scope] = append(w.warnings.held[scope], func() { warning.Msg(message) })
}

// holdWarnings keeps all warnings back until release is called. Nothing may be loading at either time.
func (w *Workspace) holdWarnings() (release func()) {
	held := map[*drift.Scope][]func(){}
	w.warnings.held = held
	return func() {
		w.warnings.held = nil
		for _, scope := range w.AllScopes {
			for _, log := range held[scope] {
				log()
			}
		}
	}
}

// isFirstWarning keeps a command that loads an upstream twice from saying the same twice.
func (w *Workspace) isFirstWarning(subject string) bool {
	_, given := w.warnings.given.LoadOrStore(subject, true)
	return !given
}
