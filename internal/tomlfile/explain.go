package tomlfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// explain gives the cause of a refusal, and its cure. It goes by the line, the
// key and the key's type in root, so the decoder's wording is free to change.
func explain(err *toml.DecodeError, text []byte, root reflect.Type) string {
	number, column := err.Position()
	line := strings.Split(string(text)+"\n", "\n")[number-1]
	switch {
	case lacksDoubleBrackets(err.Key(), strings.TrimSpace(line), root):
		return fmt.Sprintf("this table can repeat, so it takes double brackets: [%s]", quote.Line(strings.TrimSpace(line)))
	case isSyntaxError(err, text):
		return explainSyntax(quote.Line(strings.TrimPrefix(err.Error(), "toml: ")), line, column)
	}
	// The decoder's key stops at an inline table, whose own key stands before the value.
	name, want := lastKnown(append(err.Key(), keyBefore(line, column)), root)
	if name == "" {
		return "fix the TOML on this line"
	}
	return fmt.Sprintf("%s takes %s", quote.Line(name), describe(want))
}

func lacksDoubleBrackets(key toml.Key, line string, root reflect.Type) bool {
	if !strings.HasPrefix(line, "[") || strings.HasPrefix(line, "[[") {
		return false
	}
	name, want := lastKnown(key, root)
	return isTables(want) && name == key[len(key)-1]
}

// keyBefore returns the last word that an equals sign follows, left of the column.
func keyBefore(line string, column int) string {
	before := line[:min(column, len(line))]
	before = before[:max(strings.LastIndexByte(before, '='), 0)]
	return strings.TrimSpace(before[strings.LastIndexAny(before, "{,")+1:])
}

// isSyntaxError reports whether the text fails at the same place when any value may have any type.
func isSyntaxError(err *toml.DecodeError, text []byte) bool {
	var untyped map[string]any
	again, failed := errors.AsType[*toml.DecodeError](toml.Unmarshal(text, &untyped))
	return failed && position(again) == position(err)
}

func position(err *toml.DecodeError) [2]int {
	line, column := err.Position()
	return [2]int{line, column}
}

func explainSyntax(message, line string, column int) string {
	// The decoder names only the first byte of a character, as if it were Latin-1.
	if character, size := utf8.DecodeRuneInString(line[min(max(column-1, 0), len(line)):]); size > 1 {
		message = quote.Line(fmt.Sprintf("unexpected character %#U", character))
	}
	switch {
	case isConflictMarker(strings.TrimSpace(line)):
		return "a merge conflict marker; resolve the conflict and delete the markers"
	case strings.ContainsAny(line, "“”‘’"):
		return message + `; replace the curly quotes with straight ones (")`
	case strings.Contains(line, "\u00a0"):
		return message + "; replace the no-break spaces on this line with plain ones"
	case isInEscape(line, column):
		return message + "; put a value with backslashes in 'single quotes'"
	}
	return message + "; fix the TOML on this line (text goes in quotes, and each key stands once)"
}

func isConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "=======") || strings.HasPrefix(line, ">>>>>>>")
}

// isInEscape reports whether the column is at a backslash, or within the reach of one.
func isInEscape(line string, column int) bool {
	const longest = len(`\U0010FFFF`)
	end := min(column, len(line))
	return strings.Contains(line[max(end-longest, 0):end], `\`)
}

// lastKnown follows a dotted key as far as it names fields, and returns the last of them.
func lastKnown(key toml.Key, t reflect.Type) (name string, _ reflect.Type) {
	for _, part := range key {
		field, found := fieldOf(element(t), part)
		if !found {
			break
		}
		name, t = part, field
	}
	return name, t
}

// fieldOf ignores case, as the decoder does.
func fieldOf(table reflect.Type, key string) (reflect.Type, bool) {
	if table.Kind() != reflect.Struct {
		return nil, false
	}
	for field := range table.Fields() {
		if strings.EqualFold(keyOf(field), key) {
			return field.Type, true
		}
	}
	return nil, false
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return key
}

// element looks through lists and pointers.
func element(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func isTables(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && element(t).Kind() == reflect.Struct
}

func describe(t reflect.Type) string {
	switch {
	case isTables(t):
		return "tables, each under a line in [[double brackets]]"
	case t.Kind() == reflect.Slice:
		return `a list of texts, such as ["a", "b"]`
	}
	switch element(t).Kind() {
	case reflect.Map:
		return `a table of texts, such as { a = "b" }`
	case reflect.Struct:
		return "a table, under a line in [brackets]"
	case reflect.Bool:
		return "true or false, without quotes"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	default:
		return "a text in quotes"
	}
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
	t = element(t)
	if t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		if key := keyOf(field); key != "" && key != "-" {
			tables[table] = append(tables[table], key)
			collectKeys(field.Type, strings.TrimPrefix(table+"."+key, "."), tables)
		}
	}
}
