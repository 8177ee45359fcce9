package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/git/odb"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Author is who wrote a commit, and when.
type Author struct {
	Name, Email string
	Date        string // As git reads it.
}

// environment returns the variables that make git name this author.
func (a Author) environment() []string {
	if a == (Author{}) {
		return nil
	}
	return []string{"GIT_AUTHOR_NAME=" + cmp.Or(a.Name, a.Email, "unknown"), "GIT_AUTHOR_EMAIL=" + a.Email, "GIT_AUTHOR_DATE=" + a.Date}
}

// Message is what a new commit says. The zero Author stands for the user.
type Message struct {
	Text   string
	Author Author
}

// NewCommit is a commit that is made without a working tree or an index.
type NewCommit struct {
	Tree, Parent      object.ID
	Author, Committer Ident
	Message           string
	Signature         string // Armoured, of the text without it. It may be "".
}

// Ident is a person and a time, as a commit's header has them.
type Ident string

// NewIdent leaves out what would break the header. The time keeps its zone.
func NewIdent(name, email string, when time.Time) Ident {
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "")
	return Ident(fmt.Sprintf("%s <%s>", plain.Replace(name), plain.Replace(email))).at(when)
}

// person returns the name and the address.
func (i Ident) person() string { return string(i[:strings.LastIndexByte(string(i), '>')+1]) }

// at returns the same person at another time.
func (i Ident) at(when time.Time) Ident {
	return Ident(fmt.Sprintf("%s %d %s", i.person(), when.Unix(), when.Format("-0700")))
}

// Text returns the commit as git stores it.
func (c *NewCommit) Text() string {
	header := fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %s\n", c.Tree, c.Parent, c.Author, c.Committer)
	if c.Signature != "" {
		key := "gpgsig"
		if object.FormatOf(c.Tree) == object.SHA256 {
			key = "gpgsig-sha256"
		}
		header += key + " " + strings.ReplaceAll(c.Signature, "\n", "\n ") + "\n"
	}
	return header + "\n" + c.Message
}

// Unsigned returns a commit's text without its signature.
func Unsigned(text string) string {
	header, message, _ := strings.Cut(text, "\n\n")
	return regexp.MustCompile(`\ngpgsig(-sha256)? .*(\n .*)*`).ReplaceAllString(header, "") + "\n\n" + message
}

// CommitText returns a commit as git stores it.
func (r *Repo) CommitText(id object.ID) (string, error) {
	text, err := r.read("commit", id, object.MaxContent)
	return string(text), err
}

// StoreCommit writes a commit whose tree the repository holds. No ref moves.
func (r *Repo) StoreCommit(c *NewCommit) (history.Commit, error) {
	text := []byte(c.Text())
	if err := r.storeObjects("commit", [][]byte{text}); err != nil {
		return history.Commit{}, err
	}
	return r.Commit(r.Format.Sum("commit", text))
}

// StoreSnapshot writes the blobs and trees that some edits made in memory. The
// trees are the snapshot's own bytes, so what is stored is what was judged.
func (r *Repo) StoreSnapshot(edited object.Snapshot, edits []object.Edit) error {
	if err := r.inScratchFolder(func(scratch string) error { return r.vetPaths(scratch, edits) }); err != nil {
		return err
	}
	if err := r.StoreBlobs(edited.Store, edits); err != nil {
		return err
	}
	return r.storeTrees(edited)
}

func (r *Repo) inScratchFolder(work func(folder string) error) error {
	folder, err := os.MkdirTemp(r.GitDir, "snapshot-")
	if err != nil {
		return err
	}
	return errors.Join(work(folder), os.RemoveAll(folder))
}

// storeObjects writes trees or commits, in the order given.
func (r *Repo) storeObjects(kind string, contents [][]byte) error {
	if len(contents) == 0 {
		return nil
	}
	return r.inScratchFolder(func(scratch string) error {
		ids := make([]string, len(contents))
		for i, content := range contents {
			ids[i] = r.Format.Sum(kind, content).String()
			if err := os.WriteFile(filepath.Join(scratch, ids[i]), content, 0o600); err != nil {
				return err
			}
		}
		store := r.git("hash-object", "-t", kind, "-w", "--no-filters", "--stdin-paths").with("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+scratch)
		store.dir = scratch
		stored, err := store.input(strings.Join(ids, "\n") + "\n").output()
		if err == nil && !slices.Equal(strings.Fields(stored), ids) {
			err = fmt.Errorf("git stored other %ss than the planned ones", kind)
		}
		return err
	})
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

// storeTrees writes each tree of some snapshots that the repository lacks.
func (r *Repo) storeTrees(snapshots ...object.Snapshot) error {
	var all [][]byte
	seen := map[object.ID]bool{}
	for _, snapshot := range snapshots {
		trees, err := r.newTrees(snapshot, snapshot.Root, seen)
		if err != nil {
			return err
		}
		all = append(all, trees...)
	}
	return r.storeObjects("tree", all)
}

// newTrees encodes the trees at and below one that are neither stored nor seen, children first.
func (r *Repo) newTrees(snapshot object.Snapshot, id object.ID, seen map[object.ID]bool) (trees [][]byte, err error) {
	if seen[id] {
		return nil, nil
	}
	seen[id] = true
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
			below, err := r.newTrees(snapshot, entry.Blob, seen)
			if err != nil {
				return nil, err
			}
			trees = append(trees, below...)
		}
	}
	if r.Format.Sum("tree", encoded) != id {
		return nil, fmt.Errorf("the planned tree %s does not hash to its id", id)
	}
	return append(trees, encoded), nil
}

