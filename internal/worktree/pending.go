package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Pending is what one upstream has in the checkout, and HEAD lacks. Sync, pick, record, continue and abort all ask it.
//
// It rests on a comparison with HEAD, because people stash and commit by hand. The journal adds
// only what no comparison can show: which command is under way, and what its files were before.
type Pending struct {
	Name     string // The upstream's.
	Baseline string // Its path.

	Head   history.Commit
	Status git.Status
	Files  object.Snapshot // The working tree, as git would store it.

	Saved []byte             // The baseline on disk.
	Rows  *baseline.Baseline // The same, parsed.
	// Committed is HEAD's baseline. One that is absent, damaged or in two columns counts as empty.
	Committed *baseline.Baseline

	// Paths are those whose rows are not HEAD's. Their files belong in the same commit as the rows.
	Paths []string
	// IsSync says that upstream's changes are among them, and not only recorded edits of ours.
	IsSync bool

	writer *Writer
	entry  *entry // Nil if the journal has none.
}

// Pending compares one upstream's part of a working tree with HEAD.
func (w *Writer) Pending(ws *workspace.Workspace, side *workspace.Side) (p *Pending, err error) {
	if err := w.loadJournal(); err != nil {
		return nil, err
	}
	p = &Pending{
		Name: side.Scope.Name, Baseline: side.Scope.Baseline, Head: ws.Head, Files: side.Downstream,
		Saved: side.Saved, Rows: side.Baseline, Committed: side.Baseline, writer: w, entry: w.journal.of(side.Scope.Name),
	}
	if p.Status, err = ws.Status(); err != nil {
		return nil, err
	}
	differs, err := p.differsFromHead(p.Baseline, p.Saved)
	if err != nil {
		return nil, err
	}
	if !differs {
		return p, nil
	}
	content, err := ws.ReadFrom(p.Head.Snapshot, p.Baseline)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if p.Committed, err = baseline.Parse(p.Baseline, content); err != nil || p.Committed.TwoColumn() {
		p.Committed = baseline.New(object.ID{})
	}
	return p, p.compareRows(side.Scope)
}

// compareRows sets Paths and IsSync.
func (p *Pending) compareRows(scope *drift.Scope) error {
	p.IsSync = !p.Committed.TwoColumn() && p.MovesPin()
	hasLeftScope := false
	for _, path := range baseline.Differences(p.Committed, p.Rows) {
		if _, listed := p.Rows.Row(path); !listed && !scope.Matches(path) {
			hasLeftScope = true
			continue
		}
		p.Paths = append(p.Paths, path)
		if p.IsSync {
			continue
		}
		committed, err := p.Head.File(path)
		if err != nil {
			return err
		}
		p.IsSync = showsSync(scope, p.Committed.Record(path), p.Rows.Record(path), committed)
	}
	if !p.Committed.TwoColumn() && !hasLeftScope {
		return nil
	}
	// HEAD has no rows that could show which files an earlier sync deleted, or has them where a map used to point.
	for _, change := range p.Status.Changes {
		_, listed := p.Rows.Row(change.Path)
		isDeleted := change.Head.Exists() && !change.Index.Exists() && !change.Unstaged
		if isDeleted && !listed && scope.Matches(change.Path) && !slices.Contains(p.Paths, change.Path) {
			p.Paths, p.IsSync = append(p.Paths, change.Path), true
		}
	}
	return nil
}

// showsSync reports whether a record has changed as a sync or a pick changes it. Committed is HEAD's copy.
func showsSync(scope *drift.Scope, old, now baseline.Record, committed object.File) bool {
	switch {
	case now.IsVacant() && now.Deferred == nil:
		return old.Upstream().Exists()
	case !slices.Equal(old.AllReasons().OfCommits(), now.AllReasons().OfCommits()):
		return true
	case old.Upstream().Exists() && old.Base != now.Base:
		return true // Also where our copy stays as it is, since our side of a conflict was chosen.
	case now.Kind == baseline.Generated:
		return true
	}
	// Changed patches give a mirror another copy of the same upstream file.
	mayDeriveAnew := now.Kind == baseline.Mirror && scope.Patches() != nil
	advanced := old.Upstream() != now.Upstream() || old.Base != now.Base || mayDeriveAnew
	return advanced && committed != now.Ours
}

