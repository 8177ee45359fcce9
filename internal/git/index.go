package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Index is an index file of our own. Git never gets to lock the real one on our
// behalf, so a git that is killed leaves nothing that blocks the repository.
type Index struct {
	repo *Repo
	path string
	env  []string
}

// ScratchIndex returns an empty index at path, whose files are in worktree.
func (r *Repo) ScratchIndex(path, worktree string) *Index {
	return &Index{repo: r, path: path, env: []string{"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + worktree}}
}

// CopyIndex returns a copy at path of the repository's index.
func (r *Repo) CopyIndex(path string) (*Index, error) {
	source, err := os.Open(r.indexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return &Index{repo: r, path: path}, nil
	}
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o200)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(target, source)
	// Git distrusts entries as new as the index. A newer copy would make it trust them, and miss an edit.
	return &Index{repo: r, path: path}, errors.Join(err, target.Close(), os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// IndexFile returns the path of the repository's index.
func (r *Repo) IndexFile() string { return r.indexFile }

// Path returns where the index is.
func (x *Index) Path() string { return x.path }

func (x *Index) git(args ...string) *command {
	c := x.repo.git(args...).with(x.env...).with("GIT_INDEX_FILE=" + x.path)
	// Git then hashes a large file as a stream, and does not compress what it is not going to keep.
	c.set("core.bigFileThreshold", "32m").set("pack.compression", "0")
	if len(x.env) == 0 {
		return c
	}
	for _, variable := range x.env {
		if worktree, ok := strings.CutPrefix(variable, "GIT_WORK_TREE="); ok {
			c.dir = worktree
		}
	}
	// A staged file's path is longer than its own, and so may pass Windows's limit of 260 characters.
	c.set("core.longPaths", "true")
	// An index of a few files must not be taken for the repository's.
	return c.set("core.splitIndex", "false").set("core.sparseCheckout", "false").set("index.sparse", "false").set("core.ignoreStat", "false").
		set("core.fsmonitor", "false").set("core.hooksPath", os.DevNull).set("core.safecrlf", "false").set("core.looseCompression", "0").set("core.fsync", "none")
}

// Set puts files into the index, and takes absent ones out. Those go first, since a file may take a directory's place.
func (x *Index) Set(edits []object.Edit) error {
	var removals, files strings.Builder
	for _, edit := range edits {
		if edit.File.Exists() {
			files.WriteString(edit.File.Mode.String() + " " + edit.File.Blob.String() + "\t" + edit.Path + "\x00")
		} else {
			removals.WriteString(x.removal(edit.Path))
		}
	}
	return x.update(removals.String() + files.String())
}

// update takes the lines of git update-index --index-info.
func (x *Index) update(lines string) error {
	if lines == "" {
		return nil
	}
	return x.git("update-index", "-z", "--index-info").input(lines).run()
}

// removal returns the line for update that takes a path out, with all its stages.
func (x *Index) removal(path string) string {
	return "0 " + strings.Repeat("00", int(x.repo.Format)) + "\t" + path + "\x00"
}

// Files returns what the index holds.
func (x *Index) Files() (map[string]object.File, error) {
	out, err := x.git("ls-files", "--stage", "-z").output()
	files := map[string]object.File{}
	for _, entry := range indexEntries(out) {
		files[entry.Path] = entry.File
	}
	return files, err
}

// indexEntry is a line of git ls-files. Its stage is 0, or 1 to 3 for a side of a conflict.
type indexEntry struct {
	object.Edit
	stage int
}

func indexEntries(out string) (entries []indexEntry) {
	for _, line := range fields(out) {
		about, path, _ := strings.Cut(line, "\t")
		if cells := strings.Fields(about); len(cells) == 3 {
			stage := slices.Index([]string{"1", "2", "3"}, cells[2]) + 1
			entries = append(entries, indexEntry{object.Edit{Path: path, File: listedFile(cells[0], cells[1])}, stage})
		}
	}
	return entries
}

// conflictsIn gathers the sides of each conflict that git ls-files has listed.
func conflictsIn(out string) map[string]Stages {
	conflicts := map[string]Stages{}
	for _, entry := range indexEntries(out) {
		if entry.stage > 0 {
			stages := conflicts[entry.Path]
			stages[entry.stage-1] = entry.File
			conflicts[entry.Path] = stages
		}
	}
	return conflicts
}

// Add stores the working tree's side of some changes, and returns what the index then holds. It
// starts from their real entries, which decide the mode under core.fileMode=false
// and the line endings under text=auto.
func (x *Index) Add(changes []Change) (map[string]object.File, error) {
	var entries []object.Edit
	var paths strings.Builder
	for _, change := range changes {
		if change.Index.Exists() {
			entries = append(entries, object.Edit{Path: change.Path, File: change.Index})
		}
		paths.WriteString(change.Path + "\x00")
	}
	if err := x.Set(entries); err != nil {
		return nil, err
	}
	if err := x.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin").input(paths.String()).run(); err != nil {
		return nil, err
	}
	return x.Files()
}

// Converted returns those of the paths that git may not write to disk exactly as they are named and stored.
func (x *Index) Converted(paths []string) (map[string]bool, error) {
	settings, err := x.repo.git("config", "--type=bool-or-str", "--get-regexp", `^core\.(autocrlf|ignorecase|precomposeunicode)$`).output()
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	if strings.Count(settings, "\n") == strings.Count(settings, " false\n") {
		return x.withAttribute(paths, append([]string{"text", "eol", "crlf"}, rewritingAttributes...))
	}
	converted := map[string]bool{}
	for _, path := range paths {
		converted[path] = true
	}
	return converted, nil
}

// rewritingAttributes make git change more of a file than its line endings.
var rewritingAttributes = []string{"filter", "ident", "working-tree-encoding"}

// withAttribute returns those of the paths that have one of some attributes.
func (x *Index) withAttribute(paths, attributes []string) (map[string]bool, error) {
	having := map[string]bool{}
	out, err := x.git("check-attr", "--all", "-z", "--stdin").inputPaths(paths).output()
	for items := fields(out); len(items) >= 3; items = items[3:] {
		if items[2] != "unset" && slices.Contains(attributes, items[1]) {
			having[items[0]] = true
		}
	}
	return having, err
}

// StoresAsIs reports whether git is sure to store some files unchanged, were they checked out and added again.
// It tells without writing them, and so says no to a file that only that could prove.
func (r *Repo) StoresAsIs(source object.Snapshot, files []object.Edit) (bool, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(edit object.Edit) bool { return !edit.File.Exists() })
	paths := make([]string, len(files))
	for i, edit := range files {
		paths[i] = edit.Path
	}
	index := &Index{repo: r, path: r.indexFile} // It is only read.
	converted, err := index.Converted(paths)
	if err != nil || len(converted) == 0 {
		return err == nil, err
	}
	if rewritten, err := index.withAttribute(paths, rewritingAttributes); err != nil || len(rewritten) > 0 {
		return false, err
	}
	for _, edit := range files {
		if !converted[edit.Path] {
			continue
		}
		if content, err := source.Content(edit.File); err != nil || slices.Contains(content, '\r') {
			return false, err
		}
	}
	return true, nil
}

// Checkout writes files of the index into its working tree, through the user's attributes and filters.
func (x *Index) Checkout(paths []string) error {
	return x.git("checkout-index", "--force", "-z", "--stdin").inputPaths(paths).run()
}

// Rehash returns what git add would store for files that the index holds, and stores nothing.
func (x *Index) Rehash(paths []string) (map[string]object.File, error) {
	if err := x.git("update-index", "--info-only", "--remove", "-z", "--stdin").inputPaths(paths).run(); err != nil {
		return nil, err
	}
	return x.Files()
}

// Refresh notes the state of the files on disk, so that git need not read them again.
func (x *Index) Refresh() error {
	return x.git("update-index", "-q", "--unmerged", "--ignore-missing", "--ignore-submodules", "--refresh").run()
}

// Commit commits the index with the user's identity, signing and hooks, whose words go to messages.
func (x *Index) Commit(message Message, messages io.Writer) error {
	commit := x.git("commit", "--quiet", "--cleanup=whitespace", "--file=-").input(message.Text).set("i18n.commitEncoding", "UTF-8").
		set("gc.auto", "0").set("maintenance.auto", "false").with(message.Author.environment()...)
	commit.progress = messages
	if err := commit.run(); err != nil {
		return fmt.Errorf("the commit failed (%w)", err)
	}
	return nil
}

// Stages returns a path's versions in the merge base, on our side and on theirs. All are absent unless it is unmerged.
func (r *Repo) Stages(path string) (Stages, error) {
	out, err := r.git(append([]string{"ls-files", "--unmerged", "-z"}, pathspecs([]string{path})...)...).output()
	return conflictsIn(out)[path], err
}

// MarkResolved stages a file as it is on disk.
func (r *Repo) MarkResolved(path string) error {
	return r.git(append([]string{"add", "--force"}, pathspecs([]string{path})...)...).run()
}

// Stages is the base, our side and their side of a conflict, as the index numbers them from 1.
type Stages [3]object.File

// SetUnmerged puts conflicts in place of whatever the index holds at their paths.
func (x *Index) SetUnmerged(conflicts map[string]Stages) error {
	var lines strings.Builder
	for _, path := range slices.Sorted(maps.Keys(conflicts)) {
		lines.WriteString(x.removal(path))
		for i, file := range conflicts[path] {
			if file.Exists() {
				fmt.Fprintf(&lines, "%s %s %d\t%s\x00", file.Mode, file.Blob, i+1, path)
			}
		}
	}
	return x.update(lines.String())
}

// ForgetResolved drops what [Repo.Resolved] reads.
func (x *Index) ForgetResolved() error { return x.git("update-index", "--clear-resolve-undo").run() }

// Resolved returns the conflicts that the index held until something was staged in their place.
func (r *Repo) Resolved() (map[string]Stages, error) {
	out, err := r.git("ls-files", "--resolve-undo", "--full-name", "-z", "--", ":/").output()
	return conflictsIn(out), err
}

// ConflictStyle returns the user's merge.conflictStyle, or "".
func (r *Repo) ConflictStyle() (string, error) {
	return r.git("config", "--default=", "--get", "merge.conflictStyle").line()
}

// MarkerSize returns a path's attribute conflict-marker-size, or 0 if it has none that makes sense.
func (r *Repo) MarkerSize(path string) (int, error) {
	const largest = 1 << 12
	out, err := r.git("check-attr", "-z", "conflict-marker-size", "--", path).output()
	items := fields(out)
	if len(items) < 3 {
		return 0, err
	}
	if size, _ := strconv.Atoi(items[2]); size <= largest {
		return size, err
	}
	return 0, err
}

// Rerere runs git rerere, which does nothing unless the user has turned it on. It never stages what it resolves.
func (r *Repo) Rerere(args ...string) error {
	return r.git(append([]string{"rerere"}, args...)...).set("rerere.autoUpdate", "false").run()
}
