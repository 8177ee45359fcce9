package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Author is who wrote a commit, and when.
type Author struct {
	Name, Email string
	Date        string // As git reads it.
}

// Message is what a new commit says. The zero Author stands for the user.
type Message struct {
	Text   string
	Author Author
}

// NewCommit is a commit that is made without a working tree, an index or the user's settings.
type NewCommit struct {
	Tree, Parent object.ID
	Name, Email  string // Of the author, who is also the committer.
	Time         time.Time
	Message      string
}

// Text returns the commit as git stores it.
func (c *NewCommit) Text() string {
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "")
	person := fmt.Sprintf("%s <%s> %d +0000", plain.Replace(c.Name), plain.Replace(c.Email), c.Time.Unix())
	return fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s", c.Tree, c.Parent, person, c.Message)
}

// CommitText returns a commit as git stores it.
func (r *Repo) CommitText(id object.ID) (string, error) {
	text, err := r.read("commit", id, object.MaxContent)
	return string(text), err
}

// StoreCommit writes a commit whose tree the repository holds. No ref moves.
func (r *Repo) StoreCommit(c *NewCommit) (Commit, error) {
	text := c.Text()
	if err := r.git("hash-object", "-t", "commit", "-w", "--stdin").input(text).run(); err != nil {
		return Commit{}, err
	}
	return r.Commit(r.Format.Sum("commit", []byte(text)))
}

// StoreSnapshot writes the blobs and trees that some edits made in memory. The
// trees are the snapshot's own bytes, so what is stored is what was judged.
func (r *Repo) StoreSnapshot(edited object.Snapshot, edits []object.Edit) (err error) {
	scratch, err := os.MkdirTemp(r.GitDir, "snapshot-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := r.vetPaths(scratch, edits); err != nil {
		return err
	}
	if err := r.StoreBlobs(edited.Store, edits); err != nil {
		return err
	}
	files, err := r.spillTrees(scratch, edited, edited.Root)
	if err != nil || len(files) == 0 {
		return err
	}
	store := r.git("hash-object", "-t", "tree", "-w", "--stdin-paths").input(strings.Join(files, "\n") + "\n")
	store.dir = scratch
	stored, err := store.output()
	if err == nil && !slices.Equal(strings.Fields(stored), files) {
		err = errors.New("git stored other trees than the planned ones")
	}
	return err
}

// vetPaths lets git itself refuse the names that some file system would take for .git.
func (r *Repo) vetPaths(scratch string, edits []object.Edit) error {
	strict := &Repo{GitDir: r.GitDir, Format: r.Format, ctx: r.ctx, env: r.env,
		settings: append(slices.Clone(r.settings), setting{"core.protectHFS", "true"}, setting{"core.protectNTFS", "true"})}
	index := strict.ScratchIndex(filepath.Join(scratch, "index"), scratch)
	if err := index.Set(edits); err != nil {
		return err
	}
	accepted, err := index.Files()
	if err != nil {
		return err
	}
	for _, edit := range edits {
		safe := object.ValidPath(edit.Path) && accepted[edit.Path] == edit.File
		if edit.File.Exists() && !safe {
			return fmt.Errorf("the path %s is not safe to check out; exclude it from the map", quote.Always(edit.Path))
		}
	}
	return nil
}

// spillTrees writes each tree that the repository lacks to a file named by its id, children first.
func (r *Repo) spillTrees(folder string, snapshot object.Snapshot, id object.ID) (files []string, err error) {
	if r.Has(id) {
		return nil, nil
	}
	tree, err := object.ReadTree(snapshot, id)
	if err != nil {
		return nil, err
	}
	var encoded []byte
	for entry := (object.Entry{}); object.NextEntry(&tree, &entry); {
		encoded = append(fmt.Appendf(encoded, "%s %s\x00", entry.Mode, entry.Name), object.Raw(&entry.Blob)...)
		if entry.Mode == object.Folder {
			below, err := r.spillTrees(folder, snapshot, entry.Blob)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		}
	}
	return append(files, id.String()), os.WriteFile(filepath.Join(folder, id.String()), encoded, 0o600)
}
