// Package inventory lists every file that a workspace copies, with the verdict on them.
package inventory

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Inventory is a verdict, and what it was reached from.
type Inventory struct {
	gate.Result
	Copies []Copies // In the order of Upstreams.
}

// Copies is all that we hold of one upstream. It can be read until the workspace closes.
type Copies struct {
	*gate.Upstream
	Input *drift.Input
	Paths []drift.Path // The plain mirrors too.
}

// Take judges each upstream that the workspace selects. An error means that there is no verdict.
func Take(w *workspace.Workspace) (*Inventory, error) {
	upstreams := make([]gate.Upstream, len(w.Scopes))
	copies := make([]Copies, len(w.Scopes))
	for i, scope := range w.Scopes {
		side, err := w.Load(scope)
		if err != nil {
			upstreams[i] = gate.Unjudged(scope, err)
			continue
		}
		side.All = true
		var compared drift.Result
		upstreams[i], compared = gate.Judge(side.Input)
		copies[i] = Copies{&upstreams[i], &side.Input, compared.Paths}
	}
	result, err := gate.Conclude(w.Label, upstreams)
	if err != nil {
		return nil, err
	}
	return &Inventory{result, copies}, nil
}
