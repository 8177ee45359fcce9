package worktree

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// journal lists the syncs and picks that are not committed yet. It lies in the git directory, and is read through [Pending].
//
// No verdict depends on it. It is saved before the files that it tells of, and an entry counts only
// while the checkout still shows its sync: git can commit or undo that without telling us.
type journal struct {
	Entries []*entry
	changed bool
}

// entry is what has been written for one upstream since the last commit of its baseline.
// Between two commits of a range of picks, it has a command and no rounds.
type entry struct {
	Name      string
	Baseline  string
	Committed object.File // HEAD's baseline.
	Places    []string    // The directories and files that hold its copies.
	Command   Command
	Rounds    []*round
	Files     map[string]*noted
}

// round is what one command did.
type round struct {
	Before, After []byte      // The baseline on disk.
	Staged        object.File // The baseline in the index before.
	// Paths holds the files that it wrote or left in conflict, with the earlier name of each that it renamed.
	Paths    map[string]string
	IsRecord bool // It settled a conflict, and may have recorded other work too.
}

// noted is a file that the sync has written, or left as a conflict.
type noted struct {
	Committed, Staged, OnDisk object.File   // Before the sync.
	Written                   []object.File // By each round.
	Between                   []object.File // What a person made of it between two rounds.
	Conflict                  *Conflict
}

// Command is how to go on with a sync or a pick.
type Command struct {
	Commit        bool
	AcceptLicence bool
	Continued     bool   // It was itself a continuation, so its target is the pin.
	Location      string // As --upstream gave it.
	Ref           string // The name of the commit that a sync goes to.
	NamesRef      bool   // That came from --ref, and not from the config.

	Picks  []string // The commits of a pick, from the first that is not committed.
	Reason string
	AsOne  bool // They are staged together.
	Series int  // This many of them are written together, and their commits wait for the branch to move.
}

// Conflict is what a person was asked to settle.
type Conflict struct {
	Ours     object.File
	Against  *object.File // Upstream's raw file, which may have moved on by the time of the resolution.
	Stages   git.Stages   // Absent unless the index got them.
	Proposal object.File  // Absent unless the file got one, and no markers.
	Row      baseline.Row // The conflict is open for as long as its row stays this one.
	Reason   string       // What a pick adds to the row, for as long as the pin is Pin.
	Pin      object.ID
}

// ProposesOurs reports whether our copy seems to have upstream's change already, in its own words.
func (c *Conflict) ProposesOurs() bool { return c.Proposal.Exists() && c.Proposal == c.Ours }

// isAmong reports whether git remembers these sides. For a side that is absent, it keeps that of an earlier conflict.
func (c *Conflict) isAmong(stages git.Stages) bool {
	for i, side := range c.Stages {
		if side.Exists() && side != stages[i] {
			return false
		}
	}
	return c.Stages != git.Stages{}
}

func (w *Writer) journalPath() string { return filepath.Join(w.Repo.GitDir, "driftgate-sync") }

// loadJournal reads the journal once, and drops the entries of what has been committed or undone.
func (w *Writer) loadJournal() error {
	if w.journal != nil {
		return nil
	}
	var saved journal
	found, err := load(w.journalPath(), &saved)
	if err != nil {
		return err
	}
	w.journal = &journal{changed: found && len(saved.Entries) == 0}
	for _, e := range saved.Entries {
		now, err := w.look(e)
		if err != nil {
			return err
		}
		next, err := now.survivor()
		if err != nil {
			return err
		}
		if next != nil {
			w.journal.Entries = append(w.journal.Entries, next)
		}
		w.journal.changed = w.journal.changed || next != e
	}
	if w.lock == nil {
		return nil
	}
	return w.saveJournal()
}

// saveJournal writes the journal if it has changed. With nothing under way, no file is left.
func (w *Writer) saveJournal() error {
	if w.journal == nil || !w.journal.changed {
		return nil
	}
	w.journal.changed = false
	if len(w.journal.Entries) == 0 {
		return os.RemoveAll(w.journalPath())
	}
	return w.save(w.journalPath(), w.journal)
}

func (j *journal) of(name string) *entry {
	if i := slices.IndexFunc(j.Entries, func(e *entry) bool { return e.Name == name }); i >= 0 {
		return j.Entries[i]
	}
	return nil
}

// replace puts another entry, or none, in place of an upstream's.
func (j *journal) replace(name string, next *entry) {
	j.changed = true
	j.Entries = slices.DeleteFunc(j.Entries, func(e *entry) bool { return e.Name == name })
	if next != nil {
		j.Entries = append(j.Entries, next)
	}
}

