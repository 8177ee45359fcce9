// Package controls proves that a comparison can fail. Each control plants a
// fault in memory, ahead of scope, maps and transforms, and counts only if the
// comparison then names that path with the expected finding, which it did not before.
//
// Start with [Run]. Package gate calls it for every verdict.
package controls

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Result is how a control ended.
type Result string

// The results. Only Red is evidence.
const (
	Red           Result = "red"
	Broken        Result = "broken"
	NotApplicable Result = "not-applicable"
)

// Control is one planted fault and what came of it.
type Control struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Result Result `json:"result"`
	Detail string `json:"detail"` // What was planted and seen, or why nothing was.
}

// Comparator is the comparison under test. The gate passes [drift.Compare].
type Comparator func(drift.Input) (drift.Result, error)

// Run runs every control on the user's own input. It picks its victims from
// real, which is what compare returned for that input. An error means that an object could not be read.
func Run(compare Comparator, in drift.Input, real drift.Result) ([]Control, error) {
	if err := checkArguments(compare, in); err != nil {
		return nil, err
	}
	b := bench{compare: compare, in: in, real: real}
	b.in.All = true
	if !in.Baseline.TwoColumn() {
		// A victim that is made in memory is made under today's transforms, whatever the real rows were written under.
		b.in.Baseline = in.Baseline.WithHead(in.Baseline.Pin(), in.Scope.Digest())
	}
	var controls []Control
	for _, f := range faultsFor(in.Scope) {
		control, err := b.try(f)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.title(), err)
		}
		controls = append(controls, control)
	}
	return controls, nil
}

func checkArguments(compare Comparator, in drift.Input) error {
	switch {
	case compare == nil:
		return errors.New("the controls need a comparator, such as drift.Compare")
	case in.Scope == nil || in.Baseline == nil:
		return errors.New("the input needs a scope and a baseline")
	}
	in.Only = drift.ConfigFile // It is never in scope, so this reads no more than the roots.
	return drift.Preload(in)
}

// bench is what the controls of one run share: the input, and the real result to pick victims from.
type bench struct {
	compare Comparator
	in      drift.Input
	real    drift.Result
	patched *victim // See scratchPatch.
}

// outcomeError ends a control as [Broken] or [NotApplicable].
type outcomeError struct {
	result Result
	why    string
}

func (e *outcomeError) Error() string { return e.why }

func (b *bench) try(f fault) (Control, error) {
	control := Control{Name: f.name, Path: f.path}
	err := b.plantAndLook(f, &control)
	if early, endedEarly := errors.AsType[*outcomeError](err); endedEarly {
		control.Result, control.Detail, err = early.result, early.why, nil
	}
	return control, err
}

func (b *bench) plantAndLook(f fault, control *Control) error {
	if why := f.ruledOut(b.in); why != "" {
		return &outcomeError{NotApplicable, why}
	}
	v, err := f.victim(b)
	if err != nil {
		return err
	}
	control.Path = v.Name
	before, err := b.look(v.in, v.Name)
	if err != nil {
		return err
	}
	if before.Severity == drift.Error {
		return &outcomeError{Broken, fmt.Sprintf("%s was already red (%s) before %s", quote.Path(v.Name), before.Finding, f.story)}
	}
	want, err := f.plant(v)
	if err != nil {
		return err
	}
	after, err := b.look(v.in, v.Name)
	if err != nil {
		return err
	}
	if after.Severity != drift.Error || after.Finding != want {
		return &outcomeError{Broken, fmt.Sprintf("%s, and %s was %s, not %s", f.story, quote.Path(v.Name), describe(after), want)}
	}
	control.Result, control.Detail = Red, fmt.Sprintf("%s: %s is %s", f.story, quote.Path(v.Name), want)
	return nil
}

// look returns what the comparison says of one path: the zero Path if nothing.
func (b *bench) look(in drift.Input, path string) (drift.Path, error) {
	in.Only = path
	result, err := b.compare(in)
	if slices.Contains(result.Unowned, path) {
		return drift.Path{Name: path, Finding: drift.Unowned, Severity: drift.Error}, err
	}
	if i := slices.IndexFunc(result.Paths, func(p drift.Path) bool { return p.Name == path }); i >= 0 {
		return result.Paths[i], err
	}
	return drift.Path{}, err
}

func describe(p drift.Path) string {
	if p.Severity != drift.Error {
		return "green"
	}
	return string(p.Finding)
}
