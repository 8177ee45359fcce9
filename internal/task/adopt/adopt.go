// Package adopt brings copies that already exist under the gate: it writes the
// config and the first baseline, or converts a two-column one.
package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/apply"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Request says what to adopt. With Upstream set, it adds that upstream to the config.
type Request struct {
	workspace.Options
	Map  drift.Map
	Tags string
	At   string // The commit that the copy was taken from, if the user knows.
}

// Adopted is one upstream with its new baseline.
type Adopted struct {
	drift.Input                // At the pin, with the new baseline.
	Tip         object.ID      // What the tracked ref stands for now.
	Origin      *origin.Origin // Nil if the pin was not searched for, or nothing matched.
	Gate        gate.Upstream
}

// Result is what was written.
type Result struct {
	Upstreams []Adopted
	Files     []apply.File
	// LoginLeftOut is set if the URL that was typed has a login, which the config does not keep.
	LoginLeftOut bool
}

// Green reports whether the gate passes every upstream with its new baseline.
func (r *Result) Green() bool {
	return !slices.ContainsFunc(r.Upstreams, func(a Adopted) bool { return a.Gate.Verdict != gate.Pass })
}

// Init writes the baseline of each selected upstream that has none. It never replaces one.
func Init(checkout *task.Checkout, request Request) (result Result, err error) {
	request.History = request.At == ""
	if request.Upstream != "" {
		config, err := addUpstream(checkout, &request)
		if err != nil {
			return Result{}, err
		}
		// The config comes first, so that after an interruption a plain init completes the job.
		result.Files = append(result.Files, config)
		result.LoginLeftOut = gitrepo.Redact(request.Upstream) != request.Upstream
	} else if m := request.Map; m.From+m.To+request.Tags != "" || m.OnlyExisting || len(m.Include)+len(m.Exclude) > 0 {
		return Result{}, errors.New("the flags that describe a map need --upstream; to change an existing map, edit " + drift.ConfigFile)
	}
	w, err := checkout.Workspace(request.Options)
	if err != nil {
		return Result{}, err
	}
	missing, err := withoutBaseline(w)
	if err != nil {
		return Result{}, err
	}
	if request.At != "" && len(missing) > 1 {
		return Result{}, errors.New("--at names a commit of one upstream; add --name")
	}
	for _, scope := range missing {
		if progress := request.Access.Progress; progress != nil && request.At == "" {
			fmt.Fprintf(progress, "Searching the history of %s for the commit that the copy came from...\n", scope.Name)
		}
		adopted, err := adopt(w, scope, request.At)
		if err != nil {
			return Result{}, err
		}
		result.Upstreams = append(result.Upstreams, adopted)
		result.Files = append(result.Files, apply.File{Path: scope.Baseline, Content: adopted.Baseline.Bytes()})
	}
	return result, checkout.Write(result.Files...)
}

func withoutBaseline(w *workspace.Workspace) (missing []*drift.Scope, err error) {
	var existing []string
	for _, scope := range w.Scopes {
		if _, err := w.ReadFile(scope.Baseline); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, scope)
		} else {
			existing = append(existing, scope.Baseline)
		}
	}
	if len(missing) == 0 {
		return nil, fmt.Errorf("%s exists already, and init never overwrites a baseline; use driftgate refresh (with --upgrade for two columns) or driftgate record", quote.List(existing))
	}
	return missing, nil
}

// addUpstream returns the config with the request's upstream, and points the request at it.
func addUpstream(checkout *task.Checkout, request *Request) (config apply.File, err error) {
	u := drift.Upstream{Ref: request.Ref, Tags: request.Tags, Baseline: drift.DefaultBaseline, Maps: []drift.Map{request.Map}}
	if u.URL, err = storedLocation(request.Upstream, request.Dir, checkout.Repo.Root); err != nil {
		return config, err
	}
	u.Name = cmp.Or(request.Name, nameFor(u.URL))
	probe, err := checkout.Workspace(workspace.Options{Dir: request.Dir, Upstream: request.Upstream, Access: request.Access, Config: []byte("[[upstream]]")})
	if err != nil {
		return config, err
	}
	if config.Was, err = probe.ReadFile(drift.ConfigFile); err == nil {
		existing, err := drift.ParseConfig(config.Was, probe.ReadFile)
		if err != nil {
			return config, err
		}
		if slices.ContainsFunc(existing, func(scope *drift.Scope) bool { return scope.Name == u.Name }) {
			return config, fmt.Errorf("%s already has an upstream named %q; give another with --name, or run driftgate init alone to write a missing baseline", drift.ConfigFile, u.Name)
		}
		u.Baseline = "drift-baseline-" + u.Name + ".tsv"
	} else if !errors.Is(err, fs.ErrNotExist) {
		return config, err
	}
	if request.Baseline != "" {
		if u.Baseline, err = probe.Path(request.Baseline); err != nil {
			return config, err
		}
	}
	if u.Ref+u.Tags == "" {
		if u.Ref, err = defaultBranch(probe); err != nil {
			return config, err
		}
	}
	config.Path = drift.ConfigFile
	config.Content, err = withUpstream(config.Was, &u)
	request.Config, request.Name, request.Ref = config.Content, u.Name, ""
	return config, err
}

func defaultBranch(probe *workspace.Workspace) (string, error) {
	source, err := probe.Source(probe.Scopes[0])
	if err != nil {
		return "", err
	}
	branch, err := source.Branch()
	return cmp.Or(strings.TrimPrefix(branch, "refs/heads/"), "HEAD"), err
}

func adopt(w *workspace.Workspace, scope *drift.Scope, at string) (adopted Adopted, err error) {
	side, err := w.LoadWith(scope, baseline.New(w.Repo.Format.Sum("commit", nil)))
	if err != nil {
		return adopted, err
	}
	adopted.Tip = side.Commit
	var pin gitrepo.Commit
	if at != "" {
		pin, err = side.Source.Resolve(at)
	} else if adopted.Origin, err = findOrigin(w, side); adopted.Origin != nil && err == nil {
		pin, err = side.Source.Commit(adopted.Origin.ID)
	} else if err == nil {
		pin, err = side.Source.Commit(side.Commit)
	}
	if err != nil {
		return adopted, err
	}
	if adopted.Input, err = side.On(pin); err != nil {
		return adopted, err
	}
	if err := needUpstreamFiles(adopted.Input); err != nil {
		return adopted, err
	}
	plan, err := mirror.Adopt(adopted.Input)
	if err != nil {
		return adopted, err
	}
	// An ignored copy comes into the snapshot only once a row lists it.
	if adopted.Downstream, err = w.SnapshotFor(plan.Baseline); err == nil && adopted.Downstream.Root != side.Downstream.Root {
		plan, err = mirror.Adopt(adopted.Input)
	}
	if err != nil {
		return adopted, err
	}
	adopted.Baseline = plan.Baseline
	adopted.Gate, _ = gate.Judge(adopted.Input)
	return adopted, adopted.Gate.Err
}

// needUpstreamFiles catches a mistyped --from, which would otherwise adopt every copy as our own.
func needUpstreamFiles(in drift.Input) error {
	for _, m := range in.Scope.Maps {
		if entry, err := in.Upstream.Entry(m.From); err != nil || !entry.Exists() {
			return errors.Join(err, fmt.Errorf("upstream %q has no %s at %s; check from", in.Scope.Name, quote.Always(m.From), object.Short(in.Commit)))
		}
	}
	return nil
}
