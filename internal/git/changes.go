package git

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/object"
)

// Revision is a commit with what it changed since its first parent.
type Revision struct {
	LogEntry
	Parents []object.ID
	Changes []FileChange
}

// RevisionQuery selects a stretch of history.
type RevisionQuery struct {
	From    []object.ID // It ends with these.
	Include []object.ID // It goes back far enough to hold these,
	After   object.ID   // and all that came after this one, if it is set.
	Paths   []string    // Only the changes to these files or folders are listed.
}

// Revisions lists every commit of a stretch of history, parents first. It reads no blob.
func (r *Repo) Revisions(q RevisionQuery) ([]Revision, error) {
	boundary, err := r.boundary(q)
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	var revisions strings.Builder
	for _, id := range slices.Concat(q.From, q.Include) {
		fmt.Fprintln(&revisions, id)
	}
	args := []string{"log", "--stdin", "-z", "--format=%H%x00%T%x00%P%x00%ct%x00%an%x00%ae%x00%s", "--encoding=UTF-8",
		"--no-show-signature", "--no-notes", "--no-renames", "--no-mailmap", "--no-color", "--no-relative", "--ignore-submodules=none",
		"--raw", "--no-abbrev", "--diff-merges=first-parent", "--full-history", "--sparse", "--topo-order", "--reverse"}
	log := r.git(append(args, pathspecs(q.Paths)...)...).set("log.follow", "false").set("log.showRoot", "true")
	out, err := log.input(revisions.String() + boundary).output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	return parseRevisions(strings.Split(out, "\x00")), nil
}

// boundary returns the line that keeps older commits out of a query's listing, if there are any.
func (r *Repo) boundary(q RevisionQuery) (string, error) {
	oldest := slices.Clone(q.Include)
	if !q.After.IsZero() {
		oldest = append(oldest, q.After)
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
		} else if err != nil {
			return "", err
		}
		base, _ = object.ParseID(out)
	}
	switch {
	case base.IsZero():
		return "", nil
	case slices.Contains(q.Include, base):
		return base.String() + "^!\n", nil
	}
	return "^" + base.String() + "\n", nil
}

func parseRevisions(items []string) (all []Revision) {
	const commitFields = 7
	for len(items) > 1 {
		id, isCommit := object.ParseID(items[0])
		raw, isChange := strings.CutPrefix(strings.TrimPrefix(items[0], "\n"), ":")
		switch cells := strings.Fields(raw); {
		case isCommit && len(items) >= commitFields:
			all, items = append(all, parseRevision(id, items)), items[commitFields:]
		case isChange && len(cells) >= 4 && len(all) > 0:
			last := &all[len(all)-1]
			change := FileChange{items[1], listedFile(cells[0], cells[2]), listedFile(cells[1], cells[3])}
			last.Changes, items = append(last.Changes, change), items[2:]
		default:
			items = items[1:]
		}
	}
	return all
}

func parseRevision(id object.ID, items []string) Revision {
	tree, _ := object.ParseID(items[1])
	seconds, _ := strconv.ParseInt(items[3], 10, 64)
	revision := Revision{LogEntry: LogEntry{ID: id, Tree: tree, Date: time.Unix(seconds, 0).UTC(), Author: items[4], Email: items[5], Subject: items[6]}}
	for text := range strings.FieldsSeq(items[2]) {
		if parent, ok := object.ParseID(text); ok {
			revision.Parents = append(revision.Parents, parent)
		}
	}
	return revision
}

// Messages returns, by commit, the messages in the history of from that match
// an extended regular expression, back to a time.
func (r *Repo) Messages(from object.ID, pattern string, since time.Time) (map[object.ID]string, error) {
	out, err := r.git("log", "-z", "--format=%H%x00%B", "--encoding=UTF-8", "--no-show-signature", "--no-notes", "--no-color",
		"--extended-regexp", "--grep="+pattern, "--max-age="+strconv.FormatInt(max(since.Unix(), 0), 10), from.String(), "--").output()
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", r, err)
	}
	messages := map[object.ID]string{}
	for items := strings.Split(out, "\x00"); len(items) > 1; items = items[2:] {
		if id, ok := object.ParseID(items[0]); ok {
			messages[id] = items[1]
		}
	}
	return messages, nil
}
