package service

import (
	"context"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/service/board"
)

// mergeQueueTimeout is how long the visits wait for the next repository's merge queue, so that one hang delays no other.
const mergeQueueTimeout = 5 * time.Second

// gateMergeQueues gives their entries a status before any visit spends the hour's writes, since an entry times out.
// It returns when that is done or has stalled. Wait then blocks until the stalled ones have ended too.
func (f *fleet) gateMergeQueues(ctx context.Context, a *account, repos []forge.Repo, asked time.Time) (wait func()) {
	progress := make(chan struct{}, len(repos))
	go func() {
		defer close(progress)
		var workers errgroup.Group
		workers.SetLimit(f.workers)
		for _, repo := range repos {
			workers.Go(func() error {
				if err := f.gateMergeQueue(ctx, a, repo, asked); err != nil {
					// The visit tries again, and shows the error.
					zerolog.Ctx(ctx).Debug().Str("repo", repo.FullName).Str("error", a.Describe(err)).Msg("cannot gate the merge queue first")
				}
				progress <- struct{}{}
				return nil
			})
		}
		_ = workers.Wait() // None fails.
	}()
	for isGoingOn := true; isGoingOn; {
		select {
		case _, isGoingOn = <-progress:
		case <-time.After(mergeQueueTimeout):
			isGoingOn = false
		}
	}
	return func() {
		for range progress {
		}
	}
}

func (f *fleet) gateMergeQueue(ctx context.Context, a *account, repo forge.Repo, asked time.Time) error {
	if !a.hasMergeQueues || repo.Archived || repo.Empty {
		return nil
	}
	ctx, done := f.bounded(ctx, repo.FullName)
	defer done()
	if waits, err := a.HasQueuedEntries(ctx, repo); !waits {
		return err
	}
	lock := f.lockOf(board.Key{Forge: a.Trust.Site, Name: repo.FullName})
	if !lock.TryLock() {
		return nil // A visit is under way.
	}
	defer lock.Unlock()
	return safely(ctx, func() error { return a.GateQueue(ctx, repo, asked) })
}
