package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// This file makes a Repo a [history.History].

// Log lists commits, newest first. It is the one reader of git log.
func (r *Repo) Log(q history.Query) ([]*history.Commit, error) {
	var revisions strings.Builder
	for _, id := range slices.Concat(q.From, q.Including) {
		if !id.IsZero() { // That is HEAD on a branch without commits.
			fmt.Fprintln(&revisions, id)
		}
	}
	if revisions.Len() == 0 {
		return nil, nil
	}
	for _, id := range q.Not {
		fmt.Fprintf(&revisions, "^%s\n", id)
	}
	boundary, err := r.boundary(q)
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	log := r.git(logArguments(q)...).set("log.follow", "false").set("log.showRoot", "true")
	out, err := log.input(revisions.String() + boundary).output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	return parseLog(out, object.Snapshot{Store: r, Format: r.Format}), nil
}

func logArguments(q history.Query) []string {
	// Each of these turns off something that a user's config could add to the output.
	args := []string{"log", "--stdin", "-z", "--encoding=UTF-8",
		"--no-show-signature", "--no-notes", "--no-renames", "--no-mailmap", "--no-color", "--no-relative", "--ignore-submodules=none"}
	const header = "--format=%H %T %ct %P%x00%an%x00%ae%x00%s%x00"
	if q.Messages {
		args = append(args, header+"%aI%x00%B")
	} else {
		args = append(args, header+"%x00")
	}
	merges := "combined"
	switch q.Walk {
	case history.Simplified:
	case history.FullHistory:
		args = append(args, "--full-history")
	case history.FirstParents:
		args, merges = append(args, "--first-parent"), "first-parent"
	case history.EveryCommit:
		args, merges = append(args, "--full-history", "--sparse"), "first-parent"
	case history.NoWalk:
		args = append(args, "--no-walk=unsorted")
	}
	switch q.Order {
	case history.ByDate:
	case history.ChildrenFirst:
		args = append(args, "--date-order")
	case history.Topological:
		args = append(args, "--topo-order")
	}
	if q.Changes {
		args = append(args, "--raw", "--no-abbrev", "--diff-merges="+merges)
	}
	if q.Grep != "" {
		args = append(args, "--extended-regexp", "--grep="+q.Grep)
	}
	if !q.Since.IsZero() {
		args = append(args, "--max-age="+strconv.FormatInt(max(q.Since.Unix(), 0), 10))
	}
	if q.Limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(q.Limit))
	}
	return append(args, pathspecs(q.Paths)...)
}

// boundary returns the revision that ends a listing where the ancestors of Including and After meet, or "".
func (r *Repo) boundary(q history.Query) (string, error) {
	oldest, err := r.notAhead(q)
	switch {
	case err != nil:
		return "", err
	case q.After.IsZero():
	case len(oldest) == 0:
		return "^" + q.After.String() + "\n", nil
	default:
		oldest = slices.Insert(oldest, 0, q.After)
	}
	var base object.ID
	for batch := range slices.Chunk(oldest, MaxPathspecs) {
		args := []string{"merge-base", "--octopus"}
		for _, id := range append(batch, base) {
			if !id.IsZero() {
				args = append(args, id.String())
			}
		}
		out, err := r.git(args...).line()
		if exitedWith(err, 1) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		base, _ = object.ParseID(out)
	}
	switch {
	case base.IsZero():
		return "", nil
	case slices.Contains(q.Including, base):
		return base.String() + "^!\n", nil // The commit, and none of its parents.
	}
	return "^" + base.String() + "\n", nil
}

// notAhead returns those of Including that do not lie between After and From. The others are listed anyway, and
// their branches may begin years earlier, or at another root, which would bring all of history into the listing.
func (r *Repo) notAhead(q history.Query) ([]object.ID, error) {
	if q.After.IsZero() || len(q.Including) == 0 || slices.Equal(q.From, []object.ID{q.After}) {
		return slices.Clone(q.Including), nil
	}
	args := []string{"rev-list", "^" + q.After.String()}
	for _, id := range q.From {
		args = append(args, id.String())
	}
	out, err := r.git(append(args, "--")...).output()
	isAhead := map[object.ID]bool{}
	for word := range strings.FieldsSeq(out) {
		id, _ := object.ParseID(word)
		isAhead[id] = true
	}
	return slices.DeleteFunc(slices.Clone(q.Including), func(id object.ID) bool { return isAhead[id] }), err
}

