package upkeep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// DeclineRequest names the commits, and says why.
type DeclineRequest struct {
	Workspace workspace.Options
	Revisions []string // Commits, and ranges A..B.
	Reason    string
	Forget    bool // Take an earlier decline back.
}

// Declined is what was declined, or forgotten.
type Declined struct {
	Commits []commits.Commit
	Notes   []string
}

// Decline changes no file of ours and no verdict: the next sync leaves the commits out. It writes all of them or none.
func Decline(checkout *task.Checkout, request DeclineRequest) (result Declined, err error) {
	request.Workspace.Pinned, request.Workspace.History = true, true
	w, err := checkout.Workspace(request.Workspace)
	if err != nil {
		return result, err
	}
	sides, err := w.LoadAll()
	if err != nil {
		return result, err
	}
	if request.Forget {
		return forgetDeclined(checkout, sides, request.Revisions)
	}
	side, named, err := commits.Named(sides, request.Revisions)
	if err != nil {
		return result, err
	}
	if err := result.sift(side, named); err != nil {
		return Declined{}, err
	}
	notes := notesWithout(side.Baseline.Declined(), result.Commits)
	for _, c := range result.Commits {
		notes = append(notes, baseline.Declined{Commit: c.ID, Reason: strings.TrimSpace(request.Reason)})
	}
	return result, writeDeclined(checkout, side, notes)
}

// sift keeps the commits that can be declined. One that a person has named, and that cannot, is an error.
func (r *Declined) sift(side *workspace.Side, named []commits.Commit) error {
	judged, err := commits.Locate(side, named)
	if err != nil {
		return err
	}
	for i := range named {
		c := &named[i]
		switch err := whyNotDeclinable(c, &judged[i]); {
		case err != nil && !c.InRange:
			return err
		case err != nil && len(judged[i].Files) > 0:
			r.Notes = append(r.Notes, "Not declined: "+err.Error()+".")
		case err == nil:
			r.Commits = append(r.Commits, *c)
			r.noteEarlierReason(side.Baseline, c)
		}
	}
	if len(r.Commits) == 0 {
		return errors.New("that range has no commit that our copy lacks; driftgate log lists those that there are")
	}
	return nil
}

func whyNotDeclinable(c *commits.Commit, judged *changes.Commit) error {
	switch {
	case c.IsMerge:
		return commits.RefuseMerge(c, "decline")
	case len(judged.Files) == 0:
		return fmt.Errorf("%s touches no file that we hold, so there is nothing to decline", c)
	case judged.Content.Strong && !c.InPin:
		return fmt.Errorf("our copy has %s; take it out first, as with git revert of its pick, and decline it again", c)
	case judged.Content.Strong:
		return fmt.Errorf("our copy has %s; take its change out by hand, and driftgate record keeps it as declined "+
			"(if its sync is not committed yet, run driftgate sync --abort, and decline it again)", c)
	}
	return nil
}

func (r *Declined) noteEarlierReason(rows *baseline.Baseline, c *commits.Commit) {
	for _, note := range rows.Declined() {
		if note.Commit == c.ID {
			r.Notes = append(r.Notes, fmt.Sprintf("This replaces the earlier reason for %s: %s.", object.Short(c.ID), quote.Always(note.Reason)))
		}
	}
}

func notesWithout(notes []baseline.Declined, named []commits.Commit) []baseline.Declined {
	return slices.DeleteFunc(notes, func(note baseline.Declined) bool {
		return slices.ContainsFunc(named, func(c commits.Commit) bool { return c.ID == note.Commit })
	})
}

func writeDeclined(checkout *task.Checkout, side *workspace.Side, notes []baseline.Declined) error {
	return checkout.Write(task.BaselineFile(side, &mirror.Plan{Baseline: side.Baseline.WithDeclined(notes)})...)
}

func forgetDeclined(checkout *task.Checkout, sides []*workspace.Side, revisions []string) (result Declined, err error) {
	side, named, err := commits.Named(sides, revisions)
	if errors.Is(err, git.ErrNoRevision) {
		side, named, err = lostCommits(sides, revisions, err)
	}
	if err != nil {
		return result, err
	}
	notes := side.Baseline.Declined()
	for _, c := range named {
		isNoted := slices.ContainsFunc(notes, func(note baseline.Declined) bool { return note.Commit == c.ID })
		switch {
		case isNoted:
			result.Commits = append(result.Commits, c)
		case !c.InRange:
			return Declined{}, fmt.Errorf("%s is not declined; driftgate log --all lists the commits that are", &c)
		}
		if isNoted && c.InPin {
			result.Notes = append(result.Notes, fmt.Sprintf("Where a sync has left %s out already, no later one brings it in; driftgate pick %[1]s does.", object.Short(c.ID)))
		}
	}
	return result, writeDeclined(checkout, side, notesWithout(notes, named))
}

// lostCommits finds revisions among the baselines' notes, for an upstream whose history was rewritten.
func lostCommits(sides []*workspace.Side, revisions []string, unknown error) (*workspace.Side, []commits.Commit, error) {
	const shortest = 7
	for _, side := range sides {
		var found []commits.Commit
		notes := side.Baseline.Declined()
		for _, revision := range revisions {
			i := slices.IndexFunc(notes, func(note baseline.Declined) bool { return strings.HasPrefix(note.Commit.String(), revision) })
			if i >= 0 && len(revision) >= shortest {
				found = append(found, commits.Commit{Commit: mirror.Commit{ID: notes[i].Commit, Subject: "not in the upstream any more"}})
			}
		}
		if len(found) == len(revisions) {
			return side, found, nil
		}
	}
	return nil, nil, unknown
}
