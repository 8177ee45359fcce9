package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// style is the parameter of a terminal's colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// piece is a part of a line, in one style.
type piece struct {
	style style
	text  string
}

func paint(s style, text string) piece { return piece{s, text} }

func unpainted(text string) piece { return piece{plain, text} }

// Printer writes every line that a person or a CI runner reads. It escapes
// whatever either would act on, so no caller can forget to. A path still needs
// [quote.LogPath] to be unambiguous, and other people's text must not start a line.
type Printer struct {
	Verbose bool // A long plan is printed in full.

	out    *bufio.Writer // It keeps its first error for Flush.
	colour bool

	proposalsShown int
}

// Print runs write with a printer, and returns the first error of out.
func Print(out io.Writer, colour bool, write func(p *Printer)) error {
	p := &Printer{out: bufio.NewWriter(out), colour: colour}
	write(p)
	return p.out.Flush()
}

// Linef prints one line.
func (p *Printer) Linef(format string, args ...any) { p.line(unpainted(fmt.Sprintf(format, args...))) }

// steps prints what to run, one command a line.
func (p *Printer) steps(indent string, steps ...Step) {
	for _, step := range steps {
		p.indented(indent, unpainted(step.Purpose+": "), paint(cyan, step.Command))
	}
}

// next ends a command's output with what to run.
func (p *Printer) next(steps ...Step) {
	if len(steps) > 0 {
		p.line(paint(bold, "Next:"))
		p.steps("  ", steps...)
	}
}

func (p *Printer) line(pieces ...piece) { p.indented("", pieces...) }

func (p *Printer) indented(indent string, pieces ...piece) {
	text := indent
	for _, part := range pieces {
		text += p.coloured(part.style, quote.LogLine(part.text))
	}
	p.write(text)
}

// columns prints a line for scripts, with a tab between its cells and none within them.
func (p *Printer) columns(cells ...string) { p.write(strings.Join(each(cells, quote.LogLine), "\t")) }

// delta prints a note and hunks. Their lines keep their tabs.
func (p *Printer) delta(indent string, d threeway.Delta) {
	if d.Note != "" {
		p.indented(indent, paint(dim, "("+d.Note+")"))
	}
	for _, hunk := range d.Hunks {
		for _, line := range quote.HunkLines(hunk) {
			p.write(indent + p.coloured(diffStyle(line), line))
		}
	}
}

func (p *Printer) write(escaped string) { _, _ = p.out.WriteString(escaped + "\n") }

func (p *Printer) coloured(s style, escaped string) string {
	if !p.colour || s == plain {
		return escaped
	}
	return "\x1b[" + string(s) + "m" + escaped + "\x1b[0m"
}

func diffStyle(line string) style {
	switch line[:min(1, len(line))] {
	case "+":
		return green
	case "-":
		return red
	case "@":
		return cyan
	}
	return plain
}
