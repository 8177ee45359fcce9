package patch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Parse reads a patch in git's format or the plain unified one. Errors name the file and the line.
func Parse(name string, content []byte) (*File, error) {
	decoded, savedAs, err := encoding.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", quote.Path(name), err)
	}
	f, text := &File{Path: name, savedAs: savedAs}, string(decoded)
	f.savedCR = strings.Count(text, "\n") == strings.Count(text, "\r\n") || nameWithCR.MatchString(text)
	if f.savedCR {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	// Without its newline, the last line would read as one that ends its file so.
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n")+"\n", "\n")
	if at, cause := unreadChange(lines); at >= 0 {
		return nil, fmt.Errorf("%s:%d: %s", f, at+1, cause)
	}
	starts := sectionStarts(lines)
	if len(starts) == 0 {
		return nil, fmt.Errorf("%s:1: no change is in it; write it with git diff, git format-patch or diff -u, or take it off the patches", f)
	}
	f.tail = strings.Join(lines[:starts[0]], "")
	f.Subject, f.Spent = subjectOf(f.tail), spentIn(lines)
	for i, start := range starts {
		end := len(lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		if err := f.addSection(lines[start:end]); err != nil {
			line, cause := locate(err)
			return nil, fmt.Errorf("%s:%d: %s", f, start+line, cause)
		}
	}
	return f, nil
}

// nameWithCR tells a patch with mixed line endings from a patch of a CRLF file, whose headers have none.
var nameWithCR = regexp.MustCompile(`\n\+\+\+ .*\r\n@@ -`)

// unreadChange finds a change that the library would take for words, and drop in silence. It is at -1 for none.
func unreadChange(lines []string) (at int, cause string) {
	for i, line := range lines {
		line = strings.TrimRight(line, "\r\n")
		followsNames := i > 0 && strings.HasPrefix(lines[i-1], "--- ")
		switch {
		case strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ"):
			return i, lacksBytes
		case followsNames && strings.HasPrefix(line, "***************"):
			return i, "this is a context diff; make the patch again with git diff or diff -u"
		}
	}
	return -1, ""
}

const lacksBytes = "it changes a binary file, and lacks the bytes; make the patch again with git diff --binary"

// spentMark starts the line that stands for a section which is gone. Git and patch pass over it.
const spentMark = "driftgate: no change is left for "

func spentIn(lines []string) (spent []*Section) {
	for _, line := range lines {
		if name, isMark := strings.CutPrefix(strings.TrimSuffix(line, "\n"), spentMark); isMark {
			if unquoted, ok := quote.Undo(name); ok {
				name = unquoted
			}
			spent = append(spent, &Section{Name: name})
		}
	}
	return spent
}

// withPrefixes gives a section the a/ and b/ that git diff --no-prefix leaves out, since the library always takes one folder off.
func withPrefixes(lines []string) (_ []string, wasBare bool) {
	names, isGit := strings.CutPrefix(strings.TrimSuffix(lines[0], "\n"), "diff --git ")
	name := names[:len(names)/2]
	if !isGit || names != name+" "+name {
		return lines, false
	}
	prefixed := func(prefix string) string {
		if rest, isQuoted := strings.CutPrefix(name, `"`); isQuoted {
			return `"` + prefix + rest
		}
		return prefix + name
	}
	lines = slices.Clone(lines)
	lines[0] = "diff --git " + prefixed("a/") + " " + prefixed("b/") + "\n"
	header := strings.NewReplacer("--- "+name, "--- "+prefixed("a/"), "+++ "+name, "+++ "+prefixed("b/"))
	for i := 1; i < len(lines) && isHeaderLine(lines[i]); i++ {
		lines[i] = header.Replace(lines[i])
	}
	return lines, true
}

// sectionStarts finds where each file's header begins. The library reads a section, but does not say where it stands.
func sectionStarts(lines []string) (starts []int) {
	startsWith := func(i int, prefix string) bool {
		return i >= 0 && i < len(lines) && strings.HasPrefix(lines[i], prefix)
	}
	inGitHeader := false
	for i := range lines {
		isPlainHeader := startsWith(i, "--- ") && startsWith(i+1, "+++ ") && startsWith(i+2, "@@ -")
		switch {
		case startsWith(i, "diff --git "):
			starts, inGitHeader = append(starts, i), true
		case startsWith(i, "@@ -"):
			inGitHeader = false
		case isPlainHeader && !inGitHeader:
			start := i
			for startsWith(start-1, "diff ") || startsWith(start-1, "Index: ") || startsWith(start-1, "=====") {
				start--
			}
			starts = append(starts, start)
		}
	}
	return starts
}

// addSection reads the lines from one header to the next. What follows its hunks becomes the tail.
func (f *File) addSection(lines []string) error {
	prefixed, isBare := withPrefixes(lines)
	changes, _, err := gitdiff.Parse(strings.NewReader(strings.Join(prefixed, "")))
	if err != nil {
		return fmt.Errorf("%w; make the patch again with git diff or diff -u", err)
	}
	if err := refuseUnusable(changes); err != nil {
		return err
	}
	change := changes[0]
	s := &Section{File: f, Name: cmp.Or(change.NewName, change.OldName), IsGit: strings.HasPrefix(lines[0], "diff --git "), isBare: isBare, above: f.tail, change: change}
	if change.IsRename {
		s.From = change.OldName
	}
	headerEnd, end := extent(lines, change)
	if stray := strayChange(lines[end:]); stray >= 0 {
		return fmt.Errorf("gitdiff: line %d: this line is beyond what the @@ line above it counts; make the patch again with git diff or diff -u", end+stray+1)
	}
	s.header, s.hunks, f.tail = strings.Join(lines[:headerEnd], ""), strings.Join(lines[headerEnd:end], ""), strings.Join(lines[end:], "")
	f.Sections = append(f.Sections, s)
	return nil
}

// strayChange finds what a hand has added to a hunk without counting it, and every tool would drop in silence. It is -1 for nothing.
func strayChange(afterHunk []string) int {
	for i, line := range afterHunk {
		isSeparator := strings.HasPrefix(line, "--") && strings.Trim(line, "- \n") == ""
		isChange := strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")
		if isChange && !isSeparator {
			return i
		}
		if !strings.HasPrefix(line, " ") {
			break
		}
	}
	return -1
}

func refuseUnusable(changes []*gitdiff.File) error {
	switch {
	case len(changes) != 1:
		return errors.New("this header has no change below it; make the patch again with git diff or diff -u")
	case changes[0].IsCopy:
		return errors.New("it copies a file; make the patch again without git's -C")
	case changes[0].IsBinary && changes[0].BinaryFragment == nil:
		return errors.New(lacksBytes)
	}
	return nil
}

// extent returns how many of a section's lines are its header, and how many it has in all.
func extent(lines []string, change *gitdiff.File) (header, all int) {
	for header < len(lines) && isHeaderLine(lines[header]) {
		header++
	}
	all = header
	skipWhile := func(belongs func(line string) bool) {
		for all < len(lines) && belongs(lines[all]) {
			all++
		}
	}
	for _, binary := range []*gitdiff.BinaryFragment{change.BinaryFragment, change.ReverseBinaryFragment} {
		if binary != nil {
			skipWhile(func(line string) bool { return line != "\n" })
			all++
		}
	}
	for _, fragment := range change.TextFragments {
		for range 1 + len(fragment.Lines) {
			all++
			skipWhile(func(line string) bool { return strings.HasPrefix(line, `\`) })
		}
	}
	return header, min(all, len(lines))
}

func isHeaderLine(line string) bool {
	for _, start := range []string{"diff ", "Index: ", "=====", "--- ", "+++ ", "index ", "old mode ", "new mode ", "new file ", "deleted file ", "similarity ", "dissimilarity ", "rename "} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

// locate takes the line's number out of the library's error.
func locate(err error) (line int, cause string) {
	found := regexp.MustCompile(`(?s)^gitdiff: line (\d+): (.*)`).FindStringSubmatch(err.Error())
	if found == nil {
		return 1, quote.Line(err.Error())
	}
	line, _ = strconv.Atoi(found[1]) // The pattern has matched digits.
	return line, quote.Line(found[2])
}

// subjectOf reads a mail's subject, a DEP-3 description, or else the first line of prose.
func subjectOf(message string) string {
	if header, err := gitdiff.ParsePatchHeader(message); err == nil && header.Title != "" {
		return header.Title
	}
	if strings.HasPrefix(message, "# HG changeset patch") {
		message = regexp.MustCompile(`^(#.*\n)+`).ReplaceAllString(message, "") // Mercurial's header.
	}
	for line := range strings.Lines(message) {
		line = strings.TrimPrefix(strings.TrimPrefix(line, "Description:"), "Subject:")
		line = strings.Trim(line, "#- \t\n")
		if line != "" {
			return line
		}
	}
	return ""
}
