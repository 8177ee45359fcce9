package patch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/driftgate/driftgate/internal/object"
)

// Version is one state of a file. The zero Version is an absent file.
type Version struct {
	Mode    object.Mode
	Content []byte
}

// Exists reports whether the file is present.
func (v Version) Exists() bool { return v.Mode != 0 }

// Equal reports whether two versions have the same mode and bytes.
func (v Version) Equal(other Version) bool {
	return v.Mode == other.Mode && bytes.Equal(v.Content, other.Content)
}

// VersionOf reads a file for a patch.
func VersionOf(file object.Blob) (Version, error) {
	content, err := file.Bytes()
	return Version{Mode: file.Mode, Content: content}, err
}

// leeway is how loosely a hunk may fit. With fuzz, up to two outer lines of its context are ignored, as patch does.
type leeway int

const (
	noFuzz   leeway = iota
	sureFuzz        // The hunk must then fit only once, or on the very line that it names.
	anyFuzz         // The nearest place counts. That is a guess, which our copy must bear out.
)

// draft is a file on its way through a series. It stays split into lines from one patch to the next.
type draft struct {
	mode    object.Mode
	content []byte // Nil while it is split.
	lines   []string
}

func draftOf(v Version) *draft { return &draft{mode: v.Mode, content: v.Content} }

func (d *draft) split() []string {
	if d.content != nil {
		d.lines = make([]string, 0, bytes.Count(d.content, []byte("\n"))+1)
		d.lines, d.content = slices.AppendSeq(d.lines, strings.Lines(string(d.content))), nil
	}
	return d.lines
}

func (d *draft) version() Version {
	if d.content != nil {
		return Version{d.mode, d.content}
	}
	size := 0
	for _, line := range d.lines {
		size += len(line)
	}
	content := make([]byte, 0, size)
	for _, line := range d.lines {
		content = append(content, line...)
	}
	return Version{d.mode, content}
}

// apply reports whether the section fits. A hunk may have moved, as git apply allows. If it does not fit, the draft is spoilt.
func (s *Section) apply(d *draft, fuzz leeway) (fits bool) {
	exists := d.mode != 0
	switch {
	case d.mode == object.Submodule, exists && s.change.IsNew, !exists && !s.mayCreate():
		return false
	case s.change.IsBinary:
		var out bytes.Buffer
		fits = gitdiff.Apply(&out, bytes.NewReader(d.version().Content), s.change) == nil
		*d = *draftOf(Version{d.mode, out.Bytes()})
	default:
		fits = s.applyHunks(d, fuzz)
	}
	if s.change.IsDelete {
		isEmpty := len(d.split()) == 0
		*d = draft{}
		return fits && isEmpty
	}
	d.mode = cmp.Or(object.Mode(s.change.NewMode), d.mode, object.Regular)
	_, isKnown := object.ParseMode(d.mode.String())
	return fits && isKnown && d.mode != object.Submodule
}

// applyHunks copies only the lines from the first hunk to the last.
func (s *Section) applyHunks(d *draft, fuzz leeway) bool {
	lines := d.split()
	addCR := s.needsCR(lines)
	var span []string
	from, done, shift := 0, 0, 0
	for i := range s.hunks {
		r, at := s.hunks[i].replacement(addCR).find(lines, done, shift, fuzz)
		switch {
		case at < 0:
			return false
		case i == 0:
			from, span = at, r.new
		default:
			span = append(append(span, lines[done:at]...), r.new...)
		}
		done, shift = at+len(r.old), at-r.start
	}
	isUnended := func(line string) bool { return !strings.HasSuffix(line, "\n") }
	d.lines = slices.Replace(lines, from, done, span...)
	// A line without its newline runs into the next one, if there is a next one now.
	if around := d.lines[max(from-1, 0):max(min(from+len(span), len(d.lines)-1), 0)]; slices.ContainsFunc(around, isUnended) {
		*d = *draftOf(d.version())
	}
	return true
}

// mayCreate allows for quilt and diff -N, which mark a new file only by a hunk that starts from nothing.
func (s *Section) mayCreate() bool {
	startsFromNothing := len(s.hunks) == 1 && s.hunks[0].oldLines == 0 && s.hunks[0].start == 0
	return s.change.IsNew || startsFromNothing
}

// reversed returns the section that undoes this one's hunks.
func (s *Section) reversed() *Section {
	back := &Section{File: s.File, change: &gitdiff.File{IsNew: s.change.IsDelete, IsDelete: s.change.IsNew, NewMode: s.change.OldMode}}
	growth := 0
	for _, h := range s.hunks {
		h.start, growth = h.start+growth, growth+h.newLines-h.oldLines
		back.hunks = append(back.hunks, h.reversed())
	}
	return back
}

// hasLeftLineOne reports a hunk in git's format that names the first line, and stands lower now. Git apply refuses that.
func (s *Section) hasLeftLineOne(before Version) bool {
	if !s.IsGit || len(s.hunks) == 0 || s.hunks[0].start != 0 || s.hunks[0].leading == 0 {
		return false
	}
	top := strings.Join(s.hunks[0].replacement(s.needsCR(draftOf(before).split())).old, "")
	return !bytes.HasPrefix(before.Content, []byte(top))
}

// needsCR is for a patch that has CRLF throughout. Only the file can tell whether its own lines have it too.
func (s *Section) needsCR(lines []string) bool {
	return s.File.savedCR && slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, "\r\n") })
}
