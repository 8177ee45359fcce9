// Package patch reads a project's own patch files, applies them, and rewrites them when upstream moves.
//
// Start with [Load] for the files, and [Series] for what they do to each path. It touches no disk.
package patch

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// File is one patch file. Its text is the sections, each with the words above it, and then the tail.
type File struct {
	Path     string // In the downstream.
	Subject  string // The first line of its message; "" if it has none.
	Sections []*Section
	// Spent has only the names of sections that a sync has taken out. They still show where the patch's paths start.
	Spent []*Section
	Strip *int // The -p of its line in a quilt series; nil without one.

	tail     string
	savedAs  encoding.Encoding
	savedCR  bool   // An editor or git has ended its lines with CRLF, also those of the headers.
	listedIn string // The quilt series that names it, if one does.
}

// Section is what a patch does to one file.
type Section struct {
	File *File
	// Name is the file as the patch spells it, without the a/ or b/ of git's format. From is another name if it renames the file.
	Name, From string
	IsGit      bool

	isBare               bool // It has git's format without the a/ and b/, as under diff.noprefix.
	above, header, hunks string
	change               *gitdiff.File
}

// String names a patch for people.
func (f *File) String() string { return quote.Path(f.Path) }

// Reason returns why the patch exists, as far as it says.
func (f *File) Reason() string {
	if f.Subject == "" {
		return f.Path
	}
	return f.Path + ": " + f.Subject
}

// Changes returns the lines that a patch adds and removes, by file. A rebase that only renews their context leaves it as it is.
func (f *File) Changes() string {
	var out strings.Builder
	for _, s := range f.Sections {
		fmt.Fprintln(&out, s.From, s.Name, s.change.NewMode, s.change.IsDelete)
		if s.change.IsBinary {
			out.WriteString(s.hunks)
		}
		for _, fragment := range s.change.TextFragments {
			for _, line := range fragment.Lines {
				if line.Op != gitdiff.OpContext {
					out.WriteString(line.String())
				}
			}
		}
	}
	return out.String()
}

// save returns text in the file's own encoding and line endings.
func (f *File) save(text []byte) []byte {
	if f.savedCR {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	return f.savedAs.Encode(text)
}

// Strips returns how many leading folders the patch's names may have, the likeliest first.
func (f *File) Strips() []int {
	switch {
	case f.Strip != nil:
		return []int{*f.Strip}
	case f.Sections[0].isBare:
		return []int{0, 1, 2, 3}
	}
	return []int{1, 0, 2, 3}
}

// KeepsItsFolder reports a plain diff whose two names start with the same folder. Where a folder is
// there to be taken off, they differ, as a and b do, or core.orig and core.
func (f *File) KeepsItsFolder() bool {
	found := firstFolders.FindStringSubmatch(f.Sections[0].header)
	return found != nil && found[1] == found[2]
}

var firstFolders = regexp.MustCompile(`(?m)^--- ([^/\t\n]+)/.*\n\+\+\+ ([^/\t\n]+)/`)

func (s *Section) hasPrefixes() bool { return s.IsGit && !s.isBare }

// Stripped returns a name of the section without its first folders, as patch -p takes them off.
// Git's format has lost its one already. The result is "" if the name has too few.
func (s *Section) Stripped(name string, folders int) string {
	if s.hasPrefixes() {
		folders--
	}
	for ; folders > 0; folders-- {
		_, name, _ = strings.Cut(name, "/")
	}
	if folders < 0 || name == "" {
		return ""
	}
	return path.Clean(name)
}

// IsWitnessedBy reports whether a path of ours speaks for being the one that the section means.
// What cannot be read does not, and the comparison reports it.
func (s *Section) IsWitnessedBy(tree object.Snapshot, path string) bool {
	ours, _ := tree.File(path)
	switch {
	case !ours.Exists():
		return false
	case s.change == nil: // It is spent, and only its name is left.
		return true
	case s.change.IsDelete:
		return false // The file that it means is gone from a patched copy, so this may be any other of that name.
	case s.mayCreate() && len(s.change.TextFragments) > 0:
		content, _ := tree.Content(ours)
		return s.addsMuchOf(string(content))
	}
	return true
}

// addsMuchOf reports whether a text has at least half the lines of a new file. Later patches may have changed the others.
func (s *Section) addsMuchOf(text string) bool {
	held := map[string]bool{}
	for line := range strings.Lines(text) {
		held[strings.TrimSpace(line)] = true
	}
	added, found := s.change.TextFragments[0].Lines, 0
	for _, line := range added {
		if held[strings.TrimSpace(line.Line)] {
			found++
		}
	}
	return 2*found >= len(added)
}
