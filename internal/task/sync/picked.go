package sync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// pickedBefore returns those of a range's commits that HEAD has from an earlier pick.
//
// The rows cannot tell alone: a revert takes a reason away, and a commit may be only half picked.
// So the content speaks too, as upstream had it at the last commit that a row or a message names.
func pickedBefore(w *workspace.Workspace, side *workspace.Side, named []commits.Commit) (map[object.ID]bool, error) {
	if !slices.ContainsFunc(named, func(c commits.Commit) bool { return c.InRange }) || w.Head.ID.IsZero() {
		return map[object.ID]bool{}, nil
	}
	rows, err := committedRows(w, side)
	if err != nil {
		return nil, err
	}
	named, err = upToLastPick(w, rows, named)
	if err != nil || len(named) == 0 {
		return nil, err
	}
	then := *side
	if last := &named[len(named)-1]; !last.InPin {
		if then.Input, err = side.At(last.ID); err != nil {
			return nil, err
		}
	}
	then.Downstream.Root = w.Head.Root
	judged, err := changes.Judge(&then, commits.IDs(named), changes.Options{})
	done := map[object.ID]bool{}
	for i, c := range judged {
		done[c.ID] = !slices.ContainsFunc(c.Files, func(f changes.File) bool {
			return f.State != changes.Carried && !rows.Record(f.Path).Why().HasPick(c.ID) && !onlyRenames(&named[i], f.Source)
		})
	}
	return done, err
}

// onlyRenames reports whether a commit does no more to a file than to name it, which a patched copy does not follow.
func onlyRenames(c *commits.Commit, source string) bool {
	edits, _ := c.Edits() // The pick reports what cannot be read.
	return slices.ContainsFunc(edits, func(e commits.Edit) bool { return e.To.Source == source && e.From.File == e.To.File })
}

// upToLastPick drops the commits that follow the last one which a row, or a message of ours, calls picked.
func upToLastPick(w *workspace.Workspace, rows *baseline.Baseline, named []commits.Commit) ([]commits.Commit, error) {
	ours, err := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Grep: `^\(cherry picked from commit `, Messages: true})
	if err != nil {
		return nil, err
	}
	trailers := map[string]bool{}
	for _, commit := range ours {
		for line := range strings.Lines(commit.Message) {
			trailers[strings.TrimSpace(line)] = true
		}
	}
	picks := commits.PicksIn(rows)
	for i, c := range slices.Backward(named) {
		if slices.Contains(picks, object.Short(c.ID)) || trailers[pickTrailer(c.ID)] {
			return named[:i+1], nil
		}
	}
	return nil, nil
}

func pickTrailer(id object.ID) string { return "(cherry picked from commit " + id.String() + ")" }

// yieldsToOthersWork keeps other upstream changes, which wait for their commit, out of one that bears a
// single author's name. A commit that has nothing to add lets them wait, and any other is refused.
func yieldsToOthersWork(w *workspace.Workspace, side *workspace.Side, picks []commits.Commit, plan *mirror.Plan) (bool, error) {
	rows, err := committedRows(w, side)
	if err != nil || rows.Pin().IsZero() {
		return false, err
	}
	c := &picks[0]
	id, committed := object.Short(c.ID), commits.PicksIn(rows)
	isOtherPick := func(other string) bool {
		return !slices.Contains(committed, other) && !slices.ContainsFunc(picks, func(own commits.Commit) bool { return object.Short(own.ID) == other })
	}
	for row := range side.Baseline.Rows("") {
		old, _ := rows.Row(row.Path)
		isSynced := rows.Pin() != side.Baseline.Pin() && old.Upstream != row.Upstream && old.Downstream != row.Downstream
		if !isSynced && !slices.ContainsFunc(row.Record().Why().Picks(), isOtherPick) {
			continue
		}
		waitsToo := slices.Contains(commits.PicksIn(side.Baseline), id) && !slices.Contains(committed, id)
		if plan.Baseline == nil && len(plan.Edits()) == 0 && !waitsToo {
			return true, nil
		}
		return false, fmt.Errorf("%s holds a sync or another pick that is not committed yet, and that is no part of %s; commit it first, or leave out --commit",
			quote.Path(row.Path), c)
	}
	return false, nil
}
