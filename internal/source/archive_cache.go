package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/archive"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func (a *Archives) cached(id object.ID) (history.Commit, bool) {
	snapshot, found := a.cache.Get(id)
	snapshot.Store = releaseStore{a.cache, a}
	return history.Commit{ID: id, Snapshot: snapshot}, found
}

// fetch puts what is at a release's location now into the cache, and returns its SHA-256.
func (a *Archives) fetch(release baseline.Archive) (id object.ID, err error) {
	location := Location(a.template, release)
	if id, done := a.fetched[location]; done {
		return id, nil
	}
	if id, err = a.fetchFrom(location); err != nil {
		return id, fmt.Errorf("the archive %s: %w", quote.Path(git.Redact(location)), err)
	}
	a.fetched[location] = id
	return id, nil
}

func (a *Archives) fetchFrom(location string) (object.ID, error) {
	// The note holds the hash and the ETag of the last download. Losing it costs only another.
	notePath := filepath.Join(a.cache.GitDir, fmt.Sprintf("etag-%x", sha256.Sum256([]byte(location))))
	note, _ := os.ReadFile(notePath)
	hash, etag, _ := strings.Cut(string(note), " ")
	last, _ := object.ParseID(hash)
	if _, isCached := a.cache.Get(last); !isCached {
		etag = ""
	}
	file, err := a.fetcher.Get(a.ctx, location, etag)
	if errors.Is(err, archive.ErrUnchanged) {
		return last, nil
	} else if err != nil {
		return object.ID{}, err
	}
	defer file.Close()
	if _, isCached := a.cache.Get(file.SHA256); !isCached {
		if _, err := a.cache.Put(file.SHA256, entriesOf(file)); err != nil {
			return object.ID{}, err
		}
	}
	_ = os.WriteFile(notePath, []byte(file.SHA256.String()+" "+file.ETag), 0o600)
	return file.SHA256, nil
}

func entriesOf(file *archive.File) git.Filler {
	return func(store func(io.Reader, int64) (int, error)) (files []git.ArchiveFile, err error) {
		entries, err := archive.Read(file, file.Size, store)
		for _, entry := range entries {
			files = append(files, git.ArchiveFile{Path: entry.Path, Mode: entry.Mode, Blob: entry.Content})
		}
		return files, err
	}
}

// releaseStore gets a merge base that a cold cache lacks from the release that had it.
type releaseStore struct {
	object.Store
	archives *Archives
}

func (s releaseStore) Blob(id object.ID, limit int64) ([]byte, error) {
	_ = s.Fetch([]object.ID{id})
	if !s.Has(id) {
		return nil, fmt.Errorf("blob %s %w from the releases of %s that can still be had", id, object.ErrMissing, s.archives)
	}
	return s.Store.Blob(id, limit)
}

// Fetch gives no error: a blob that stays missing is reported by whoever reads it.
func (s releaseStore) Fetch(ids []object.ID) error {
	isDone := func() bool { return !slices.ContainsFunc(ids, func(id object.ID) bool { return !s.Has(id) }) }
	if isDone() {
		return nil
	}
	a := s.archives
	a.mutex.Lock()
	defer a.mutex.Unlock()
	search := func(releases []baseline.Archive) {
		for _, release := range releases {
			if !a.searched[release] && !isDone() {
				a.searched[release] = true
				_, _ = a.load(release)
			}
		}
	}
	search(a.known)
	if a.Earlier != nil && !isDone() {
		search(a.Earlier())
	}
	// A copy that init found to be older has its base in a release that no baseline names.
	if !isDone() && len(a.known) > 0 {
		search(a.taggedBefore(a.known[len(a.known)-1]))
	}
	return nil
}
