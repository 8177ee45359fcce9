package mirror

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

// The balance is of use only if it can fail. So each sound plan must pass it, and each with a planted fault must not.
func TestTheBalanceCatchesFaultsPlantedInPlans(t *testing.T) {
	t.Parallel()
	line := func(n int) string { return fmt.Sprintf("call(api_%d);\n", n) }
	faults := map[string]func(planned, ours string, at []int) string{
		"none":             func(planned, _ string, _ []int) string { return planned },
		"our line is lost": func(planned, _ string, _ []int) string { return strings.Replace(planned, "ours();\n", "", 1) },
		"our deletion is lost": func(planned, _ string, at []int) string {
			return planned + strings.Replace(line(at[1]), "api", "our", 1)
		},
		"their line is missed": func(planned, _ string, _ []int) string { return strings.Replace(planned, "fix(our_x);\n", "", 1) },
		"their deletion is missed": func(planned, _ string, at []int) string {
			return planned + strings.Replace(line(at[3]), "api", "our", 1)
		},
		"the transform is skipped": func(planned, _ string, _ []int) string { return strings.Replace(planned, "our_x", "api_x", 1) },
		"nothing is carried":       func(_, ours string, _ []int) string { return ours },
	}
	succeed := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n[[upstream.transform]]\nreplace = 'api_'\nwith = 'our_'\n"), nil)
	succeed(err)
	for seed := range uint64(20) {
		at := rand.New(rand.NewPCG(seed, 1)).Perm(10)[:4]
		for i := range at {
			at[i] *= 4 // Far enough apart to merge.
		}
		var base string
		for n := range 40 {
			base += line(n)
		}
		ours := strings.ReplaceAll(strings.NewReplacer(line(at[0]), line(at[0])+"ours();\n", line(at[1]), "").Replace(base), "api_", "our_")
		theirs := strings.NewReplacer(line(at[2]), line(at[2])+"fix(api_x);\n", line(at[3]), "").Replace(base)
		put := func(parent drift.Snapshot, text string) (drift.Snapshot, drift.File) {
			edit := parent.Put("a.c", object.Regular, []byte(text))
			tree, err := parent.With(edit)
			succeed(err)
			return tree, edit.File
		}
		empty, pin := drift.Snapshot{Format: object.SHA1}, object.SHA1.Sum("commit", nil)
		pinned, baseFile := put(empty, base)
		upstream, _ := put(pinned, theirs)
		downstream, ourFile := put(empty, ours)
		rows, _ := baseline.New(pin).WithHead(pin, scopes[0].Digest()).WithRecords(baseline.Record{Path: "a.c", Base: baseFile, Ours: ourFile, Kind: baseline.Patch})

		for name, plant := range faults {
			p, err := newPlanner(drift.Input{Scope: scopes[0], Upstream: upstream, Downstream: downstream, Baseline: rows}, Move{})
			succeed(err)
			files, err := p.files(p.classifyForSync)
			succeed(err)
			steps, err := p.steps(files, func(f *file) (Step, error) { return p.syncFile(f, &Choices{}) })
			succeed(err)
			if steps[0].Action != Merge {
				t.Fatalf("seed %d: the plan is %+v", seed, steps[0])
			}
			steps[0].write(p.Ours("a.c", ourFile).With(object.Regular, []byte(plant(string(steps[0].Content), ours, at))))
			succeed(p.weigh(files, steps, &Choices{}, p.sinceBase(files)))
			if isCaught := steps[0].Open && steps[0].Records == nil; isCaught != (name != "none") {
				t.Errorf("seed %d, %s: the step says %q", seed, name, steps[0].Detail())
			}
		}
	}
}
