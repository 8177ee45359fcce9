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

// apply reports false unless every line of context fits. A hunk may have moved, as git apply allows.
func (s *Section) apply(before Version) (after Version, ok bool) {
	switch {
	case before.Mode == object.Submodule, before.Exists() && s.change.IsNew, !before.Exists() && !s.mayCreate():
		return after, false
	case s.change.IsBinary:
		var out bytes.Buffer
		ok = gitdiff.Apply(&out, bytes.NewReader(before.Content), s.change) == nil
		after.Content = out.Bytes()
	default:
		after.Content, ok = s.applyHunks(before.Content)
	}
	if s.change.IsDelete {
		return Version{}, ok && len(after.Content) == 0
	}
	after.Mode = cmp.Or(object.Mode(s.change.NewMode), before.Mode, object.Regular)
	_, isKnown := object.ParseMode(after.Mode.String())
	return after, ok && isKnown && after.Mode != object.Submodule
}

// mayCreate allows for quilt and diff -N, which mark a new file only by a hunk that starts from nothing.
func (s *Section) mayCreate() bool {
	hunks := s.change.TextFragments
	startsFromNothing := len(hunks) == 1 && hunks[0].OldLines == 0 && hunks[0].OldPosition == 0
	return s.change.IsNew || startsFromNothing
}

// hasLeftLineOne reports a hunk in git's format that names the first line, and stands lower now. Git apply refuses that.
func (s *Section) hasLeftLineOne(before Version) bool {
	hunks := s.change.TextFragments
	if !s.IsGit || len(hunks) == 0 || hunks[0].OldPosition != 1 {
		return false
	}
	top := strings.Join(newHunk(hunks[0], s.needsCR(before.Content)).old, "")
	return hunks[0].LeadingContext > 0 && !bytes.HasPrefix(before.Content, []byte(top))
}

// needsCR is for a patch that has CRLF throughout. Only the file can tell whether its own lines have it too.
func (s *Section) needsCR(content []byte) bool {
	return s.File.savedCR && bytes.Contains(content, []byte("\r\n"))
}

func (s *Section) applyHunks(content []byte) ([]byte, bool) {
	lines, addCR := slices.Collect(strings.Lines(string(content))), s.needsCR(content)
	var out []string
	done, shift := 0, 0
	for _, fragment := range s.change.TextFragments {
		h := newHunk(fragment, addCR)
		at := h.find(lines, done, h.start+shift)
		if at < 0 {
			return nil, false
		}
		out = append(append(out, lines[done:at]...), h.new...)
		done, shift = at+len(h.old), at-h.start
	}
	return []byte(strings.Join(append(out, lines[done:]...), "")), true
}

type hunk struct {
	old, new []string
	start    int // The index of its first old line.
	// Less context on one side than on the other means that the file ended there.
	atStart, atEnd bool
}

func newHunk(fragment *gitdiff.TextFragment, addCR bool) hunk {
	h := hunk{start: int(fragment.OldPosition)}
	if fragment.OldLines > 0 {
		h.start--
	}
	h.atStart = h.start <= 0 && fragment.LeadingContext < fragment.TrailingContext
	h.atEnd = fragment.TrailingContext == 0 && fragment.LeadingContext > 0
	for _, line := range fragment.Lines {
		text := line.Line
		if addCR {
			text = strings.Replace(text, "\n", "\r\n", 1)
		}
		if line.Old() {
			h.old = append(h.old, text)
		}
		if line.New() {
			h.new = append(h.new, text)
		}
	}
	return h
}

// find returns the place nearest to the expected one, and not before first, at which the old lines stand, or -1.
func (h hunk) find(lines []string, first, expected int) int {
	last := len(lines) - len(h.old)
	fits := func(at int) bool { return at >= first && at <= last && slices.Equal(lines[at:at+len(h.old)], h.old) }
	reach := len(lines)
	switch {
	case h.atStart:
		expected, reach = 0, 0
	case h.atEnd:
		expected, reach = last, 0
	case len(h.old) == 0:
		reach = 0 // Nothing could show another place.
	default:
		expected = min(max(expected, 0), len(lines))
	}
	for distance := 0; distance <= reach; distance++ {
		if fits(expected + distance) {
			return expected + distance
		}
		if fits(expected - distance) {
			return expected - distance
		}
	}
	return -1
}

// VersionOf reads a file for a patch.
func VersionOf(file object.Blob) (Version, error) {
	content, err := file.Bytes()
	return Version{Mode: file.Mode, Content: content}, err
}
