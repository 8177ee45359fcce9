package git

import (
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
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

// Description is what a commit says of itself.
type Description struct {
	ID      object.ID
	Parents []object.ID
	Subject string
	Message
}

// Describe reads commits, in the order given.
func (r *Repo) Describe(ids []object.ID) (all []Description, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var revisions strings.Builder
	for _, id := range ids {
		fmt.Fprintln(&revisions, id)
	}
	out, err := r.git("log", "--stdin", "--no-walk=unsorted", "-z", "--format=%H%x00%P%x00%an%x00%ae%x00%aI%x00%s%x00%B", "--encoding=UTF-8",
		"--no-show-signature", "--no-notes", "--no-mailmap", "--no-color").input(revisions.String()).output()
	if err != nil {
		return nil, fmt.Errorf("reading commits of %s: %w", r, err)
	}
	const perCommit = 7
	for items := strings.Split(out, "\x00"); len(items) >= perCommit; items = items[perCommit:] {
		d := Description{Subject: items[5], Message: Message{Text: items[6], Author: Author{items[2], items[3], items[4]}}}
		d.ID, _ = object.ParseID(items[0])
		for parent := range strings.FieldsSeq(items[1]) {
			id, _ := object.ParseID(parent)
			d.Parents = append(d.Parents, id)
		}
		all = append(all, d)
	}
	return all, nil
}

// Reach has nothing to do in a repository on disk.
func (r *Repo) Reach(object.ID) error { return nil }

// Reach fetches the history of a commit, if only tips were fetched so far.
func (rm *Remote) Reach(id object.ID) error {
	rm.deepen()
	_, err := rm.Commit(id)
	return err
}

// MessagesWith returns the messages that have a line which starts with a text, indented or not, in a commit's history. No commit comes before its children.
func (r *Repo) MessagesWith(start string, tip object.ID) ([]string, error) {
	if tip.IsZero() {
		return nil, nil
	}
	out, err := r.git("log", "-z", "--date-order", "--format=%B", "--encoding=UTF-8", "--no-show-signature", "--no-notes", "--basic-regexp", "--grep=^[[:space:]]*"+start, tip.String(), "--").output()
	return fields(out), err
}
