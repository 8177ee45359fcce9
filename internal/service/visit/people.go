package visit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/service/board"
)

const (
	endedPullsRead    = 10
	squashSearchLimit = 200 // Commits of the default branch.
)

// declined returns the pull request for this content that a person closed, if there is one.
func (b *syncBranch) declined(ctx context.Context, content string) (*forge.Pull, error) {
	var err error
	if b.ended, err = b.site.Forge.BranchPulls(ctx, b.FullName, b.name, endedPullsRead); err != nil {
		return nil, err
	}
	for i := range b.ended {
		switch pull := &b.ended[i]; {
		case pull.State == forge.Open:
			return nil, b.startOver()
		case pull.State == forge.Merged && i == 0:
			// It may have been merged since the default branch was read, and would be proposed twice.
			if listed, err := b.remote.List(); err != nil {
				return nil, err
			} else if !b.tip(b.name).IsZero() && listed.Branch(b.DefaultBranch) != b.main.ID {
				return nil, b.startOver()
			}
		case pull.State == forge.Closed:
			if same, err := b.offered(pull, content); err != nil || same {
				return pull, err
			}
		}
	}
	return nil, nil //nolint:nilnil // Nobody has declined it.
}

// offered reports whether a closed pull request proposed this content. It looks
// at both the body and the commit, since a person may have edited either.
func (b *syncBranch) offered(closed *forge.Pull, content string) (bool, error) {
	mark := readMarker(closed.Body)
	id, known := object.ParseID(closed.Head.Commit)
	if mark.withdrawn || mark.content == content || mark.commit == closed.Head.Commit || !known {
		return mark.content == content, nil
	}
	head, err := b.fetchSyncCommit(id)
	if errors.Is(err, git.ErrNoRevision) {
		return false, nil
	}
	return head.content == content, err
}

// reasonToHold reads the tip into b.found, and says why the branch must be left alone, or returns "".
func (b *syncBranch) reasonToHold(p *proposal) (why string, err error) {
	if slices.ContainsFunc(b.pulls.from(b.name), func(pull forge.Pull) bool { return pull.Base != b.DefaultBranch }) {
		return "it has a pull request that is not for the default branch", nil
	}
	if b.tip(b.name).IsZero() {
		return "", nil
	}
	if b.found, err = b.fetchSyncCommit(b.tip(b.name)); err != nil {
		return "", err
	}
	if b.wouldHideLicence(p) {
		return "upstream's licence changes, and this pull request is a person's, which driftgate cannot make a draft of", nil
	}
	if b.found.intact {
		return "", nil
	}
	if merged, err := b.tipIsMerged(); err != nil || merged {
		return "", err
	}
	return "someone has added or changed a commit on it", nil
}

// wouldHideLicence reports whether a push would bring a new licence into a pull request that says nothing of it.
func (b *syncBranch) wouldHideLicence(p *proposal) bool {
	isPersons := b.open != nil && !b.isOurs(*b.open)
	return isPersons && p != nil && p.NeedsAcceptance() && b.found.content != p.content
}

func (b *syncBranch) tipIsMerged() (bool, error) {
	if slices.ContainsFunc(b.ended, func(pull forge.Pull) bool {
		return pull.State == forge.Merged && pull.Head.Commit == b.found.ID.String()
	}) {
		return true, nil
	}
	base, err := b.git().MergeBase(b.found.ID, b.main.ID)
	if err != nil || base.IsZero() || base == b.found.ID {
		return base == b.found.ID, err
	}
	return b.squashedSince(base)
}

// squashedSince finds a squash that the forge knows nothing of: a commit of the default
// branch, no older than the tip, that has every file that the branch touched as the tip has it.
func (b *syncBranch) squashedSince(base object.ID) (bool, error) {
	own, err := b.git().Log(history.Query{From: []object.ID{b.found.ID}, Not: []object.ID{b.main.ID}, Changes: true})
	if err != nil {
		return false, err
	}
	start, err := b.git().Commit(base)
	if err != nil {
		return false, err
	}
	changed, err := object.Changed(start.Snapshot, b.found.Snapshot, nil)
	if err != nil || len(changed) == 0 || len(own) == 0 {
		return false, err
	}
	for _, commit := range own {
		changed = append(changed, commit.Paths()...) // Undoing a change is work too.
	}
	slices.Sort(changed)
	changed = slices.Compact(changed)
	commits, err := b.git().Log(history.Query{
		From: []object.ID{b.main.ID}, Not: []object.ID{base}, Paths: changed, Since: own[0].Date, Limit: squashSearchLimit,
	})
	if err != nil {
		return false, err
	}
	for _, commit := range commits {
		differing, err := object.Changed(commit.Snapshot, b.found.Snapshot, nil)
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(differing, func(path string) bool { _, ours := slices.BinarySearch(changed, path); return ours }) {
			return true, nil
		}
	}
	return false, nil
}

// commentOnce comments on the branch's newest pull request, unless the service has said it there before.
func (b *syncBranch) commentOnce(ctx context.Context, why string, last board.Sync) error {
	if last.State != board.Held {
		zerolog.Ctx(ctx).Warn().Str("branch", b.name).Msg("leaving the branch alone until it is merged or deleted: " + why)
	}
	pull := b.open
	if pull == nil && len(b.ended) > 0 {
		pull = &b.ended[0]
	}
	if pull == nil {
		return nil
	}
	comments, err := b.site.Forge.Comments(ctx, b.FullName, pull.Number)
	if err != nil || slices.ContainsFunc(comments, func(c forge.Comment) bool {
		return c.Author == b.self.Login && strings.HasPrefix(c.Body, heldMarker)
	}) {
		return err
	}
	return b.site.Forge.AddComment(ctx, b.FullName, pull.Number, heldText(b.name, why))
}
