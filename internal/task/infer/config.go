package infer

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/text/encoding"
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
	u.Transforms = append(u.Transforms, infer.Transforms(p.Rules...)...)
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
	end, tables := d.endOf(index), p.tables()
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

// endOf returns the last line of an upstream. The comments right above the next one are that one's.
func (d *document) endOf(index int) int {
	end := len(d.lines)
	if next := d.numbers[fmt.Sprintf(".upstream.%d", index+1)]; next > 0 {
		for end = next - 1; end > 1 && strings.HasPrefix(strings.TrimSpace(d.lines[end-1]), "#"); {
			end--
		}
	}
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
