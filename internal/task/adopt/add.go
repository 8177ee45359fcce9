package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/archive"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// addition is an upstream that is to join the config.
type addition struct {
	drift.Upstream
	saved []byte // The config before it; nil if there is none.
	// secretArchive is the archive's URL with the secrets that the config leaves out, or "" if it has none.
	secretArchive string
}

func newAddition(checkout *task.Checkout, request *Request) (added *addition, err error) {
	added = &addition{Upstream: drift.Upstream{Ref: request.Ref, Tags: request.Tags, TagPattern: request.TagPattern, Baseline: drift.DefaultBaseline, Maps: []drift.Map{request.Map}}}
	added.Transforms = request.Transforms
	added.Maps[0].To = cmp.Or(request.Map.To, request.Map.From) // From here on, an empty path is the root.
	if err := added.locate(request, checkout.Repo.Root); err != nil {
		return nil, err
	}
	probe, err := checkout.Workspace(workspace.Options{Dir: request.Dir, Config: []byte("[[upstream]]")})
	if err != nil {
		return nil, err
	}
	var existing []*drift.Scope
	if added.saved, existing, err = readConfig(probe, request.Config); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(existing, func(scope *drift.Scope) bool { return scope.Name == added.Name }) {
		return nil, fmt.Errorf("%s already has an upstream named %q; give another with --name, or run driftgate init alone to write a missing baseline", drift.ConfigFile, added.Name)
	}
	if len(existing) > 0 {
		added.Baseline = "drift-baseline-" + added.Name + ".tsv"
		if object.Parent(existing[len(existing)-1].Baseline) == BaselineFolder {
			added.Baseline = BaselineFolder + "/" + added.Name + ".tsv"
		}
	}
	if request.Baseline == "" {
		return added, nil
	}
	added.Baseline, err = probe.Path(request.Baseline)
	return added, err
}

// readConfig returns the config that is not written yet, or else the one on disk, or else nil. It may have no upstream so far.
func readConfig(w *workspace.Workspace, unwritten []byte) (content []byte, scopes []*drift.Scope, err error) {
	if content = unwritten; content == nil {
		if content, err = w.ReadFile(drift.ConfigFile); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
	}
	if scopes, err = drift.ParseConfig(content, w.ReadFile); errors.Is(err, drift.ErrNoUpstream) {
		err = nil
	}
	return content, scopes, err
}

// locate sets where the originals are, and the name that follows from that.
func (a *addition) locate(request *Request, root string) (err error) {
	if request.Upstream != "" {
		if a.URL, err = storedLocation(request.Upstream, request.Dir, root); err != nil {
			return err
		}
	}
	a.Private = git.Redact(request.Upstream) != request.Upstream || git.Redact(request.Archive) != request.Archive
	a.Name, a.SameRepository = nameFor(a.URL), request.SameRepository
	switch {
	case request.SameRepository && request.Map.To == "":
		return errors.New("--same-repository needs --from for the originals, and --to for the copies")
	case request.SameRepository:
		a.Name = nameFor(request.Map.To)
	case request.Archive != "":
		if a.Archive, err = storedLocation(request.Archive, request.Dir, root); err != nil {
			return err
		}
		if git.Redact(request.Archive) != request.Archive {
			a.secretArchive, _ = archive.MarkVersion(request.Archive, a.Ref, a.Tags != "")
		}
		a.Archive, a.Ref = archive.MarkVersion(a.Archive, a.Ref, a.Tags != "")
		a.Name = nameForArchive(a.Archive)
	}
	a.Name = cmp.Or(request.Name, a.Name)
	return nil
}

func (a *addition) config() (worktree.File, error) {
	content, err := withUpstream(a.saved, &a.Upstream)
	return worktree.File{Path: drift.ConfigFile, Content: content, Was: a.saved}, err
}

// options selects the upstream in a config that is not written yet.
func (a *addition) options(options workspace.Options, config worktree.File) workspace.Options {
	options.Config, options.Name, options.Ref = config.Content, a.Name, ""
	if a.Archive != "" {
		options.Upstream = a.secretArchive // It stands for the archive, and not for the repository of the tags.
	}
	return options
}

// draft is an init of an addition whose maps may yet change.
type draft struct {
	*addition
	*job
	findsMaps bool     // The maps are to come from the content.
	placing   *placing // Nil unless they do.
	contested []string // The files that the maps leave to other upstreams.
}

// open reads the downstream under the config as the addition now stands.
func (d *draft) open() error {
	config, err := d.config()
	if err != nil {
		return err
	}
	options := d.options(d.Options, config)
	options.Parent = cmp.Or(options.Parent, d.w) // Each server is asked once, so a ref that moves meanwhile changes nothing.
	d.w, err = d.checkout.Workspace(options)
	return err
}

func (d *draft) scope() *drift.Scope { return d.w.Scopes[0] }

// exclude takes files or folders of the downstream out of the new maps.
func (d *draft) exclude(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	for i, m := range d.scope().Maps {
		for _, path := range paths {
			if below, isBelow := object.Below(path, m.To); isBelow && below != "" {
				d.Maps[i].Exclude = append(d.Maps[i].Exclude, glob.Literal(below))
			}
		}
	}
	return d.open()
}

