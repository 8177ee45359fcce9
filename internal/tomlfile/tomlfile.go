// Package tomlfile decodes a TOML file strictly, with errors of the form "FILE:LINE: cause".
// Start with [Decode].
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"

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
	var refused *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		top.line, _ = unknown.Errors[0].Position()
		return nil, top, top.Errorf("%s", unknownKey(unknown.Errors[0].Key(), reflect.TypeFor[T]()))
	case errors.As(err, &refused):
		top.line, _ = refused.Position()
		return nil, top, top.Errorf("%s", explain(refused, text, reflect.TypeFor[T]()))
	case err != nil:
		return nil, top, top.Errorf("%s", quote.Line(err.Error()))
	}
	top.lines = KeyLines(text)
	return value, top, nil
}

// KeyLines finds the line of each table and key in a file that is known to be valid, by dotted path, such as ".upstream.0.name".
func KeyLines(text []byte) map[string]int {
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

// Width is the longest value that is written on one line.
const Width = 100

var shortEscapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// String writes a text in double quotes, as people do; the encoder would write single ones.
func String(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case shortEscapes[r] != "":
			out.WriteString(shortEscapes[r])
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return `"` + out.String() + `"`
}

// List writes a long list with an item on each line.
func List(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = String(value)
	}
	if short := "[" + strings.Join(quoted, ", ") + "]"; len(short) <= Width {
		return short
	}
	return "[\n  " + strings.Join(quoted, ",\n  ") + ",\n]"
}
