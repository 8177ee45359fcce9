package report

import (
	"io"
	"strings"

	"github.com/driftgate/driftgate/internal/text/escape"
)

// writeGitHub writes workflow commands, which GitHub Actions shows as annotations.
func writeGitHub(out io.Writer, run *Run) error {
	// The values are one line already, so only the separators and the escape character are left.
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	return Print(out, false, func(p *Printer) {
		for _, problem := range problems(run) {
			file := problem.path
			if escape.Line(file) != file {
				file = escape.Path(file)
			}
			p.Linef("::%s file=%s,title=%s::%s", problem.severity, property.Replace(file), property.Replace("driftgate "+problem.rule), data.Replace(problem.advised()))
		}
		p.verdicts(run)
	})
}
