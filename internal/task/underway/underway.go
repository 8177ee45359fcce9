// Package underway keeps the notes of a sync or a pick that is not committed yet, for sync --continue and --abort.
//
// No verdict and no plan depends on them. They are written before the files, and count only
// while the checkout still shows the sync: git can commit or undo it without telling us. Start with [Load].
package underway

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Notes holds what is under way, for each upstream.
type Notes struct {
	Syncs  []*Sync
	writer *worktree.Writer
	saved  bool
}

// Sync is what has been written for one upstream since the last commit of its baseline.
type Sync struct {
	Name     string
	Folders  []string
	Baseline string
	// Committed and Staged are the baseline as HEAD and the index had it.
	Committed, Staged File
	Rounds            []Round
	Copies            map[string]*Copy
	Command           Command
}

// Round is the baseline before and after one command.
type Round struct {
	Before, After []byte
	IsRecord      bool // It settled a conflict, and may have recorded other work too.
}

// Command is how to go on.
type Command struct {
	Commit        bool
	AcceptLicence bool
	Location      string // As --upstream gave it.
	Ref           string // The name of the commit that a sync goes to.
	// Picks holds the commits of a pick, from the first that is not committed.
	Picks  []string
	Reason string
	AsOne  bool // Several commits are staged together.
}

// Copy is a file that the sync has written, or left as a conflict.
type Copy struct {
	Committed, Staged, OnDisk File   // Before the sync.
	Written                   []File // By each of its rounds.
	Conflict                  *Conflict
}

// Conflict is what a person was asked to settle.
type Conflict struct {
	Ours     File
	Stages   [3]File // Absent unless the index got them.
	Proposal File    // Absent unless the file got one, and no markers.
	Row      string  // See [RowText].
	Reason   string  // What a pick adds to the row, for as long as the pin is Pin.
	Pin      string
}

// ProposesOurs reports whether our copy seems to have upstream's change already, in its own words.
func (c *Conflict) ProposesOurs() bool { return c.Proposal.File().Exists() && c.Proposal == c.Ours }

// File is an [object.File] that can be saved.
type File struct {
	Blob string
	Mode object.Mode
}

// Saved returns a file in the form that the notes keep.
func Saved(file object.File) File { return File{string(object.Raw(&file.Blob)), file.Mode} }

// File is the reverse of [Saved].
func (f File) File() object.File { return object.File{Blob: object.FromBytes(f.Blob), Mode: f.Mode} }

// RowText stands for a path's row. A conflict is open for as long as that stays the same.
func RowText(rows *baseline.Baseline, path string) string {
	row, _ := rows.Row(path)
	return fmt.Sprint(row)
}

// Load reads the notes, and drops those of a sync that has been committed or undone.
func Load(writer *worktree.Writer) (*Notes, error) {
	content, err := writer.Notes()
	notes := &Notes{writer: writer, saved: content != nil}
	if err != nil || content == nil {
		return notes, err
	}
	var all []*Sync
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&all) != nil {
		all = nil // A crash of the machine has cut them short. They must not stop a sync.
	}
	for _, s := range all {
		if live, err := s.isLive(writer.Repo); err != nil {
			return nil, err
		} else if live {
			notes.Syncs = append(notes.Syncs, s)
		}
	}
	if len(notes.Syncs) == 0 || len(notes.Syncs) < len(all) {
		err = notes.Save()
	}
	return notes, err
}

// Of returns an upstream's sync, or nil.
func (n *Notes) Of(name string) *Sync {
	if i := slices.IndexFunc(n.Syncs, func(s *Sync) bool { return s.Name == name }); i >= 0 {
		return n.Syncs[i]
	}
	return nil
}

// Drop forgets an upstream's sync.
func (n *Notes) Drop(name string) {
	n.Syncs = slices.DeleteFunc(n.Syncs, func(s *Sync) bool { return s.Name == name })
}

// Save writes the notes. With nothing under way, no file is left.
func (n *Notes) Save() error {
	if len(n.Syncs) == 0 && !n.saved {
		return nil
	}
	var content bytes.Buffer
	if n.saved = len(n.Syncs) > 0; !n.saved {
		return n.writer.WriteNotes(nil)
	}
	if err := gob.NewEncoder(&content).Encode(n.Syncs); err != nil {
		return err
	}
	return n.writer.WriteNotes(content.Bytes())
}

// AddRound notes a change of the baseline, which a repeated command makes only once.
func (s *Sync) AddRound(round Round) {
	isSame := func(r Round) bool { return bytes.Equal(r.Before, round.Before) && bytes.Equal(r.After, round.After) }
	if len(s.Rounds) == 0 || !isSame(s.Rounds[len(s.Rounds)-1]) {
		s.Rounds = append(s.Rounds, round)
	}
}

// Open returns the conflicts whose rows have not moved since, by path.
func (s *Sync) Open(rows *baseline.Baseline) map[string]*Conflict {
	open := map[string]*Conflict{}
	for path, c := range s.Copies {
		if c.Conflict != nil && c.Conflict.Row == RowText(rows, path) {
			conflict := *c.Conflict
			if conflict.Pin != rows.Pin().String() {
				conflict.Reason = "" // The pin may have passed that commit.
			}
			open[path] = &conflict
		}
	}
	return open
}
