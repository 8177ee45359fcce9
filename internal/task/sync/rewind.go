package sync

import (
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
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
	history, err := side.Source.History()
	if errors.Is(err, source.ErrNoHistory) {
		return moveWithoutHistory(side, allowRewind)
	} else if err != nil {
		return move, nil, err
	}
	pin := side.Baseline.Pin()
	move.Rewind = allowRewind
	var problem string
	switch atPin, err := workspace.PinOf(side.Source, side.Baseline); {
	case errors.Is(err, git.ErrNoRevision):
		problem = fmt.Sprintf("the pin is gone, so nothing shows that %s contains it (%s)", object.Short(side.Commit), err)
	case err != nil:
		return move, nil, err
	default:
		move.Pinned = atPin.Snapshot
		judged, err := side.JudgePinMove(atPin)
		if err != nil || judged.Forwards {
			return move, nil, err
		}
		if judged.Safe {
			return move, []string{fmt.Sprintf("The pin %s is not an ancestor of %s, but moving it drops nothing in scope.", object.Short(pin), object.Short(side.Commit))}, nil
		}
		if problem, err = describeRewind(side, pin, judged.Dropped); err != nil {
			return move, nil, err
		}
	}
	if history.IsShallow() {
		problem += " (the upstream is a shallow clone; git fetch --unshallow there may show otherwise)"
	}
	if allowRewind {
		return move, []string{"As --allow-rewind permits, " + problem + "."}, nil
	}
	return move, nil, fmt.Errorf("%s; %schoose a --ref that contains the pin, or %w to move it anyway", problem, howToKeep(side, history), ErrRewind)
}

// howToKeep is for a pin on a branch that upstream may never merge, which no --ref could then contain.
func howToKeep(side *workspace.Side, history source.History) string {
	fork, err := history.MergeBase(side.Baseline.Pin(), side.Commit)
	if err != nil || fork.IsZero() || fork == side.Commit {
		return ""
	}
	return fmt.Sprintf("to keep that as our own patch, run driftgate init --redo --name %s --at %s first; otherwise ", quote.LogArgument(side.Scope.Name), object.Short(fork))
}

// moveWithoutHistory goes by the versions of two archives.
func moveWithoutHistory(side *workspace.Side, allowRewind bool) (move mirror.Move, notes []string, err error) {
	old := side.Baseline.Archive()
	atPin, err := workspace.PinOf(side.Source, side.Baseline)
	move.Pinned, move.Rewind = atPin.Snapshot, allowRewind
	isGone := errors.Is(err, git.ErrNoRevision)
	isOtherKind := (old.Version == "") != (side.Archive.Version == "")
	// A location without a version in it serves one archive after another.
	isTampered := errors.Is(err, source.ErrOtherBytes) && source.Location(side.Scope.Archive, old) != side.Scope.Archive
	switch {
	case err != nil && !isGone, isTampered && !allowRewind:
		return move, nil, err
	case isOtherKind && !allowRewind:
		return move, nil, fmt.Errorf("the pin is of another kind of upstream, so nothing shows that %s contains it; %w to move it anyway", side.Ref, ErrRewind)
	case side.IsOlderThan(old) && !allowRewind:
		return move, nil, fmt.Errorf("version %s is lower than the pinned %s; choose a later one, or %w to go back", quote.Path(side.Archive.Version), quote.Path(old.Version), ErrRewind)
	case isGone:
		move.Pinned = drift.Snapshot{}
		notes = append(notes, "The pinned version cannot be had any more, so a patched file may lack its merge base, and the licences are not compared.")
	}
	return move, notes, nil
}

func describeRewind(side *workspace.Side, pin object.ID, droppedFile string) (string, error) {
	dropped, err := side.Log(git.LogQuery{From: []object.ID{pin}, Not: []object.ID{side.Commit}})
	if err != nil {
		return "", err
	}
	const most = 30
	var list []string
	for _, commit := range dropped[:min(len(dropped), most)] {
		list = append(list, object.Short(commit.ID)+" "+quote.Always(commit.Subject))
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
