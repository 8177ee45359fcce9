package decline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

func forget(checkout *task.Checkout, sides []*workspace.Side, revisions []string) (result Result, err error) {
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
			return Result{}, fmt.Errorf("%s is not declined; driftgate log --all lists the commits that are", &c)
		}
		if isNoted && c.InPin {
			result.Notes = append(result.Notes, fmt.Sprintf("Where a sync has left %s out already, no later one brings it in; driftgate pick %[1]s does.", object.Short(c.ID)))
		}
	}
	return result, write(checkout, side, without(notes, named))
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
