package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/service/board"
)

const branchPrefix = "driftgate/sync-"

// syncBranch keeps one upstream's branch and its pull request.
type syncBranch struct {
	*downstream
	name  string
	pulls *openPulls
	open  *forge.Pull  // Nil if there is none.
	ended []forge.Pull // Newest first. Read only where a new pull request is needed.
	found inspected    // The tip; zero if there is no such branch.

	audited board.Audit // The default branch's.
	mends   mends
}

func newSyncBranch(d *downstream, pulls *openPulls, name string) *syncBranch {
	b := &syncBranch{downstream: d, name: name, pulls: pulls}
	if open := pulls.from(name); len(open) > 0 {
		b.open = &open[len(open)-1]
	}
	return b
}

// asFound describes the open pull request.
func (b *syncBranch) asFound() board.Sync {
	switch {
	case b.open == nil:
		return board.Sync{State: board.NoSync}
	case b.open.Draft:
		return shown(board.Draft, b.open)
	}
	return shown(board.Proposed, b.open)
}

func shown(state board.SyncState, pull *forge.Pull) board.Sync {
	if pull == nil {
		return board.Sync{State: state}
	}
	return board.Sync{State: state, Number: pull.Number, URL: pull.WebURL}
}

// keep makes the branch and its pull request say p, which is nil where no sync is needed.
func (b *syncBranch) keep(ctx context.Context, p *proposal, last board.Sync) (board.Sync, error) {
	if b.open == nil {
		if p == nil {
			return b.asFound(), nil
		}
		if last.State == board.Declined && last.Content == p.content {
			return last, nil // It spares Gitea a walk through all pull requests.
		}
		if declined, err := b.declined(ctx, p.content); err != nil {
			return b.asFound(), err
		} else if declined != nil {
			sync := shown(board.Declined, declined)
			sync.Content = p.content
			return sync, nil
		}
	}
	why, err := b.reasonToHold(p)
	switch {
	case err != nil:
	case why != "":
		return shown(board.Held, b.open), b.sayOnce(ctx, why, last)
	case p == nil:
		err = b.withdraw(ctx)
	default:
		err = b.offer(ctx, p, last)
	}
	sync := b.asFound()
	if b.open != nil {
		sync.Mends, sync.MendsBasis = b.mends.ids(), b.mends.basis
	}
	return sync, err
}

// offer pushes first and writes the pull request second. The body names its
// commit, so a visit that was killed in between is finished by the next.
func (b *syncBranch) offer(ctx context.Context, p *proposal, last board.Sync) error {
	current, err := b.alreadySays(p)
	if err != nil {
		return err
	}
	if current && !b.needsText() {
		return b.refreshMends(ctx, p, last)
	}
	head := b.found
	if !current {
		id, err := p.commit(b.downstream)
		if err != nil {
			return err
		}
		if head, err = readCommit(b.downstream, id); err != nil {
			return err
		}
	}
	run := b.review(ctx, head.ID, b.main.ID)
	// Another upstream's trouble makes this a draft, but does not hide it.
	if !slices.ContainsFunc(run.Upstreams, func(u gate.Upstream) bool { return u.Name == p.Scope.Name && u.Verdict != gate.NotRun }) {
		return fmt.Errorf("the sync cannot be reviewed, so it is not proposed: %w", run.Err)
	}
	if !current {
		if err := b.push(head.ID, b.name); err != nil {
			return err
		}
		zerolog.Ctx(ctx).Info().Str("branch", b.name).Stringer("commit", head.ID).Msg("pushed a sync")
	}
	b.mends, err = b.findMends(ctx, &head, p, last) // A failed audit does not hold the sync back.
	text := pullText(b.name, &head, &p.Planned, run, b.site.Forge.BodyLimit()-mendsLimit)
	return errors.Join(err, b.write(ctx, withMends(text, b.mends.advisories)))
}

// refreshMends changes only that part of the body, since an advisory can be published long after its fix.
func (b *syncBranch) refreshMends(ctx context.Context, p *proposal, last board.Sync) (err error) {
	if b.mends, err = b.findMends(ctx, &b.found, p, last); err != nil || b.mends.basis == "" {
		return err
	}
	if !isOurs(b.downstream, *b.open) || withMends(b.open.PullText, b.mends.advisories) == b.open.PullText {
		return nil
	}
	// An audit can take minutes, in which a person may have edited the text or made it a draft.
	if isOpen, err := b.lookAgain(ctx); err != nil {
		return err
	} else if !isOpen {
		return b.overtaken()
	}
	return b.write(ctx, withMends(b.open.PullText, b.mends.advisories))
}

