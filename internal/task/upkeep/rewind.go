package upkeep

import (
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// ErrRewind marks a target that may lack a change which the pin has.
var ErrRewind = errors.New("pass --allow-rewind")

// movePin checks that the pin may go to the side's commit, and says what a person should know of that.
func movePin(side *workspace.Side, allowRewind bool) (move mirror.Move, notes []string, err error) {
	if err := workspace.NeedPin(side.Scope, side.Baseline); err != nil {
		return move, nil, err
	}
	pin, release := side.Baseline.Pin(), side.Baseline.Archive()
	verdict, err := side.JudgeMove(pin, release)
	if err != nil {
		return move, nil, err
	}
	move = mirror.Move{Pinned: verdict.From.Snapshot, Rewind: allowRewind}
	var upgrade *workspace.Upgrade
	if verdict.Kind == source.DropsChanges && !allowRewind {
		if upgrade, err = side.UpgradeFrom(pin); err != nil {
			return move, nil, err
		}
	}
	switch {
	case upgrade != nil:
		move.LeftBehind = upgrade.LeftBehind
		note := "%s and %s are on different branches, so the changes that only the old one has were looked for in the new one."
		if fork, _ := side.Source.MergeBase(pin, side.Commit); fork.IsZero() {
			note = "%s and %s share no history here, so nothing shows whether the new one has every fix of the old one."
		}
		notes = []string{fmt.Sprintf(note, upgrade.From.Version, upgrade.To.Version)}
	case verdict.Kind == source.CommitGone, verdict.Kind == source.DropsChanges:
		notes, err = rewind(side, verdict, allowRewind)
	case verdict.Kind == source.Harmless:
		notes = []string{fmt.Sprintf("The pin %s is not an ancestor of %s, but moving it drops nothing in scope.", object.Short(pin), object.Short(side.Commit))}
	case verdict.Tampered && !allowRewind:
		err = verdict.Gone
	case verdict.Kind == source.OtherKind && !allowRewind:
		err = fmt.Errorf("the pin is of another kind of upstream, so nothing shows that %s contains it; %w to move it anyway", side.Ref, ErrRewind)
	case verdict.Kind == source.LowerVersion && !allowRewind:
		err = fmt.Errorf("version %s is lower than the pinned %s; write a later one into %s, or %w to go back", quote.Path(side.Archive.Version), quote.Path(release.Version), drift.ConfigFile, ErrRewind)
	case verdict.Gone != nil:
		notes = []string{"The pinned version cannot be had any more, so a patched file may lack its merge base."}
	}
	return move, notes, err
}

// rewind says what a move may drop: in a note if that is allowed, and otherwise in the refusal.
func rewind(side *workspace.Side, verdict source.MoveVerdict, isAllowed bool) (notes []string, err error) {
	var problem string
	if verdict.Gone != nil {
		problem = fmt.Sprintf("the pin is gone, so nothing shows that %s contains it (%s)", object.Short(side.Commit), verdict.Gone)
	} else if problem, err = describeRewind(side, side.Baseline.Pin(), verdict.Dropped); err != nil {
		return nil, err
	}
	if side.Source.IsShallow() {
		problem += " (the upstream is a shallow clone; git fetch --unshallow there may show otherwise)"
	}
	if isAllowed {
		return []string{"As --allow-rewind permits, " + problem + "."}, nil
	}
	return nil, fmt.Errorf("%s; %schoose a --ref that contains the pin, or %w to move it anyway", problem, howToKeep(side), ErrRewind)
}

// howToKeep is for a pin on a branch that upstream may never merge, which no --ref could then contain.
func howToKeep(side *workspace.Side) string {
	fork, err := side.Source.MergeBase(side.Baseline.Pin(), side.Commit)
	if err != nil || fork.IsZero() || fork == side.Commit {
		return ""
	}
	return fmt.Sprintf("to keep that as our own patch, run driftgate init --redo --name %s --at %s first; otherwise ", quote.LogArgument(side.Scope.Name), object.Short(fork))
}

func describeRewind(side *workspace.Side, pin object.ID, droppedFile string) (string, error) {
	dropped, err := side.Log(history.Query{From: []object.ID{pin}, Not: []object.ID{side.Commit}})
	if err != nil {
		return "", err
	}
	const most, longestSubject = 5, 60
	var list []string
	for _, commit := range dropped[:min(len(dropped), most)] {
		list = append(list, object.Short(commit.ID)+" "+quote.Always(quote.Clip(commit.Subject, longestSubject)))
	}
	if len(dropped) > most {
		list = append(list, fmt.Sprintf("and %d more", len(dropped)-most))
	}
	problem := fmt.Sprintf("the pin %s is not an ancestor of %s, and moving it drops what only the pin has: %s",
		object.Short(pin), object.Short(side.Commit), strings.Join(list, ", "))
	if droppedFile != "" {
		problem += ", with a change to " + quote.Path(droppedFile) + " and perhaps to other files"
	}
	return problem, nil
}