// MovesPin reports whether the pin, or the digest of the transforms, is not HEAD's.
func (p *Pending) MovesPin() bool {
	return p.Committed.Pin() != p.Rows.Pin() || p.Committed.Transforms() != p.Rows.Transforms()
}

// change returns what git's status says of a path.
func (p *Pending) change(path string) (git.Change, bool) {
	i := slices.IndexFunc(p.Status.Changes, func(c git.Change) bool { return c.Path == path })
	if i < 0 {
		return git.Change{}, false
	}
	return p.Status.Changes[i], true
}

// differsFromHead reports whether one of driftgate's own files is new or changed. It goes by the content
// that was read, because git's status passes over files that are marked assume-unchanged or skip-worktree.
func (p *Pending) differsFromHead(path string, content []byte) (bool, error) {
	committed, err := p.Head.File(path)
	if err != nil {
		return false, err
	}
	if _, listed := p.change(path); listed || !committed.Exists() {
		return true, nil
	}
	if p.Head.Format.Sum("blob", content) == committed.Blob {
		return false, nil
	}
	// Git may only have converted the line endings.
	stored, err := p.writer.Repo.AsAdded([]git.Change{{Path: path, Index: committed, Unstaged: true}})
	if err != nil {
		return false, err
	}
	return stored[0].File.Blob != committed.Blob, nil
}

// OwnFiles returns those of driftgate's own files that HEAD does not have as they are, as git would store them.
// It refuses one whose change is hidden from git, rather than publish a private edit. A baseline is never private.
func (p *Pending) OwnFiles(ws *workspace.Workspace, paths []string) ([]object.Edit, error) {
	var changes []git.Change
	for _, path := range paths {
		content, err := ws.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // A patch may have been deleted.
			return nil, err
		}
		differs, err := p.differsFromHead(path, content)
		if err != nil {
			return nil, err
		}
		if !differs {
			continue
		}
		committed, err := p.Head.File(path)
		if err != nil {
			return nil, err
		}
		_, listed := p.change(path)
		isBaseline := slices.ContainsFunc(ws.Scopes, func(scope *drift.Scope) bool { return scope.Baseline == path })
		if committed.Exists() && !listed && !isBaseline {
			return nil, fmt.Errorf("%s has changes that are hidden from git, so the commit would not hold what the gate checked, and the sync wrote nothing; "+
				"undo them, sync without --commit, or let them be committed: git update-index --no-assume-unchanged %[2]s && git update-index --no-skip-worktree %[2]s",
				quote.Path(path), quote.LogArgument(path))
		}
		changes = append(changes, git.Change{Path: path, Index: committed, Unstaged: true})
	}
	return ws.Repo.AsAdded(changes)
}

// Edited returns the files in scope that are not on disk as HEAD has them.
func (p *Pending) Edited() ([]object.Difference, error) {
	return object.Differences(p.Head.Snapshot, p.Files)
}

