package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Choices settle paths without a merge. Each is a file, or a folder, which
// stands only for its conflicts: what merges cleanly is never given up in bulk.
type Choices struct {
	Ours   []string // Keep our copy, and record that upstream's change was passed over.
	Theirs []string // Take upstream's file, and give our divergence up.
	Reason string   // For the rows of Ours.
}

func (c *Choices) validate() error {
	for _, path := range c.Ours {
		if slices.Contains(c.Theirs, path) {
			return fmt.Errorf("%s is given to both --ours and --theirs; choose one", quote.Path(cmp.Or(path, ".")))
		}
	}
	return nil
}

// choiceFor returns the side that the innermost choice around a task takes.
func (c *Choices) choiceFor(t *task, stuck bool) (chosen, keepOurs bool) {
	innermost, named := -1, false
	for i, path := range slices.Concat(c.Ours, c.Theirs) {
		if len(path) > innermost && !named && (object.Within(t.Name, path) || object.Within(t.from.Name, path)) {
			innermost, named, keepOurs = len(path), path == t.Name || path == t.from.Name, i < len(c.Ours)
		}
	}
	if !named {
		return innermost >= 0 && t.due && stuck, keepOurs
	}
	return t.due || t.row.Upstream != t.Upstream || !keepOurs && t.Expected != t.Downstream, keepOurs
}

func (t *task) choiceCommands() string {
	return fmt.Sprintf("driftgate sync --ours %s, or --theirs", escape.Argument(t.Name))
}

// choose takes one side whole.
func (s syncer) choose(t *task, keepOurs bool) (Step, error) {
	if !keepOurs || t.copied() == t.Expected {
		t.row.Keeps = ""
		step, err := s.take(t)
		step.Detail = "upstream's, as chosen"
		return step, err
	}
	if unresolved, err := hasNewMarkers(&s.Input, t.Path, t.copied()); err != nil || unresolved {
		return t.open(Conflict, "our committed copy holds conflict markers", "resolve them, then "+recordCommand(t.Name)), err
	}
	passedOver := fmt.Sprintf("Kept ours over the change in %s %s.", s.Scope.Name, object.Short(s.Commit))
	row := baseline.Row{Path: t.Name, Upstream: t.Upstream, Downstream: t.copied(), Kind: baseline.Patch, Keeps: t.row.Keeps,
		Reason: strings.TrimSpace(s.Reason)}
	if row.Reason == "" || row.Reason == t.row.Reason {
		// A review accepts a dropped change only with a new reason.
		row.Reason = strings.TrimSpace(t.row.Reason + " " + passedOver)
	}
	if !row.Downstream.Exists() {
		row.Kind, row.Keeps = baseline.Omitted, ""
	} else if !row.Upstream.Exists() {
		row.Kind = baseline.Local
	}
	step := t.step(UpdateRow, "ours, as chosen")
	// Writing our own copy again clears the markers of an earlier sync.
	step.Writes, step.File = row.Downstream.IsRegular() && !s.Scope.IsFrozen(t.Name) || t.renamed(), row.Downstream
	step.setRow(row)
	var err error
	step.Missing, err = lacks(&s.Input, t.from.Name, t.row.Upstream, t.Path, row.Downstream)
	return step, err
}
