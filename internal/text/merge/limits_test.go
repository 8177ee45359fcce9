package merge

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

func TestLimitsAreNamed(t *testing.T) {
	t.Parallel()
	var distinct []byte
	for i := range maxDistinctLines + 1 {
		distinct = append(strconv.AppendInt(distinct, int64(i), 36), '\n')
	}
	huge := make([]byte, MaxBytes+1)
	_, _, mergeErr := Merge(nil, nil, huge, testLabels)
	_, linesErr := Diff(nil, bytes.Repeat([]byte("\n"), maxLines+1))
	_, diffErr := Diff(distinct, nil)
	for limit, err := range map[string]error{"64 MiB": mergeErr, "8388608 lines": linesErr, "1100000 distinct": diffErr} {
		if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), limit) {
			t.Errorf("got %v, want ErrTooLarge naming %s", err, limit)
		}
	}
}

func TestEveryLineGetsARuneOfItsOwn(t *testing.T) {
	for id := range int32(maxDistinctLines) {
		if r := runeFor(id); !utf8.ValidRune(r) || r <= runeFor(id-1) {
			t.Fatalf("line %d gets %U", id, r)
		}
	}
}

func TestGoDiffCorruptsSurrogates(t *testing.T) {
	got := diffmatchpatch.New().DiffMainRunes([]rune{0xD800}, nil, false)
	if len(got) != 1 || got[0].Text != "\uFFFD" {
		t.Errorf("got %+q: runeFor may no longer need its gap", got)
	}
}

func TestGoDiffConfusesInvalidUTF8(t *testing.T) {
	got := diffmatchpatch.New().DiffMain("\xff\n", "\xfe\n", true)
	if len(got) != 1 || got[0].Type != diffmatchpatch.DiffEqual {
		t.Errorf("got %+q: go-diff now tells invalid bytes apart", got)
	}
	if len(mustDiff(t, []byte("\xff\n"), []byte("\xfe\n"))) != 1 {
		t.Error("Diff confuses them too")
	}
}

// A timeout also switches on a shortcut that misses the shortest diff, which
// shows without a clock that align sets none.
func TestGoDiffTimeoutIsOff(t *testing.T) {
	a, b := []rune("qHilloHelloHew"), []rune("xHelloHeHulloy")
	withTimeout := 0
	for _, piece := range diffmatchpatch.New().DiffMainRunes(slices.Clone(a), slices.Clone(b), false) {
		if piece.Type == diffmatchpatch.DiffEqual {
			withTimeout += len(piece.Text)
		}
	}
	paired := 0
	align(a, b, searchBudget, func(_, _ int) { paired++ })
	if paired <= withTimeout {
		t.Errorf("align paired %d lines, and go-diff's defaults %d", paired, withTimeout)
	}
}
