package visit

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/check"
	"github.com/driftgate/driftgate/internal/workspace"
)

// wantsSync reports whether the gate is red because upstream moved or a deferral ran out.
func wantsSync(j *check.Judged) bool {
	return slices.ContainsFunc(j.Compared.Paths, func(p drift.Path) bool {
		row := p.Recorded()
		due := p.Behind() || j.Side.Expired(&row)
		return due && p.Severity == drift.Error
	})
}

func behind(ctx context.Context, j *check.Judged) board.Behind {
	waiting := workspace.Waiting(j.Compared)
	behind := board.Behind{Files: len(waiting)}
	commits, err := j.Side.NotCarried(waiting)
	if err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("cannot count the commits that are not carried")
	} else if behind.Commits = len(commits); behind.Commits > 0 {
		behind.Since = commits[len(commits)-1].Date
	}
	return behind
}

// pinOf leaves the date out where upstream no longer has the commit.
func pinOf(j *check.Judged, last board.Pin) board.Pin {
	if j.Side == nil {
		return board.Pin{}
	}
	id := j.Side.Baseline.Pin()
	if archive := j.Side.Baseline.Archive(); archive.Version != "" {
		return board.Pin{Version: archive.Version}
	}
	if id.IsZero() || source.IsNoPin(id) {
		return board.Pin{}
	}
	if last.Commit == id.String() && !last.Date.IsZero() {
		return last
	}
	pin := board.Pin{Commit: id.String()}
	if commits, err := j.Side.Log(git.LogQuery{From: []object.ID{id}, Limit: 1}); err == nil && len(commits) == 1 {
		pin.Date = commits[0].Date.UTC()
	}
	return pin
}
