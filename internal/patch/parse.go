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

const (
	gitMark, hunkMark = "diff --git ", "@@ -"
	// spentMark starts the line that stands for a section which is gone. Git and patch pass over it.
	spentMark = "driftgate: no change is left for "

	makeAgain  = "; make the patch again with git diff or diff -u"
	lacksBytes = "it changes a binary file, and lacks the bytes; make the patch again with git diff --binary"
)

// Parse reads a patch in git's format or the plain unified one. It may hold no change. Errors name the file and the line.
func Parse(name string, content []byte) (*File, error) {
	decoded, savedAs, err := encoding.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", quote.Path(name), err)
	}
	f, text := &File{Path: name, savedAs: savedAs}, string(decoded)
	withCR := strings.Count(text, "\r\n")
	f.savedCR = withCR > 0 && (withCR == strings.Count(text, "\n") || nameWithCR.MatchString(text))
	if f.savedCR {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	// Without its newline, the last line would read as one that ends its file so.
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	p := parser{File: f, text: text}
	if err := p.readAll(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", f, strings.Count(text[:p.at], "\n")+1, err)
	}
	return f, nil
}

// nameWithCR tells a patch with mixed line endings from a patch of a CRLF file, whose headers have none.
var nameWithCR = regexp.MustCompile(`\n\+\+\+ .*\r\n@@ -`)

// parser walks through a patch's lines. After an error it stands at the faulty one.
//
// The library reads only git's headers: it does not say where a section stands, and keeps each line of a hunk apart.
type parser struct {
	*File
	text string
	at   int
	used int // Where the last section ends.
}

// line returns the line that is some lines ahead, or "".
func (p *parser) line(ahead int) string {
	for line := range strings.Lines(p.text[p.at:]) {
		ahead--
		if ahead < 0 {
			return line
		}
	}
	return ""
}

func (p *parser) next() { p.at += len(p.line(0)) }

func (p *parser) sees(starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(p.text[p.at:], start) })
}

func (p *parser) readAll() error {
	lead := 0 // Where the lines start that diff and quilt put above a plain header.
	for p.at < len(p.text) {
		var err error
		switch {
		case p.sees(gitMark):
			err = p.readGitSection()
		case p.sees("--- ") && strings.HasPrefix(p.line(1), "+++ ") && strings.HasPrefix(p.line(2), hunkMark):
			err = p.readPlainSection(lead)
		case p.sees("diff ", "Index: ", "====="):
			p.next()
			continue
		default:
			err = p.skipProse(lead < p.at)
		}
		if err != nil {
			return err
		}
		lead = p.at
	}
	p.tail = p.text[p.used:]
	if len(p.Sections) > 0 {
		p.Subject = subjectOf(p.Sections[0].above)
		return nil
	}
	// Only a message may quote a diff. With no change beside it, it was meant to be one.
	for p.at = 0; p.at < len(p.text); p.next() {
		if err := p.refuseUnreadChange(true); err != nil {
			return err
		}
	}
	return nil
}

// skipProse passes over a line that belongs to no section.
func (p *parser) skipProse(followsName bool) error {
	if err := p.refuseUnreadChange(followsName); err != nil {
		return err
	}
	if name, isMark := strings.CutPrefix(strings.TrimSuffix(p.line(0), "\n"), spentMark); isMark {
		if unquoted, ok := quote.Undo(name); ok {
			name = unquoted
		}
		p.Spent = append(p.Spent, &Section{Name: name})
	}
	p.next()
	return nil
}

var (
	defaultHunk = regexp.MustCompile(`^\d+(,\d+)?[acd]\d+(,\d+)?\r?\n[<>]`)
	edCommand   = regexp.MustCompile(`^\d+(,\d+)?[acd]\r?\n`)
	strayHunk   = regexp.MustCompile(`@@ -\d+(,\d+)? [-+]\d`) // Also one that is indented, coloured or combined.
)

// refuseUnreadChange fails at a change that would otherwise pass for prose, and be dropped in silence.
// A commit message may quote a diff, so some forms are refused only where one isMeant.
func (p *parser) refuseUnreadChange(isMeant bool) error {
	const convert = "; convert it with patch -o - FILE PATCH | diff -u FILE -"
	switch line, rest := strings.TrimRight(p.line(0), "\r\n"), p.text[p.at:]; {
	case p.sees("Binary files ") && strings.HasSuffix(line, " differ") && (isMeant || !p.isInMail()):
		return errors.New(lacksBytes)
	case p.sees("--- ") && strings.HasPrefix(p.line(1), "***************"):
		return errors.New("this is a context diff, as diff -c writes; convert it with filterdiff --format=unified PATCH")
	case isMeant && defaultHunk.MatchString(rest):
		return errors.New("this is in diff's default format, which has no context" + convert)
	case isMeant && edCommand.MatchString(rest):
		return errors.New("this is an ed script, as diff -e writes" + convert)
	case isMeant && strings.Contains(line, "\r"+hunkMark):
		return errors.New("its lines end in CR alone; save it with LF or CRLF")
	case isMeant && strayHunk.MatchString(line), len(p.Sections) > 0 && p.sees(hunkMark):
		return errors.New("this hunk has no header that can be read" + makeAgain)
	}
	return nil
}

