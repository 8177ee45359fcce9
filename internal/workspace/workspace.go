// Package workspace turns a downstream repository and its upstreams into the inputs of a comparison.
//
// Start with [Open], which chooses the downstream's snapshot and reads the config. [Workspace.Load] then gives
// a [Side] for one upstream: a [drift.Input] with its source and its history. [JudgeEach] loads them side by side.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Options says which downstream snapshot to read, and which upstream commits.
type Options struct {
	Dir    string // Anywhere in the downstream. Relative paths in other options start here.
	Rev    string // A commit, in place of the working tree.
	Staged bool   // The index, in place of the working tree.
	// Planned is a tree in memory, in place of the working tree. Its ID is that of the commit which it builds on.
	Planned *history.Commit

	Name     string // Only this upstream.
	Upstream string // A path or a URL, in place of the config's.
	Ref      string // In place of the config's.
	Pinned   bool   // The baseline's commit, in place of any ref.
	// PreferPin is Pinned, unless there is a Ref or the baseline has no pin.
	PreferPin bool

	FromDisk bool   // Read the config and the baseline from disk, whatever the snapshot.
	Baseline string // A file on disk, in place of the config's baseline.
	Config   []byte // In place of the config file.

	History bool // Fetch the upstreams' history too.
	Access  git.Access
	// Connect, if set, is the only way to an upstream. The workspace does not close what it returns,
	// and then takes its upstreams one at a time.
	Connect func(location string) (source.Source, error)
	// AdmitArchive, if set, must accept the location of each archive, and each redirect.
	AdmitArchive func(location string) error
	// Parent, if set, opens the upstreams, so that each server is asked once.
	Parent *Workspace
	// AcceptOtherBytes lets an archive differ from the one that the baseline knows under its version.
	AcceptOtherBytes bool
	Now              time.Time // The default is the present.
}

// Workspace is an open downstream snapshot with its config.
type Workspace struct {
	Repo       *git.Repo
	Head       history.Commit // The snapshot's commit, or the one that the index or working tree is based on.
	Label      string         // Names the snapshot for people.
	Scopes     []*drift.Scope // Those that the options select.
	AllScopes  []*drift.Scope
	Configured bool // There is a config; without one, the scope is the whole tree.
	Trees      *git.TreeCache

	ctx      context.Context //nolint:containedctx // A Workspace lives for one job.
	options  Options
	worktree bool
	changes  func() (uncommitted, error)
	mutex    sync.Mutex
	sources  map[string]source.Source
	deep     map[string]bool // The locations that come with their history, whatever the options say.
	closers  []func()
	terminal git.Terminal
	warnings warnings
}

// ErrNoConfig marks a snapshot without a config.
var ErrNoConfig = errors.New("no " + drift.ConfigFile)

// Open opens the downstream that holds options.Dir.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	switch {
	case options.Rev != "" && options.Staged:
		return nil, errors.New("--rev and --staged each name the snapshot to check; give one")
	case options.Ref != "" && options.Pinned:
		return nil, errors.New("--ref and --pinned each name the upstream commit; give one")
	}
	trees := &git.TreeCache{}
	repo, err := git.Discover(ctx, cmp.Or(options.Dir, "."), trees)
	if err != nil {
		return nil, err
	}
	w, err := In(ctx, repo, trees, options)
	if err != nil {
		repo.Close()
		return nil, err
	}
	w.closers = append(w.closers, repo.Close)
	return w, nil
}

// In is Open for a repository that the caller has opened, and will close.
func In(ctx context.Context, repo *git.Repo, trees *git.TreeCache, options Options) (*Workspace, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	w := &Workspace{Repo: repo, Trees: trees, ctx: ctx, options: options, sources: map[string]source.Source{}, deep: map[string]bool{}}
	if err := w.chooseSnapshot(); err != nil {
		return nil, err
	}
	err := w.readConfig()
	if err == nil {
		err = w.selectScopes()
	}
	if err == nil {
		err = w.readPatches()
	}
	// A nested config is the likelier cause of any other error.
	if err = cmp.Or(w.refuseNestedConfig(), err); err != nil {
		return nil, err
	}
	return w, nil
}

// At returns a workspace on another commit of the same downstream, with every
// upstream of that commit's config. It reaches upstreams through w, and ends with it.
func (w *Workspace) At(commit object.ID) (*Workspace, error) {
	return In(w.ctx, w.Repo, w.Trees, Options{Rev: commit.String(), Pinned: true, Parent: w, Now: w.options.Now})
}

// Close releases every repository that the workspace opened.
func (w *Workspace) Close() {
	for _, release := range w.closers {
		release()
	}
}

// Now returns the time at which deferrals are judged.
func (w *Workspace) Now() time.Time { return w.options.Now }

func (w *Workspace) readConfig() (err error) {
	content := w.options.Config
	if content == nil {
		content, err = w.ReadFile(drift.ConfigFile)
	}
	w.Configured = err == nil
	switch {
	case errors.Is(err, fs.ErrNotExist) && w.options.Upstream == "" && w.Repo.Root != "" && w.isFileOnDisk(drift.ConfigFile):
		return fmt.Errorf("%w in %s; the one in the working tree is not there until you add and commit it", ErrNoConfig, w.Label)
	case errors.Is(err, fs.ErrNotExist) && w.options.Upstream == "":
		return fmt.Errorf("%w in %s; write one with driftgate scan --adopt, or driftgate init URL PATH", ErrNoConfig, w.Label)
	case errors.Is(err, fs.ErrNotExist):
		content = []byte("[[upstream]]")
	case err != nil:
		return err
	}
	w.AllScopes, err = drift.ParseConfig(content, w.ReadFile)
	return err
}

func (w *Workspace) selectScopes() error {
	var names []string
	for _, scope := range w.AllScopes {
		names = append(names, scope.Name)
	}
	w.Scopes = w.AllScopes
	givenBaseline := "" // Its downstream path. It stays "" for a file outside the repository.
	if w.options.Baseline != "" {
		givenBaseline, _ = w.Path(w.options.Baseline)
	}
	named := slices.Index(names, w.options.Name)
	if w.options.Name == "" {
		named = slices.IndexFunc(w.AllScopes, func(s *drift.Scope) bool { return s.Baseline == givenBaseline })
	}
	switch {
	case named >= 0:
		w.Scopes = w.AllScopes[named : named+1]
	case w.options.Name != "":
		return fmt.Errorf("%s has no upstream named %s; --name takes %s", drift.ConfigFile, quote.Always(w.options.Name), strings.Join(names, " or "))
	case len(names) > 1 && w.options.Upstream+w.options.Ref+w.options.Baseline != "":
		return fmt.Errorf("%s has several upstreams, and the arguments can apply to only one; add --name %s", drift.ConfigFile, strings.Join(names, " or "))
	}
	scope := w.Scopes[0]
	if location := w.options.Upstream; location != "" {
		if !git.IsURL(location) {
			location = w.absolute(location)
		}
		switch {
		case scope.SameRepository:
			return fmt.Errorf("the originals of %q are in this repository; leave out --upstream", scope.Name)
		case scope.Archive != "":
			scope.Archive = location
		default:
			scope.URL = location
		}
	}
	if w.options.Ref != "" {
		scope.Ref, scope.Tags = w.options.Ref, ""
	}
	if givenBaseline != "" {
		scope.UseBaseline(givenBaseline)
	}
	return nil
}
