package baseline_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

var (
	idA, idB = strings.Repeat("a", 40), strings.Repeat("b", 40)
	head     = "# driftgate-baseline: 1\n# upstream-commit: " + strings.Repeat("c", 40) + "\n"
)

// id repeats two hexadecimal digits.
func id(digits string) baseline.ID {
	parsed, _ := object.ParseID(strings.Repeat(digits, 20))
	return parsed
}

func regular(digits string) baseline.File {
	return baseline.File{Blob: id(digits), Mode: object.Regular}
}

func mirror(path string, file baseline.File) baseline.Row {
	return baseline.Row{Path: path, Upstream: file, Downstream: file, Kind: baseline.Mirror}
}

func parse(t *testing.T, text string) *baseline.Baseline {
	t.Helper()
	parsed, err := baseline.Parse("b.tsv", []byte(text))
	if err != nil {
		t.Fatalf("%v, in:\n%q", err, text)
	}
	return parsed
}

func rowsOf(b *baseline.Baseline) (rows []baseline.Row) {
	for row := range b.Rows("") {
		rows = append(rows, *row)
	}
	return rows
}
