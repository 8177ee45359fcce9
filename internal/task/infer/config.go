package infer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// AddTo returns the config with the proposal in it. It only inserts text, so comments and layout stay.
func (p *Proposal) AddTo(config []byte) ([]byte, error) {
	want, err := parse(config)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(want, func(u drift.Upstream) bool { return u.Name == p.Scope.Name })
	p.extend(&want[index])
	edited, err := p.insertInto(config, index)
	if err != nil {
		return nil, err
	}
	if got, err := parse(edited); err != nil || !reflect.DeepEqual(got, want) {
		return nil, fmt.Errorf("%s: cannot add to the maps and transforms of %q; write each as a table under a line in [[double brackets]], and run this again", drift.ConfigFile, p.Scope.Name)
	}
	return edited, nil
}

func parse(config []byte) (upstreams []drift.Upstream, err error) {
	scopes, err := drift.ParseConfig(config, func(string) ([]byte, error) { return nil, nil })
	for _, scope := range scopes {
		upstreams = append(upstreams, scope.Upstream)
	}
	return upstreams, err
}

// extend makes of an upstream what the edited text must say.
func (p *Proposal) extend(u *drift.Upstream) {
	u.Maps = append(u.Maps, p.maps()[len(u.Maps):]...)
	for i, exclusions := range p.exclusions {
		var patterns []string
		for _, e := range exclusions {
			patterns = append(patterns, e.pattern)
		}
		u.Maps[i].Exclude = append(patterns, u.Maps[i].Exclude...)
	}
	at := len(u.Transforms)
	if p.BeforePatches {
		at = 0
	}
	u.Transforms = slices.Insert(u.Transforms, at, infer.Transforms(p.Rules...)...)
}

// document is a config's lines. An insertion goes into one of them, so that the numbers stay.
type document struct {
	lines   []string
	numbers map[string]int
	newline string
}

func (p *Proposal) insertInto(config []byte, index int) ([]byte, error) {
	text, savedAs, err := encoding.Decode(config)
	if err != nil {
		return nil, err
	}
	d := &document{newline: encoding.Newline(text)}
	lineEnd := d.newline[len(d.newline)-1:]
	d.lines = strings.SplitAfter(string(text), lineEnd)
	if last := &d.lines[len(d.lines)-1]; *last != "" {
		*last += d.newline
	}
	d.numbers = tomlfile.KeyLines([]byte(strings.ReplaceAll(string(text), d.newline, "\n")))
	end, tables := d.endOf(index), p.mapTables()
	if first := d.numbers[fmt.Sprintf(".upstream.%d.transform.0", index)]; p.BeforePatches && first > 1 {
		for _, table := range p.ruleTables() {
			d.addBelow(d.lastLineAbove(first), "\n"+table)
		}
	} else {
		tables = append(tables, p.ruleTables()...)
	}
	for i := range p.Scope.Maps {
		key := fmt.Sprintf(".upstream.%d.map.%d", index, i)
		switch {
		case len(p.exclusions[i]) == 0:
		case d.numbers[key] == 0: // The whole tree, which the config need not name.
			tables = slices.Insert(tables, 0, "[[upstream.map]]\nexclude = [\n"+items(p.exclusions[i])+"]\n")
		default:
			d.exclude(key, items(p.exclusions[i]))
		}
	}
	for _, table := range tables {
		d.addBelow(end, "\n"+table)
	}
	return savedAs.Encode([]byte(strings.Join(d.lines, ""))), nil
}

func (d *document) addBelow(number int, text string) {
	d.lines[number-1] += strings.ReplaceAll(text, "\n", d.newline)
}

// endOf returns the last line of an upstream.
func (d *document) endOf(index int) int {
	if next := d.numbers[fmt.Sprintf(".upstream.%d", index+1)]; next > 0 {
		return d.lastLineAbove(next)
	}
	return d.lastFilledLine(len(d.lines))
}

// lastLineAbove returns the last line before a table. The comments right above that are the table's.
func (d *document) lastLineAbove(table int) int {
	end := table - 1
	for end > 1 && strings.HasPrefix(strings.TrimSpace(d.lines[end-1]), "#") {
		end--
	}
	return d.lastFilledLine(end)
}

func (d *document) lastFilledLine(end int) int {
	for end > 1 && strings.TrimSpace(d.lines[end-1]) == "" {
		end--
	}
	return end
}

// exclude puts some lines at the start of a map's list, which it may have to begin.
func (d *document) exclude(key, items string) {
	number := d.numbers[key+".exclude"]
	if number == 0 {
		d.addBelow(max(d.numbers[key], d.numbers[key+".from"], d.numbers[key+".to"]), "exclude = [\n"+items+"]\n")
		return
	}
	start, rest, _ := strings.Cut(d.lines[number-1], "[")
	d.lines[number-1] = start + "["
	d.addBelow(number, "\n"+items)
	if strings.TrimSpace(rest) != "" {
		d.lines[number-1] += "  " + rest
	}
}

// Config returns the proposal as TOML for a person to read, in paragraphs that each end with an empty line.
func (p *Proposal) Config() string {
	var out strings.Builder
	for i, m := range p.Scope.Maps {
		if len(p.exclusions[i]) > 0 {
			fmt.Fprintf(&out, "# More for the map to %s.\nexclude = [\n%s]\n\n", quote.Path(cmp.Or(m.To, ".")), items(p.exclusions[i]))
		}
	}
	if p.BeforePatches {
		out.WriteString("# The transforms go before that of the patch files.\n\n")
	}
	for _, table := range append(p.mapTables(), p.ruleTables()...) {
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
	infer.Prefix: "A changed prefix",
}

// mapTables and ruleTables return the new tables, each under a comment that says what it explains.
func (p *Proposal) mapTables() (tables []string) {
	for i, move := range p.Moves {
		comment := "# A renamed file.\n"
		if move.Folder {
			comment = fmt.Sprintf("# A renamed directory: explains %s.\n", quote.Count(move.Files, "file"))
		}
		tables = append(tables, comment+mapTable(move.Map, p.exclusions[len(p.Scope.Maps)+i]))
	}
	return tables
}

func (p *Proposal) ruleTables() (tables []string) {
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
	case t.Regex != "":
		return table + "regex = " + tomlfile.String(t.Regex) + "\nwith = " + tomlfile.String(*t.With) + "\n"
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
