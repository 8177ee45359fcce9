package osv

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
		return fmt.Errorf("%w; --osv takes a file, a folder or a zip archive of OSV records", err)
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
}

func (r *reader) fault(place string, cause error) {
	err := fmt.Errorf("%s cannot be read as an OSV record: %w; mend it, or take it out of the database", place, cause)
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
			r.fault(quote.Path(path), errors.New("it links to a folder, which needs an --osv of its own"))
		}
		return r.ctx.Err()
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *reader) file(path string) {
	if extension(path) == ".zip" {
		r.archive(path)
		return
	}
	r.stream(path, func() (io.ReadCloser, error) { return os.Open(path) })
}

func (r *reader) archive(path string) {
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
