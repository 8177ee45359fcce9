package report

import (
	"fmt"
	"io"
)

func writeText(out io.Writer, run *Run) error {
	_, err := fmt.Fprintln(out, "DRIFT-GATE:", run.Outcome(), Cause(run.Err))
	return err
}
