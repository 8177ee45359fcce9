// Package quote makes other people's text safe to store in a line and to print.
// Start with [Line] for text, and [Path] for a file's name. Those keep a terminal from acting on it;
// [LogLine] and [LogPath] also keep a CI runner from it.
package quote

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escapable = "\a\b\t\n\v\f\r\"\\"
	escapes   = `abtnvfr"\`
)

// unsafe reports whether a terminal or an editor would act on a character rather than show it.
func unsafe(r rune, size int) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return size == 1 || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029' || r == '\ufeff'
}

// Path returns text as it is, or quoted as git quotes paths where it would be
// ambiguous in a tab-separated line or unsafe on a terminal.
func Path(text string) string {
	plain := text != "" && text[0] != '#' && text[0] != '"' && strings.TrimSpace(text) == text
	for i := 0; plain && i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		plain = !unsafe(r, size)
		i += size
	}
	if plain {
		return text
	}
	return Always(text)
}

// Always quotes text as git quotes paths.
func Always(text string) string { return `"` + escape(text, escapable, "") + `"` }

// Line escapes the control characters in text that is to stand within one line.
func Line(text string) string { return escape(text, escapable[:7], "") }

// Block is Line for text whose newlines and tabs are meant, such as a diff.
func Block(text string) string { return escape(text, escapable[:7], "\n\t") }

func escape(text, byLetter, keep string) string {
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		letter := strings.IndexByte(byLetter, text[0])
		switch {
		case strings.IndexByte(keep, text[0]) >= 0:
			out.WriteByte(text[0])
		case letter >= 0:
			out.WriteByte('\\')
			out.WriteByte(escapes[letter])
		case unsafe(r, size):
			for i := range size {
				fmt.Fprintf(&out, `\%03o`, text[i])
			}
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Undo reads a string that git quoted, and reports whether it was one.
func Undo(quoted string) (string, bool) {
	if len(quoted) < 2 || quoted[0] != '"' || quoted[len(quoted)-1] != '"' {
		return "", false
	}
	var out []byte
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		switch c := rest[0]; {
		case c == '"':
			return "", false
		case c != '\\':
			out, rest = append(out, c), rest[1:]
		case len(rest) > 1 && strings.IndexByte(escapes, rest[1]) >= 0:
			out, rest = append(out, escapable[strings.IndexByte(escapes, rest[1])]), rest[2:]
		case len(rest) > 3 && rest[1]-'0' < 4 && rest[2]-'0' < 8 && rest[3]-'0' < 8:
			out, rest = append(out, (rest[1]-'0')<<6|(rest[2]-'0')<<3|(rest[3]-'0')), rest[4:]
		default:
			return "", false
		}
	}
	return string(out), true
}

// Shell returns word as one argument of a command that the user may paste.
func Shell(word string) string {
	plain := func(r rune) bool {
		harmless := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+=./:,@", r)
		return r < utf8.RuneSelf && harmless
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }):
		return word
	case Line(word) != word:
		return "$'" + strings.ReplaceAll(escape(word, escapable, ""), "'", `\'`) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Argument is Shell for a path, which must not be taken for a flag.
func Argument(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return Shell(path)
}

// List names some paths in a sentence, and counts the rest.
func List(paths []string) string {
	const most = 20
	shown := make([]string, 0, most)
	for _, path := range paths[:min(len(paths), most)] {
		shown = append(shown, Path(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(paths)-most)
	}
	return strings.Join(shown, ", ")
}

// Count returns a number with its noun, which takes an s unless the number is 1.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
