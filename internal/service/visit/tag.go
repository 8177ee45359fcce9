package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/workspace"
)

const proposalDigits, inputsDigits = 6, 10

// tag ends the description of a status that has a verdict. It holds
// two digests of all that the verdict depends on beside the commit.
type tag struct {
	proposal string // What is known without git, and so also when a fetch fails.
	inputs   string // The rest.
}

func (t tag) String() string { return " [" + t.proposal + t.inputs + "]" }

func readTag(description string) tag {
	digits, isClosed := strings.CutSuffix(description[strings.LastIndexByte(description, '[')+1:], "]")
	if !isClosed || len(digits) != proposalDigits+inputsDigits {
		return tag{}
	}
	return tag{digits[:proposalDigits], digits[proposalDigits:]}
}

// standing returns the tag of the verdict that this account gave all the pull requests. In doubt it is zero.
func (c candidate) standing(ctx context.Context, d *downstream) (common tag) {
	for i, pull := range c.pulls {
		status, err := d.site.Forge.Status(ctx, d.FullName, pull.Head, statusContext)
		decided := status.State == forge.StatusSuccess || status.State == forge.StatusFailure
		if err != nil || !decided || status.Author != d.self.Login {
			return tag{}
		}
		if i > 0 && readTag(status.Description) != common {
			return tag{}
		}
		common = readTag(status.Description)
	}
	return common
}

// termsOf spells out what a pull request adds to its commit's verdict.
func termsOf(pull forge.Pull) string {
	name, isSync := syncedUpstream(pull)
	return fmt.Sprintf("%q %t %q %t", pull.Base, isSync, name, isUnguardedDraft(pull))
}

func (c candidate) proposal(d *downstream) string {
	parts := make([]string, len(c.pulls))
	for i, pull := range c.pulls {
		parts[i] = termsOf(pull)
	}
	slices.Sort(parts)
	return digest(append(slices.Compact(parts), d.site.Version)...)[:proposalDigits]
}

// inputs covers the proposal too, whose own digest is short enough to be met on purpose.
func (c candidate) inputs(ctx context.Context, d *downstream, bases []git.Commit) (string, error) {
	w, err := d.workspace(ctx, c.head, workspace.Options{})
	if err != nil {
		return "", err
	}
	var parts []string
	for i, pull := range c.pulls {
		mergeBase, err := d.git().MergeBase(c.head, bases[i].ID)
		if err != nil {
			return "", err
		}
		frozen, err := freezes(w, bases[i])
		if err != nil {
			return "", err
		}
		parts = append(parts, fmt.Sprint(termsOf(pull), mergeBase, frozen))
	}
	slices.Sort(parts)
	expired, err := expiries(w, d.now)
	if err != nil {
		return "", err
	}
	return digest(slices.Concat(parts, expired, []string{d.site.Version})...)[:inputsDigits], nil
}

// freezes lists what the base's tip freezes, which binds a pull request that started before it too.
func freezes(w *workspace.Workspace, base git.Commit) (frozen []string, trouble error) {
	read := func(path string) ([]byte, error) {
		content, err := w.ReadFrom(base.Snapshot, path)
		if !errors.Is(err, fs.ErrNotExist) {
			trouble = cmp.Or(trouble, err)
		}
		return content, err
	}
	config, _ := read(drift.ConfigFile)
	scopes, _ := drift.ParseConfig(config, read) // As in a review, a config that is absent or wrong freezes nothing.
	for _, scope := range scopes {
		if len(scope.Frozen) > 0 {
			frozen = append(frozen, fmt.Sprintf("%q %q", scope.Name, scope.Frozen))
		}
	}
	return frozen, trouble
}

// expiries lists the head's deferrals that have run out: they are how time changes a verdict.
func expiries(w *workspace.Workspace, now time.Time) (expired []string, err error) {
	today := drift.Input{Today: now.UTC().Format(time.DateOnly)}
	for _, scope := range w.Scopes {
		rows, _, err := w.Baseline(scope)
		if err != nil {
			return nil, err
		}
		for row := range rows.Rows("") {
			if row.Kind == baseline.Deferred && today.Expired(row) {
				expired = append(expired, row.Path)
			}
		}
	}
	return expired, nil
}
