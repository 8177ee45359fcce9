package mirror_test

import (
	"fmt"
	"log"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/mirror"
)

// A sync merges upstream's change with our patch, and the gate judges the plan before anything is written.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n"), nil)
	check(err)
	write := func(parent drift.Snapshot, text string) (drift.Snapshot, drift.File) {
		edit := parent.Put("list.txt", drift.Regular, []byte(text))
		tree, err := parent.With(edit)
		check(err)
		return tree, edit.File
	}
	empty := drift.Snapshot{Format: drift.SHA1}
	pinned, base := write(empty, "one\ntwo\nthree\nfour\n")
	latest, _ := write(pinned, "ONE\ntwo\nthree\nfour\n")
	downstream, patched := write(empty, "one\ntwo\nthree\nfour\nours\n")
	rows := baseline.New(drift.SHA1.Sum("commit", []byte("pinned"))).With([]baseline.Row{
		{Path: "list.txt", Kind: baseline.Patch, Upstream: base, Downstream: patched, Reason: "We need one more."},
	}, nil)
	in := drift.Input{
		Scope: scopes[0], Upstream: latest, Downstream: downstream, Baseline: rows,
		Commit: drift.SHA1.Sum("commit", []byte("latest")),
	}

	plan, err := mirror.Sync(in, mirror.Move{Pinned: pinned}, mirror.Choices{})
	check(err)
	for _, step := range plan.Steps {
		fmt.Printf("%s %s: %q\n", step.Action, step.Path, step.Content)
	}
	planned, err := plan.Outcome(in)
	check(err)
	judged, _ := gate.Judge(planned)
	fmt.Println(judged.Verdict)
	// Output:
	// merge list.txt: "ONE\ntwo\nthree\nfour\nours\n"
	// PASS
}
