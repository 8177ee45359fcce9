package mirror

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

func TestComparingWhatStepsTouchAgreesWithComparingAll(t *testing.T) {
	t.Parallel()
	succeed := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n[[upstream.transform]]\nreplace = '1'\nwith = '2'\n"), nil)
	succeed(err)
	r, empty := rand.New(rand.NewPCG(1, 2)), drift.Snapshot{Format: object.SHA1}
	randomFile := func() drift.Edit {
		return empty.Put(fmt.Sprintf("d%d/f%d", r.IntN(4), r.IntN(50)), object.Regular, fmt.Append(nil, r.IntN(3)))
	}
	var theirs []drift.Edit
	for range 200 {
		theirs = append(theirs, randomFile())
	}
	in := drift.Input{Scope: scopes[0], Downstream: empty, Baseline: baseline.New(object.SHA1.Sum("commit", nil)), All: true}
	in.Upstream, err = empty.With(theirs...)
	succeed(err)
	whole, err := drift.Compare(in)
	succeed(err)
	for paths, round := whole.Paths, 0; round < 300; round++ {
		file := randomFile()
		step := Step{Path: file.Path, File: file.File, Content: file.Content, Writes: r.IntN(4) > 0, From: []string{"", randomFile().Path}[r.IntN(2)]}
		step.setRecord(baseline.Record{Kind: baseline.Mirror, Base: []drift.File{{}, file.File}[r.IntN(2)]})
		plan := NewPlan(in.Baseline, []Step{step})
		in, err = plan.applied(in)
		succeed(err)
		paths, err = comparedAfter(in, plan.Steps, paths)
		succeed(err)
		if whole, err = drift.Compare(in); err != nil || !reflect.DeepEqual(paths, whole.Paths) {
			t.Fatalf("the paths differ after %+v (%v)", step, err)
		}
	}
}
