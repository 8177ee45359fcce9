package osv

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Visitor is given the contents of a database, one record at a time.
type Visitor struct {
	Record func(record *Record, place string)
	// Unreadable is told of what should be a record and is not. The error names the place.
	Unreadable func(err error)
}

// Read visits the records in a file, a folder or a zip archive, and keeps none of them.
// A database with no readable record is an error.
func Read(ctx context.Context, path string, visitor Visitor) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%w; --osv takes a file, a directory or a zip archive of OSV records", err)
	}
	r := &reader{ctx: ctx, visitor: visitor}
	if info.IsDir() {
		r.folder(path)
	} else {
		r.file(path)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.records > 0:
		return nil
	case r.firstFault != nil:
		return fmt.Errorf("%s has no readable OSV record: %w", quote.Path(path), r.firstFault)
	}
	return fmt.Errorf("%s has no OSV record; give --osv records as .json or .yaml files, or OSV's zip export", quote.Path(path))
}

type reader struct {
	ctx        context.Context //nolint:containedctx // A reader lives for one call.
	visitor    Visitor
	records    int
	firstFault error
	faults     int // In the file that is being read.
}

// mostFaults ends the reading of a file that seems to hold something else than records.
const mostFaults = 10

// goesOn reports whether more of a file should be read. Giving up on one is a fault of its own.
func (r *reader) goesOn(name string) bool {
	if r.faults == mostFaults {
		r.fault(quote.Path(name), fmt.Errorf("%d of its entries are no records, so the rest was not read", mostFaults))
	}
	return r.faults < mostFaults && r.ctx.Err() == nil
}

func (r *reader) fault(place string, cause error) {
	r.faults++
	err := fmt.Errorf("%s cannot be read as an OSV record: %w; fix it, or take it out of the database", place, cause)
	if r.firstFault == nil {
		r.firstFault = err
	}
	r.visitor.Unreadable(err)
}

func (r *reader) record(place string, document []byte) {
	record, err := decode(document)
	if err != nil {
		r.fault(place, err)
		return
	}
	r.records++
	r.visitor.Record(record, place)
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

func holdsRecords(name string) bool {
	switch extension(name) {
	case ".json", ".jsonl", ".yaml", ".yml":
		return !isHidden(name)
	}
	return false
}

// isHidden reports a path through a name such as .github, which holds YAML of another kind.
func isHidden(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if strings.HasPrefix(name, ".") && strings.Trim(name, ".") != "" {
			return true
		}
	}
	return false
}

func (r *reader) folder(root string) {
	// The function reports each error itself.
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			r.fault(quote.Path(path), err)
		case entry.IsDir() && isHidden(name):
			return fs.SkipDir
		case entry.IsDir(), isHidden(name):
		case holdsRecords(name), extension(name) == ".zip":
			r.file(path)
		case entry.Type() == fs.ModeSymlink && isFolder(path):
			r.fault(quote.Path(path), errors.New("it links to a directory, which needs an --osv of its own"))
		}
		return r.ctx.Err()
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *reader) file(path string) {
	if extension(path) != ".zip" {
		r.stream(path, func() (io.ReadCloser, error) { return os.Open(path) })
		return
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		r.fault(quote.Path(path), err)
		return
	}
	defer archive.Close()
	for _, entry := range archive.File {
		if r.ctx.Err() == nil && holdsRecords(entry.Name) {
			r.stream(path+"/"+entry.Name, entry.Open)
		}
	}
}

// maxRecordBytes bounds the memory that one record takes, whatever an archive unpacks to.
const maxRecordBytes = 64 << 20

var errTooLarge = errors.New("it is larger than 64 MiB")

// lineCounter counts the lines of a stream, and ends it where a record grows too large.
type lineCounter struct {
	in      io.Reader
	pending []byte // What was read after the last mark.
	offset  int64  // Of the last mark.
	line    int    // Of the last mark, from 0.
}

func (m *lineCounter) Read(into []byte) (int, error) {
	if len(m.pending) > maxRecordBytes {
		return 0, errTooLarge
	}
	n, err := m.in.Read(into)
	m.pending = append(m.pending, into[:n]...)
	return n, err
}

// mark forgets what lies before an offset, and returns the line that is there.
func (m *lineCounter) mark(offset int64) int {
	passed := min(max(offset-m.offset, 0), int64(len(m.pending)))
	m.line += bytes.Count(m.pending[:passed], []byte("\n"))
	m.pending, m.offset = m.pending[passed:], m.offset+passed
	return m.line + 1
}

func at(name string, line int) string { return fmt.Sprintf("%s:%d", quote.Path(name), line) }

