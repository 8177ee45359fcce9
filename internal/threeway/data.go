package threeway

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/internal/text/encoding"
)

// This file finds the clean merges of lines that break a JSON, YAML or TOML file.

// key is a key of a mapping, with the keys that lead to it. An array's items share theirs.
type key struct{ within, name string }

func (k key) path() string { return k.within + "\x00" + k.name }

// repeats counts how often each key comes again in a mapping that has it already.
type repeats map[key]int

// parser reads one data format. A text that is not in that format may still name the key at fault.
type parser func(text []byte) (found repeats, isValid bool)

// parsersFor tells JSON and TOML by content, since lock files and settings go by many names. Most prose is valid YAML.
func parsersFor(name string) []parser {
	if slices.Contains([]string{".yaml", ".yml", ".cff", ".clang-format", ".clang-tidy"}, strings.ToLower(path.Ext(name))) {
		return []parser{parseYAML}
	}
	return []parser{parseJSON, parseTOML}
}

func (p parser) read(saved []byte) (repeats, bool) {
	text, _, err := encoding.Decode(saved)
	if err != nil {
		return nil, false
	}
	return p(text)
}

// brokenData returns what a merge has broken that is sound on all three sides, with the lines to dispute.
func (t *texts) brokenData(merged []byte) (Doubt, []string) {
	for _, p := range parsersFor(t.name) {
		added, isValid := p.read(merged)
		if isValid && len(added) == 0 {
			return 0, nil
		}
		areValid := true
		for _, side := range [][]byte{t.before, t.copied, t.after} {
			had, isValid := p.read(side)
			maps.DeleteFunc(added, func(k key, count int) bool { return count <= had[k] })
			areValid = areValid && isValid
		}
		switch {
		case !areValid:
		case len(added) > 0:
			return KeyRepeats, linesNaming(merged, added)
		case !isValid:
			return NoLongerParses, []string{string(t.copied), string(merged)}
		}
	}
	return 0, nil
}

func linesNaming(text []byte, keys repeats) (lines []string) {
	for k := range keys {
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte(k.name)) {
				lines = append(lines, string(line))
			}
		}
	}
	return lines
}

// mapping notes the keys of one mapping, as they come.
type mapping struct {
	path  string
	seen  map[string]bool
	found repeats
}

// add returns the path of the key's value.
func (m mapping) add(name string) string {
	k := key{m.path, name}
	if m.seen[name] {
		m.found[k]++
	}
	m.seen[name] = true
	return k.path()
}

func parseJSON(text []byte) (repeats, bool) {
	if !json.Valid(text) {
		return nil, false
	}
	found, tokens := repeats{}, json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	var value func(path string)
	value = func(path string) {
		opening, _ := tokens.Token() // The text is valid.
		if _, isNested := opening.(json.Delim); !isNested {
			return
		}
		for m := (mapping{path, map[string]bool{}, found}); tokens.More(); value(path) {
			if opening == json.Delim('{') {
				token, _ := tokens.Token()
				name, _ := token.(string)
				path = m.add(name)
			}
		}
		_, _ = tokens.Token()
	}
	value("")
	return found, true
}

// parseYAML reads nodes and not values, so that it expands no alias and accepts any tag.
func parseYAML(text []byte) (repeats, bool) {
	found := repeats{}
	var value func(node *yaml.Node, path string)
	value = func(node *yaml.Node, path string) {
		m := mapping{path, map[string]bool{}, found}
		for i, child := range node.Content {
			isKey := node.Kind == yaml.MappingNode && i%2 == 0
			if isKey && child.Kind == yaml.ScalarNode {
				path = m.add(child.Value)
			}
			value(child, path)
		}
	}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); err != nil {
			return found, errors.Is(err, io.EOF)
		}
		value(&document, "")
	}
}

// parseTOML has no repeats to count, because the format forbids them.
func parseTOML(text []byte) (repeats, bool) {
	err := toml.Unmarshal(text, &struct{}{})
	if refused, ok := errors.AsType[*toml.DecodeError](err); ok && len(refused.Key()) > 0 && strings.Contains(err.Error(), "already") {
		return repeats{key{name: refused.Key()[len(refused.Key())-1]}: 1}, false
	}
	return nil, err == nil
}
