package patch

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// This file reads what stands above a section's hunks: the names, and whether the file comes or goes.

// readGitHeader has the library read the header, and the bytes of a binary file.
func (s *Section) readGitHeader(binary string) (line int, err error) {
	header, isBare := withPrefixes(s.header)
	changes, _, err := gitdiff.Parse(strings.NewReader(header + binary))
	if err != nil {
		line, cause := locate(err)
		return line, errors.New(cause + makeAgain)
	}
	switch {
	case len(changes) != 1:
		return 1, errors.New("this header cannot be read" + makeAgain)
	case changes[0].IsCopy:
		return 1, errors.New("it copies a file; make the patch again without git's -C")
	case changes[0].IsBinary && changes[0].BinaryFragment == nil:
		return 1, errors.New(lacksBytes)
	}
	s.change, s.isBare, s.hasPrefix = changes[0], isBare, !isBare
	return 0, nil
}

// withPrefixes gives a header the a/ and b/ that git diff --no-prefix leaves out, since the library always takes one folder off.
func withPrefixes(header string) (_ string, wasBare bool) {
	first, rest, _ := strings.Cut(header, "\n")
	names := strings.TrimPrefix(first, gitMark)
	name := names[:len(names)/2]
	if names != name+" "+name {
		return header, false
	}
	prefixed := func(prefix string) string {
		if rest, isQuoted := strings.CutPrefix(name, `"`); isQuoted {
			return `"` + prefix + rest
		}
		return prefix + name
	}
	rest = strings.NewReplacer("--- "+name, "--- "+prefixed("a/"), "+++ "+name, "+++ "+prefixed("b/")).Replace(rest)
	return fmt.Sprintf("%s%s %s\n%s", gitMark, prefixed("a/"), prefixed("b/"), rest), true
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

var (
	// stampAfterSpaces is for a header whose tab an editor or a mailer has expanded.
	stampAfterSpaces = regexp.MustCompile(` +(\d{4}-\d\d-\d\d \d\d:|[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:)`)
	// epoch is the time that diff -N gives an absent file. Macs and the BSDs write it in local time, and name no zone.
	epoch = regexp.MustCompile(`1970-01-01|1969-12-31|Jan +0?1 .*1970|Dec 31 .*1969`)
)

// plainSide is the --- or the +++ line of a plain diff.
type plainSide struct{ name, stamp string }

func readPlainSide(line string) (side plainSide) {
	side.name, side.stamp, _ = strings.Cut(strings.TrimRight(line[len("--- "):], " \r\n"), "\t")
	if at := stampAfterSpaces.FindStringIndex(side.name); at != nil {
		side.name, side.stamp = side.name[:at[0]], side.name[at[0]:]
	}
	if unquoted, isQuoted := quote.Undo(side.name); isQuoted {
		side.name = unquoted
	}
	return side
}

// isAbsent needs the hunk too, since some archives give every file the time of the epoch.
func (side plainSide) isAbsent(hasNoLines bool) bool {
	return side.name == "/dev/null" || (hasNoLines && epoch.MatchString(side.stamp))
}

// readPlainHeader comes after the hunks are read.
func (s *Section) readPlainHeader(oldLine, newLine string) {
	before, after, only := readPlainSide(oldLine), readPlainSide(newLine), s.hunks[0]
	isWhole := len(s.hunks) == 1 && only.start == 0
	oldFolder, _, oldHasFolder := strings.Cut(before.name, "/")
	newFolder, _, _ := strings.Cut(after.name, "/")
	oldBase, newBase := path.Base(before.name), path.Base(after.name)
	switch {
	case before.isAbsent(isWhole && only.oldLines == 0):
		s.change = &gitdiff.File{IsNew: true, NewName: after.name}
	case after.isAbsent(isWhole && only.newLines == 0):
		s.change = &gitdiff.File{IsDelete: true, OldName: before.name}
	case newBase != oldBase && strings.HasPrefix(newBase, oldBase), // As a.c and a.c.new.
		after.name == "-", strings.HasPrefix(after.name, "/dev/"): // Diff has read a pipe.
		s.change = &gitdiff.File{NewName: before.name}
	default:
		s.change = &gitdiff.File{NewName: after.name}
	}
	// Where a folder is there to be taken off, the two differ, as core.orig and core do, or they are git's.
	isGits := func(folder string) bool { return folder == "a" || folder == "b" }
	switch {
	case isGits(oldFolder), isGits(newFolder):
		s.hasPrefix = true
	case oldFolder != "" && newFolder != "" && oldHasFolder:
		s.hasPrefix, s.isBare = oldFolder != newFolder, oldFolder == newFolder
	}
}
