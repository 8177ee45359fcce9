package gate

import (
	"errors"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestABlindComparisonNeverPasses(t *testing.T) {
	t.Parallel()
	_, down := gittest.Pair(t)
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: down.Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	side, err := w.Load(w.Scopes[0])
	if err != nil {
		t.Fatal(err)
	}
	blind := func(in drift.Input) (drift.Result, error) {
		result, err := drift.Compare(in)
		for i := range result.Paths {
			result.Paths[i].Finding, result.Paths[i].Severity = "", ""
		}
		return result, err
	}
	judged, _ := judge(blind, side.Input, false)
	result, err := Conclude("", []Upstream{judged})
	if result.Verdict != NotRun || !errors.Is(err, ErrBrokenControl) || result.SelfTest() != Fail {
		t.Errorf("check %s, self-test %s: %v", result.Verdict, result.SelfTest(), err)
	}
}

func TestNoEvidenceIsNoPass(t *testing.T) {
	t.Parallel()
	for _, upstreams := range [][]Upstream{nil, {{Verdict: Pass, Counts: drift.Counts{Paths: 1}}}} {
		if result, err := Conclude("", upstreams); result.Verdict != NotRun || err == nil {
			t.Errorf("%+v: %s, %v", upstreams, result.Verdict, err)
		}
	}
}