// lookAgain reads the pull request anew, if it is still open.
func (b *syncBranch) lookAgain(ctx context.Context) (isOpen bool, err error) {
	now, err := b.site.Forge.OpenPulls(ctx, b.FullName)
	i := slices.IndexFunc(now, func(pull forge.Pull) bool { return pull.Number == b.open.Number })
	if i >= 0 {
		b.open = &now[i]
	}
	return i >= 0, err
}

// needsText reports whether the pull request is yet to be opened, or is ours and describes another commit.
func (b *syncBranch) needsText() bool {
	if b.open == nil {
		return true
	}
	return isOurs(b.downstream, *b.open) && readMarker(b.open.Body).commit != b.found.ID.String()
}

// alreadySays reports whether the branch holds the proposal, though perhaps from older commits on either side.
func (b *syncBranch) alreadySays(p *proposal) (bool, error) {
	tip := &b.found
	if !tip.intact || tip.content != p.content || tip.basis != p.basis {
		return false, nil
	}
	if tip.parent != b.main.ID {
		if b.open == nil {
			return false, nil
		}
		// The default branch may have dropped the parent, or taken the sync and reverted it.
		if base, err := b.git().MergeBase(tip.ID, b.main.ID); err != nil || base != tip.parent {
			return false, err
		}
	}
	if !p.HasHistory() {
		return tip.pin == p.Commit, nil
	}
	// Upstream may have rewritten the commit that the sync pins.
	if _, err := p.Source.Commit(tip.pin); errors.Is(err, git.ErrNoRevision) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return p.IsAncestor(tip.pin, p.Commit)
}

func (b *syncBranch) write(ctx context.Context, text forge.PullText) (err error) {
	var pull forge.Pull
	switch {
	case b.open == nil:
		err = despiteLag(ctx, func() (err error) {
			pull, err = b.site.Forge.CreatePull(ctx, b.FullName, b.name, b.DefaultBranch, text)
			return err
		})
	case isOurs(b.downstream, *b.open):
		pull, err = b.site.Forge.UpdatePull(ctx, b.FullName, *b.open, text)
	default:
		return nil
	}
	switch {
	case errors.Is(err, forge.ErrExists):
		return b.overtaken()
	case err != nil:
		return err
	case b.open != nil && pull.State != forge.Open:
		// It has just ended, and its body must go on saying what the person saw.
		_, err = b.site.Forge.UpdatePull(ctx, b.FullName, pull, b.open.PullText)
		return errors.Join(err, b.overtaken())
	}
	b.open = &pull
	b.pulls.put(pull)
	zerolog.Ctx(ctx).Info().Str("pull", pull.WebURL).Bool("draft", pull.Draft).Msg("proposed a sync")
	return nil
}

// withdraw marks the body before it closes, since nothing else tells this closing from a person's.
func (b *syncBranch) withdraw(ctx context.Context) error {
	if !isOurs(b.downstream, *b.open) {
		return nil
	}
	// A merge moves the default branch before it ends the pull request.
	isOpen, err := b.lookAgain(ctx)
	if err != nil {
		return err
	}
	if isOpen {
		if listed, err := b.remote.List(); err != nil {
			return err
		} else if listed.Branch(b.name) != b.found.ID {
			return b.overtaken()
		}
		if _, err := b.site.Forge.UpdatePull(ctx, b.FullName, *b.open, withdrawnText(b.open.PullText)); err != nil {
			return err
		}
		if err := b.site.Forge.ClosePull(ctx, b.FullName, b.open.Number); err != nil {
			return err
		}
		zerolog.Ctx(ctx).Info().Str("pull", b.open.WebURL).Msg("closed a sync that is no longer needed")
	}
	b.pulls.remove(b.open.Number)
	b.open = nil
	return nil
}

// overtaken makes the visit start over.
func (b *syncBranch) overtaken() error {
	return fmt.Errorf("%s or its pull request %w; the next run looks again", b.name, git.ErrMoved)
}
