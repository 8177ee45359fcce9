package gate

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Judge is [Check] for one upstream whose snapshots the caller already has,
// such as a tree that is only planned. It also returns the comparison behind the verdict.
func Judge(in drift.Input) (Upstream, drift.Result) { return judge(drift.Compare, in, false) }

// JudgeLoaded is [Judge] for an upstream whose history can be read. With exhaustive, it plants an edit in every path too.
// Only a pass makes it ask the history, since that may have to be fetched.
func JudgeLoaded(side *workspace.Side, listMirrors, exhaustive bool) (Upstream, drift.Result) {
	in := side.Input
	in.All = listMirrors
	u, result := judge(drift.Compare, in, exhaustive)
	if !side.IsTracked() && side.Commit == side.Baseline.Pin() {
		u.PinAsRef = side.Baseline.PinAsRef()
	}
	if u.Verdict == Pass {
		u.Findings, u.Err = withContradictions(side, result.Paths, u.Findings)
		u.conclude()
	}
	return u, result
}

// Unjudged returns the entry for an upstream that could not be compared.
func Unjudged(scope *drift.Scope, cause error) Upstream {
	if scope == nil {
		return Upstream{Verdict: NotRun, Err: cause}
	}
	return Upstream{Name: scope.Name, URL: git.Redact(scope.Location()), Baseline: scope.Baseline, Verdict: NotRun, Err: cause}
}

func judge(compare controls.Comparator, in drift.Input, exhaustive bool) (Upstream, drift.Result) {
	in.Only, in.AllowEmpty = "", false // A verdict covers the whole scope.
	u := Unjudged(in.Scope, nil)
	u.Ref, u.Commit = in.Ref, in.Commit.String()
	u.TwoColumn = in.Baseline != nil && in.Baseline.TwoColumn()
	result, err := compare(in)
	if err == nil {
		err = u.fill(compare, in, result, exhaustive)
	}
	u.Err = err
	u.conclude()
	return u, result
}

// fill runs the controls, and words the findings of a comparison.
func (u *Upstream) fill(compare controls.Comparator, in drift.Input, result drift.Result, exhaustive bool) (err error) {
	if err := in.CheckGlobs(); err != nil {
		return err
	}
	var counting errgroup.Group
	counting.Go(func() (err error) {
		u.HeaderOnly, err = countHeaderOnly(&in, result.Paths)
		return err
	})
	u.Controls, err = controls.Run(compare, in, result)
	findings := findingsOf(&in, result.Paths)
	if err := cmp.Or(counting.Wait(), err); err != nil {
		return err
	}
	if exhaustive {
		everyPath, err := controls.Exhaustive(compare, in)
		if err != nil {
			return err
		}
		u.Controls = append(u.Controls, everyPath...)
	}
	u.Counts = result.Counts
	nameRenames(&in, &result, findings)
	if findings, err = withUnmerged(in, findings); err != nil {
		return err
	}
	u.Findings, err = withUnowned(&in, result.Unowned, findings)
	return err
}

func countHeaderOnly(in *drift.Input, paths []drift.Path) (count int, err error) {
	kinds, err := in.Classify(paths, baseline.Header)
	for _, kind := range kinds {
		if kind == baseline.Header {
			count++
		}
	}
	return count, err
}
