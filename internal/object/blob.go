package object

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ErrBinary marks a blob that has no lines: a binary file or a submodule.
var ErrBinary = errors.New("is not text")

// ErrGone marks an earlier version that no repository has any more. Unlike other missing objects, it is no sign of damage.
var ErrGone = errors.New("an earlier version is gone, so nothing can be proved")

// IsUnreadable reports whether an error says only that one object is missing or too large, and not that its store has failed.
func IsUnreadable(err error) bool { return errors.Is(err, ErrMissing) || errors.Is(err, ErrTooLarge) }

// Blob is one version of a file. Its bytes are read only if they are needed. The zero Blob is an absent file.
type Blob struct {
	File
	Path    string // Names it in errors.
	Content []byte // Set if it was made in memory, so that no repository may have it.

	from  Snapshot
	isOld bool
}

// BlobOf returns a file whose bytes the snapshot's store has. The path only names it.
func (s Snapshot) BlobOf(path string, file File) Blob { return Blob{File: file, Path: path, from: s} }

// BlobAt returns the file at a path.
func (s Snapshot) BlobAt(path string) (Blob, error) {
	file, err := s.File(path)
	return s.BlobOf(path, file), err
}

// Old marks a version that only a baseline names. If it is missing, that is [ErrGone].
func (b Blob) Old() Blob {
	b.isOld = true
	return b
}

// AsGone turns the error for a missing object into [ErrGone], and leaves any other as it is.
func AsGone(err error) error {
	if errors.Is(err, ErrMissing) {
		return fmt.Errorf("%w: %s", ErrGone, err.Error())
	}
	return err
}

// With returns a new version of the file. Without a mode, it is absent.
func (b Blob) With(mode Mode, content []byte) Blob {
	next := Blob{Path: b.Path, from: b.from}
	if mode != 0 {
		edit := b.from.Put(b.Path, mode, content)
		next.File, next.Content = edit.File, edit.Content
	}
	return next
}

// Edit returns the edit that puts the version at a path.
func (b Blob) Edit(path string) Edit { return Edit{Path: path, File: b.File, Content: b.Content} }

// Bytes returns the content of a file, or the target of a symlink. An absent file and a submodule have none.
func (b Blob) Bytes() ([]byte, error) {
	if b.Content != nil {
		return b.Content, nil
	}
	return b.from.Content(b.File)
}

// Text is [Blob.Bytes] for whoever needs lines. Its errors name the file, and
// wrap [ErrBinary], [ErrTooLarge], [ErrGone] or [ErrMissing].
func (b Blob) Text() ([]byte, error) {
	content, err := b.Bytes()
	switch {
	case errors.Is(err, ErrTooLarge) && b.StartsAsBinary():
		err = ErrBinary
	case err != nil && b.isOld:
		err = AsGone(err)
	case err != nil:
	case b.Mode == Submodule, merge.IsBinary(content):
		err = ErrBinary
	default:
		return content, nil
	}
	return nil, fmt.Errorf("%s: %w", quote.Path(b.Path), err)
}

// StartsAsBinary tells a binary file of any size by its first bytes, as git does.
func (b Blob) StartsAsBinary() bool {
	start, err := Beginning(b.from, b.File, merge.SniffedBytes)
	return err == nil && merge.IsBinary(start)
}

// Fetch gets the blob if a partial clone lacks it, and reports whether it can be read now.
func (b Blob) Fetch() bool {
	if b.Content != nil {
		return true
	}
	return Prefetch(b.from, []File{b.File}) == nil && Holds(b.from, b.File)
}

// Texts returns the text of each version, or nil if one of them is not text.
func Texts(versions ...Blob) ([][]byte, error) {
	texts := make([][]byte, len(versions))
	for i, version := range versions {
		text, err := version.Text()
		if errors.Is(err, ErrBinary) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		texts[i] = text
	}
	return texts, nil
}

// unknownFormat is that of no repository, so that no tree takes an unknown file and no real one equals it.
const unknownFormat Format = 1

// Unknown returns a file that exists, but whose content cannot be worked out.
func Unknown(mode Mode) File { return File{ID{format: unknownFormat}, cmp.Or(mode, Regular)} }

// IsUnknown reports whether the file is one that [Unknown] returned.
func (f File) IsUnknown() bool { return f.Blob.format == unknownFormat }
