package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/mirror"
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

// printer writes lines. Its callers make other people's text inert first.
type printer struct {
	out    *bufio.Writer
	colour bool
}

func printTo(out io.Writer, colour bool, write func(p printer)) error {
	p := printer{bufio.NewWriter(out), colour}
	write(p)
	return p.out.Flush()
}

func (p printer) line(parts ...string) {
	// The writer keeps its first error for Flush.
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
	_ = p.out.WriteByte('\n')
}

func (p printer) columns(cells ...string) { p.line(strings.Join(cells, "\t")) }

func (p printer) paint(s style, text string) string {
	if !p.colour || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (p printer) verdict(label string, verdict gate.Verdict, detail string) {
	s := red
	if verdict == gate.Pass {
		s = green
	}
	p.line(p.paint(bold+";"+s, label+": "+string(verdict)), " (", detail, ")")
}

// Hunks writes a delta's note and hunks.
func Hunks(out io.Writer, d mirror.Delta, colour bool) error {
	return printTo(out, colour, func(p printer) { p.delta("", d) })
}

func (p printer) delta(indent string, d mirror.Delta) {
	if d.Note != "" {
		p.line(indent, p.paint(dim, "("+escape.Line(d.Note)+")"))
	}
	for _, hunk := range d.Hunks {
		for _, line := range escape.HunkLines(hunk) {
			p.line(indent, p.paint(diffStyle(line), line))
		}
	}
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
