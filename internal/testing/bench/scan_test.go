//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

// newProject has files of 10 kB. A tenth of them are in a vendor folder, twenty to a copy, and ours silences those.
func newProject(b *testing.B, files int) *fork {
	b.Helper()
	f := newEmptyFork(b)
	var stream, readme strings.Builder
	add := func(name, text string) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s", name, len(text), text)
	}
	stream.WriteString("commit refs/heads/main\ncommitter Test <test@example.invalid> 1800000000 +0000\ndata 0\n")
	for n := range files {
		name := fileName(n)
		if n%10 == 0 {
			name = fmt.Sprintf("third_party/copy%dx/unit_%d.c", n/200, n)
		}
		if n%200 == 0 {
			fmt.Fprintf(&readme, "* copy%dx 1.0 is from https://example.invalid/copy%[1]dx.git\n", n/200)
		}
		add(name, "/* Copyright 2020 Some Body */\n"+unit(n, 420, 0))
	}
	add("third_party/README.md", readme.String())
	add("driftgate.toml", "ours = [\"third_party\"]\n")
	f.down.Feed(stream.String(), "fast-import", "--quiet")
	f.checkOut("main")
	return f
}

// BenchmarkScan scans 20,000 files, beside 2,000.
func BenchmarkScan(b *testing.B) {
	f := newProject(b, 20_000)
	compare(b, nothing, f.driftgate("scan"), newProject(b, 2_000).driftgate("scan"))
	b.ReportMetric(f.peakMegabytes("scan"), "peak-MB")
}
