package worktree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Aborted is what [Writer.Abort] has undone.
type Aborted struct {
	Upstreams []string
	Restored  []string // The files that are as they were before.
	// Discarded holds what a person had made of conflicts. Git keeps those blobs for some weeks.
	Discarded []object.Edit
	// Dropped holds the reasons and keeps= texts that were given since, and that no row can keep.
	Dropped []Words
}

// Words is something that a person has said of a file.
type Words struct{ Path, Text string }

// Abort takes back what some syncs and picks wrote, on disk and in the index, and keeps all other work.
// It undoes all of them or none. Like a sync, it writes the baseline last, and can be run again after a kill.
func (w *Writer) Abort(syncs []*UnderWay) (result Aborted, err error) {
	undos := make([]*undo, len(syncs))
	for i, sync := range syncs {
		undos[i] = &undo{UnderWay: sync}
		if err := undos[i].prepare(undos[:i]); err != nil {
			return result, err
		}
	}
	for _, u := range undos {
		if err := u.carryOut(); err != nil {
			return result, err
		}
		result.Upstreams = append(result.Upstreams, u.Name)
		result.Discarded = append(result.Discarded, u.discarded...)
		result.Dropped = append(result.Dropped, u.dropped...)
		for _, change := range u.changes {
			result.Restored = append(result.Restored, change.Path)
		}
	}
	return result, nil
}

// TakeBack is [Writer.Abort] for a pick that is about to start again. The journal keeps which commits are to be picked.
func (p *Pending) TakeBack() error {
	now, err := p.writer.look(p.entry)
	if err != nil {
		return err
	}
	u := &undo{UnderWay: now, next: p.entry.commandOnly(p.entry.Committed)}
	if err := u.prepare(nil); err != nil {
		return err
	}
	p.entry.Command.Continued, p.writer.journal.changed = true, true // It must outlive its files.
	return u.carryOut()
}

// undo is the abort of one upstream's sync.
type undo struct {
	*UnderWay
	changes     []Change
	batch       Batch
	transaction *Transaction
	discarded   []object.Edit
	dropped     []Words
	next        *entry // What the journal has afterwards.
}

func (u *undo) prepare(earlier []*undo) error {
	if err := u.restoreBaseline(); err != nil {
		return fmt.Errorf("%w; nothing was undone", err)
	}
	for _, path := range u.Noted() {
		// Upstreams that share a patch file may both have rewritten it.
		restoresIt := func(other *undo) bool {
			theirs := other.files()[path]
			return theirs != nil && theirs.OnDisk == u.files()[path].OnDisk
		}
		if !slices.ContainsFunc(earlier, restoresIt) {
			u.restore(path)
		}
	}
	var err error
	if u.transaction, err = u.writer.Begin(u.Head, u.changes); err != nil {
		return err
	}
	err = u.transaction.Guard(u.Status, u.Files)
	if edited, isEdited := errors.AsType[InTheWayError](err); isEdited {
		return fmt.Errorf("an abort would lose what was changed after the sync, so nothing was undone: %s; "+
			"save those edits elsewhere, take them back (git restore PATH gives the synced file), and abort again", quote.List(edited.Paths))
	}
	return err
}

func (u *undo) restore(path string) {
	file, now := u.files()[path], u.states[path]
	isAsBefore := now.OnDisk == file.OnDisk && now.Staged == file.Staged && !now.Unmerged
	// Git's status passes over a new file that is ignored, so an absent one may yet be there.
	mayBeIgnored := !now.OnDisk.Exists() && len(file.Written) > 0
	if isAsBefore && !mayBeIgnored {
		return
	}
	change := Change{Edit: object.Edit{Path: path, File: file.OnDisk}, Disposable: append([]object.File{file.Staged}, file.Written...)}
	lost := file.Between
	if file.Conflict != nil {
		change.Sides = &Sides{}
		for i, stage := range file.Conflict.Stages {
			change.Sides[i].File = stage
			change.Disposable = append(change.Disposable, stage)
		}
		lost = slices.Concat(lost, []object.File{now.OnDisk, now.Staged})
	}
	for _, version := range lost {
		if version.Exists() && version != change.File && !slices.Contains(change.Disposable, version) {
			u.discarded = append(u.discarded, object.Edit{Path: path, File: version})
		}
		change.Disposable = append(change.Disposable, version)
	}
	u.changes = append(u.changes, change)
	u.batch.Index = append(u.batch.Index, object.Edit{Path: path, File: file.Staged})
}

