package workspace

import (
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/upstream"
)

// Source opens an upstream's repository.
func (w *Workspace) Source(scope *drift.Scope) (upstream.Source, error) {
	if scope.URL == "" {
		return nil, fmt.Errorf("upstream %q has no url; add one to %s, or pass --upstream", scope.Name, drift.ConfigFile)
	}
	return w.Connect(scope.URL)
}

// Connect opens the upstream at a location, once for each workspace.
func (w *Workspace) Connect(location string) (upstream.Source, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if source, open := w.sources[location]; open {
		return source, nil
	}
	source, err := w.openSource(location)
	if err == nil {
		w.sources[location] = source
	}
	return source, err
}

func (w *Workspace) openSource(location string) (upstream.Source, error) {
	if w.options.Connect != nil {
		return w.options.Connect(location)
	}
	options := upstream.Options{Root: cmp.Or(w.Repo.Root, w.Repo.GitDir), History: w.options.History, Access: w.options.Access, Trees: w.Trees}
	options.Access.Downstream = w.Repo
	source, err := upstream.Open(w.ctx, location, options)
	if err == nil {
		w.closers = append(w.closers, source.Close)
	}
	return source, err
}
