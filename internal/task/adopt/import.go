package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/vendoring"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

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

// Import adds an upstream for each copy that another tool has recorded. An entry that fails does not stop the next.
func Import(checkout *task.Checkout, request ImportRequest) (result ImportResult, err error) {
	request.History = true
	b, err := NewBatch(checkout, request.Options)
	if err != nil {
		return result, err
	}
	entries, err := vendoring.Read(b.Files, b.Messages)
	if err == nil && len(entries) == 0 {
		err = errors.New("there is no record of git subtree, git-subrepo, Braid, vendir or dfetch here (a shallow clone hides git subtree's); driftgate scan finds copies that have none")
	}
	if err = cmp.Or(err, b.giveURLs(entries, request.URLs)); err != nil {
		return result, err
	}
	for _, entry := range entries {
		imported := Imported{Entry: entry, Skipped: b.whyNotNeeded(&entry)}
		if imported.Skipped == "" {
			var trial *Trial
			if trial, imported.Err = b.TryRecord(entry); imported.Err == nil {
				imported.Adopted, imported.Check = &trial.Adopted, trial.Check
				b.Keep(trial)
			}
		}
		result.Entries = append(result.Entries, imported)
	}
	result.Shallow, result.Files = b.Workspace.Repo.IsShallow(), b.Changes()
	if request.DryRun {
		return result, nil
	}
	return result, checkout.Write(result.Files...)
}

func (b *Batch) giveURLs(entries []vendoring.Entry, urls map[string]string) error {
	for typed, location := range urls {
		folder, err := b.Workspace.Path(typed)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(entries, func(e vendoring.Entry) bool { return e.To == folder })
		if i < 0 {
			return fmt.Errorf("no record is of %s; driftgate import --dry-run lists the directories", quote.Path(folder))
		}
		if entries[i].URL, err = b.Location(location); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) whyNotNeeded(entry *vendoring.Entry) string {
	isItsMap := func(m drift.Map) bool {
		isOneFileThere := entry.From != "" && m.From == entry.From && m.To == path.Join(entry.To, path.Base(entry.From))
		isBelowTop := entry.BelowTop != nil && m.To == entry.BelowTop.To
		return isOneFileThere || isBelowTop || cmp.Or(m.To, ".") == entry.To
	}
	for _, scope := range b.Scopes {
		if slices.ContainsFunc(scope.Maps, isItsMap) {
			return "the upstream " + scope.Name + " has it already"
		}
	}
	if scope := b.OwnerOf(entry.Record); scope != nil {
		return "its record came with the upstream " + scope.Name + ", which keeps this copy"
	}
	return ""
}

// TryRecord plans the adoption of a copy as another tool has recorded it.
func (b *Batch) TryRecord(entry vendoring.Entry) (*Trial, error) {
	switch held, err := b.Files.Entry(entry.To); {
	case entry.Problem != "":
		return nil, errors.New(entry.Problem)
	case entry.Tool == vendoring.Subtree && entry.URL == "":
		return nil, fmt.Errorf("git subtree records no URL; give it with driftgate import --url %s=URL", quote.LogArgument(entry.To))
	case entry.To != "." && !held.Exists():
		return nil, cmp.Or(err, errors.New("git holds no file there; commit the copy, or take it off git's ignore list"))
	}
	// A folder's name is the project's more often than not, and a URL's may be shared.
	request := b.request(path.Base(entry.To), entry.URL, entry.Patches...)
	request.Map, request.Archive, request.SameRepository = entry.Map, entry.Archive, entry.SameRepository
	request.Ref, request.Tags = entry.Ref, entry.Tags
	d, err := b.draft(request)
	if err != nil {
		return nil, err
	}
	if _, err := d.prepare(); err != nil {
		return nil, err
	}
	if err := d.fit(&entry, b.Files); err != nil {
		return nil, err
	}
	trial := &Trial{draft: d}
	if trial.Check, err = d.checkOrigin(entry.Origin); err != nil {
		return nil, err
	}
	if trial.Adopted, err = d.adoptOwnFiles(); err != nil {
		return nil, err
	}
	return trial, trial.finish()
}