// HasOnlyStagedWords reports whether the staged baseline has a reason or a comment that HEAD and the disk both lack.
// Its rows and notes are no loss, nor is a reason that was replaced: each command that writes the baseline leaves the staged one behind.
func (p *Pending) HasOnlyStagedWords() bool {
	change, _ := p.change(p.Baseline)
	if !change.Index.Exists() || change.Index == change.Head {
		return false
	}
	content, err := p.Files.Content(change.Index)
	if err != nil {
		return change.Unstaged
	}
	staged, err := baseline.Parse(p.Baseline, content)
	if err != nil {
		return true
	}
	content, _ = p.Files.Content(change.Head) // One that cannot be read has no words.
	committed, err := baseline.Parse(p.Baseline, content)
	if err != nil {
		committed = &baseline.Baseline{}
	}
	kept := slices.Concat(p.Rows.Comments(), committed.Comments())
	if slices.ContainsFunc(staged.Comments(), func(comment string) bool { return !slices.Contains(kept, comment) }) {
		return true
	}
	// A reason was staged for a row that is HEAD's again on disk.
	for record := range staged.Records() {
		if record.Hold() != "" {
			record = record.Undeferred() // Its words are nobody's.
		}
		own := record.AllReasons().Own()
		if len(own) == 0 {
			continue
		}
		old := committed.Record(record.Path)
		isHeads := old.Row() == p.Rows.Record(record.Path).Row()
		if isHeads && old.Upstream() == record.Upstream() && !slices.Equal(own, old.AllReasons().Own()) {
			return true
		}
	}
	return false
}

// OnlyStagedBaseline returns the staged baseline, if the index may be the only place that has it.
func (p *Pending) OnlyStagedBaseline() (staged object.Edit, isOnlyThere bool) {
	change, _ := p.change(p.Baseline)
	if !change.Unstaged || change.Unmerged || change.Index == change.Head {
		return staged, false
	}
	isOurs := func(r *round) bool { return p.Head.Format.Sum("blob", r.After) == change.Index.Blob }
	if p.entry != nil && slices.ContainsFunc(p.entry.Rounds, isOurs) {
		return staged, false
	}
	return object.Edit{Path: p.Baseline, File: change.Index}, true
}

// Start is the tree from which a sync is planned, so that a rerun after a crash makes the same plan.
//
// It is HEAD, with those uncommitted files that the baseline records. Any other content may be the work of an
// interrupted sync. But if a row has changed since HEAD, its file on disk may hold what an earlier sync merged.
type Start struct {
	object.Snapshot
	Edited   map[string]object.File // The files on disk that the snapshot does not have.
	RowMoved map[string]object.File // Those of them whose rows have changed since HEAD.
}

// Start returns the tree from which to plan.
func (p *Pending) Start() (start Start, err error) {
	edited, err := p.Edited()
	if err != nil {
		return start, err
	}
	start = Start{p.Head.Snapshot, map[string]object.File{}, map[string]object.File{}}
	start.Store = p.Files.Store
	moved := p.movedAway(edited)
	var edits []object.Edit
	for _, file := range edited {
		record, assumed := p.Rows.Record(file.Path), file.Before
		switch {
		case record.Ours == file.After:
			assumed = file.After
		case record.Ours.Exists() && !assumed.Exists():
			// A conflict that came with a rename has moved its row, and not advanced it. With HEAD's
			// copy under the new name, the next sync plans the same conflict, and a side can be chosen.
			assumed = cmp.Or(moved[blobsOf(record)], file.After)
		}
		if assumed != file.Before {
			edits = append(edits, object.Edit{Path: file.Path, File: assumed})
		}
		if assumed == file.After {
			continue
		}
		start.Edited[file.Path] = file.After
		if record.Row() != p.Committed.Record(file.Path).Row() {
			start.RowMoved[file.Path] = file.After
		}
	}
	start.Snapshot, err = start.With(edits...)
	return start, err
}

// rowBlobs identifies a row whatever its path.
type rowBlobs struct{ upstream, ours object.File }

func blobsOf(record baseline.Record) rowBlobs { return rowBlobs{record.Upstream(), record.Ours} }

// movedAway returns HEAD's copies that are gone together with their rows.
func (p *Pending) movedAway(edited []object.Difference) map[rowBlobs]object.File {
	copies := map[rowBlobs]object.File{}
	for _, file := range edited {
		if _, listed := p.Rows.Row(file.Path); listed || file.After.Exists() {
			continue
		}
		key, committed := blobsOf(p.Committed.Record(file.Path)), file.Before
		if twin, seen := copies[key]; seen && twin != committed {
			committed = object.File{} // Either could be the one.
		}
		copies[key] = committed
	}
	return copies
}
