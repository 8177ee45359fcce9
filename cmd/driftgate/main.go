// Command driftgate keeps copies of another repository's files honest: it
// checks them against a baseline, merges upstream's changes in, and audits the sync.
package main

import (
	"context"
	"os"
)

func main() {
	delayCollection()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
