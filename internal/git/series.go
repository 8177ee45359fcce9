package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/internal/object"
)

// This file makes many commits at once, as git commit would make them one by one.

// commitHooks are the hooks that git runs for each commit.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-index-change", "reference-transaction"}

// CommitsPlainly reports whether git commit would neither run a hook nor sign.
func (r *Repo) CommitsPlainly() (bool, error) {
	settings, err := r.git("config", "--type=bool-or-str", "--get-regexp", `^(commit\.gpgsign|hook\..*\.event)$`).output()
	if err != nil && !exitedWith(err, 1) {
		return false, err
	}
	if strings.ReplaceAll(settings, "commit.gpgsign false\n", "") != "" {
		return false, nil
	}
	folder, err := r.git("rev-parse", "--git-path", "hooks/").output()
	if err != nil {
		return false, err
	}
	isThere := func(hook string) bool {
		path := from(from(r.folder(), strings.TrimSuffix(folder, "\n")), hook)
		return exists(path) || exists(path+".exe")
	}
	return !slices.ContainsFunc(commitHooks, isThere), nil
}

// PlannedCommit is a commit whose tree exists only in memory. Its message names its author.
type PlannedCommit struct {
	Tree    object.Snapshot
	Edits   []object.Edit // What made the tree from its parent's.
	Message Message
}

// StoreSeries writes commits, each on the one before, with the user as their committer. No ref moves.
// Source has the blobs of all their edits.
func (r *Repo) StoreSeries(parent object.ID, source object.Store, series []PlannedCommit) (ids []object.ID, err error) {
	var edits []object.Edit
	var trees []object.Snapshot
	for _, c := range series {
		edits, trees = append(edits, c.Edits...), append(trees, c.Tree)
	}
	// The versions of one file follow each other, so that each is stored as a small delta.
	slices.SortStableFunc(edits, func(a, b object.Edit) int { return strings.Compare(a.Path, b.Path) })
	const gitsOwnDepth = 50
	var texts [][]byte
	var group errgroup.Group
	group.Go(func() error { return r.storeBlobs(source, edits, gitsOwnDepth) })
	group.Go(func() (err error) {
		if texts, ids, err = r.commitTexts(parent, series); err != nil {
			return err
		}
		return r.storeTrees(trees...)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return ids, r.storeObjects("commit", texts)
}

// commitTexts asks git once how it writes each person, since it trims names by rules of its own.
func (r *Repo) commitTexts(parent object.ID, series []PlannedCommit) (texts [][]byte, ids []object.ID, err error) {
	committer, err := r.git("var", "GIT_COMMITTER_IDENT").line()
	if err != nil {
		return nil, nil, err
	}
	people := map[[2]string]string{}
	for _, c := range series {
		author := c.Message.Author
		person := [2]string{author.Name, author.Email}
		if people[person] == "" {
			if people[person], err = r.git("var", "GIT_AUTHOR_IDENT").with(author.environment()...).line(); err != nil {
				return nil, nil, err
			}
		}
		when, err := time.Parse(time.RFC3339, author.Date)
		if err != nil || when.Unix() < 0 {
			return nil, nil, fmt.Errorf("only git commit can read the date %q", author.Date)
		}
		commit := NewCommit{Tree: c.Tree.Root, Parent: parent, Author: Ident(people[person]).at(when), Committer: Ident(committer), Message: tidied(c.Message.Text)}
		text := []byte(commit.Text())
		if !utf8.Valid(text) {
			return nil, nil, errors.New("only git commit can mend a name that is not UTF-8")
		}
		parent = r.Format.Sum("commit", text)
		texts, ids = append(texts, text), append(ids, parent)
	}
	return texts, ids, nil
}

// tidied is what --cleanup=whitespace makes of a message: no space ends a line, and one empty line parts the paragraphs.
func tidied(message string) string {
	var out strings.Builder
	gap := ""
	for line := range strings.Lines(message) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			out.WriteString(gap + line + "\n")
			gap = ""
		} else if out.Len() > 0 {
			gap = "\n"
		}
	}
	return out.String()
}

// MoveHead moves the current branch, or a detached HEAD, if it is still at a commit. Why goes into the reflog.
func (r *Repo) MoveHead(from, to object.ID, why string) error {
	if err := r.git("update-ref", "-m", why, "HEAD", to.String(), from.String()).run(); err != nil {
		return fmt.Errorf("the commit failed (%w)", err)
	}
	return nil
}
