package inspect

import (
	"io"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/survey"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Inventory is a verdict, with every file that it covers: each Compared lists the plain mirrors too.
type Inventory struct {
	task.Checked
	// URLs holds each upstream's url as the config has it, because --upstream names only where a clone happens to be.
	URLs map[string]string
	// Triages holds the commits of each of Judged, once [Inventory.AddCommits] has run.
	Triages []Triage
	// Ungated holds the copies that nothing watches, once [Inventory.AddUngated] has run, and ScanFailure why it could not tell.
	Ungated     []survey.Found
	ScanFailure error
}

// TakeInventory judges each selected upstream. An error means that there is no verdict.
func TakeInventory(w *workspace.Workspace) (*Inventory, error) {
	result, err := task.Check(w, task.CheckOptions{ListMirrors: true})
	if err != nil {
		return nil, err
	}
	urls, err := ConfiguredURLs(w)
	return &Inventory{Checked: result, URLs: urls}, err
}

// AddCommits judges each upstream's commits too. The workspace must have History set.
// A history that cannot be read takes nothing from the verdict: its Triage says why.
func (taken *Inventory) AddCommits(w *workspace.Workspace, progress io.Writer) {
	taken.Triages = make([]Triage, len(taken.Judged))
	_ = w.Each(func(i int) error {
		judged := taken.Judged[i]
		t, err := triage(judged.Side, workspace.Waiting(judged.Compared), optionsFor(w, progress))
		if err != nil {
			t = Triage{NoHistory: err}
		}
		taken.Triages[i] = t
		return nil
	})
}

// AddUngated scans the snapshot too. A failure takes nothing from the verdict.
func (taken *Inventory) AddUngated(w *workspace.Workspace) {
	taken.Ungated, taken.ScanFailure = survey.Ungated(w)
}

// ConfiguredURLs returns each upstream's url as the config has it, whatever --upstream says.
func ConfiguredURLs(w *workspace.Workspace) (map[string]string, error) {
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
		locations[scope.Name] = scope.Location()
	}
	return locations, err
}
