// Package report writes what the tasks return. A verdict is a [Run], in any
// format that [Named] knows; a new format is a file here and a line in that
// table. All other text is a method of [Printer]. The larger formats are packages below.
//
// Paths, reasons, commit subjects and file contents come from other people.
// Every format keeps them as text.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Command is the command whose result is reported.
type Command string

// The commands that give a verdict.
const (
	Check    Command = "check"
	SelfTest Command = "self-test"
	Review   Command = "review"
)

// Run is the result of a command that gives a verdict.
type Run struct {
	Command       Command
	review.Result       // Base and Audits are set only for a review.
	Err           error // Why the gate's verdict is NOT_RUN.
	Version       string
	ShellForm     bool // DRIFT lines have the shell gate's four columns.
	Terminal      bool // Text is for a person: grouped, with the commands to run.
	Colour        bool
}

// Final returns the verdict that the exit code reports.
func (r *Run) Final() gate.Verdict {
	verdict := r.Verdict
	if r.Command == SelfTest {
		verdict = r.SelfTest()
	}
	passed := verdict == gate.Pass && r.Err == nil
	if passed || verdict == gate.Fail {
		return verdict
	}
	return gate.NotRun
}

// checked returns the verdict of the real check, which a self-test's verdict may differ from.
func (r *Run) checked() gate.Verdict {
	check := *r
	check.Command = Check
	return check.Final()
}

// cause says why the real check has no verdict.
func (r *Run) cause() string { return cmp.Or(Cause(r.Err), "no verdict was reached") }

// Cause returns an error as one line that is safe to print.
func Cause(err error) string {
	if err == nil {
		return ""
	}
	return quote.LogLine(git.Redact(strings.ReplaceAll(err.Error(), "\n", "; ")))
}

// Format writes a run.
type Format func(out io.Writer, run *Run) error

var formats = map[string]Format{
	"text":     writeText,
	"json":     writeJSON,
	"markdown": writeMarkdown,
	"sarif":    writeSARIF,
	"junit":    writeJUnit,
	"github":   writeGitHub,
	"gitlab":   writeGitLab,
}

// Names returns the names of the formats.
func Names() []string { return slices.Sorted(maps.Keys(formats)) }

// Named returns a format.
func Named(name string) (Format, error) { return formatNamed(formats, name) }

func formatNamed[F Format | AuditFormat](known map[string]F, name string) (F, error) {
	if format, ok := known[name]; ok {
		return format, nil
	}
	return nil, fmt.Errorf("unknown format %s; use %s", quote.Always(name), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}
