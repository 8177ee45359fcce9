package baseline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// SyntaxError is a fault in a baseline. It prints as "FILE:LINE: cause".
type SyntaxError struct {
	File  string
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// maxBytes keeps every offset within 32 bits.
const maxBytes = 1 << 30

// Parse reads a baseline in version 1, 2 or 3, or in the two-column format. The name is
// for errors, which are of type [*SyntaxError]. The baseline keeps content, so the caller must not change it.
func Parse(name string, content []byte) (*Baseline, error) {
	text, savedAs, err := encoding.Decode(content)
	if err == nil && len(text) > maxBytes {
		err = errors.New("the file is larger than 1 GiB, which is the limit; split the scope over several upstreams")
	}
	if err != nil {
		return nil, &SyntaxError{name, 1, err.Error()}
	}
	p := parser{sorted: true, document: &document{
		text:     unsafe.String(unsafe.SliceData(text), len(text)), //nolint:gosec // A copy would double the memory of a large check.
		encoding: savedAs,
		newline:  encoding.Newline(text),
	}}
	if err := p.run(); err != nil {
		return nil, &SyntaxError{name, p.lineNumber(p.line), err.Error()}
	}
	return &Baseline{file: *p.document, pin: p.pin, archive: p.archive, transforms: p.transforms, declined: p.declined.values, accepted: p.accepted.values}, nil
}

type parser struct {
	*document
	line       span // The one being read, or to blame.
	reason     string
	reasonLine span
	lastPath   string
	sorted     bool
	format     object.Format
	firstWide  span // The first row with more than two columns.
}

func (p *parser) lineNumber(line span) int {
	return 1 + strings.Count(p.text[:line.start], p.terminator())
}

func (p *parser) run() error {
	terminator := p.terminator()
	p.rows = make([]place, 0, min(len(p.text)/40, strings.Count(p.text, terminator))+1)
	for start := 0; start < len(p.text); start = int(p.line.end) {
		end := start + strings.IndexByte(p.text[start:], terminator[0]) + 1
		if end == start {
			end = len(p.text)
		}
		p.line = span{uint32(start), uint32(end)} //nolint:gosec // Within maxBytes.
		line := withoutEnding(p.text[start:end])
		if p.plainRow(line) {
			continue
		}
		if err := p.otherLine(line); err != nil {
			return err
		}
	}
	return p.finish()
}

// plainRow takes the common line, a simple path and one id, and leaves every other to otherLine.
func (p *parser) plainRow(line string) bool {
	tab := len(line) - 2*int(p.format) - 1
	if p.reasonLine != (span{}) || tab < 1 || line[tab] != '\t' || !isSimplePath(line[:tab]) {
		return false
	}
	if !object.ParseInto(new(ID), line[tab+1:]) {
		return false
	}
	p.add(line[:tab], place{span: p.line, pathLength: uint32(tab)}) //nolint:gosec // Within maxBytes.
	return true
}

// isSimplePath accepts a valid path of visible ASCII that needs no quotes.
func isSimplePath(path string) bool {
	if path[0] == '#' || path[0] == '"' {
		return false
	}
	previous, mayBeInvalid := byte('/'), false
	for i := range len(path) {
		c := path[i]
		if c-'0' > '~'-'0' { // One test passes digits and letters: a byte below '0' wraps around.
			if c <= ' ' || c > '~' {
				return false
			}
			mayBeInvalid = mayBeInvalid || previous == '/' // A name such as .. or .git, or an empty one.
		}
		previous = c
	}
	if previous == '/' {
		return false
	}
	return !mayBeInvalid || object.ValidPath(path)
}

func (p *parser) add(path string, at place) {
	p.sorted = p.sorted && p.lastPath < path
	p.lastPath = path
	p.rows = append(p.rows, at)
}

func (p *parser) otherLine(line string) error {
	if strings.Trim(line, " \t\u00a0") == "" {
		return nil
	}
	reason, reasonLine := p.reason, p.reasonLine
	p.reason, p.reasonLine = "", span{}
	if comment, ok := commentText(line); ok {
		return p.comment(comment)
	}
	if isMergeMarker(strings.TrimRight(line, " \t")) {
		return errors.New("a merge conflict marker; while git has the file unmerged, driftgate refresh merges its rows; otherwise keep one row for each path, and delete the markers")
	}
	if !utf8.ValidString(line) {
		return errors.New(`the row is not UTF-8; save the file as UTF-8, or quote the path as git does ("caf\351.c")`)
	}
	cells := splitCells(line)
	if len(cells) == 0 {
		return nil
	}
	if len(p.rows) == 0 && isTitles(cells) {
		return nil
	}
	row, err := parseRow(cells)
	if err != nil {
		return err
	}
	if err := p.oneFormat(row.Upstream.Blob, row.Downstream.Blob, row.Deferral.Base.Blob); err != nil {
		return err
	}
	if len(cells) > 2 && p.firstWide == (span{}) {
		p.firstWide = p.line
	}
	row.Reason = reason
	p.details = append(p.details, detail{row, reasonLine})
	p.add(row.Path, place{span: p.line, detail: uint32(len(p.details))}) //nolint:gosec // Within maxBytes.
	return nil
}

func (p *parser) oneFormat(ids ...ID) error {
	for _, id := range ids {
		if p.format == 0 {
			p.format = object.FormatOf(id)
		}
		if !id.IsZero() && object.FormatOf(id) != p.format {
			return fmt.Errorf("%s is a %s id among %s ids; one baseline cannot mix them", id, object.FormatOf(id), p.format)
		}
	}
	return nil
}

func (p *parser) comment(text string) error {
	if value, ok := cutKey(text, reasonKey); ok {
		if unquoted, ok := quote.Undo(value); ok {
			value = unquoted
		}
		p.reason, p.reasonLine = value, p.line
		return nil
	}
	if value, ok := cutKey(text, versionKey); ok {
		p.formatVersion = map[string]int{"1": 1, "2": 2, "3": 3}[value]
		if p.formatVersion == 0 {
			return fmt.Errorf("format version %s is not one that this driftgate reads (it reads 1 to 3); install a newer driftgate", quote.Path(value))
		}
		return p.once(&p.version, versionKey)
	}
	if p.version == (span{}) {
		return nil // In a two-column file, every other comment is the user's.
	}
	return p.headComment(text)
}

func (p *parser) headComment(text string) (err error) {
	if value, ok := cutKey(text, archiveKey); ok && p.formatVersion >= 2 {
		p.archive, err = parseArchive(value)
		if err != nil {
			return err
		}
		p.pin = p.archive.SHA256
		return p.once(&p.pinLine, archiveKey)
	}
	if value, ok := cutKey(text, pinKey); ok {
		if p.pin, ok = object.ParseID(value); !ok {
			return fmt.Errorf("%s is not a full commit id; git rev-parse prints one", quote.Path(value))
		}
		return errors.Join(p.once(&p.pinLine, pinKey), p.oneFormat(p.pin))
	}
	if value, ok := cutKey(text, transformsKey); ok && isDigest(value) {
		p.transforms = strings.ToLower(value)
		return p.once(&p.transformsLine, transformsKey)
	}
	if value, ok := cutKey(text, declinedKey); ok {
		declined, err := parseDeclined(value)
		if err != nil {
			return err
		}
		p.declined.add(declined, p.line)
		return p.oneFormat(declined.Commit)
	}
	if value, ok := cutKey(text, acceptedKey); ok {
		accepted, err := parseAccepted(value)
		p.accepted.add(accepted, p.line)
		return err
	}
	return nil
}

func (p *parser) once(line *span, key string) error {
	if *line != (span{}) {
		return fmt.Errorf("a second \"# %s\" line (the first is line %d); keep one", key, p.lineNumber(*line))
	}
	*line = p.line
	return nil
}

func (p *parser) finish() error {
	switch versioned := p.version != (span{}); {
	case versioned && p.pin.IsZero():
		p.line = p.version
		return fmt.Errorf("no \"# %s <full commit id>\" line follows; restore it from git, or move the file away and run driftgate init", pinKey)
	case !versioned && p.firstWide != (span{}):
		// Read as the older format, this file would silently get the weaker rule.
		p.line = p.firstWide
		return fmt.Errorf("more than two columns, but no version line; start the file with \"# %s 1\" and \"# %s <full commit id>\"", versionKey, pinKey)
	case p.sorted:
		return nil
	}
	slices.SortStableFunc(p.rows, func(a, b place) int { return strings.Compare(p.path(a), p.path(b)) })
	for i := 1; i < len(p.rows); i++ {
		if path := p.path(p.rows[i]); path == p.path(p.rows[i-1]) {
			p.line = p.rows[i].span
			return fmt.Errorf("a duplicate row for %s (the first is line %d); delete one", quote.Path(path), p.lineNumber(p.rows[i-1].span))
		}
	}
	return nil
}

func cutKey(comment, key string) (value string, ok bool) {
	if len(comment) < len(key) || !strings.EqualFold(comment[:len(key)], key) {
		return "", false
	}
	return strings.TrimSpace(comment[len(key):]), true
}

func hasKey(comment string, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, found := cutKey(comment, key)
		return found
	})
}

// isDigest tells our line from a user's comment that starts with the same word.
func isDigest(text string) bool {
	return len(text) >= 16 && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}
