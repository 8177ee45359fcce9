package git

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/object"
)

// LogEntry is a commit in a listing of history.
type LogEntry struct {
	ID, Tree object.ID
	Parents  []object.ID
	Date     time.Time // The committer's.
	Author   string
	Email    string
	Subject  string
	Paths    []string // The files that it changed, if the query asked.
}

// LogQuery selects commits.
type LogQuery struct {
	From, Not   []object.ID
	Paths       []string // Only commits that change these files or folders.
	FirstParent bool
	FullHistory bool // Also the side branches whose changes a merge dropped.
	ListPaths   bool // A merge lists only the files that differ from every parent.
	Ordered     bool // No commit comes before its children, whatever the dates.
	Since       time.Time
	Limit       int
}

// Log lists commits, newest first.
func (r *Repo) Log(q LogQuery) ([]LogEntry, error) {
	// A commit's fields come first, marked by an empty one, which no path is.
	args := []string{"log", "--stdin", "-z", "--format=%x00%H%x00%T %P%x00%ct%x00%an%x00%ae%x00%s", "--encoding=UTF-8",
		"--no-show-signature", "--no-notes", "--no-renames", "--no-mailmap", "--no-color", "--no-relative", "--ignore-submodules=none"}
	for flag, set := range map[string]bool{"--first-parent": q.FirstParent, "--full-history": q.FullHistory, "--topo-order": q.Ordered, "--name-only": q.ListPaths,
		"--diff-merges=combined": q.ListPaths && !q.FirstParent, "--max-count=" + strconv.Itoa(q.Limit): q.Limit > 0,
		"--max-age=" + strconv.FormatInt(q.Since.Unix(), 10): !q.Since.IsZero()} {
		if set {
			args = append(args, flag)
		}
	}
	if len(q.From) == 0 {
		return nil, nil
	}
	var revisions strings.Builder
	for _, id := range q.From {
		fmt.Fprintln(&revisions, id)
	}
	for _, id := range q.Not {
		fmt.Fprintf(&revisions, "^%s\n", id)
	}
	out, err := r.git(append(args, pathspecs(q.Paths)...)...).set("log.follow", "false").set("log.showRoot", "true").input(revisions.String()).output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	return parseLog(fields(out)), nil
}

func parseLog(items []string) (entries []LogEntry) {
	firstPath := false
	for ; len(items) > 0; items = items[1:] {
		if len(items) > 6 && items[0] == "" {
			id, isCommit := object.ParseID(items[1])
			treeID, parents, _ := strings.Cut(items[2], " ")
			tree, isTree := object.ParseID(treeID)
			if seconds, _ := strconv.ParseInt(items[3], 10, 64); isCommit && isTree {
				entries = append(entries, LogEntry{ID: id, Tree: tree, Parents: parseIDs(parents), Date: time.Unix(seconds, 0).UTC(), Author: items[4], Email: items[5], Subject: items[6]})
				items, firstPath = items[6:], true
			}
			continue
		}
		path := items[0]
		if firstPath {
			path, firstPath = strings.TrimPrefix(path, "\n"), false
		}
		if path != "" && len(entries) > 0 {
			last := &entries[len(entries)-1]
			last.Paths = append(last.Paths, path)
		}
	}
	return entries
}

func parseIDs(text string) (ids []object.ID) {
	for word := range strings.FieldsSeq(text) {
		if id, ok := object.ParseID(word); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// IsAncestor reports whether a commit is, or is in the history of, another.
func (r *Repo) IsAncestor(ancestor, descendant object.ID) (bool, error) {
	if ancestor == descendant {
		return true, nil
	}
	err := r.git("merge-base", "--is-ancestor", ancestor.String(), descendant.String()).run()
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// MergeBase returns the best common ancestor of two commits, or the zero ID if the repository holds none.
func (r *Repo) MergeBase(a, b object.ID) (object.ID, error) {
	out, err := r.git("merge-base", a.String(), b.String()).line()
	if exitedWith(err, 1) {
		err = nil
	}
	id, _ := object.ParseID(out)
	return id, err
}

// IsShallow reports whether the repository lacks part of its history.
func (r *Repo) IsShallow() bool { return exists(r.commonDir + "/shallow") }

// MayHold is false only if no commit has a blob. A partial clone cannot tell.
func (r *Repo) MayHold(blob object.ID) bool { return r.promisor != "" || r.Has(blob) }

// Everything returns the ids of all branches and tags.
func (r *Repo) Everything() (ids []object.ID, err error) {
	out, err := r.git("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes", "refs/tags").output()
	return parseIDs(out), err
}
