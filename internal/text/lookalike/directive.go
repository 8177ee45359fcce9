package lookalike

import (
	"bytes"
	"slices"
)

// roleOf tells comments for people from comments for programs.
func (lang *language) roleOf(comment []byte) role {
	switch {
	case startsWith(comment, "#!"):
		return code
	case startsWith(comment, "# ///", "### BEGIN INIT INFO"):
		return code // the comments that follow are settings
	case startsWith(comment, "{-#", "//#", "/*#", "//@", "//line ", "/*line ", "//export ", "//extern ", "#$ ", "#%", "#@"):
		return directive
	case lang == dockerfile && isDockerDirective(comment), lang == lisp && contains(comment, "-*-"):
		return directive
	case comment[0] == '#' && isHashDirective(comment), comment[0] == '#' && isCodingLine(comment):
		return directive
	}
	for line := range bytes.Lines(comment) {
		if lang.addressesTool(bytes.TrimSpace(bytes.TrimLeft(line, "/*#;%-<!{ \t"))) {
			return directive
		}
	}
	return prose
}

// addressesTool judges one line of a comment, without its markers.
func (lang *language) addressesTool(text []byte) bool {
	if len(text) > 1 && text[0] == '+' && isLetter(text[1]) { // +build, +goose, +kubebuilder
		return true
	}
	if lang == javaScript || lang == unknown {
		if contains(text, "@flow", "@noflow", "@jsx", "@ts-") || isMachineTag(text) ||
			startsWith(text, "reference ", "amd-", "global ", "globals ") {
			return true
		}
	}
	return isSetting(text) || startsWith(text,
		"eslint", "jshint", "jslint", "prettier-", "biome-", "deno-", "istanbul ", "stylelint-", "markdownlint-",
		"shellcheck ", "hadolint ", "yamllint ", "noqa", "nolint", "NOLINT", "clang-format ", "IWYU ", "ReSharper ",
		"liquibase ", "changeset ", "auto-generated", "RUN:", "REQUIRES:", "XFAIL:", "UNSUPPORTED:", "CHECK:", "CHECK-")
}

// isSetting matches the shape that most directives share: a lower-case key and
// a value, as in go:build, frozen_string_literal: true or syntax=docker.
func isSetting(text []byte) bool {
	key, rest := cutWord(text)
	rest = bytes.TrimLeft(rest, " \t")
	return len(key) > 0 && 'a' <= key[0] && key[0] <= 'z' && !isCredit(key) &&
		len(rest) > 1 && startsWith(rest, ":", "=") && !startsWith(rest, "://")
}

func isMachineTag(text []byte) bool {
	tag, found := bytes.CutPrefix(text, []byte("@"))
	word, _ := cutWord(tag)
	return found && !isCredit(word)
}

// isHashDirective matches a word glued to the hash: #define, #compdef, #SBATCH.
func isHashDirective(comment []byte) bool {
	word, _ := cutWord(comment[1:])
	return len(word) > 0 && isLetter(word[0]) && !isCredit(word)
}

// isCodingLine matches the encoding and editor lines that Python and Ruby obey.
func isCodingLine(comment []byte) bool {
	return contains(bytes.ToLower(comment), "coding:", "coding=", "-*-", "frozen_string_literal", "frozen-string-literal")
}

func isDockerDirective(comment []byte) bool {
	return isSetting(bytes.ToLower(bytes.TrimLeft(comment, "# \t"))) && contains(comment, "=")
}

func isCredit(word []byte) bool {
	return startsWith(bytes.ToLower(word),
		"copyright", "licen", "spdx", "author", "file", "preserve", "description", "brief", "date", "since", "see")
}

// inForce reports whether a directive still works where it stands. Some are
// plain comments once a header has pushed them down.
func (lang *language) inForce(above, line []byte, belowProse bool) bool {
	switch {
	case lang == dockerfile && isDockerDirective(line), lang == lisp && contains(line, "-*-"),
		startsWith(line, "#compdef", "#autoload", "#cloud-config", "#%"), contains(line, "swift-tools-version"):
		return !belowProse
	case startsWith(bytes.TrimLeft(line, " \t\f"), "#") && contains(bytes.ToLower(line), "coding:", "coding="):
		// Python reads two lines, and Ruby the second only after a shebang.
		return !belowProse && bytes.Count(above, []byte("\n")) < 2
	case lang.needsBlankLine(line):
		return !contains(above, "/*")
	}
	return true
}

// needsBlankLine reports Go's old build constraint, which counts only if a
// blank line comes before the code.
func (lang *language) needsBlankLine(line []byte) bool {
	return lang == golang && contains(line, "+build")
}

// dependsOnWhatIsAbove reports code that works only at the very top, or that
// reads the comment above it, as cgo's import does.
func (lang *language) dependsOnWhatIsAbove(rest []byte) bool {
	switch {
	case hasShebang(rest), startsWith(rest, "<?", "@charset", "\xef\xbb\xbf"):
		return true
	case lang == markdown:
		return startsWith(rest, "---", "+++")
	case lang == golang:
		return startsWith(bytes.TrimLeft(rest, " \t"), "import")
	}
	return false
}

// hasShebang tells a #! line from Rust's inner attribute.
func hasShebang(text []byte) bool { return startsWith(text, "#!") && !startsWith(text, "#![") }

func cutWord(text []byte) (word, rest []byte) {
	end := slices.IndexFunc(text, func(c byte) bool {
		return !isLetter(c) && !isDigit(c) && c != '_' && c != '-'
	})
	if end < 0 {
		return text, nil
	}
	return text[:end], text[end:]
}

func isLetter(c byte) bool {
	lower, upper := 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z'
	return lower || upper
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
