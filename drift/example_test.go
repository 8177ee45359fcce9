package drift_test

import (
	"fmt"
	"log"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
)

// Upstream has changed a file since we copied it. All of it is in memory.
func Example() {
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n[[upstream.map]]\nfrom = 'src'\nto = 'lib'\n"), nil)
	if err != nil {
		log.Fatal(err)
	}
	empty := drift.Snapshot{Format: drift.SHA1}
	upstream, err := empty.With(empty.Put("src/hello.c", drift.Regular, []byte("new\n")))
	if err != nil {
		log.Fatal(err)
	}
	copied := empty.Put("lib/hello.c", drift.Regular, []byte("old\n"))
	downstream, err := empty.With(copied)
	if err != nil {
		log.Fatal(err)
	}
	pin := drift.SHA1.Sum("commit", []byte("the commit that we copied from"))
	rows := baseline.New(pin).With([]baseline.Row{
		{Path: copied.Path, Kind: baseline.Mirror, Upstream: copied.File, Downstream: copied.File},
	}, nil)

	result, err := drift.Compare(drift.Input{Scope: scopes[0], Upstream: upstream, Downstream: downstream, Baseline: rows})
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range result.Paths {
		fmt.Println(path.Name, "from", path.Source, "is", path.Finding)
	}
	// Output:
	// lib/hello.c from src/hello.c is upstream-changed
}
