package baseline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// A baseline is never printed anew, since that would lose people's comments and layout. Each edit becomes
// a splice: a span of the parsed text, and the lines that replace it. A reason belongs to whichever row
// follows it, so no splice may leave a reason above another row than its own.

// splice replaces a span of the text, which may be empty, with lines.
type splice struct {
	span
	lines    []string
	isReason bool // No new row may come between it and the line below.
}

// rank orders the splices that start at one place: insertions, then a reason, then the line that was there.
func (s splice) rank() int {
	switch {
	case s.start < s.end:
		return 2
	case s.isReason:
		return 1
	}
	return 0
}

// Bytes returns the file. Every line that no edit concerns keeps its bytes, and the file keeps its encoding.
func (b *Baseline) Bytes() []byte {
	if b.file.newline == "" {
		fresh := *b // It was not parsed, so no line ending has been seen.
		fresh.file.newline = "\n"
		b = &fresh
	}
	d := &b.file
	splices := slices.Concat(b.headSplices(), d.declined.splices(d, b.declined), d.accepted.splices(d, b.accepted))
	for _, path := range b.edited {
		splices = append(splices, b.rowSplices(path)...)
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.start, b.start), a.rank()-b.rank()) })

	out := make([]byte, 0, len(d.text)+128*len(splices))
	terminator := d.terminator()[0]
	var done uint32
	for _, s := range splices {
		out = append(out, d.text[done:s.start]...)
		for _, line := range s.lines {
			if len(out) > 0 && out[len(out)-1] != terminator {
				out = append(out, d.newline...)
			}
			out = append(append(out, line...), d.newline...)
		}
		done = s.end
	}
	return d.encoding.Encode(append(out, d.text[done:]...))
}

func (b *Baseline) headSplices() []splice {
	d := &b.file
	var splices []splice
	format := max(d.formatVersion, b.neededFormat())
	if !b.pin.IsZero() && format != d.formatVersion {
		splices = append(splices, splice{span: d.version, lines: []string{"# " + versionKey + " " + strconv.Itoa(format)}})
	}
	if b.pin != d.pin || b.Archive() != d.archive {
		splices = append(splices, splice{span: d.pinLine, lines: []string{b.pinLine()}})
	}
	if b.transforms != d.transforms {
		change := d.removal(d.transformsLine)
		if b.transforms != "" {
			change = splice{span: cmp.Or(d.transformsLine, span{d.pinLine.end, d.pinLine.end}), lines: []string{"# " + transformsKey + " " + b.transforms}}
		}
		splices = append(splices, change)
	}
	toVersion1, toVersion2 := d.pin.IsZero(), d.formatVersion < 2 && format >= 2
	isUpgrade := toVersion1 || toVersion2
	if isUpgrade && !b.pin.IsZero() {
		splices = append(splices, d.escapeComments(toVersion1, toVersion2)...)
	}
	return splices
}

// neededFormat returns the lowest version that can hold what the edits have brought.
func (b *Baseline) neededFormat() int {
	switch archive := b.Archive(); {
	case archive.Files+archive.Location != "":
		return 3
	case archive != Archive{}:
		return 2
	}
	for _, row := range b.edits {
		if row != nil && row.needsVersion2() {
			return 2
		}
	}
	return 1
}

// escapeComments rewords those of people's comments that the file's new format version would read as its head.
func (d *document) escapeComments(toVersion1, toVersion2 bool) []splice {
	var splices []splice
	var start uint32
	for line := range strings.SplitAfterSeq(d.text, d.terminator()) {
		end := start + uint32(len(line)) //nolint:gosec // Within maxBytes.
		if text, ok := commentText(line); ok {
			digest, isTransforms := cutKey(text, transformsKey)
			isOfVersion1 := hasKey(text, pinKey, declinedKey, acceptedKey) || (isTransforms && isDigest(digest))
			if (toVersion1 && isOfVersion1) || (toVersion2 && hasKey(text, archiveKey)) {
				splices = append(splices, splice{span: span{start, end}, lines: []string{"# Before the upgrade, " + text}})
			}
		}
		start = end
	}
	return splices
}

func (b *Baseline) rowSplices(path string) []splice {
	d, row := &b.file, b.edits[path]
	i := d.search(path)
	if i == len(d.rows) || d.path(d.rows[i]) != path {
		if row == nil {
			return nil
		}
		at := d.insertionPoint(i)
		return []splice{{span: span{at, at}, lines: d.newRowLines(row, at)}}
	}

	at := d.rows[i]
	old := *d.decode(at, &Row{})
	reason := d.removal(cmp.Or(d.reasonOf(at), span{at.start, at.start}))
	if row == nil {
		if d.pin.IsZero() && old.Reason != "" {
			// An upgrade keeps every reason. Under its old label, this one would pass to the next row.
			reason.lines = []string{"# " + quote.Path(path) + " differed once: " + quote.Line(old.Reason)}
		}
		return []splice{reason, {span: at.span}}
	}
	var splices []splice
	if row.Reason != old.Reason {
		if row.Reason != "" {
			reason.lines, reason.isReason = []string{reasonLine(row.Reason)}, true
		}
		splices = append(splices, reason)
	}
	old.Reason = row.Reason // The reason has a line of its own.
	if old != *row {
		splices = append(splices, splice{span: at.span, lines: []string{row.line()}})
	}
	return splices
}

// removal deletes a comment. A bare # stays where a stray reason above it would pass to the row below.
func (d *document) removal(comment span) splice {
	if comment.start < comment.end && d.endsWithReason(comment.start) {
		return splice{span: comment, lines: []string{"#"}}
	}
	return splice{span: comment}
}

func (d *document) reasonOf(at place) span {
	if at.detail == 0 {
		return span{}
	}
	return d.details[at.detail-1].reason
}

// insertionPoint is where a new row goes that sorts before row i: after its
// neighbour, so that it comes between no row and the comments above it.
func (d *document) insertionPoint(i int) uint32 {
	switch {
	case i > 0:
		return d.rows[i-1].end
	case len(d.rows) > 0:
		return cmp.Or(d.reasonOf(d.rows[0]), d.rows[0].span).start
	}
	return uint32(len(d.text)) //nolint:gosec // Within maxBytes.
}

func (d *document) newRowLines(row *Row, at uint32) []string {
	if row.Reason != "" {
		return []string{reasonLine(row.Reason), row.line()}
	}
	if d.endsWithReason(at) {
		return []string{"#", row.line()}
	}
	return []string{row.line()}
}

// endsWithReason reports whether a stray reason would pass to a row put at the offset.
func (d *document) endsWithReason(at uint32) bool {
	before := strings.TrimSpace(d.text[:at])
	text, isComment := commentText(before[strings.LastIndexAny(before, "\r\n")+1:])
	return isComment && hasKey(text, reasonKey)
}
