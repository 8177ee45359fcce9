package transform

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Regex replaces every match of pattern, in Go's syntax, by with, in which $1
// and ${name} stand for groups and $$ for a dollar sign. As in sed, ^ and $
// match at each line, and no line follows the final newline. \A and \z match at
// the ends of the file.
func Regex(pattern, with string) (Step, error) {
	if pattern == "" {
		return Step{}, errors.New("regex needs a pattern")
	}
	// Parsed without the flag prefix, so that an error quotes only the user's text.
	tree, err := syntax.Parse(pattern, syntax.Perl&^syntax.OneLine)
	if err != nil {
		return Step{}, fmt.Errorf("regex: %w", err)
	}
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return Step{}, fmt.Errorf("regex: %w", err)
	}
	if err := checkReferences(compiled, with); err != nil {
		return Step{}, err
	}
	s := substitution{pattern: pattern, with: with, compiled: compiled, namesEndOfFile: namesEndOfFile(tree), prefilter: prefilterOf(tree)}
	s.byLine = len(s.prefilter) > 0 && !looksPastLine(tree)
	return Step{s}, nil
}

type substitution struct {
	pattern, with  string
	compiled       *regexp.Regexp
	namesEndOfFile bool
	prefilter      prefilter
	byLine         bool // Each match lies within a line, and none is empty.
}

func (s substitution) apply(content []byte) []byte {
	switch {
	case !s.prefilter.passes(content):
		return content
	case !s.byLine:
		return s.replaceAll(content)
	}
	out := make([]byte, 0, len(content))
	for line := range bytes.Lines(content) {
		if s.prefilter.passes(line) {
			line = s.replaceAll(line)
		}
		out = append(out, line...)
	}
	return out
}

func (s substitution) replaceAll(content []byte) []byte {
	matches := s.compiled.FindAllSubmatchIndex(content, -1)
	if len(matches) == 0 {
		return content
	}
	template := []byte(s.with)
	out := make([]byte, 0, len(content))
	copied := 0
	for _, match := range matches {
		if pastLastLine(content, match[0]) && !s.namesEndOfFile {
			break
		}
		out = append(out, content[copied:match[0]]...)
		out = s.compiled.Expand(out, template, content, match)
		copied = match[1]
	}
	return append(out, content[copied:]...)
}

func (substitution) undo(content []byte) ([]byte, bool) { return content, false }

func (s substitution) String() string {
	return "regex " + quote(s.pattern) + " with " + quote(s.with)
}

// pastLastLine spots the empty line that regexp sees after a final newline.
func pastLastLine(content []byte, offset int) bool {
	startsLine := offset == 0 || content[offset-1] == '\n'
	return offset == len(content) && startsLine
}

func namesEndOfFile(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpEndText || slices.ContainsFunc(tree.Sub, namesEndOfFile)
}

// checkReferences exists because regexp expands an unknown group to nothing,
// and takes $1x for a group called "1x".
func checkReferences(compiled *regexp.Regexp, template string) error {
	for {
		_, rest, found := strings.Cut(template, "$")
		if !found {
			return nil
		}
		template, found = strings.CutPrefix(rest, "$")
		if found {
			continue
		}
		rest, braced := strings.CutPrefix(rest, "{")
		template = strings.TrimLeftFunc(rest, isNameRune)
		name := rest[:len(rest)-len(template)]
		closed := name != "" && strings.HasPrefix(template, "}")
		if braced && !closed {
			return errors.New("with: ${ must be followed by a group and }; write $$ for a dollar sign")
		}
		if name != "" && !hasGroup(compiled, name) {
			return unknownGroup(compiled, name)
		}
	}
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasGroup(compiled *regexp.Regexp, name string) bool {
	if number, err := strconv.Atoi(name); err == nil && strconv.Itoa(number) == name {
		return number <= compiled.NumSubexp()
	}
	return compiled.SubexpIndex(name) >= 0
}

func unknownGroup(compiled *regexp.Regexp, name string) error {
	for end := len(name) - 1; end > 0; end-- {
		if hasGroup(compiled, name[:end]) {
			return fmt.Errorf("with: the regex has no group %q; write ${%s}%s for group %[2]s followed by %[3]q",
				name, name[:end], name[end:])
		}
	}
	return fmt.Errorf("with: the regex has no group %q; add the group, or write $$ for a dollar sign", name)
}
