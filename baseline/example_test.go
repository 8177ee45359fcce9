package baseline_test

import (
	"fmt"
	"log"

	"github.com/driftgate/driftgate/baseline"
)

// An edit changes only the lines that it must.
func Example() {
	rows, err := baseline.Parse("drift-baseline.tsv", []byte(`# driftgate-baseline: 1
# upstream-commit: 51b7f2abdade71cd9bb0e7a373ef2610ec6f9daf
# Ask the build team before you edit this file.
lib/win32.c	ce013625030ba8dba906f756967f9e9ca394464a
`))
	if err != nil {
		log.Fatal(err)
	}

	row, _ := rows.Row("lib/win32.c")
	row.Kind, row.Downstream, row.Reason = baseline.Omitted, baseline.File{}, "We do not build for Windows."
	fmt.Printf("%s", rows.With([]baseline.Row{row}, nil).Bytes())
	// Output:
	// # driftgate-baseline: 1
	// # upstream-commit: 51b7f2abdade71cd9bb0e7a373ef2610ec6f9daf
	// # Ask the build team before you edit this file.
	// # Divergence: We do not build for Windows.
	// lib/win32.c	ce013625030ba8dba906f756967f9e9ca394464a	-	omitted
}
