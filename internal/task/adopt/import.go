package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/vendoring"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// BaselineFolder holds the baselines that [Import] writes.
const BaselineFolder = "drift-baselines"

// ImportRequest says how to import.
type ImportRequest struct {
	workspace.Options
	URLs   map[string]string // By folder, both as typed. They take the place of what a record says.
	DryRun bool
}

// Imported is what became of one entry. One of Adopted, Skipped and Err is set.
type Imported struct {
	vendoring.Entry
	Adopted *Adopted
	Check   string // What the content says of the recorded origin.
	Skipped string // Why it needs no upstream.
	Err     error
}

// ImportResult is every entry, and the files that were written or would be.
type ImportResult struct {
	Entries []Imported
	Files   []worktree.File
	Shallow bool // Git subtree's records may lie beyond the clone's history.
}

// Done reports whether every entry is under the gate.
func (r *ImportResult) Done() bool {
	return !slices.ContainsFunc(r.Entries, func(i Imported) bool { return i.Err != nil })
}

// importer gathers a config and baselines, so that they are written at once.
type importer struct {
	ImportRequest
	checkout *task.Checkout
	w        *workspace.Workspace
	files    object.Snapshot // The working tree.
	config   []byte
	scopes   []*drift.Scope
	pending  pendings
}

// Import adds an upstream for each copy that another tool has recorded. An entry that fails does not stop the next.
func Import(checkout *task.Checkout, request ImportRequest) (result ImportResult, err error) {
	request.History = true
	im := &importer{ImportRequest: request, checkout: checkout}
	entries, err := im.read()
	if err != nil {
		return result, err
	}
	saved := im.config
	for _, entry := range entries {
		imported := Imported{Entry: entry, Skipped: im.whyNotNeeded(&entry)}
		if imported.Skipped == "" {
			imported.Adopted, imported.Check, imported.Err = im.add(entry)
		}
		result.Entries = append(result.Entries, imported)
	}
	if result.Shallow = im.w.Repo.IsShallow(); len(im.pending) > 0 {
		result.Files = append([]worktree.File{{Path: drift.ConfigFile, Content: im.config, Was: saved}}, im.pending.files()...)
	}
	if request.DryRun {
		return result, nil
	}
	return result, checkout.Write(result.Files...)
}

func (im *importer) read() (entries []vendoring.Entry, err error) {
	options := im.Options
	options.Config = []byte("[[upstream]]") // Its scope is the whole tree.
	if im.w, err = im.checkout.Workspace(options); err != nil {
		return nil, err
	}
	if im.config, im.scopes, err = readConfig(im.w, nil); err != nil {
		return nil, err
	}
	if im.files, err = im.w.SnapshotFor(&baseline.Baseline{}); err != nil {
		return nil, err
	}
	subtrees, err := im.w.Repo.Log(history.Query{From: []object.ID{im.w.Head.ID}, Grep: "^[[:space:]]*" + vendoring.SubtreeTrailer, Order: history.ChildrenFirst, Messages: true})
	if err != nil {
		return nil, err
	}
	var messages []string
	for _, commit := range subtrees {
		messages = append(messages, commit.Message)
	}
	if entries, err = vendoring.Read(im.files, messages); err == nil && len(entries) == 0 {
		err = errors.New("there is no record of git subtree, git-subrepo, Braid, vendir or dfetch here (a shallow clone hides git subtree's); add a copy with driftgate init --upstream URL --to FOLDER")
	}
	if err != nil {
		return nil, err
	}
	return entries, im.giveURLs(entries)
}

func (im *importer) giveURLs(entries []vendoring.Entry) error {
	for typed, location := range im.URLs {
		folder, err := im.w.Path(typed)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(entries, func(e vendoring.Entry) bool { return e.To == folder })
		if i < 0 {
			return fmt.Errorf("no record is of %s; driftgate import --dry-run lists the folders", quote.Path(folder))
		}
		if entries[i].URL, err = storedLocation(location, im.Dir, im.w.Repo.Root); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) whyNotNeeded(entry *vendoring.Entry) string {
	isItsMap := func(m drift.Map) bool {
		isOneFileThere := entry.From != "" && m.From == entry.From && m.To == path.Join(entry.To, path.Base(entry.From))
		isBelowTop := entry.BelowTop != nil && m.To == entry.BelowTop.To
		return isOneFileThere || isBelowTop || cmp.Or(m.To, ".") == entry.To
	}
	for _, scope := range im.scopes {
		if slices.ContainsFunc(scope.Maps, isItsMap) {
			return "the upstream " + scope.Name + " has it already"
		}
		rows, _, _ := im.w.Baseline(scope) // One that cannot be read claims nothing.
		if p := im.pending.of(scope.Name); p != nil {
			rows = p.rows
		}
		if rows == nil {
			continue
		}
		if row, _ := rows.Row(entry.Record); row.Upstream.Exists() {
			return "its record came with the upstream " + scope.Name + ", which keeps this copy"
		}
	}
	return ""
}

// add adopts one entry. If it fails, nothing of it stays.
func (im *importer) add(entry vendoring.Entry) (_ *Adopted, check string, err error) {
	switch held, err := im.files.Entry(entry.To); {
	case entry.Problem != "":
		return nil, "", errors.New(entry.Problem)
	case entry.Tool == vendoring.Subtree && entry.URL == "":
		return nil, "", fmt.Errorf("git subtree records no URL; give it with driftgate import --url %s=URL", quote.LogArgument(entry.To))
	case entry.To != "." && !held.Exists():
		return nil, "", cmp.Or(err, errors.New("git holds no file there; commit the copy, or take it off git's ignore list"))
	}
	request := im.requestFor(&entry)
	added, err := newAddition(im.checkout, &request)
	if err != nil {
		return nil, "", err
	}
	d := &draft{addition: added, job: &job{Request: &request, checkout: im.checkout}}
	for _, p := range im.pending {
		d.pending = append(d.pending, new(*p))
	}
	if _, err := d.prepare(); err != nil {
		return nil, "", err
	}
	if err := d.fit(&entry, im.files); err != nil {
		return nil, "", err
	}
	if check, err = d.checkOrigin(entry.Origin); err != nil {
		return nil, "", err
	}
	adopted, err := d.adoptOwnFiles()
	if err != nil {
		return nil, "", err
	}
	config, err := added.config()
	if err == nil {
		im.config, im.scopes, im.pending = config.Content, d.w.AllScopes, d.pending
	}
	return &adopted, check, err
}

func (im *importer) requestFor(entry *vendoring.Entry) Request {
	request := Request{Options: im.Options, Map: entry.Map, Archive: entry.Archive, SameRepository: entry.SameRepository, Tags: entry.Tags}
	request.Dir, request.Config, request.Parent = im.w.Repo.Root, im.config, im.w
	request.Upstream, request.Ref = entry.URL, entry.Ref
	for _, pattern := range entry.Patches {
		request.Transforms = append(request.Transforms, drift.Transform{Patches: pattern})
	}
	// A folder's name is the project's more often than not, and a URL's may be shared.
	name := nameFor(path.Base(entry.To))
	request.Name = name
	for n := 2; slices.ContainsFunc(im.scopes, func(scope *drift.Scope) bool { return scope.Name == request.Name }); n++ {
		request.Name = name + "-" + strconv.Itoa(n)
	}
	request.Baseline = BaselineFolder + "/" + request.Name + ".tsv"
	return request
}