// isInMail reports the message of git format-patch.
func (p *parser) isInMail() bool { return len(p.Sections) == 0 && strings.HasPrefix(p.text, "From ") }

func (p *parser) readGitSection() error {
	start := p.at
	p.next()
	for p.sees("index ", "old mode ", "new mode ", "new file ", "deleted file ", "similarity ", "dissimilarity ", "rename ", "copy ") {
		p.next()
	}
	if p.sees("--- ") && strings.HasPrefix(p.line(1), "+++ ") {
		p.next()
		p.next()
	}
	s, bodyStart := &Section{IsGit: true, header: p.text[start:p.at]}, p.at
	if p.sees("Binary files ") {
		return errors.New(lacksBytes)
	}
	if p.sees("GIT binary patch") {
		p.next()
		for p.sees("literal ", "delta ") {
			for len(p.line(0)) > 1 {
				p.next()
			}
			p.next()
		}
	}
	if line, err := s.readGitHeader(p.text[bodyStart:p.at]); err != nil {
		for p.at = start; line > 1; line-- {
			p.next()
		}
		return err
	}
	if err := p.readHunks(s); err != nil {
		return err
	}
	if isOnlyQuoted := strings.Count(p.text[start:p.at], "\n") == 1; !isOnlyQuoted {
		p.add(s, start)
	}
	return nil
}

func (p *parser) readPlainSection(start int) error {
	oldLine, newLine := p.line(0), p.line(1)
	p.at += len(oldLine) + len(newLine)
	s := &Section{header: p.text[start:p.at]}
	if err := p.readHunks(s); err != nil {
		return err
	}
	s.readPlainHeader(oldLine, newLine)
	p.add(s, start)
	return nil
}

// add takes a section that ends here.
func (p *parser) add(s *Section, start int) {
	s.File, s.Name = p.File, cmp.Or(s.change.NewName, s.change.OldName)
	if s.change.IsRename {
		s.From = s.change.OldName
	}
	s.above, s.body = p.text[p.used:start], p.text[start+len(s.header):p.at]
	p.Sections, p.used = append(p.Sections, s), p.at
}

func (p *parser) readHunks(s *Section) error {
	for p.sees(hunkMark) {
		h, err := p.readHunk()
		if err != nil {
			return err
		}
		s.hunks = append(s.hunks, h)
	}
	// A hand may have added to the last hunk without counting. Every tool would drop that in silence.
	after := *p
	for after.sees(" ") {
		after.next()
	}
	isSeparator := after.sees("--") && strings.Trim(after.line(0), "- \r\n") == ""
	isHeader := after.sees("--- ") && strings.HasPrefix(after.line(1), "+++ ")
	if len(s.hunks) > 0 && after.sees("+", "-") && !isSeparator && !isHeader {
		p.at = after.at
		return errors.New("this line is beyond what the @@ line above it counts" + makeAgain)
	}
	return nil
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@`)

func (p *parser) readHunk() (h hunk, err error) {
	found, top := hunkHeader.FindStringSubmatch(p.line(0)), p.at
	if found == nil {
		return h, errors.New("this @@ line cannot be read" + makeAgain)
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1")) // The pattern has matched digits.
		return n
	}
	h.oldLines, h.newLines = number(found[2]), number(found[3])
	h.start = number(found[1]) - min(h.oldLines, 1)
	p.next()
	start, hasChange := p.at, false
	oldLeft, newLeft := h.oldLines, h.newLines
	for oldLeft > 0 || newLeft > 0 || p.sees(`\ `) {
		if p.at == len(p.text) && hasChange && oldLeft == newLeft && h.trailing+oldLeft <= h.leading {
			p.text += "\n" // An editor has trimmed the blank lines at the end.
		}
		op := byte(0)
		if p.at < len(p.text) {
			op, _ = splitLine(p.line(0))
		}
		switch {
		case op == context && oldLeft > 0 && newLeft > 0:
			oldLeft--
			newLeft--
			h.trailing++
			if !hasChange {
				h.leading++
			}
		case op == removed && oldLeft > 0:
			oldLeft--
			hasChange, h.trailing = true, 0
		case op == added && newLeft > 0:
			newLeft--
			hasChange, h.trailing = true, 0
		case op != '\\':
			p.at = top
			return h, errors.New("this @@ line miscounts the lines below it" + makeAgain)
		}
		p.next()
	}
	h.body = p.text[start:p.at]
	if !hasChange {
		p.at = top
		return h, errors.New("this hunk changes nothing" + makeAgain)
	}
	return h, nil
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
