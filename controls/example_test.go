package controls_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
)

// A comparison that overlooks deletions finds nothing wrong, and one control exposes it.
func Example() {
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n"), nil)
	if err != nil {
		log.Fatal(err)
	}
	empty := drift.Snapshot{Format: drift.SHA1}
	hello := empty.Put("hello.c", drift.Regular, []byte("hello\n"))
	tree, err := empty.With(hello)
	if err != nil {
		log.Fatal(err)
	}
	rows := baseline.New(drift.SHA1.Sum("commit", nil)).With([]baseline.Row{
		{Path: hello.Path, Kind: baseline.Mirror, Upstream: hello.File, Downstream: hello.File},
	}, nil)
	in := drift.Input{Scope: scopes[0], Upstream: tree, Downstream: tree, Baseline: rows}

	careless := func(in drift.Input) (drift.Result, error) {
		result, err := drift.Compare(in)
		result.Paths = slices.DeleteFunc(result.Paths, func(p drift.Path) bool { return p.Finding == drift.UpstreamDeleted })
		return result, err
	}
	result, err := careless(in)
	if err != nil {
		log.Fatal(err)
	}
	ran, err := controls.Run(careless, in, result)
	if err != nil {
		log.Fatal(err)
	}
	for _, control := range ran {
		if control.Result == controls.Broken {
			fmt.Printf("%s: %s\n", control.Name, control.Detail)
		}
	}
	// Output:
	// upstream-delete: upstream deleted a file, and hello.c was green, not upstream-deleted
}
