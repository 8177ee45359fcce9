package tomlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/driftgate/driftgate/internal/text/quote"
)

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
