package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Change is a path at which the index or the working tree differs from HEAD.
type Change struct {
	Path     string
	Head     object.File
	Index    object.File
	Unstaged bool // The working tree differs from the index.
	Deleted  bool // It is tracked, but the working tree has no file there.
	Unmerged bool
	Stages   *Stages // Of an unmerged path, in a Status.
}

// Status is how the index and the working tree differ from HEAD.
type Status struct {
	Changes []Change
	Ignored []string // Files, and folders with a slash at the end.
}

// Status lists the changes in some folders, and writes nothing.
func (r *Repo) Status(folders []string) (Status, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"}
	out, err := r.withinLimit(r.git(append(args, pathspecs(folders)...)...).with("GIT_OPTIONAL_LOCKS=0"), folders)
	if err != nil {
		return Status{}, fmt.Errorf("reading the working tree of %s: %w", r, err)
	}
	return parseStatus(out)
}

// withinLimit runs a git that compares folders of HEAD with the index. Git would
// expand an endless tree until memory ran out, so a slow one has the paths counted beside it.
func (r *Repo) withinLimit(compare *command, folders []string) (string, error) {
	ctx, stop := context.WithCancelCause(compare.ctx)
	counted := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		defer close(counted)
		head, _ := r.Head() // Git reports one that cannot be read.
		for _, folder := range folders {
			walker := object.Walk(head.Snapshot, folder, folder, func(string) bool { return ctx.Err() == nil })
			if err := walker.Drain(); errors.Is(err, object.ErrTooManyPaths) {
				stop(err)
			}
		}
	})
	compare.ctx = ctx
	out, err := compare.output()
	stop(nil)
	if !timer.Stop() {
		<-counted
	}
	return out, err
}

func parseStatus(out string) (Status, error) {
	var status Status
	position := map[string]int{}
	for _, line := range fields(out) {
		kind, rest, _ := strings.Cut(line, " ")
		var change Change
		switch parts := strings.SplitN(rest, " ", 8); {
		case kind == "#":
			continue
		case kind == "!":
			status.Ignored = append(status.Ignored, rest)
			continue
		case kind == "?":
			change = Change{Path: strings.TrimSuffix(rest, "/"), Unstaged: true}
			if i, removedFromIndex := position[change.Path]; removedFromIndex {
				status.Changes[i].Unstaged = true
				continue
			}
		case kind == "1" && len(parts) == 8 && len(parts[0]) == 2:
			change = Change{Path: parts[7], Head: listedFile(parts[2], parts[5]), Index: listedFile(parts[3], parts[6]),
				Unstaged: parts[0][1] != '.', Deleted: parts[0][1] == 'D'}
		case kind == "u" && strings.Count(rest, " ") >= 9:
			parts = strings.SplitN(rest, " ", 10)
			change = Change{Path: parts[9], Index: listedFile(parts[3], parts[7]), Unstaged: true, Unmerged: true, Deleted: parts[5] == "000000"}
			change.Stages = &Stages{listedFile(parts[2], parts[6]), change.Index, listedFile(parts[4], parts[8])}
		default:
			return Status{}, fmt.Errorf("git status printed a line that driftgate does not know: %s", quote.Line(line))
		}
		position[change.Path] = len(status.Changes)
		status.Changes = append(status.Changes, change)
	}
	return status, nil
}

// listedFile reads a mode and an id as git lists them, with zeros for an absent file.
func listedFile(mode, id string) object.File {
	parsed, present := object.ParseMode(mode)
	if blob, ok := object.ParseID(id); ok && present {
		return object.File{Blob: blob, Mode: parsed}
	}
	return object.File{}
}

// Staged lists the paths at which the index differs from a commit.
func (r *Repo) Staged(head history.Commit) ([]Change, error) {
	tree := head.Root
	if tree.IsZero() {
		tree = r.Format.Sum("tree", nil)
	}
	compare := r.git("diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none", tree.String(), "--")
	out, err := r.withinLimit(compare, []string{""})
	if err != nil {
		return nil, fmt.Errorf("reading the index of %s: %w", r, err)
	}
	return parseRawDiff(out)
}

func parseRawDiff(out string) ([]Change, error) {
	var changes []Change
	for items := fields(out); len(items) > 0; items = items[2:] {
		parts := strings.Fields(strings.TrimPrefix(items[0], ":"))
		if len(items) < 2 || len(parts) != 5 {
			return nil, fmt.Errorf("git diff-index printed a line that driftgate does not know: %s", quote.Line(items[0]))
		}
		changes = append(changes, Change{Path: items[1], Head: listedFile(parts[0], parts[2]), Index: listedFile(parts[1], parts[3]), Unmerged: parts[4] == "U"})
	}
	return changes, nil
}

// AsAdded returns, for each change, the file that git add would store. It runs
// git's own conversions against a scratch index and object folder, so the
// repository is not written to; the new blobs can be read until it is closed.
func (r *Repo) AsAdded(changes []Change) ([]object.Edit, error) {
	var edits []object.Edit
	var onDisk []Change
	for _, change := range changes {
		switch {
		case change.Deleted:
			edits = append(edits, object.Edit{Path: change.Path})
		case change.Unstaged:
			onDisk = append(onDisk, change)
		default:
			edits = append(edits, object.Edit{Path: change.Path, File: change.Index})
		}
	}
	if len(onDisk) == 0 {
		return edits, nil
	}
	scratch, err := TempFolder("driftgate-")
	if err != nil {
		return nil, err
	}
	r.fetching.Lock()
	r.cleanup = append(r.cleanup, scratch)
	r.fetching.Unlock()
	objects := filepath.Join(scratch, "objects")
	if err := errors.Join(os.MkdirAll(filepath.Join(objects, "info"), 0o700),
		os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(quote.Always(filepath.Join(r.commonDir, "objects"))+"\n"), 0o600)); err != nil {
		return nil, err
	}
	index := Index{repo: r, path: filepath.Join(scratch, "index"), env: []string{"GIT_OBJECT_DIRECTORY=" + objects}}
	files, err := index.Add(onDisk)
	if err != nil {
		return nil, fmt.Errorf("reading the working tree of %s: %w", r, err)
	}
	r.objects.AddFolder(objects)
	for _, change := range onDisk {
		edits = append(edits, object.Edit{Path: change.Path, File: files[change.Path]})
	}
	return edits, nil
}

// TempFolder makes a folder in the system's temporary one. Its error names the variable to mend.
func TempFolder(prefix string) (string, error) {
	folder, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", fmt.Errorf("no temporary directory can be made (%w); set TMPDIR to a directory that exists and can be written", err)
	}
	return folder, nil
}