func (p *Pending) replace(next *entry) {
	p.writer.journal.replace(p.Name, next)
	p.entry = next
}

// rest returns the entry that follows this one's commit, or nil if no picks are left. Committed is HEAD's baseline by then.
func (e *entry) rest(committed object.File) *entry {
	done := max(1, e.Command.Series)
	if e.Command.AsOne || len(e.Command.Picks) <= done {
		return nil
	}
	next := e.commandOnly(committed)
	next.Command.Picks = e.Command.Picks[done:]
	return next
}

// commandOnly returns an entry that has this one's picks still to write.
func (e *entry) commandOnly(committed object.File) *entry {
	next := &entry{Name: e.Name, Baseline: e.Baseline, Committed: committed, Places: e.Places, Command: e.Command}
	next.Command.Series = 0
	return next
}

// Round is what one command is about to write for an upstream.
type Round struct {
	Baseline  []byte // Nil if it stays as it is.
	Changes   []Change
	Renames   map[string]string // Earlier names, by the new ones.
	Conflicts map[string]*Conflict
}

// NoteSync puts a round of a sync or a pick in the journal, which the next write saves before it changes a file.
// Places are the directories and files that hold the upstream's copies.
func (p *Pending) NoteSync(command Command, places []string, next Round) error {
	if p.entry == nil || len(p.entry.Rounds) == 0 {
		committed, err := p.Head.File(p.Baseline)
		if err != nil {
			return err
		}
		p.replace(&entry{Name: p.Name, Baseline: p.Baseline, Committed: committed, Places: []string{p.Baseline}})
	}
	p.entry.Command = command
	p.entry.Places = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.entry.Places, places))))
	return p.note(next, false)
}

// NoteRecord is [Pending.NoteSync] for a record that settles conflicts. Without a sync under way, it does nothing.
func (p *Pending) NoteRecord(next Round) error {
	if p.entry == nil || len(p.entry.Rounds) == 0 {
		return nil
	}
	return p.note(next, true)
}

func (p *Pending) note(next Round, isRecord bool) error {
	e := p.entry
	p.writer.journal.changed = true
	if e.Files == nil {
		e.Files = map[string]*noted{}
	}
	status := make(map[string]git.Change, len(p.Status.Changes))
	for _, change := range p.Status.Changes {
		status[change.Path] = change
	}
	rows, err := p.stateOf(p.Baseline, status)
	if err != nil {
		return err
	}
	r := &round{Before: p.Saved, After: p.Saved, Staged: rows.Staged, Paths: map[string]string{}, IsRecord: isRecord}
	if next.Baseline != nil {
		r.After = next.Baseline
	}
	// A command that is repeated makes one round.
	if last := e.last(); last != nil && bytes.Equal(last.Before, r.Before) && bytes.Equal(last.After, r.After) {
		r.Paths = last.Paths
	} else {
		e.Rounds = append(e.Rounds, r)
	}

	var uncommitted []object.Edit // What an abort needs, and git may lack.
	fileAt := func(path string) (*noted, error) {
		now, err := p.stateOf(path, status)
		if err != nil {
			return nil, err
		}
		file := cmp.Or(e.Files[path], now)
		if now.OnDisk != file.OnDisk && file.Conflict == nil && !slices.Contains(file.Written, now.OnDisk) {
			file.Between = append(file.Between, now.OnDisk)
		}
		if now.OnDisk != now.Committed {
			uncommitted = append(uncommitted, object.Edit{Path: path, File: now.OnDisk})
		}
		e.Files[path], r.Paths[path] = file, next.Renames[path]
		return file, nil
	}
	for _, change := range next.Changes {
		file, err := fileAt(change.Path)
		if err != nil {
			return err
		}
		if !slices.Contains(file.Written, change.File) {
			file.Written = append(file.Written, change.File)
		}
	}
	for path, conflict := range next.Conflicts {
		file, err := fileAt(path)
		if err != nil {
			return err
		}
		if conflict.Stages == (git.Stages{}) {
			conflict.Ours = file.OnDisk
		}
		file.Conflict = conflict
	}
	return p.writer.Repo.StoreBlobs(p.Files.Store, uncommitted)
}

func (e *entry) last() *round {
	if e == nil || len(e.Rounds) == 0 {
		return nil
	}
	return e.Rounds[len(e.Rounds)-1]
}