func (u *undo) carryOut() error {
	w := u.writer
	if err := w.Repo.StoreBlobs(u.batch.Source, u.discarded); err != nil {
		return err
	}
	// Otherwise the next commit would teach rerere that our old copy is the resolution.
	if w.Repo.Operation() == "" {
		if _, err := w.Rerere(nil, "clear"); err != nil {
			return err
		}
	}
	if err := u.transaction.Write(u.batch); err != nil {
		return err
	}
	u.replace(u.next)
	return w.saveJournal()
}

// restoreBaseline takes the rounds out of the baseline on disk and out of the staged one, the last round first.
func (u *undo) restoreBaseline() error {
	committed := u.entry.Committed
	content, staged := u.Saved, u.Files.BlobOf(u.Baseline, committed)
	if change, listed := u.change(u.Baseline); listed {
		staged = u.Files.BlobOf(u.Baseline, change.Index)
	}
	for _, r := range slices.Backward(u.entry.Rounds) {
		undone, dropped, err := u.undoRound(r, content)
		if err != nil {
			return err
		}
		given, err := u.reasonsGivenIn(r, undone)
		if err != nil {
			return err
		}
		content, u.dropped = undone, slices.Concat(u.dropped, dropped, given)
		if !staged.Exists() || staged.File == committed || staged.File == r.Staged {
			continue
		}
		if staged, err = u.unstage(r, staged); err != nil {
			return err
		}
	}
	edit := staged.Edit(u.Baseline)
	holding, err := u.Files.With(edit)
	if err != nil {
		return err
	}
	u.batch = Batch{Source: holding.Store, ForgetResolved: true, Index: []object.Edit{edit}}
	if !bytes.Equal(content, u.Saved) {
		u.batch.Baselines = []File{{Path: u.Baseline, Content: content, Was: u.Saved}}
	}
	return nil
}

// reasonsGivenIn returns what a person said in a sync itself, as with --ours, and the baseline lacks once that is undone.
func (u *undo) reasonsGivenIn(r *round, undone []byte) (given []Words, err error) {
	if r.IsRecord || bytes.Equal(r.Before, r.After) {
		return nil, nil
	}
	before, after, err := r.baselines()
	if err != nil {
		return nil, err
	}
	for _, path := range baseline.Differences(before, after) {
		for _, reason := range after.Record(path).Reasons.About(baseline.AboutEdit) {
			if !bytes.Contains(undone, []byte(reason.String())) {
				given = append(given, Words{path, reason.String()})
			}
		}
	}
	return given, nil
}

// unstage takes a round out of the staged baseline. If that is the one which the round staged, the one before it comes back.
func (u *undo) unstage(r *round, staged object.Blob) (object.Blob, error) {
	content, err := staged.Bytes()
	if err != nil {
		return staged, err
	}
	withoutCR := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	if !bytes.Equal(r.Before, r.After) && bytes.Equal(withoutCR(content), withoutCR(r.After)) {
		return u.Files.BlobOf(u.Baseline, r.Staged), nil
	}
	undone, _, err := u.undoRound(r, content)
	return staged.With(staged.Mode, undone), err
}

