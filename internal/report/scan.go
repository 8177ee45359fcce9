package report

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/scan"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/survey"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Scanned prints the copies that a scan has found, and what it did with them.
func (p *Printer) Scanned(result *survey.Result, adopting bool) {
	gated, managed := 0, 0
	var adopted []*adopt.Adopted
	for i := range result.Copies {
		f := &result.Copies[i]
		p.found(f)
		if f.Gated {
			gated++
		} else if f.Managed {
			managed++
		}
		if f.Adopted != nil {
			adopted = append(adopted, f.Adopted)
		}
	}
	for _, err := range result.Unread {
		p.line(paint(yellow, "Skipped: "), unpainted(Cause(err)))
	}
	open := result.Open()
	switch {
	case len(result.Copies) == 0 && result.Unreached != nil: // Its error is all that is known.
	case len(result.Copies) == 0 && len(result.Against) > 0:
		p.Linef("Found no third-party code, and no file that shares enough lines with %s.", quote.List(result.Against))
	case len(result.Copies) == 0:
		p.Linef("Found no third-party code. To look for a repository's code by content, add --against URL.")
	default:
		p.Linef("Found: %d not gated, %d gated, %d managed.", len(open), gated, managed)
	}
	if adopting {
		p.writtenByScan(result)
	}
	p.next(stepsToGreen(adopted)...)
	if !adopting && slices.ContainsFunc(open, func(f survey.Found) bool { return f.Upstream() != "" }) {
		p.Linef("driftgate scan --adopt fetches those upstreams, and gates each copy that their content confirms.")
	}
	if !adopting && slices.ContainsFunc(open, func(f survey.Found) bool { return f.Upstream() == "" }) {
		p.Linef("Gate a copy whose upstream is unknown with driftgate init URL PATH.")
	}
	if len(open) > 0 {
		p.Linef("If one is your own code, add its path to ours = [...] at the top of %s.", drift.ConfigFile)
	}
}

func (p *Printer) writtenByScan(result *survey.Result) {
	if len(result.Files) == 0 {
		p.Linef("Nothing was written.")
		return
	}
	written := drift.ConfigFile
	if len(result.Files) > 1 {
		written += ", with the baselines in " + adopt.BaselineFolder
	}
	p.Linef("Wrote %s. Commit that, and run driftgate check in CI.", written)
	if len(result.Covers) > 0 {
		p.Linef("Each file in %s now needs an upstream, so a copy there that is not gated is red.", quote.List(result.Covers))
	}
	if len(result.Ours) > 0 {
		p.Linef("The config lists %s there as ours, since no original is known. Take out any that is vendored: %s.", quote.Count(len(result.Ours), "path"), shortList(result.Ours))
	}
	if len(result.Doubtful) > 0 {
		p.Linef("These may be copies, so they are red until you gate them or add them to ours: %s.", shortList(result.Doubtful))
	}
}

func (p *Printer) found(f *survey.Found) {
	state := paint(red, "not gated  ")
	switch {
	case f.Adopted != nil:
		state = paint(green, "adopted    ")
	case f.Gated:
		state = paint(green, "gated      ")
	case f.Managed:
		state = paint(dim, "managed    ")
	}
	description := DescribeCopy(&f.Copy)
	if f.Gated {
		description = strings.TrimSuffix(description, ", "+unknownUpstream) // The config knows it.
	}
	p.line(state, paint(bold, shortList(f.Paths)), unpainted("  "+description))
	const indent = "           "
	if f.IsOpen() {
		p.indented(indent, paint(dim, Evidence(&f.Copy)))
	}
	switch {
	case f.Adopted != nil:
		p.indented(indent, unpainted("Pinned to "+named(f.Adopted.Release.Version, f.Adopted.Commit, unmarked)+". Files: "+describeKinds(countKinds(f.Adopted.Baseline))+"."))
		if patches := f.Adopted.Scope.Patches().OwnFiles(); len(patches) > 0 {
			p.indented(indent, unpainted("It is patched by "+quote.List(patches)+"."))
		}
		p.caveats(indent, f.Adopted)
		p.offerReason(indent, f)
	case f.Refusal != nil:
		if !lacksOnlyURL(f) {
			p.indented(indent, paint(red, "Not adopted: "), unpainted(Cause(f.Refusal)+"."))
		}
		if len(f.Core) > 0 {
			p.indented(indent, unpainted(initLine(f)))
		}
	}
}