// StoreBlobs copies the blobs of some files from another store into the
// repository. They pass as a stream, so their size does not matter.
func (r *Repo) StoreBlobs(source object.Store, files []object.Edit) error {
	return r.storeBlobs(source, files, 0)
}

// storeBlobs lets git store up to depth blobs in a row as deltas, each against the one before.
func (r *Repo) storeBlobs(source object.Store, files []object.Edit, depth int) error {
	if len(files) == 0 {
		return nil
	}
	// The repository's own reader also sees scratch objects, which git does not.
	durable := odb.Open(r.Format, filepath.Join(r.commonDir, "objects"))
	defer durable.Close()
	var missing []object.Edit
	var ids []object.ID
	seen := map[object.ID]bool{}
	for _, edit := range files {
		if id := edit.File.Blob; edit.File.Exists() && edit.File.Mode != object.Submodule && !seen[id] && !durable.Has(id) {
			seen[id] = true
			missing, ids = append(missing, edit), append(ids, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := source.Fetch(ids); err != nil {
		return err
	}
	return r.fastImport(depth, func(out *bufio.Writer) error { return feedBlobs(out, source, missing) })
}

// fastImport stores what feed writes in the language of git fast-import. After an error of feed's, no ref moves.
func (r *Repo) fastImport(depth int, feed func(*bufio.Writer) error) error {
	r.removeStaleKeepFiles()
	reader, writer := io.Pipe()
	fed := make(chan error, 1)
	go func() {
		out := bufio.NewWriterSize(writer, 1<<16)
		err := feed(out)
		if err == nil {
			fmt.Fprintln(out, "done")
			err = out.Flush()
		}
		fed <- errors.Join(err, writer.Close())
	}()
	// The pack stays a pack: to unpack it, git would hold each blob in memory.
	load := r.git("fast-import", "--quiet", "--done", "--depth="+strconv.Itoa(depth), "--big-file-threshold=8m").
		set("pack.compression", "1").set("fastimport.unpackLimit", "0").set("core.hooksPath", os.DevNull).set("core.ignoreCase", "false")
	load.stdin = reader
	err := load.run()
	_ = reader.Close() // It unblocks the feeder if git has gone.
	if feedErr := <-fed; feedErr != nil && !errors.Is(feedErr, io.ErrClosedPipe) {
		return feedErr
	}
	r.objects.Rescan()
	return err
}

// removeStaleKeepFiles clears up after a fast-import that was killed as it named its pack.
// The same blobs make the same name again, and git refuses one that has a .keep file.
func (r *Repo) removeStaleKeepFiles() {
	folder := filepath.Join(r.commonDir, "objects", "pack")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		pack, isKeep := strings.CutSuffix(filepath.Join(folder, entry.Name()), ".keep")
		if !isKeep || exists(pack+".idx") {
			continue
		}
		if by, err := os.ReadFile(pack + ".keep"); err == nil && strings.HasPrefix("fast-import", string(by)) { //nolint:gocritic // The kill may have cut the word short.
			_ = os.Remove(pack + ".keep") // If it stays, git names it.
		}
	}
}

func feedBlobs(out io.Writer, source object.Store, files []object.Edit) error {
	for _, edit := range files {
		content, size, err := source.Open(edit.File.Blob)
		if err == nil {
			fmt.Fprintf(out, "blob\ndata %d\n", size)
			_, err = io.Copy(out, content)
			err = errors.Join(err, content.Close())
		}
		if err != nil {
			return fmt.Errorf("copying %s: %w", quote.Path(edit.Path), err)
		}
	}
	return nil
}

// Operation names the merge, rebase or the like that the repository is in the middle of, or returns "".
func (r *Repo) Operation() string {
	for file, name := range map[string]string{"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"} {
		if exists(filepath.Join(r.GitDir, file)) {
			return name
		}
	}
	return ""
}

// Run runs git in a folder, for the demo, which builds repositories as a person would.
func Run(ctx context.Context, dir string, args ...string) error {
	return (&command{ctx: ctx, dir: dir, args: args}).run()
}

// Author returns the user's name and address, as git would put them in a commit.
func (r *Repo) Author() (string, error) {
	ident, err := r.git("var", "GIT_AUTHOR_IDENT").line()
	return Ident(ident).person(), err
}

// RefLocks returns the lock files that a commit on the current branch takes.
func (r *Repo) RefLocks() ([]string, error) {
	branch, err := r.Branch()
	locks := []string{filepath.Join(r.GitDir, "HEAD.lock"), filepath.Join(r.GitDir, "AUTO_MERGE.lock"), filepath.Join(r.commonDir, "packed-refs.lock"),
		filepath.Join(r.commonDir, "reftable", "tables.list.lock"), filepath.Join(r.GitDir, "MERGE_RR.lock")}
	if branch != "" {
		locks = append(locks, filepath.Join(r.commonDir, branch+".lock"))
	}
	return locks, err
}
