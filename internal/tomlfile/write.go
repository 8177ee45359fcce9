package tomlfile

import (
	"fmt"
	"strings"
	"unicode"
)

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
