// Package patch reads a project's own patch files, applies them, and rewrites them when upstream moves.
//
// Start with [Load] for the files, and [Series] for what they do to each path. It touches no disk.
package patch

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// File is one patch file. Its text is the sections, each with the prose above it, and then the tail.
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

	// Whether a folder such as a/ and b/ stands before its names. A plain diff of a new or deleted file may show neither.
	hasPrefix, isBare   bool
	above, header, body string
	change              *gitdiff.File // What the header says, and the bytes of a binary file.
	hunks               []hunk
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
			out.WriteString(s.body)
		}
		for _, h := range s.hunks {
			for op, text := range h.lines() {
				if op != context {
					out.WriteByte(op)
					out.WriteString(text)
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
	case !f.HasPrefix() && slices.ContainsFunc(f.Sections, func(s *Section) bool { return s.isBare }):
		return []int{0, 1, 2, 3}
	}
	return []int{1, 0, 2, 3}
}

// HasPrefix reports whether the first folder of the patch's names is known to be no part of any path.
func (f *File) HasPrefix() bool {
	return slices.ContainsFunc(f.Sections, func(s *Section) bool { return s.hasPrefix })
}

// hasLostPrefix reports a section whose Name is without its a/ or b/ already.
func (s *Section) hasLostPrefix() bool { return s.IsGit && s.hasPrefix }

// Stripped returns a name of the section without its first folders, as patch -p takes them off.
// Git's format has lost its one already. The result is "" if the name has too few.
func (s *Section) Stripped(name string, folders int) string {
	if s.hasLostPrefix() {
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

// Creates reports whether the section makes its file.
func (s *Section) Creates() bool { return s.change != nil && s.mayCreate() }

// Deletes reports whether the section deletes its file.
func (s *Section) Deletes() bool { return s.change != nil && s.change.IsDelete }