// addAndAdopt adds an upstream to the config. Its maps exclude the files that are not its own.
func addAndAdopt(checkout *task.Checkout, request Request) (Result, error) {
	added, err := newAddition(checkout, &request)
	if err != nil {
		return Result{}, err
	}
	d := &draft{addition: added, job: &job{Request: &request, checkout: checkout}, findsMaps: !request.takesMapAtItsWord()}
	guessed, err := d.prepare()
	if err != nil {
		return Result{}, err
	}
	adopted, err := d.adoptOwnFiles()
	if err != nil {
		return Result{}, err
	}
	adopted.GuessedPatterns = guessed
	config, err := added.config()
	if err != nil {
		return Result{}, err
	}
	result := Result{
		Upstreams: []Adopted{adopted},
		// The config comes first, so that after an interruption a plain init completes the job.
		Files:        append([]worktree.File{config}, d.pending.files()...),
		LoginLeftOut: added.Private,
		w:            d.w,
	}
	if result, err = withInferred(checkout, request, result); err != nil {
		return Result{}, err
	}
	// Only now is the pin final, since the inferred rules may have moved it.
	final := &result.Upstreams[0]
	if err := d.followReleases(final); err != nil {
		return Result{}, err
	}
	if config, err = added.config(); err == nil && final.Inferred != nil {
		config.Content, err = withProposals(config.Content, []*infer.Proposal{final.Inferred})
	}
	result.Files[0] = config
	return result, err
}

// prepare opens the draft, and returns the patterns of tags that it has worked out.
func (d *draft) prepare() (guessed []string, err error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	if _, err := withoutBaseline(d.w); err != nil {
		return nil, err
	}
	if !d.findsMaps {
		return d.guessPatterns()
	}
	if d.addition.Archive != "" { // There is no archive to compare with until its tags have a pattern.
		if guessed, err = d.guessPatterns(); err != nil {
			return nil, err
		}
		return guessed, d.draftMaps()
	}
	if err := d.draftMaps(); err != nil {
		return nil, err
	}
	return d.guessPatterns()
}

// guessPatterns gives a range of tags the patterns of the releases near our copy, unless the user has named some.
func (d *draft) guessPatterns() ([]string, error) {
	added := d.addition
	versionRange := added.Tags
	if versionRange == "" || len(added.TagPattern) > 0 {
		return nil, nil
	}
	src, err := d.w.Source(d.scope())
	if err != nil {
		return nil, err
	}
	if added.Archive != "" {
		// Without history there is no origin to look near, so the newest tags decide.
		added.TagPattern, err = source.GuessPatterns(src, versionRange, "", func() (history.Commit, error) { return history.Commit{Date: d.w.Now()}, nil })
		return added.TagPattern, cmp.Or(err, d.open())
	}
	added.Tags = "" // Until there is a pattern, the origin is sought from the default branch.
	added.TagPattern, err = source.GuessPatterns(src, versionRange, d.scope().Maps[0].From, d.origin)
	if added.Tags = versionRange; err != nil {
		return nil, err
	}
	return added.TagPattern, d.open()
}

func (d *draft) origin() (history.Commit, error) {
	if err := d.open(); err != nil {
		return history.Commit{}, err
	}
	_, found, err := d.search(d.scope())
	if err != nil {
		return history.Commit{}, err
	}
	return found.Commit, nil
}

// searchUncontested searches for the origin, without the files that another upstream has too.
func (d *draft) searchUncontested() (*workspace.Side, *origin.Origin, error) {
	side, err := d.load(d.scope())
	if err != nil {
		return nil, nil, err
	}
	if err := d.excludeContested(side.Input); err != nil {
		return nil, nil, err
	}
	return d.search(d.scope())
}

func (d *draft) adoptOwnFiles() (adopted Adopted, err error) {
	side, found, err := d.searchUncontested()
	if err != nil {
		return adopted, err
	}
	if d.placing != nil {
		if side, found, err = d.settleMaps(side, found); err != nil {
			return adopted, err
		}
	}
	if side, err = d.reloaded(side); err != nil {
		return adopted, err
	}
	atPin, err := side.At(found.ID)
	if err != nil {
		return adopted, err
	}
	for _, in := range []drift.Input{side.Input, atPin} {
		if err := d.excludeContested(in); err != nil {
			return adopted, err
		}
	}
	var layout Layout
	var unrelated []string
	if d.placing != nil {
		err = d.findPartsElsewhere(side)
		layout = d.placing.Layout
	} else {
		layout.Strays, unrelated, err = d.excludeUnrelated(side, found)
	}
	if err != nil {
		return adopted, err
	}
	if side, err = d.reloaded(side); err != nil {
		return adopted, err
	}
	adopted, err = d.adopt(side, found)
	adopted.Layout, adopted.Unrelated, adopted.Contested = layout, unrelated, slices.Compact(slices.Sorted(slices.Values(d.contested)))
	return adopted, err
}

// reloaded returns the side under the maps as they now stand.
func (d *draft) reloaded(side *workspace.Side) (*workspace.Side, error) {
	if side.Scope == d.scope() {
		return side, nil
	}
	return d.load(d.scope())
}
