package sync

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/record"
	"github.com/driftgate/driftgate/internal/task/underway"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// PickRequest says which upstream commits to carry, and how far to go.
type PickRequest struct {
	Workspace     workspace.Options
	Revisions     []string // Commits, and ranges A..B.
	Reason        string   // In place of each commit's subject.
	DryRun        bool
	Commit        bool // Make one commit for each.
	AcceptLicence bool
	Messages      io.Writer
	Progress      io.Writer

	continues bool // It goes on with a pick that stopped.
	asOne     bool // That pick has staged several commits together, so they can only be committed together.
}

// Round is the pick of all the commits or, where each is committed, of one.
type Round struct {
	Commits []commits.Commit
	*Result
}

// PickResult is how far a pick got.
type PickResult struct {
	Rounds []Round
	Notes  []string
}

// Done reports whether nothing is left for a person to do.
func (r *PickResult) Done() bool {
	return !slices.ContainsFunc(r.Rounds, func(round Round) bool { return !round.Done() })
}

// Pick carries single commits ahead of the pin, each time as [Run] does: it plans, judges, writes,
// verifies and commits. It stops at the first that needs a person, and the same request goes on from there.
func Pick(ctx context.Context, checkout *task.Checkout, request PickRequest) (*PickResult, error) {
	result := &PickResult{}
	request.Workspace.Pinned, request.Workspace.History = true, true
	w, err := checkout.Workspace(request.Workspace)
	if err != nil {
		return result, err
	}
	sides, err := w.LoadAll()
	if err != nil {
		return result, err
	}
	side, named, err := commits.Named(sides, request.Revisions)
	if err != nil {
		return result, err
	}
	wanted, err := result.sift(w, side, named)
	if err != nil || len(wanted) == 0 {
		return result, err
	}
	request.Workspace.Name, request.Workspace.Parent = side.Scope.Name, w
	perRound := len(wanted)
	if request.Commit && !request.DryRun && !request.asOne {
		perRound = 1
	}
	for i := 0; i < len(wanted) && result.Done() && err == nil; i += perRound {
		if request.Progress != nil && perRound < len(wanted) {
			fmt.Fprintf(request.Progress, "Picking commit %d of %d\r", i+1, len(wanted))
		}
		round := Round{Commits: wanted[i : i+perRound]}
		round.Result, err = withGenerators(ctx, func(earlier *run) (*run, error) {
			return pickRound(ctx, checkout, &request, round.Commits, wanted[i:], earlier)
		})
		result.Rounds = append(result.Rounds, round)
	}
	return result, err
}

func pickRound(ctx context.Context, checkout *task.Checkout, request *PickRequest, wanted, uncommitted []commits.Commit, earlier *run) (*run, error) {
	r := &run{checkout: checkout, before: earlier, picks: commits.Plain(wanted), Request: Request{Workspace: request.Workspace, DryRun: request.DryRun, Commit: request.Commit, AcceptLicence: request.AcceptLicence, Messages: request.Messages}}
	r.message = func() (git.Message, error) { return picksMessage(wanted), nil }
	r.continues, r.command = request.continues, underway.Command{Reason: request.Reason, AsOne: len(wanted) > 1}
	for _, c := range uncommitted {
		r.command.Picks = append(r.command.Picks, c.ID.String())
	}
	if err := r.open(ctx); err != nil {
		return r, err
	}
	side, err := r.w.Load(r.w.Scopes[0])
	if err != nil {
		return r, err
	}
	move := r.tools()
	move.History, move.ConflictStyle = record.HistoryOf(side), sync.OnceValues(r.w.Repo.ConflictStyle)
	plan, err := planFromStart(r.w, side, func(in drift.Input) (mirror.Plan, error) {
		return mirror.Pick(in, move, commits.Plain(wanted), request.Reason)
	})
	if err != nil {
		return r, err
	}
	if request.Commit && !request.DryRun {
		if r.DryRun, err = yieldsToOthersWork(r.w, side, wanted, &plan); err != nil {
			return r, err
		}
	}
	r.Upstreams = []*Upstream{{Planned: Planned{side, plan}}}
	return r, r.execute(ctx)
}

// sift returns the commits that there is something to pick of. Of those that a range names it passes some over, with a note.
func (r *PickResult) sift(w *workspace.Workspace, side *workspace.Side, named []commits.Commit) (wanted []commits.Commit, err error) {
	judged, err := commits.Locate(side, named)
	if err != nil {
		return nil, err
	}
	done, err := pickedBefore(w, side, named)
	if err != nil {
		return nil, err
	}
	inRows := commits.PicksIn(side.Baseline)
	for i := range named {
		c := &named[i]
		// The pick itself may have deleted our only file of that commit.
		isForeign := len(judged[i].Files) == 0 && !slices.Contains(inRows, object.Short(c.ID))
		switch {
		case c.IsMerge && !c.InRange:
			return nil, commits.RefuseMerge(c, "pick")
		case isForeign && !c.InRange && concernsMovedFile(side, c):
			wanted = append(wanted, *c)
		case isForeign && !c.InRange:
			return nil, fmt.Errorf("%s touches no file that we hold, so there is nothing to pick; driftgate log lists the commits that do", c)
		case isForeign:
		case c.IsMerge:
			r.Notes = append(r.Notes, fmt.Sprintf("%s is a merge. Its commits are picked, and whatever it changed besides comes with a sync.", c))
		case c.InRange && isDeclined(side.Baseline, c.ID):
			r.Notes = append(r.Notes, fmt.Sprintf("%s is declined, and stays out.", c))
		case c.InRange && done[c.ID], c.InPin && judged[i].Content.Strong:
			r.Notes = append(r.Notes, fmt.Sprintf("Our copy has %s already.", c))
		default:
			wanted = append(wanted, *c)
		}
	}
	if len(wanted)+len(r.Notes) == 0 {
		r.Notes = append(r.Notes, "No commit of that range touches a file that we hold.")
	}
	return wanted, nil
}

// concernsMovedFile reports whether a commit changes a file of ours that upstream has moved out of the maps.
func concernsMovedFile(side *workspace.Side, c *commits.Commit) bool {
	plan, err := mirror.Pick(side.Input, mirror.Move{}, []mirror.Commit{c.Commit}, "")
	return err == nil && len(plan.Steps) > 0
}

// picksMessage gives several commits one message, which is the user's own.
func picksMessage(picks []commits.Commit) git.Message {
	if len(picks) == 1 {
		return pickMessage(&picks[0])
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Pick %d upstream commits\n", len(picks))
	for i := range picks {
		fmt.Fprintf(&text, "\n* %s (%s)\n%s\n", defused(picks[i].Subject), defused(picks[i].Message.Author.Name), pickTrailer(picks[i].ID))
	}
	return git.Message{Text: text.String()}
}

// pickMessage keeps the author and the message, and names the commit as git cherry-pick -x does.
func pickMessage(c *commits.Commit) git.Message {
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(c.Message.Text)) {
		for part := range strings.SplitAfterSeq(strings.TrimRight(line, "\r\n"), "\t") {
			words, hadTab := strings.CutSuffix(part, "\t")
			if text.WriteString(defused(words)); hadTab {
				text.WriteByte('\t')
			}
		}
		text.WriteByte('\n')
	}
	fmt.Fprintf(&text, "\n%s\n", pickTrailer(c.ID))
	return git.Message{Text: text.String(), Author: c.Message.Author}
}