// initLine is the command that gates a copy, but for the URL.
func initLine(f *survey.Found) string {
	place := f.Paths[0]
	if len(f.Paths) > 1 {
		place = cmp.Or(scan.CommonFolder(f.Paths), ".")
	}
	line := "driftgate init URL " + quote.LogArgument(place)
	if f.FreeName != "" {
		line += " --name " + quote.LogArgument(f.FreeName)
	}
	return line
}

// lacksOnlyURL reports whether a copy was left because its upstream is unknown, which its first line says already.
func lacksOnlyURL(f *survey.Found) bool {
	return f.Upstream() == "" && errors.Is(f.Refusal, survey.ErrNoUpstream)
}

// caveats is the part of what init says that a person must not miss.
func (p *Printer) caveats(indent string, a *adopt.Adopted) {
	if found := a.Origin; found != nil && (len(found.Ties) > 0 || restsOnModifiedFiles(found)) {
		p.indented(indent, paint(yellow, "The pin is in doubt. "), unpainted("If you know better, run "+redo(a)+" --at COMMIT."))
	}
	if newer := a.Layout.Newer; newer.Path != "" {
		p.indented(indent, paint(yellow, "It seems newer than all that this upstream has: "), unpainted(quote.Path(newer.Path)+" says "+quote.Always(newer.Ours)+"."))
	}
	built := slices.Concat(a.Layout.Amalgamations, a.Layout.Minified)
	if len(built) > 0 {
		p.indented(indent, paint(yellow, "Built from upstream's files, and so not gated whole: "), unpainted(quote.List(built)+"."))
	}
	isToldOrNoCode := func(name string) bool { return slices.Contains(built, name) || !pairing.IsCode(name) }
	if own := slices.DeleteFunc(slices.Concat(a.Layout.Own, a.Unrelated), isToldOrNoCode); len(own) > 0 {
		p.indented(indent, paint(yellow, "Not gated, since no original was found: "), unpainted(few(own)+"."))
	}
	if red := a.Gate.Errors(); red > 0 {
		p.indented(indent, paint(yellow, "Red at the pin: "), unpainted(quote.Count(red, "path")+". See why: driftgate check --pinned"+nameFlag(a)))
	}
}

// offerReason suggests the reason that the copy's own notes give. It is not recorded, since a note may be older than the edits.
func (p *Printer) offerReason(indent string, f *survey.Found) {
	const mostPaths, longest = 3, 300
	var paths []string
	for row := range f.Adopted.Baseline.Rows("") {
		if row.Kind == baseline.Unreviewed {
			paths = append(paths, quote.LogArgument(row.Path))
		}
	}
	if f.Reason == "" || len(paths) == 0 {
		return
	}
	if len(paths) > mostPaths {
		paths = []string{"PATH"}
	}
	p.indented(indent, unpainted("If the notes' reason is true: driftgate record "+strings.Join(paths, " ")+" --reason "+quote.LogArgument(quote.Clip(f.Reason, longest))))
}

const unknownUpstream = "upstream unknown"

// DescribeCopy says what a copy is, and where from.
func DescribeCopy(c *scan.Copy) string {
	return strings.TrimSpace(c.Name+" "+c.Version) + ", " + cmp.Or(c.Upstream(), unknownUpstream)
}

// Evidence is the sentence that says why something is taken for a copy.
func Evidence(c *scan.Copy) string { return "Found because " + strings.Join(c.Evidence, "; ") + "." }

type jsonCopy struct {
	Paths    []string `json:"paths"`
	Name     *string  `json:"name"`
	Upstream *string  `json:"upstream"`
	Version  *string  `json:"version"`
	Gated    bool     `json:"gated"`
	Managed  bool     `json:"managed"`
	Evidence string   `json:"evidence"`
	Refusal  *string  `json:"not_adopted"`
}

// ScanJSON writes a scan, or its failure, as one document.
func ScanJSON(out io.Writer, result *survey.Result, failure error) error {
	orNull := func(text string) *string { return textOrNull(legible(text)) }
	return quote.WriteJSON(out, struct {
		Schema int        `json:"schema"`
		Error  *string    `json:"error"`
		Copies []jsonCopy `json:"copies"`
		Unread []*string  `json:"unread"`
	}{1, errorOrNull(failure), each(result.Copies, func(f survey.Found) jsonCopy {
		return jsonCopy{each(f.Paths, quote.Exact), orNull(f.Name), orNull(f.Upstream()), orNull(f.Version), f.Gated, f.Managed, legible(Evidence(&f.Copy)), errorOrNull(f.Refusal)}
	}), each(result.Unread, errorOrNull)})
}
