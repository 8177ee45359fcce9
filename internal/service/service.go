// Package service watches many repositories: it gates their pull requests, and
// opens the sync for them. Start with [ReadConfig], then [Once] or [Serve].
//
// This package decides when a repository is visited. Package visit does the
// work, and package board holds the results and shows them.
package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/service/visit"
)

// drainTime is how long the visits under way may go on after a stop. Kubernetes kills after 30 s.
const drainTime = 25 * time.Second

// Options is what the command line adds to the config.
type Options struct {
	Shard   Shard
	Version string
}

// Once runs one cycle. When ctx ends it drains, and the repositories that it did not reach stay [board.Pending].
func Once(ctx context.Context, config *Config, options Options) board.Status {
	f := newFleet(config, options)
	visits, drain := f.startVisits(ctx)
	var listings sync.WaitGroup
	for _, a := range f.accounts {
		listings.Go(func() { f.cycle(ctx, a, visits) })
	}
	trimming, stopTrimming := context.WithCancel(ctx)
	var trimmer sync.WaitGroup
	trimmer.Go(func() { f.keepTrimming(trimming, time.Minute) })
	listings.Wait()
	drain()
	stopTrimming()
	trimmer.Wait()
	f.trimCache(ctx)
	return f.board.Status(time.Time{}) // Nothing is stale within one cycle, however long it took.
}

// Serve runs a cycle on every interval, and answers on the listener, until ctx ends. Then it drains.
func Serve(ctx context.Context, config *Config, options Options, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	f := newFleet(config, options)
	visits, drain := f.startVisits(ctx)
	var cycles sync.WaitGroup
	cycles.Go(func() { f.keepTrimming(ctx, config.Interval) })
	for _, a := range f.accounts {
		cycles.Go(func() { repeat(ctx, config.Interval, func() { f.cycle(ctx, a, visits) }) })
	}
	server := &http.Server{
		Handler: board.Handler(board.Backend{
			Board: f.board, Token: config.PagesToken, Audited: config.Advisories != nil,
			Report: f.page((*visit.Site).WriteReport), Review: f.page((*visit.Site).WriteReview),
			Deliver: func(header http.Header, body []byte) error { return f.deliver(visits, header, body) },
			Ready: func() bool {
				return ctx.Err() == nil && !slices.ContainsFunc(f.accounts, func(a *account) bool { return !a.listed.Load() })
			},
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop()
	}()
	zerolog.Ctx(ctx).Info().Str("url", "http://"+listener.Addr().String()).Stringer("interval", config.Interval).Msg("serving")

	<-ctx.Done()
	zerolog.Ctx(ctx).Info().Msg("draining")
	cycles.Wait()
	drain()
	_ = server.Close() // The probes have answered up to here, and no page is worth a longer wait.
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving the pages: %w", err)
	}
	return nil
}

// cycle gates an account's merge queues, and then asks for a visit to each of its repositories. It does not wait for those.
func (f *fleet) cycle(ctx context.Context, a *account, visits *queue) {
	began := time.Now()
	a.ForgetBefore(began)
	keys, found := f.discover(ctx, a)
	wait := f.gateMergeQueues(ctx, a, found, began)
	defer wait()
	for _, key := range keys {
		visits.add(key, began, 0)
	}
}

// startVisits returns a queue whose visits outlive ctx by the drainTime at most, and what waits for them.
func (f *fleet) startVisits(ctx context.Context) (visits *queue, drain func()) {
	working, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() {
		time.AfterFunc(drainTime, func() { abort(errors.New("the service is stopping")) })
	})
	visits = newQueue(f.workers, ctx.Done(), func(key board.Key, asked time.Time) { f.visit(working, key, asked) })
	return visits, func() {
		visits.wait()
		release()
		abort(nil)
	}
}