// undoRound returns a baseline without what a round did, and with all that was recorded before it, beside it or since.
func (u *undo) undoRound(r *round, content []byte) (undone []byte, dropped []Words, err error) {
	switch {
	case bytes.Equal(content, r.Before):
		return content, nil, nil
	case bytes.Equal(content, r.After) && !r.IsRecord:
		return r.Before, nil, nil
	}
	rows, err := baseline.Parse(quote.Path(u.Baseline), content)
	if err != nil {
		return nil, nil, err
	}
	before, after, err := r.baselines()
	if err != nil {
		return nil, nil, err
	}
	rows = rows.WithDeclined(undoList(before.Declined(), after.Declined(), rows.Declined()))
	if r.IsRecord {
		return rows.Bytes(), nil, nil // The round that made the conflict restores its row.
	}

	newNames := map[string]string{}
	for path, from := range r.Paths {
		if from != "" {
			newNames[from] = path
		}
	}
	paths := slices.AppendSeq(baseline.Differences(before, after), maps.Keys(r.Paths))
	slices.Sort(paths)
	var records []baseline.Record
	for _, path := range slices.Compact(paths) {
		from, fileGoesBack := r.Paths[path]
		if from != "" && newNames[path] == "" {
			records = append(records, before.Record(path)) // Its words go back to the earlier name.
			continue
		}
		name := cmp.Or(newNames[path], path)
		record, lost := u.undoRecord(before.Record(path), after.Record(name), rows.Record(name), fileGoesBack)
		records = append(records, record)
		for _, text := range lost {
			dropped = append(dropped, Words{name, text})
		}
	}
	rows, _ = rows.WithRecords(records...)
	if before.Pin() != after.Pin() || before.Archive() != after.Archive() {
		rows = rows.WithHead(before.Pin(), rows.Transforms()).WithArchive(before.Archive())
	}
	if rows.Transforms() == after.Transforms() {
		rows = rows.WithHead(rows.Pin(), before.Transforms())
	}
	return rows.Bytes(), dropped, nil
}

// undoRecord returns the old record with what a person has done to the written one since.
// Lost is what they said of a file or a text that goes with the sync.
func (u *undo) undoRecord(old, written, now baseline.Record, fileGoesBack bool) (record baseline.Record, lost []string) {
	record = old
	switch {
	case now.Ours != written.Ours && !fileGoesBack:
		record.Ours, record.Kind = now.Ours, now.Kind
		record.Reasons = undoList(old.Reasons, written.Reasons, now.Reasons)
	case old.IsVacant():
	case now.Ours != written.Ours || now.Base != written.Base:
		// A conflict was settled. The old copy comes back, and needs its old reasons too.
		record.Reasons = old.Reasons.With(now.Reasons.About(baseline.AboutEdit).NewSince(written.Reasons)...)
	default:
		record.Reasons = undoList(old.Reasons, written.Reasons, now.Reasons)
		if old.Kind == written.Kind {
			record.Kind = now.Kind
		}
	}
	if record.Kind.NeedsReason() && len(record.Reasons) == 0 {
		record.Reasons = old.Reasons
	}
	for _, reason := range now.AllReasons().About(baseline.AboutEdit).NewSince(written.AllReasons()).NewSince(record.AllReasons()) {
		lost = append(lost, reason.String())
	}
	if now.Keeps == written.Keeps {
		return record, lost
	}
	var content []byte
	var err error
	if record.Ours.Exists() {
		content, err = u.Files.Content(record.Ours)
	}
	if err == nil && !bytes.Contains(content, []byte(now.Keeps)) {
		return record, append(lost, now.Keeps)
	}
	record.Keeps = now.Keeps
	return record, lost
}

// undoList returns the old items, but for those that a person has since taken from the written ones, and with those that they added.
func undoList[List ~[]Item, Item comparable](old, written, now List) (undone List) {
	for _, item := range old {
		if slices.Contains(now, item) || !slices.Contains(written, item) {
			undone = append(undone, item)
		}
	}
	for _, item := range now {
		if !slices.Contains(written, item) && !slices.Contains(undone, item) {
			undone = append(undone, item)
		}
	}
	return undone
}
