// Package baseline reads and edits the tab-separated file that records, for
// each copied file, which upstream blob was last accounted for and why our copy differs.
//
// Start with [Parse] or [New]. A [Baseline] is immutable: [Baseline.With]
// returns an edited one, whose [Baseline.Bytes] differ only in the lines that had to change.
package baseline

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
)

// Baseline is a parsed file with any edits made since. It is safe for concurrent use.
// The zero Baseline has no rows and no pin.
type Baseline struct {
	file       document
	pin        ID
	archive    Archive
	transforms string
	declined   []Declined
	accepted   []Accepted
	edits      map[string]*Row // A nil row is a removed one.
	edited     []string        // The keys of edits, sorted.
}

// document is the text of a baseline, and where its parts stand. A million
// rows must stay cheap, so a plain row is decoded again each time that it is read.
type document struct {
	text     string
	encoding encoding.Encoding
	newline  string
	rows     []place // Sorted by path.
	details  []detail

	version, pinLine, transformsLine span
	formatVersion                    int // It is 0 for two columns.
	pin                              ID
	archive                          Archive
	transforms                       string
	declined                         notes[Declined]
	accepted                         notes[Accepted]
}

// span is a line of the text, with its ending. The zero span is a line that is not there.
type span struct{ start, end uint32 }

// place is where a row stands in the text.
type place struct {
	span
	pathLength uint32 // Of a plain row: a path, a tab and one id.
	detail     uint32 // Of any other row: its index in details, plus one.
}

// detail is a row that is not plain, already decoded, with the line of its reason.
type detail struct {
	row    Row
	reason span
}

// New returns a baseline with no rows, pinned to an upstream commit.
func New(pin ID) *Baseline {
	return &Baseline{pin: pin}
}

// Pin returns the upstream commit that the rows were last brought to, or the SHA-256 of that [Archive].
// It is zero for a two-column baseline, which has none.
func (b *Baseline) Pin() ID { return b.pin }

// TwoColumn reports whether the file has the older format, without a version line.
func (b *Baseline) TwoColumn() bool { return b.pin.IsZero() }

// Transforms returns the digest of the transforms that the rows were written under, or "" for none.
func (b *Baseline) Transforms() string { return b.transforms }

// WithHead returns the baseline with another pin and digest of the transforms.
// On a two-column baseline this adds the version line.
func (b *Baseline) WithHead(pin ID, transforms string) *Baseline {
	next := *b
	next.pin, next.transforms = pin, transforms
	return &next
}

// With returns the baseline with the rows of some paths removed, and other rows added or replaced.
func (b *Baseline) With(set []Row, remove []string) *Baseline {
	next := *b
	next.edits = make(map[string]*Row, len(b.edits)+len(set)+len(remove))
	maps.Copy(next.edits, b.edits)
	for _, path := range remove {
		next.edits[path] = nil
	}
	for _, row := range set {
		next.edits[row.Path] = &row
	}
	next.edited = slices.Sorted(maps.Keys(next.edits))
	return &next
}

// Row returns the row for a path.
func (b *Baseline) Row(path string) (Row, bool) {
	for row := range b.Rows(path) {
		if row.Path == path {
			return *row, true
		}
		break
	}
	return Row{}, false
}

// Rows yields the rows whose paths start with prefix, in byte order.
// Each is valid until the next, and must not be changed.
func (b *Baseline) Rows(prefix string) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		rows := b.file.rows[b.file.search(prefix):]
		first, _ := slices.BinarySearch(b.edited, prefix)
		edited := b.edited[first:]
		var plain Row
		for len(rows)+len(edited) > 0 {
			var row *Row
			switch {
			case len(edited) == 0, len(rows) > 0 && b.file.path(rows[0]) < edited[0]:
				row, rows = b.file.decode(rows[0], &plain), rows[1:]
			case len(rows) > 0 && b.file.path(rows[0]) == edited[0]:
				row, edited, rows = b.edits[edited[0]], edited[1:], rows[1:]
			default:
				row, edited = b.edits[edited[0]], edited[1:]
			}
			if row == nil {
				continue // An edit removed it.
			}
			if !strings.HasPrefix(row.Path, prefix) || !yield(row) {
				return
			}
		}
	}
}

// search returns the index of the first row whose path is not before path.
func (d *document) search(path string) int {
	return sort.Search(len(d.rows), func(i int) bool { return d.path(d.rows[i]) >= path })
}

func (d *document) path(at place) string {
	if at.detail != 0 {
		return d.details[at.detail-1].row.Path
	}
	return d.text[at.start : at.start+at.pathLength]
}

// decode returns a row; a plain one is written to scratch, which holds nothing but plain rows.
func (d *document) decode(at place, scratch *Row) *Row {
	if at.detail != 0 {
		return &d.details[at.detail-1].row
	}
	object.ParseInto(&scratch.Upstream.Blob, withoutEnding(d.text[at.start+at.pathLength+1:at.end]))
	scratch.Path, scratch.Kind, scratch.Upstream.Mode = d.path(at), Mirror, object.Regular
	scratch.Downstream = scratch.Upstream
	return scratch
}

// terminator returns the last byte of the line ending, at which the text is split into lines.
func (d *document) terminator() string { return d.newline[len(d.newline)-1:] }

func isLineBreak(c byte) bool { return c == '\n' || c == '\r' }

func withoutEnding(line string) string {
	for len(line) > 0 && isLineBreak(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line
}