// stream reads a file of one or more records.
func (r *reader) stream(name string, open func() (io.ReadCloser, error)) {
	r.faults = 0
	file, err := open()
	if err != nil {
		r.fault(quote.Path(name), err)
		return
	}
	defer file.Close()
	in := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, err := in.Peek(in.Size())
	start = bytes.TrimSpace(start)
	isList := bytes.HasPrefix(start, []byte("["))
	kind := extension(name)
	isNamedYAML := kind == ".yaml" || kind == ".yml"
	startsAsJSON := isList || bytes.HasPrefix(start, []byte("{"))
	switch {
	case len(start) == 0 && errors.Is(err, io.EOF):
		r.fault(quote.Path(name), errors.New("it is empty"))
	case kind == ".json", startsAsJSON && !isNamedYAML:
		r.json(name, &lineCounter{in: in}, isList)
	default:
		r.yaml(name, &lineCounter{in: in})
	}
}

// json reads records that follow each other, or a list of them.
func (r *reader) json(name string, in *lineCounter, isList bool) {
	decoder := json.NewDecoder(in)
	if isList {
		_, _ = decoder.Token() // The bracket has been seen.
	}
	for r.goesOn(name) {
		if isList && !decoder.More() {
			if _, err := decoder.Token(); err != nil {
				r.fault(at(name, in.mark(decoder.InputOffset())), errors.New("the list does not end"))
				return
			}
			isList = false
		}
		var document json.RawMessage
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && !isList:
			return
		case err != nil:
			r.fault(at(name, faultyLine(in, decoder)), err)
			return
		}
		r.document(at(name, in.mark(decoder.InputOffset()-int64(len(document)))), document)
	}
}

// faultyLine finds where the JSON that a decoder stopped at goes wrong. Its own offsets leave out what lies between values.
func faultyLine(in *lineCounter, decoder *json.Decoder) int {
	in.mark(decoder.InputOffset())
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(in.pending, new(json.RawMessage))); ok {
		return in.mark(in.offset + syntax.Offset - 1)
	}
	return in.line + 1
}

// document reads a record, or an answer of the API that was saved to a file.
func (r *reader) document(place string, document []byte) {
	var answer page
	isAnswer := bytes.Contains(document, []byte(`"vulns"`)) && json.Unmarshal(document, &answer) == nil
	if !isAnswer || len(answer.Records) == 0 {
		r.record(place, document)
		return
	}
	for i, record := range answer.Records {
		if !r.goesOn(place) {
			return
		}
		r.record(fmt.Sprintf("%s (record %d)", place, i+1), record)
	}
	if answer.Next != "" {
		r.fault(place, errors.New("it is one page of a longer answer, as its next_page_token shows"))
	}
}

// yaml reads documents that are each a record, or a list of them.
func (r *reader) yaml(name string, in *lineCounter) {
	decoder := yaml.NewDecoder(in)
	for r.goesOn(name) {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			r.fault(quote.Path(name), err)
			return
		}
		in.pending = nil
		nodes := document.Content
		if len(nodes) == 1 && nodes[0].Kind == yaml.SequenceNode {
			nodes = nodes[0].Content
		}
		if expandedSize(&document, map[*yaml.Node]int{}) > maxRecordBytes {
			r.fault(at(name, document.Line), errTooLarge)
			return
		}
		for _, node := range nodes {
			if !r.goesOn(name) {
				return
			}
			if converted, err := asJSON(node); err != nil {
				r.fault(at(name, node.Line), err)
			} else if string(converted) != "null" { // A stream may end with "---".
				r.document(at(name, node.Line), converted)
			}
		}
	}
}

// expandedSize is about the bytes that a node takes once its aliases are written out. It stops just past the limit.
func expandedSize(node *yaml.Node, known map[*yaml.Node]int) int {
	const tooLarge, punctuation = maxRecordBytes + 1, 3
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if size, isKnown := known[node]; isKnown {
		return size
	}
	if node.Anchor != "" {
		known[node] = tooLarge // If it holds itself.
	}
	size := len(node.Value) + punctuation
	for _, child := range node.Content {
		size = min(size+expandedSize(child, known), tooLarge)
	}
	if node.Anchor != "" {
		known[node] = size
	}
	return size
}

func asJSON(node *yaml.Node) ([]byte, error) {
	keepAsText(node)
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// keepAsText stops YAML from reading a number into 0, 1.10 or a commit id such as 12e34. The schema has no numbers.
func keepAsText(node *yaml.Node) {
	switch node.ShortTag() {
	case "!!int", "!!float", "!!bool":
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepAsText(child)
	}
}
