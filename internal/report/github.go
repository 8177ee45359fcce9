package report

import (
	"io"
	"strings"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// writeGitHub writes workflow commands, which GitHub Actions shows as annotations.
func writeGitHub(out io.Writer, run *Run) error {
	return Print(out, false, func(p *Printer) {
		p.annotations(problems(run))
		p.verdicts(run)
	})
}

func (p *Printer) annotations(found []problem) {
	// The values are one line already, so only the separators and the escape character are left.
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, problem := range found {
		file := problem.path
		if quote.LogLine(file) != file {
			file = quote.LogPath(file)
		}
		p.Linef("::%s file=%s,title=%s::%s", problem.severity, property.Replace(file), property.Replace("driftgate "+problem.rule), data.Replace(problem.advised()))
	}
}
