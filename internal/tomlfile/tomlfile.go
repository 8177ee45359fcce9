// Package tomlfile decodes a TOML file strictly, with errors of the form "FILE:LINE: cause".
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Place is a table or a key in a decoded file, for errors about its value.
type Place struct {
	file  string
	lines map[string]int // By dotted path, such as ".upstream.0.name".
	path  string
	line  int
}

// Key returns the place of a key in this table. An absent key has its table's line.
func (p Place) Key(key string) Place {
	p.path += "." + key
	if line, ok := p.lines[p.path]; ok {
		p.line = line
	}
	return p
}

// Item returns the place of the i-th table of the array under key.
func (p Place) Item(key string, i int) Place { return p.Key(key).Key(strconv.Itoa(i)) }

// Errorf returns an error that names the file and the line.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.file, p.line, fmt.Errorf(format, args...))
}

// Decode reads content into a T, whose fields carry toml tags, and returns the place of the file's top level.
func Decode[T any](name string, content []byte) (*T, Place, error) {
	top := Place{file: name, line: 1}
	text, _, err := encoding.Decode(content)
	if err != nil {
		return nil, top, top.Errorf("%w", err)
	}
	if encoding.Newline(text) == "\r" {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	value := new(T)
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(value)
	var unknown *toml.StrictMissingError
	var syntax *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		top.line, _ = unknown.Errors[0].Position()
		return nil, top, top.Errorf("%s", unknownKey(unknown.Errors[0].Key(), reflect.TypeFor[T]()))
	case errors.As(err, &syntax):
		top.line, _ = syntax.Position()
		return nil, top, top.Errorf("%s", explain(syntax, strings.Split(string(text)+"\n", "\n")[top.line-1]))
	case err != nil:
		return nil, top, top.Errorf("%s", quote.Line(err.Error()))
	}
	top.lines = keyLines(text)
	return value, top, nil
}

// explain turns the decoder's words, which speak of Go types, into a cause and a cure.
func explain(err *toml.DecodeError, line string) string {
	message := quote.Line(strings.TrimPrefix(err.Error(), "toml: "))
	line = strings.TrimSpace(line)
	wrongType := regexp.MustCompile(`^cannot (?:decode|store) .* of type (\S+)$`).FindStringSubmatch(message)
	switch {
	case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "=======") || strings.HasPrefix(line, ">>>>>>>"):
		return "a merge conflict marker; resolve the conflict and delete the markers"
	case strings.ContainsAny(line, "“”‘’"):
		return message + `; replace the curly quotes with straight ones (")`
	case strings.Contains(line, "\u00a0"):
		return message + "; replace the no-break spaces on this line with plain ones"
	case strings.Contains(message, "cannot") && strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "[["):
		return fmt.Sprintf("this table can repeat, so it takes double brackets: [%s]", quote.Line(line))
	case wrongType != nil:
		key, _, _ := strings.Cut(line, "=")
		return fmt.Sprintf("%s takes %s", quote.Line(strings.TrimSpace(key)), describeType(wrongType[1]))
	case strings.Contains(message, "escape"):
		return message + "; put a value with backslashes in 'single quotes'"
	}
	return message + "; mend the TOML on this line (text goes in quotes, and each key stands once)"
}

func describeType(goType string) string {
	switch {
	case goType == "[]string":
		return `a list of texts, such as ["a", "b"]`
	case strings.HasPrefix(goType, "[]"):
		return "tables, each under a line in [[double brackets]]"
	case goType == "bool":
		return "true or false, without quotes"
	case strings.HasPrefix(goType, "int"):
		return "a whole number"
	}
	return "a text in quotes"
}

// unknownKey names the known key that is nearest to the first unknown part of a dotted key.
func unknownKey(key toml.Key, root reflect.Type) string {
	tables := map[string][]string{}
	collectKeys(root, "", tables)
	table, wrong := "", key[len(key)-1]
	for _, part := range key {
		if !slices.Contains(tables[table], part) {
			wrong = part
			break
		}
		table = strings.TrimPrefix(table+"."+part, ".")
	}
	var homes []string
	for other, keys := range tables {
		if other != table && slices.Contains(keys, wrong) {
			homes = append(homes, other)
		}
	}
	message := "unknown key " + quote.Always(wrong)
	if known := tables[table]; len(known) > 0 {
		nearest := slices.MinFunc(known, func(a, b string) int {
			return levenshtein.ComputeDistance(wrong, a) - levenshtein.ComputeDistance(wrong, b)
		})
		message += fmt.Sprintf("; the nearest known key is %q", nearest)
	}
	if len(homes) > 0 {
		home := "at the top of the file"
		if name := slices.Min(homes); name != "" {
			home = "directly under [[" + name + "]]"
		}
		message += fmt.Sprintf(", and %q belongs %s", wrong, home)
	}
	return message
}

func collectKeys(t reflect.Type, table string, tables map[string][]string) {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && key != "-" {
			tables[table] = append(tables[table], key)
			collectKeys(field.Type, strings.TrimPrefix(table+"."+key, "."), tables)
		}
	}
}

// keyLines finds the line of each table and key in a file that is known to be valid.
func keyLines(text []byte) map[string]int {
	lines, items := map[string]int{}, map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	table, line, counted := "", 1, uint32(0)
	for parser.NextExpression() {
		expression := parser.Expression()
		path := ""
		if expression.Kind == unstable.KeyValue {
			path = table
		}
		for parts := expression.Key(); parts.Next(); {
			offset := parts.Node().Raw.Offset
			line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
			path += "." + string(parts.Node().Data)
			if parts.IsLast() && expression.Kind == unstable.ArrayTable {
				items[path]++
			}
			if count := items[path]; count > 0 {
				path += "." + strconv.Itoa(count-1)
			}
		}
		lines[path] = line
		if expression.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}
