package inspect

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task/check"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Inventory is a verdict, with every file that it covers: each Compared lists the plain mirrors too.
type Inventory struct {
	check.Result
	// URLs holds each upstream's url as the config has it, because --upstream names only where a clone happens to be.
	URLs map[string]string
}

// TakeInventory judges each selected upstream. An error means that there is no verdict.
func TakeInventory(w *workspace.Workspace) (*Inventory, error) {
	result, err := check.Run(w, check.Options{ListMirrors: true})
	if err != nil {
		return nil, err
	}
	urls, err := configuredURLs(w)
	return &Inventory{result, urls}, err
}

func configuredURLs(w *workspace.Workspace) (map[string]string, error) {
	locations := map[string]string{}
	if !w.Configured {
		return locations, nil
	}
	content, err := w.ReadFile(drift.ConfigFile)
	if err != nil {
		return nil, err
	}
	scopes, err := drift.ParseConfig(content, w.ReadFile)
	for _, scope := range scopes {
		locations[scope.Name] = scope.URL
	}
	return locations, err
}
