package adopt

import (
	"slices"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/workspace"
)

func findOrigin(w *workspace.Workspace, side *workspace.Side) (*origin.Origin, error) {
	in := side.Input
	in.All, in.AllowEmpty = true, true
	result, err := drift.Compare(in)
	if err != nil {
		return nil, err
	}
	held := slices.DeleteFunc(result.Paths, func(p drift.Path) bool { return !p.Downstream.Exists() })
	changed, err := lastChange(w, side, held)
	if err != nil {
		return nil, err
	}
	return origin.Find(side, held, changed)
}

// lastChange returns when the downstream last changed a copy.
func lastChange(w *workspace.Workspace, side *workspace.Side, held []drift.Path) (time.Time, error) {
	var copies []string
	for _, p := range held {
		if p.Upstream.Exists() {
			copies = append(copies, p.Name)
		}
	}
	if len(copies) == 0 || len(copies) > gitrepo.MaxPathspecs {
		copies = nil
		for _, m := range side.Scope.Maps {
			copies = append(copies, m.To)
		}
	}
	if w.Head.ID.IsZero() || side.Downstream.Root != w.Head.Root && !committed(w, held) {
		return w.Now(), nil
	}
	commits, err := w.Repo.Log(gitrepo.LogQuery{From: []object.ID{w.Head.ID}, Paths: copies, Limit: 1})
	if len(commits) == 0 {
		return w.Now(), err
	}
	return commits[0].Date, nil
}

// committed reports whether HEAD has any of the copies. An edit on top of them says nothing of when they were taken.
func committed(w *workspace.Workspace, held []drift.Path) bool {
	return slices.ContainsFunc(held, func(p drift.Path) bool {
		file, _ := w.Head.File(p.Name)
		return p.Upstream.Exists() && file.Exists()
	})
}