// stateOf returns a file's three versions as they are now.
func (p *Pending) stateOf(path string, status map[string]git.Change) (*noted, error) {
	committed, err := p.Head.File(path)
	if err != nil {
		return nil, err
	}
	change, listed := status[path]
	if !listed {
		return &noted{Committed: committed, Staged: committed, OnDisk: committed}, nil
	}
	onDisk, err := p.Files.File(path)
	return &noted{Committed: committed, Staged: change.Index, OnDisk: onDisk}, err
}

// Finish takes a sync out of the journal once a commit holds it. The rest of a range of picks stays.
func (p *Pending) Finish(made history.Commit) error {
	if p.entry.last() == nil {
		return nil
	}
	committed, err := made.File(p.Baseline)
	if err != nil {
		return err
	}
	p.replace(p.entry.rest(committed))
	return p.writer.saveJournal()
}

// EndRange forgets the rest of an upstream's range of picks, once nothing of it is left to do.
func (w *Writer) EndRange(name string) error {
	if err := w.loadJournal(); err != nil {
		return err
	}
	if e := w.journal.of(name); e != nil && len(e.Rounds) == 0 {
		w.journal.replace(name, nil)
	}
	return w.saveJournal()
}

// Command returns the command that is under way, or the zero Command.
func (p *Pending) Command() Command {
	if p.entry == nil {
		return Command{}
	}
	return p.entry.Command
}

// HadConflicts reports whether the sync has stopped for a person.
func (u *UnderWay) HadConflicts() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(u.entry.Files)), func(file *noted) bool { return file.Conflict != nil })
}

// Interrupted reports whether the last sync or pick ended before it wrote the baseline.
func (p *Pending) Interrupted() bool {
	last := p.entry.last()
	return last != nil && !last.IsRecord && bytes.Equal(p.Saved, last.Before) && !bytes.Equal(p.Saved, last.After)
}

// Leftovers returns the files that an interrupted sync has written. There are none if an
// abort would take back more than that: an earlier command's work, or a person's.
func (p *Pending) Leftovers() (map[string]object.File, error) {
	left := map[string]object.File{}
	if !p.Interrupted() || len(p.Command().Picks) > 0 || !bytes.Equal(p.entry.Rounds[0].Before, p.Saved) {
		return left, nil
	}
	for path, file := range p.files() {
		now, err := p.Files.File(path)
		isEdited := now != file.OnDisk && !slices.Contains(file.Written, now)
		if err != nil || len(file.Between) > 0 || isEdited {
			return map[string]object.File{}, err
		}
		if now != file.OnDisk {
			left[path] = now
		}
	}
	return left, nil
}

func (p *Pending) files() map[string]*noted {
	if p.entry == nil {
		return nil
	}
	return p.entry.Files
}

// Written returns the versions of a file that the sync under way has written.
func (p *Pending) Written(path string) []object.File {
	if file := p.files()[path]; file != nil {
		return file.Written
	}
	return nil
}

// Noted returns the files that the sync under way has written or left in conflict, in order.
func (p *Pending) Noted() []string { return slices.Sorted(maps.Keys(p.files())) }

// HadConflict reports whether the sync under way has left a conflict at a path, be it settled or not.
func (p *Pending) HadConflict(path string) bool {
	file := p.files()[path]
	return file != nil && file.Conflict != nil
}

// Conflicts returns those whose rows have not moved since, by path.
func (p *Pending) Conflicts() map[string]*Conflict {
	open := map[string]*Conflict{}
	for path, file := range p.files() {
		if file.Conflict == nil || file.Conflict.Row != p.Rows.Record(path).Row() {
			continue
		}
		conflict := *file.Conflict
		if conflict.Pin != p.Rows.Pin() {
			conflict.Reason = "" // The pin may have passed that commit.
		}
		open[path] = &conflict
	}
	return open
}

// PutBack returns the files of a sync that git has put back as they were, while their rows still have that sync.
func (p *Pending) PutBack() (paths []string, err error) {
	if len(p.Command().Picks) > 0 || p.Interrupted() {
		return nil, nil
	}
	for _, path := range p.Paths {
		file := p.files()[path]
		if file == nil || file.Conflict != nil || slices.Contains(file.Written, file.OnDisk) {
			continue
		}
		onDisk, err := p.Files.File(path)
		if err != nil {
			return nil, err
		}
		if onDisk == file.OnDisk && onDisk != p.Rows.Record(path).Ours {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
