package visit

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/upkeep"
	"github.com/driftgate/driftgate/internal/workspace"
)

// judgement is the gate's verdict on one upstream of the default branch.
type judgement struct {
	gate.Upstream
	side     *workspace.Side // Nil if it could not be loaded.
	compared drift.Result
}

func judge(w *workspace.Workspace, scope *drift.Scope) *judgement {
	side, err := w.Load(scope)
	if err != nil {
		return &judgement{Upstream: gate.Unjudged(scope, err)}
	}
	verdict, compared := gate.Judge(side.Input)
	return &judgement{verdict, side, compared}
}

// wantsSync reports whether the gate is red because upstream moved or a deferral ran out.
func (j *judgement) wantsSync() bool {
	return slices.ContainsFunc(j.compared.Paths, func(p drift.Path) bool {
		row := p.Recorded()
		return p.Finding != "" && p.Severity == drift.Error && (p.Behind() || j.side.Expired(&row))
	})
}

func (j *judgement) behind(ctx context.Context) board.Behind {
	waiting := upkeep.Waiting(j.compared)
	behind := board.Behind{Files: len(waiting)}
	commits, err := upkeep.NotCarried(j.side, waiting)
	if err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("cannot count the commits that are not carried")
	} else if behind.Commits = len(commits); behind.Commits > 0 {
		behind.Since = commits[len(commits)-1].Date
	}
	return behind
}
