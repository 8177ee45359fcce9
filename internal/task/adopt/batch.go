package adopt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/tomlfile"
	"github.com/driftgate/driftgate/internal/vendoring"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// BaselineFolder holds the baselines that a [Batch] writes.
const BaselineFolder = "drift-baselines"

// Project is a whole downstream, which need have no config.
type Project struct {
	Workspace *workspace.Workspace
	Files     object.Snapshot
	Messages  []string // Of the commits that git subtree made.
	Config    []byte   // Nil if there is none.
	Scopes    []*drift.Scope

	rows map[string]*baseline.Baseline // By upstream. One that cannot be read is nil, and claims nothing.
}

// ReadProject reads what a workspace has in its scopes.
func ReadProject(w *workspace.Workspace) (p *Project, err error) {
	p = &Project{Workspace: w, rows: map[string]*baseline.Baseline{}}
	if p.Config, p.Scopes, err = readConfig(w, nil); err != nil {
		return nil, err
	}
	for _, scope := range p.Scopes {
		p.rows[scope.Name], _, _ = w.Baseline(scope)
	}
	if p.Files, err = w.SnapshotFor(&baseline.Baseline{}); err != nil || w.Head.ID.IsZero() {
		return p, err
	}
	subtrees, err := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Grep: "^[[:space:]]*" + vendoring.SubtreeTrailer, Order: history.ChildrenFirst, Messages: true})
	for _, commit := range subtrees {
		p.Messages = append(p.Messages, commit.Message)
	}
	return p, err
}

// OwnerOf returns the upstream whose baseline has an original for a path, or nil.
func (p *Project) OwnerOf(path string) *drift.Scope {
	for _, scope := range p.Scopes {
		if hasOriginal(scope, p.rows[scope.Name], path) {
			return scope
		}
	}
	return nil
}

func hasOriginal(scope *drift.Scope, rows *baseline.Baseline, path string) bool {
	if rows == nil {
		return false
	}
	row, _ := rows.Row(path)
	return row.Upstream.Exists() && scope.Matches(path)
}

// Batch gathers several upstreams in a config, and their baselines, so that they are written at once.
type Batch struct {
	*Project
	options  workspace.Options
	checkout *task.Checkout
	saved    []byte // The config as it was read.
	pending  pendings
}

// NewBatch reads the whole working tree.
func NewBatch(checkout *task.Checkout, options workspace.Options) (*Batch, error) {
	whole := options
	whole.Config = []byte("[[upstream]]")
	w, err := checkout.Workspace(whole)
	if err != nil {
		return nil, err
	}
	project, err := ReadProject(w)
	if err != nil {
		return nil, err
	}
	return &Batch{Project: project, options: options, checkout: checkout, saved: project.Config}, nil
}

// Location returns how the config would name a repository that the user has typed.
func (b *Batch) Location(typed string) (string, error) {
	return storedLocation(typed, b.options.Dir, b.Workspace.Repo.Root)
}

// request starts one for an upstream, under a name that is still free.
func (b *Batch) request(name, location string, patches ...string) *Request {
	request := &Request{Options: b.options}
	request.Dir, request.Config, request.Parent, request.Upstream = b.Workspace.Repo.Root, b.Config, b.Workspace, location
	for _, pattern := range patches {
		request.Transforms = append(request.Transforms, drift.Transform{Patches: pattern})
	}
	name = nameFor(name)
	request.Name = name
	// Each names a file, and a file system may ignore case.
	for n := 2; slices.ContainsFunc(b.Scopes, func(scope *drift.Scope) bool { return strings.EqualFold(scope.Name, request.Name) }); n++ {
		request.Name = name + "-" + strconv.Itoa(n)
	}
	request.Baseline = BaselineFolder + "/" + request.Name + ".tsv"
	return request
}

