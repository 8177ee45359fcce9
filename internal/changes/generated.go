package changes

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// addOutputs gives each commit that changes a generator's input a part for each output.
// No line of an input need stand in an output, so only the rows can speak.
func addOutputs(side *workspace.Side, files []*original, ids []object.ID, parts map[object.ID][]part) error {
	if len(side.Scope.Generators) == 0 {
		return nil
	}
	ahead, err := side.Log(history.Query{From: ids, Not: []object.ID{side.Baseline.Pin()}})
	if err != nil {
		return err
	}
	isAhead := map[object.ID]bool{}
	for _, commit := range ahead {
		isAhead[commit.ID] = true
	}
	isCurrent, err := currentOutputs(side)
	if err != nil {
		return err
	}
	for _, o := range files {
		for _, s := range o.steps {
			for _, output := range outputsOf(side, o.names) {
				row, _ := side.Baseline.Row(output)
				if row.Kind != baseline.Omitted {
					parts[s.commit.ID] = append(parts[s.commit.ID], part{s.Path, o.newestName(), output, tallyOfOutput(row, s.commit.ID, isAhead[s.commit.ID], isCurrent[output])})
				}
			}
		}
	}
	return nil
}

func outputsOf(side *workspace.Side, sources []string) (outputs []string) {
	for _, source := range sources {
		outputs = append(outputs, side.Scope.OutputsOf(source)...)
	}
	slices.Sort(outputs)
	return slices.Compact(outputs)
}

// currentOutputs returns the files that are as they were generated from the pin's inputs.
func currentOutputs(side *workspace.Side) (map[string]bool, error) {
	atPin, err := side.At(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	atPin.AllowEmpty = true
	result, err := drift.Compare(atPin)
	current := map[string]bool{}
	for _, p := range result.Paths {
		current[p.Name] = p.Finding == "" && p.Recorded().Kind == baseline.Generated
	}
	return current, err
}

func tallyOfOutput(row baseline.Row, commit object.ID, isAhead, isCurrent bool) evidence.Tally {
	switch {
	case !isCurrent:
		return evidence.Fact(evidence.Unclear, "nothing shows which inputs it was generated from")
	case !isAhead:
		return evidence.Fact(evidence.Present, "its row says that it was generated from inputs with this change")
	case row.Record().Why().HasPick(commit):
		return evidence.Fact(evidence.Present, "its row says that it was generated with this commit picked")
	}
	return evidence.Fact(evidence.Absent, "it was generated from inputs without this change")
}
