package references

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// This file is for code that needs another file without naming it: a C function is
// found by the linker, and a Go function or a Java class by the package.

var (
	// A definition starts at the margin, and reaches its body or its value before any semicolon.
	cFunction = pattern(`(?m)^((?:[A-Z_]+\([\w *]*\)\s*)?(?:[A-Za-z_][\w:<>,*& \t]*(?:[ \t*&:]|\r?\n[ \t]*))?)([A-Za-z_]\w*)\s*\([^;{}#]*\)[\w\s]*\{`)
	cVariable = pattern(`(?m)^([A-Za-z_][\w:<>,*& \t]*(?:[ \t*&]|\r?\n[ \t]*))([A-Za-z_]\w*)\s*(?:\[[^\]\n]*\]\s*)*=`)
	asmLabel  = pattern(`(?m)^\s*(\.?globa?l)\s+(\w+)`)
	cPrivate  = pattern(`\b(?:static|typedef|using|namespace)\b`)
	m4Macro   = pattern(`(?m)^AC_DEFUN\(\s*\[?(\w+)`)
	goName    = pattern(`(?m)^(?:func(?: \([^)]*\))?|type|var|const) (\w+)`)
	goBlock   = pattern(`(?ms)^(?:type|var|const) \($.*?^\)`)
	goMember  = pattern(`(?m)^\t(\w+)`)
	// Kotlin, Swift, C# and others let a file declare what it likes.
	topLevel = pattern(`(?m)^(?:(?:public|internal|abstract|final|sealed|static|data|open|enum) )*(?:class|interface|struct|enum|object|protocol|trait|fun|func) (\w+)`)
)

// Defines returns the names that other files can use without naming this one.
func Defines(file string, text []byte) (names []string) {
	if len(text) == 0 {
		return nil
	}
	switch Language(file) {
	case "c":
		for _, match := range slices.Concat(cFunction().FindAllSubmatch(text, -1), cVariable().FindAllSubmatch(text, -1), asmLabel().FindAllSubmatch(text, -1)) {
			name := string(match[2])
			isMacro := name == strings.ToUpper(name)
			if !isMacro && name != "main" && !cPrivate().Match(match[1]) {
				names = append(names, name)
			}
		}
	case "go":
		members := goMember().FindAllSubmatch(bytes.Join(goBlock().FindAll(text, -1), []byte("\n")), -1)
		for _, match := range slices.Concat(goName().FindAllSubmatch(text, -1), members) {
			if name := string(match[1]); name != "init" && name != "main" && name != "_" {
				names = append(names, name)
			}
		}
	case "autoconf":
		for _, match := range m4Macro().FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	case "classes", "php":
		names = []string{stemOf(file)}
		for _, match := range topLevel().FindAllSubmatch(text, -1) {
			if name := string(match[1]); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// IsLinked reports whether a file can serve another that never names it. A header or a test cannot.
func IsLinked(file string) bool {
	switch Language(file) {
	case "c":
		return slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".m", ".mm", ".cu", ".s", ".S", ".asm"}, path.Ext(file))
	case "go":
		return !isGoTest(file)
	case "autoconf", "classes", "php":
		return true
	}
	return false
}

var commentOrString = pattern(`(?s)/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'`)

// Uses returns those of some names that a text has as words of its code, outside comments and strings.
func Uses(text []byte, among func(name string) bool) []string {
	if len(wordsAmong(text, among)) == 0 {
		return nil // As for most texts, which are spared the pattern.
	}
	return wordsAmong(commentOrString().ReplaceAllLiteral(text, []byte(" ")), among)
}

func wordsAmong(text []byte, among func(name string) bool) (words []string) {
	for word := range bytes.FieldsFuncSeq(text, isOutsideWord) {
		if among(string(word)) && !slices.Contains(words, string(word)) {
			words = append(words, string(word))
		}
	}
	return words
}

func isOutsideWord(r rune) bool {
	isLetter := ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z')
	return !isLetter && r != '_' && (r < '0' || r > '9')
}
