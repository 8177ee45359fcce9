// Package odb reads a repository's objects from any number of goroutines, and
// checks each against its id.
//
// It stands in for go-git's filesystem storage, which believes an object stored
// under the wrong name, is unsafe to share, and misses some packs and alternates.
// Deltas are applied by go-git, and [DB.Storer] serves go-git's decoders of commits and tags.
//
// Start with [Open].
package odb

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// DB is a set of object folders.
type DB struct {
	format  object.Format
	mutex   sync.RWMutex
	folders []string
	packs   []*pack
	opened  map[string]bool
	badPack error // Shown with a missing object, which it may explain.
}

// Open opens object folders and all that they borrow from.
func Open(format object.Format, folders ...string) *DB {
	db := &DB{format: format, opened: map[string]bool{}}
	for _, folder := range folders {
		db.AddFolder(folder)
	}
	return db
}

// AddFolder adds an object folder and its alternates.
func (db *DB) AddFolder(folder string) {
	db.mutex.Lock()
	db.addFolder(folder)
	db.mutex.Unlock()
	db.Rescan()
}

func (db *DB) addFolder(folder string) {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil || slices.Contains(db.folders, folder) {
		return // Whatever it should have held is reported as missing.
	}
	db.folders = append(db.folders, folder)
	alternates, _ := os.ReadFile(filepath.Join(folder, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		line = strings.TrimRight(line, "\r\n")
		if unquoted, ok := quote.Undo(line); ok {
			line = unquoted
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if !filepath.IsAbs(line) {
			line = filepath.Join(folder, line)
		}
		db.addFolder(line)
	}
}

// Rescan opens the packs that have appeared since. Those that git has deleted stay readable.
func (db *DB) Rescan() {
	db.mutex.Lock()
	defer db.mutex.Unlock()
	for _, folder := range db.folders {
		entries, _ := os.ReadDir(filepath.Join(folder, "pack"))
		for _, entry := range entries {
			path := filepath.Join(folder, "pack", entry.Name())
			if !strings.HasSuffix(path, ".idx") || db.opened[path] {
				continue
			}
			if p, err := openPack(path, int(db.format)); err == nil {
				db.opened[path], db.packs = true, append(db.packs, p)
			} else if !errors.Is(err, fs.ErrNotExist) {
				db.badPack = fmt.Errorf("%s: %w", path, err)
			}
		}
	}
}

// Close releases the packs. No read may be under way.
func (db *DB) Close() {
	db.mutex.Lock()
	defer db.mutex.Unlock()
	for _, p := range db.packs {
		p.close()
	}
	db.packs, db.folders = nil, nil
}

// Has reports whether an object is present, as of the last scan.
func (db *DB) Has(id object.ID) bool {
	if id.IsZero() {
		return false
	}
	db.mutex.RLock()
	defer db.mutex.RUnlock()
	return slices.ContainsFunc(db.packs, func(p *pack) bool {
		_, ok := p.find(object.Raw(&id))
		return ok
	}) || slices.ContainsFunc(db.folders, func(folder string) bool {
		_, err := os.Stat(loosePath(folder, id))
		return err == nil
	})
}

// Expand returns the one object whose id begins with an even number of hexadecimal digits, as of the last scan.
// It returns the zero ID if there is none, or several.
func (db *DB) Expand(abbreviated string) object.ID {
	leading, err := hex.DecodeString(abbreviated)
	if err != nil || len(leading) < 2 {
		return object.ID{}
	}
	db.mutex.RLock()
	defer db.mutex.RUnlock()
	var found []object.ID
	for _, p := range db.packs {
		for id := range p.from(leading) {
			if !bytes.HasPrefix(id, leading) {
				break
			}
			found = append(found, object.FromBytes(id))
		}
	}
	abbreviated = hex.EncodeToString(leading) // In lower case.
	for _, folder := range db.folders {
		entries, _ := os.ReadDir(filepath.Join(folder, abbreviated[:2]))
		for _, entry := range entries {
			if id, isID := object.ParseID(abbreviated[:2] + entry.Name()); isID && strings.HasPrefix(entry.Name(), abbreviated[2:]) {
				found = append(found, id)
			}
		}
	}
	if found = slices.Compact(found); len(found) != 1 {
		return object.ID{}
	}
	return found[0]
}

func loosePath(folder string, id object.ID) string {
	name := id.String()
	return filepath.Join(folder, name[:2], name[2:])
}

// source is an object that has not been checked yet. It has either a stream or content.
type source struct {
	kind    plumbing.ObjectType
	size    int64
	stream  io.ReadCloser
	content []byte
}

func (db *DB) locate(id object.ID) (source, error) {
	if object.FormatOf(id) != db.format {
		return source{}, fmt.Errorf("%w: it is not a %s id", object.ErrMissing, db.format)
	}
	// A git gc moves objects between the scan and the read, so look again before giving up.
	for attempt := 0; ; attempt++ {
		found, err := db.locateOnce(id)
		if !errors.Is(err, object.ErrMissing) || attempt == 2 {
			return found, err
		}
		db.Rescan()
	}
}

func (db *DB) locateOnce(id object.ID) (source, error) {
	db.mutex.RLock()
	packs, folders, badPack := db.packs, db.folders, db.badPack
	db.mutex.RUnlock()
	for _, p := range packs {
		if offset, ok := p.find(object.Raw(&id)); ok {
			found, err := p.open(offset)
			return found, damaged(err)
		}
	}
	for _, folder := range folders {
		if found, err := openLoose(loosePath(folder, id)); !errors.Is(err, fs.ErrNotExist) {
			return found, damaged(err)
		}
	}
	if badPack != nil {
		return source{}, fmt.Errorf("%w (%w)", object.ErrMissing, badPack)
	}
	return source{}, object.ErrMissing
}

func damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("cannot be read: %w; run git fsck there, or clone it again", cause)
}

var errWrongID = damaged(errors.New("its content does not hash to its id"))

// Read returns an object of at most limit bytes. Errors read on from the object's name: "is missing".
func (db *DB) Read(id object.ID, limit int64) (kind string, content []byte, err error) {
	found, err := db.locate(id)
	if err != nil {
		return "", nil, err
	}
	if found.stream != nil {
		defer found.stream.Close()
	}
	if found.size > limit {
		return "", nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d MiB", object.ErrTooLarge, found.size, limit>>20)
	}
	if found.stream != nil {
		found.content = make([]byte, found.size)
		if _, err := io.ReadFull(found.stream, found.content); err != nil {
			return "", nil, damaged(err)
		}
	}
	if db.format.Sum(found.kind.String(), found.content) != id {
		return "", nil, errWrongID
	}
	return found.kind.String(), found.content, nil
}

// Stream opens an object of any size. The read that reaches its end checks it.
func (db *DB) Stream(id object.ID) (kind string, content io.ReadCloser, size int64, err error) {
	found, err := db.locate(id)
	if err != nil {
		return "", nil, 0, err
	}
	if found.stream == nil {
		found.stream = io.NopCloser(bytes.NewReader(found.content))
	}
	kind = found.kind.String()
	return kind, &checked{ReadCloser: found.stream, id: id, kind: kind, left: found.size}, found.size, nil
}

type checked struct {
	io.ReadCloser
	id   object.ID
	kind string
	left int64
	hash hash.Hash // Made by the first read, since some callers want only the size.
}

func (c *checked) Read(buffer []byte) (n int, err error) {
	if c.hash == nil {
		c.hash = object.Hasher(object.FormatOf(c.id), c.kind, c.left)
	}
	if c.left > 0 {
		n, err = c.ReadCloser.Read(buffer[:min(int64(len(buffer)), c.left)])
		c.hash.Write(buffer[:n])
		c.left -= int64(n)
	}
	switch {
	case c.left > 0 && err == nil:
		return n, nil
	case c.left == 0 && object.FromBytes(c.hash.Sum(nil)) == c.id:
		return n, io.EOF
	}
	return 0, fmt.Errorf("object %s %w", c.id, errWrongID)
}