// draft starts an addition that sees the batch's baselines, and changes only its own copies of them.
func (b *Batch) draft(request *Request) (*draft, error) {
	added, err := newAddition(b.checkout, request)
	if err != nil {
		return nil, err
	}
	d := &draft{addition: added, job: &job{Request: request, checkout: b.checkout}}
	for _, p := range b.pending {
		d.pending = append(d.pending, new(*p))
	}
	return d, nil
}

// Trial is an adoption that is planned. Nothing of it stays unless [Batch.Keep] takes it, before it takes another.
type Trial struct {
	Adopted
	Check string // What the content says of a recorded origin.

	draft  *draft
	config []byte
	scopes []*drift.Scope // As the config has them. The draft's have the location as it was typed.
}

func (t *Trial) finish() error {
	config, err := t.draft.config()
	if t.config = config.Content; err == nil {
		t.scopes, err = drift.ParseConfig(t.config, t.draft.w.ReadFile)
	}
	return err
}

// OriginalOf returns the upstream path of a file that the trial gates, or else "".
func (t *Trial) OriginalOf(path string) string {
	if sources := t.Scope.SourcesOf(path); len(sources) > 0 && hasOriginal(t.Scope, t.Baseline, path) {
		return sources[0]
	}
	return ""
}

// Unexplained counts the files that are red, or that differ without a reason.
func (t *Trial) Unexplained() int {
	count := t.Gate.Errors()
	for row := range t.Baseline.Rows("") {
		if row.Kind == baseline.Unreviewed {
			count++
		}
	}
	return count
}

// Keep adds a trial to the batch.
func (b *Batch) Keep(t *Trial) {
	b.Config, b.Scopes, b.pending = t.config, t.scopes, t.draft.pending
	for _, p := range b.pending {
		b.rows[p.scope.Name] = p.rows
	}
}

// Cover adds globs to the config's covers and ours. The config must have an upstream.
func (b *Batch) Cover(covers, ours []string) error {
	text, savedAs, err := encoding.Decode(b.Config)
	if err != nil {
		return fmt.Errorf("%s:1: %w", drift.ConfigFile, err)
	}
	text = withItems(text, "covers", covers, "Each file here needs an upstream, or a place in ours.")
	text = withItems(text, "ours", ours, "Our own files there. Take out any that is vendored.")
	b.Config = savedAs.Encode(text)
	b.Scopes, err = drift.ParseConfig(b.Config, b.Workspace.ReadFile)
	return err
}

// withItems puts items at the start of a list at the top of a config, or adds the list above the first upstream.
func withItems(config []byte, key string, items []string, comment string) []byte {
	if len(items) == 0 {
		return config
	}
	newline, lines, numbers := encoding.Newline(config), strings.SplitAfter(string(config), "\n"), tomlfile.KeyLines(config)
	if number, exists := numbers["."+key]; exists {
		before, after, _ := strings.Cut(lines[number-1], "[")
		var added strings.Builder
		for _, item := range items {
			added.WriteString(newline + "  " + tomlfile.String(item) + ",")
		}
		if strings.TrimSpace(after) != "" {
			added.WriteString(newline + "  ")
		}
		lines[number-1] = before + "[" + added.String() + after
		return []byte(strings.Join(lines, ""))
	}
	at := max(numbers[".upstream.0"]-1, 0)
	for at > 0 && strings.HasPrefix(lines[at-1], "#") {
		at-- // That comment is the upstream's.
	}
	list := strings.ReplaceAll("# "+comment+"\n"+key+" = "+tomlfile.List(items)+"\n\n", "\n", newline)
	return []byte(strings.Join(slices.Insert(lines, at, list), ""))
}

// Changes returns the files to write. There are none unless a trial was kept.
func (b *Batch) Changes() []worktree.File {
	if len(b.pending) == 0 {
		return nil
	}
	return append([]worktree.File{{Path: drift.ConfigFile, Content: b.Config, Was: b.saved}}, b.pending.files()...)
}
