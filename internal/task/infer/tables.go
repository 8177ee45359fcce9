package infer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Config returns the proposal as TOML for a person to read, in paragraphs that each end with an empty line.
func (p *Proposal) Config() string {
	var out strings.Builder
	for i, m := range p.Scope.Maps {
		if len(p.exclusions[i]) > 0 {
			fmt.Fprintf(&out, "# More for the map to %s.\nexclude = [\n%s]\n\n", quote.Path(cmp.Or(m.To, ".")), items(p.exclusions[i]))
		}
	}
	for _, table := range p.tables() {
		out.WriteString(table + "\n")
	}
	return out.String()
}

func items(exclusions []exclusion) string {
	var out strings.Builder
	for _, e := range exclusions {
		out.WriteString("  " + tomlfile.String(e.pattern) + ",")
		if e.why != "" {
			out.WriteString("  # " + e.why)
		}
		out.WriteString("\n")
	}
	return out.String()
}

var subjects = map[infer.Kind]string{
	infer.LineEndings: "Line endings", infer.Header: "The header", infer.Literal: "A rewritten text", infer.Words: "Renamed identifiers",
}

// tables returns the new tables, each under a comment that says what it explains.
func (p *Proposal) tables() (tables []string) {
	for i, move := range p.Moves {
		comment := "# A renamed file.\n"
		if move.Folder {
			comment = fmt.Sprintf("# A renamed folder: explains %s.\n", quote.Count(move.Files, "file"))
		}
		tables = append(tables, comment+mapTable(move.Map, p.exclusions[len(p.Scope.Maps)+i]))
	}
	for _, rule := range p.Rules {
		comment := fmt.Sprintf("# %s: explains %s in %s.\n", subjects[rule.Kind], quote.Count(rule.Lines, "line"), quote.Count(rule.Files, "file"))
		tables = append(tables, comment+transformTable(rule.Transform))
		for _, exception := range rule.Exceptions {
			tables = append(tables, "# Here our copies keep the old name.\n"+transformTable(exception))
		}
	}
	return tables
}

func mapTable(m drift.Map, more []exclusion) string {
	table := fmt.Sprintf("[[upstream.map]]\nfrom = %s\nto = %s\n", tomlfile.String(m.From), tomlfile.String(cmp.Or(m.To, ".")))
	if len(m.Include) > 0 {
		table += "include = " + tomlfile.List(m.Include) + "\n"
	}
	for _, pattern := range m.Exclude {
		more = append(slices.Clip(more), exclusion{pattern: pattern})
	}
	if len(more) > 0 {
		table += "exclude = [\n" + items(more) + "]\n"
	}
	if m.OnlyExisting {
		table += "only_existing = true\n"
	}
	return table
}

func transformTable(t drift.Transform) string {
	table := "[[upstream.transform]]\n"
	if len(t.Paths) > 0 {
		table += "paths = " + tomlfile.List(t.Paths) + "\n"
	}
	if len(t.Exclude) > 0 {
		table += "exclude = " + tomlfile.List(t.Exclude) + "\n"
	}
	switch {
	case t.Words != nil:
		return table + wordsTable(t.Words)
	case t.Header != "":
		return table + "header = " + tomlfile.String(t.Header) + "\n"
	case t.EOL != "":
		return table + "eol = " + tomlfile.String(t.EOL) + "\n"
	}
	return table + "replace = " + tomlfile.String(t.Replace) + "\nwith = " + tomlfile.String(*t.With) + "\n"
}

var bareKey = regexp.MustCompile(`^\w+$`)

func wordsTable(names map[string]string) string {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(names)) {
		key := old
		if !bareKey.MatchString(key) {
			key = tomlfile.String(key)
		}
		pairs = append(pairs, key+" = "+tomlfile.String(names[old]))
	}
	if short := "{ " + strings.Join(pairs, ", ") + " }"; len(short) <= tomlfile.Width {
		return "words = " + short + "\n"
	}
	return "[upstream.transform.words]\n" + strings.Join(pairs, "\n") + "\n"
}
