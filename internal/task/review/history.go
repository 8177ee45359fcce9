package review

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// addHistory adds what only the two histories can tell.
func (b *base) addHistory(side *workspace.Side, audit *Audit) error {
	moved, err := object.Changed(b.commit.Snapshot, b.tip.Snapshot, nil)
	if err != nil {
		return err
	}
	audit.BaseMoved = slices.DeleteFunc(moved, func(path string) bool { return !concerns(side.Scope, path) })
	if b.touched[side.Scope.Name] || !side.HasHistory() {
		audit.OldRelease, audit.NewRelease = side.Releases.Of(audit.OldPin), side.Releases.Of(audit.NewPin)
	}
	urlChange, urlChanged := b.urlChanges[side.Scope.Name]
	if urlChanged {
		audit.Weakenings = append(audit.Weakenings, urlChange)
	}
	pinStays := audit.OldPin == audit.NewPin && !urlChanged
	if source.IsNoPin(audit.NewPin) || pinStays {
		return nil
	}
	for _, look := range []func(*workspace.Side, *Audit) (string, error){b.pinDirection, pinOnTrackedRef} {
		if weakening, err := look(side, audit); err != nil {
			return err
		} else if weakening != "" {
			audit.Weakenings = append(audit.Weakenings, weakening)
		}
	}
	return nil
}

// pinDirection returns a weakening if the pin went backwards or sideways, or "". It also lists the commits between the pins.
func (b *base) pinDirection(side *workspace.Side, audit *Audit) (string, error) {
	if audit.OldPin.IsZero() || source.IsNoPin(audit.OldPin) {
		return "", nil
	}
	from, to := object.Short(audit.OldPin), object.Short(audit.NewPin)
	goneMessage := fmt.Sprintf("The old pin %s is not in the upstream, so the pin may have gone backwards, and only the rows tell what changed.", from)
	if object.FormatOf(audit.OldPin) != object.FormatOf(audit.NewPin) {
		return goneMessage, nil
	}
	// A file that the move deleted has no row any more, so the base says what we held.
	before := *side
	before.Downstream = b.commit.Snapshot
	release := side.Source.Release(audit.OldPin)
	verdict, err := before.JudgeMove(audit.OldPin, release)
	switch {
	case err != nil:
		return "", err
	case verdict.Kind == source.LowerVersion:
		return fmt.Sprintf("The pin went backwards, from version %s to %s.", quote.Path(release.Version), quote.Path(side.Archive.Version)), nil
	case verdict.Gone != nil:
		return goneMessage, nil //nolint:nilerr // It is shown, and stops no review.
	}
	if audit.Commits, err = side.Commits(audit.OldPin, side.Commit); err != nil {
		return "", err
	}
	if verdict.Kind != source.DropsChanges {
		return "", nil
	}
	upgrade, err := before.UpgradeFrom(audit.OldPin)
	if err != nil || upgrade == nil {
		return fmt.Sprintf("The pin went backwards or sideways: %s is not an ancestor of %s.", from, to), err
	}
	return lostWithBranch(side, upgrade)
}

// lostWithBranch names the copies that no longer have a change which only the old release's branch had.
func lostWithBranch(side *workspace.Side, upgrade *workspace.Upgrade) (string, error) {
	var names []string
	for _, original := range slices.Sorted(maps.Keys(upgrade.LeftBehind)) {
		for _, name := range side.Scope.Places(original) {
			copied, err := side.Downstream.BlobAt(name)
			if err != nil {
				return "", err
			}
			state, _ := upgrade.LeftBehind[original].StateIn(copied) // What cannot be read is named.
			if state != evidence.Present && !side.Baseline.Record(name).IsOmission() {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return "", nil
	}
	return fmt.Sprintf("These lose a change that only the branch of %s has, and %s lacks: %s.", upgrade.From.Version, upgrade.To.Version, quote.List(names)), nil
}

func pinOnTrackedRef(side *workspace.Side, audit *Audit) (string, error) {
	tip, name, err := source.Tracked(side.Source, side.Scope)
	if err != nil {
		// The verdict is about the pin, so a ref that is gone is shown and does not stop it.
		return fmt.Sprintf("The pin %s is not reachable from the tracked ref, which cannot be read: %s.", object.Short(audit.NewPin), quote.Line(err.Error())), nil
	}
	if reachable, err := side.Source.IsAncestor(audit.NewPin, tip.ID); err != nil || reachable {
		return "", err
	}
	followed := side.Releases.Newest(audit.NewPin, tip.ID, name)
	isEarlierRelease := side.Scope.Tags != "" && audit.NewRelease.Version != "" && !followed.IsLowerThan(audit.NewRelease)
	if isEarlierRelease && side.HasHistory() {
		return "", nil // An earlier release is often on a branch of its own.
	}
	if tracked := side.Source.Release(tip.ID); tracked.Version != "" {
		return fmt.Sprintf("The pinned archive %s is not the one that the config leads to, %s.", quote.Path(side.Baseline.Archive().Version), quote.Path(tracked.Version)), nil
	}
	return fmt.Sprintf("The pin %s is not reachable from the tracked ref %s, so upstream may never have accepted it.", object.Short(audit.NewPin), quote.Always(name)), nil
}
