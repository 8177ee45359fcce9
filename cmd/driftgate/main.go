// Command driftgate finds, checks and updates vendored code: it compares
// copies with a baseline, merges upstream's changes in, and audits the sync.
//
// Start with run, in app.go. Each command has a file of its own, which turns its flags into a request
// for a package below internal/task, and hands the result to internal/report. help.go lists them all.
package main

import (
	"context"
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

func main() {
	delayCollection()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

// delayCollection holds the garbage collector off until the heap is sizeable.
// Most runs end before that, and a large one goes on with the usual pacing.
// It takes an eighth off a check with 20,000 red files.
func delayCollection() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const firstCollection = 96 << 20
	percent := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, percent)
}