// parseLog reads items that each end in NUL. A commit is "ID TREE TIME PARENT..." and five texts. After it, each
// change is a raw diff line and a path. Texts and paths are taken by position, so none can pass for a commit.
func parseLog(out string, files object.Snapshot) (commits []*history.Commit) {
	next := func() (item string) {
		item, out, _ = strings.Cut(out, "\x00")
		return item
	}
	// Texts are copied, or they would keep all of the output alive.
	copies := map[string]string{}
	nextName := func() string {
		name := next()
		if _, isCopied := copies[name]; !isCopied {
			copied := strings.Clone(name)
			copies[copied] = copied
		}
		return copies[name]
	}
	for out != "" {
		item := strings.TrimPrefix(next(), "\n")
		cells := strings.Fields(strings.TrimLeft(item, ":"))
		if !strings.HasPrefix(item, ":") {
			if c := parseCommit(cells, files); c != nil {
				c.Author, c.Email, c.Subject, c.AuthorDate, c.Message = nextName(), nextName(), strings.Clone(next()), nextName(), strings.Clone(next())
				commits = append(commits, c)
			}
			continue
		}
		// There is a colon for each parent. Then come the modes in the parents and in the commit, then their ids.
		parents := len(item) - len(strings.TrimLeft(item, ":"))
		path := nextName()
		if len(commits) > 0 && len(cells) >= 2*(parents+1) && path != "" {
			c, modes, ids := commits[len(commits)-1], cells[:parents+1], cells[parents+1:]
			change := history.Change{Commit: c, Path: path, Before: listedFile(modes[0], ids[0]), After: listedFile(modes[parents], ids[parents])}
			c.Changes = append(c.Changes, change)
		}
	}
	return commits
}

// parseCommit returns nil for an item that starts no commit, such as the empty one before a merge's changes.
func parseCommit(cells []string, files object.Snapshot) *history.Commit {
	if len(cells) < 2 {
		return nil
	}
	id, isCommit := object.ParseID(cells[0])
	tree, isTree := object.ParseID(cells[1])
	if !isCommit || !isTree {
		return nil
	}
	files.Root = tree
	c := &history.Commit{ID: id, Snapshot: files, Date: time.Unix(0, 0).UTC()}
	// Git prints no time for a commit with a bad date.
	for _, cell := range cells[2:] {
		if parent, isParent := object.ParseID(cell); isParent {
			c.Parents = append(c.Parents, parent)
		} else if seconds, err := strconv.ParseInt(cell, 10, 64); err == nil {
			c.Date = time.Unix(seconds, 0).UTC()
		}
	}
	return c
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

// Reach has nothing to do in a repository on disk.
func (r *Repo) Reach(object.ID) error { return nil }

// IsShallow reports whether the repository lacks part of its history.
func (r *Repo) IsShallow() bool { return exists(r.commonDir + "/shallow") }

// MayHold is false only if no commit has a blob. A partial clone cannot tell.
func (r *Repo) MayHold(blob object.ID) bool { return r.promisor != "" || r.Has(blob) }

// Everything returns the ids of all branches and tags.
func (r *Repo) Everything() ([]object.ID, error) {
	out, err := r.git("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes", "refs/tags").output()
	if err != nil {
		return nil, err
	}
	var ids []object.ID
	for word := range strings.FieldsSeq(out) {
		if id, ok := object.ParseID(word); ok {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// NewestShared returns the newest commits in a head's history that another repository holds too.
// Each is the head, or a parent of a commit that the other lacks.
func (r *Repo) NewestShared(head object.ID, otherHolds func(object.ID) bool) (shared []object.ID, err error) {
	// This goes through all of our history, and rev-list need not read the commits' texts.
	out, err := r.git("rev-list", "--topo-order", "--parents", head.String(), "--").output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	belowShared := map[string]bool{}
	for line := range strings.Lines(out) {
		commit, parents, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !belowShared[commit] {
			id, _ := object.ParseID(commit)
			if !otherHolds(id) {
				continue
			}
			shared = append(shared, id)
		}
		delete(belowShared, commit)
		for parent := range strings.FieldsSeq(parents) {
			belowShared[parent] = true
		}
	}
	return shared, nil
}
