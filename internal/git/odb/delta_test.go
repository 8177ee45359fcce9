package odb

import (
	"bytes"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// FuzzDelta wants a delta applied as go-git made it, and any other bytes either refused or applied as go-git does.
func FuzzDelta(f *testing.F) {
	long := bytes.Repeat([]byte("0123456789abcdef\n"), 10_000)
	f.Add(long, append([]byte("first\n"), long[300:]...))
	for _, delta := range []string{"", "\x03", "\x03\x02\x90\x02", "\x03\x02\x91\x02\x02", "\x03\x02\x91", "\x03\x02\x05ab", "\x03\x02\x00", "\x03\x03\x01a", "\x03\x01\x02ab", "\x04\x01\x01a"} {
		f.Add([]byte("abc"), []byte(delta))
	}
	f.Fuzz(func(t *testing.T, base, other []byte) {
		if got, err := applyDelta(base, packfile.DiffDelta(base, other)); err != nil || !bytes.Equal(got, other) {
			t.Errorf("got %d bytes (%v), want %d", len(got), err, len(other))
		}
		got, err := applyDelta(base, other)
		if err != nil || len(base) == 0 || len(got) == 0 { // go-git refuses those.
			return
		}
		if want, err := packfile.PatchDelta(base, other); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %q, want %q (%v)", got, want, err)
		}
	})
}
