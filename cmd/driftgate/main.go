// Command driftgate finds, checks and updates vendored code: it compares
// copies with a baseline, merges upstream's changes in, and audits the sync.
package main

import (
	"context"
	"os"
)

func main() {
	delayCollection()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
