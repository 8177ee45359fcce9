package source

import (
	"cmp"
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

// The cache holds unpacked archives under their SHA-256. A hash alone does not say which version a file is, so two
// kinds of small file tie hashes to locations: a receipt, that a location has once served a hash, and a note of
// the hash and the ETag that it served last. A server may pack the same files again under a new hash; the id of
// their tree, which the baseline keeps, shows that it is still the same release.

// load returns a release that a baseline names: from where the config has it now, or else from where it once was.
func (a *Archives) load(release baseline.Archive) (history.Commit, error) {
	found, err := a.find(release)
	if err != nil {
		var isFound bool
		found, isFound = a.findAtFormerLocation(release)
		if !isFound {
			return history.Commit{}, err
		}
	}
	a.packedAgain[release.SHA256] = found
	commit, _ := a.cached(release.SHA256)
	return commit, nil
}

// find returns the SHA-256 under which the cache has a release's files from this source's location.
func (a *Archives) find(release baseline.Archive) (object.ID, error) {
	// The cache has files by their hashes. They count as a version only if that version's location has given the file.
	held := release.SHA256
	if _, err := os.Stat(a.receiptPath(release)); err != nil {
		held, _ = a.lastDownload(Location(a.template, release))
	}
	isHeld := a.hasFilesOf(held, release)
	if isHeld && archive.IsRemote(a.template) {
		return held, nil
	}
	found, err := a.fetch(release)
	switch {
	case isHeld && errors.Is(err, archive.ErrAbsent):
		return held, nil
	case errors.Is(err, archive.ErrAbsent):
		return found, fmt.Errorf("%w: %w", git.ErrNoRevision, err)
	case err != nil, a.hasFilesOf(found, release):
		return found, err
	case isHeld && !a.hasVersionInLocation():
		return held, nil
	}
	return found, a.otherBytes(release, found)
}

// findAtFormerLocation copies a release from the cache of another location. The hashes say whether it is the right one.
func (a *Archives) findAtFormerLocation(release baseline.Archive) (object.ID, bool) {
	tried := map[string]bool{"": true, git.Redact(a.template): true}
	try := func(template string) (found object.ID, ok bool) {
		if tried[template] {
			return found, false
		}
		tried[template] = true
		former, err := openArchives(a.ctx, template, a.cache.Format, a.options)
		if err != nil {
			return found, false
		}
		defer former.Close()
		if found, err = former.find(release); err != nil {
			return found, false
		}
		if _, isCached := a.cache.Get(found); !isCached {
			files, _ := former.cache.Get(found)
			_, err = a.cache.Put(found, filesOf(files))
		}
		return found, err == nil
	}
	if found, ok := try(release.Location); ok || a.Earlier == nil {
		return found, ok
	}
	for _, earlier := range a.Earlier() {
		if earlier.SHA256 == release.SHA256 {
			if found, ok := try(earlier.Location); ok {
				return found, true
			}
		}
	}
	return object.ID{}, false
}

// hasFilesOf reports whether the cache has a file that is a release, or that release packed again.
func (a *Archives) hasFilesOf(id object.ID, release baseline.Archive) bool {
	files, isCached := a.cache.Get(id)
	if !isCached || id == release.SHA256 {
		return isCached
	}
	if pinned, hasBoth := a.cache.Get(release.SHA256); hasBoth && release.Files == "" {
		return pinned.Root == files.Root
	}
	return release.Files == release.FilesOf(files.Root)
}

func (a *Archives) cached(id object.ID) (history.Commit, bool) {
	snapshot, found := a.cache.Get(cmp.Or(a.packedAgain[id], id))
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
	release.SHA256 = id
	_ = os.WriteFile(a.receiptPath(release), nil, 0o600) // Losing it costs only another download.
	return id, nil
}

// receiptPath names the empty file which says that a release's location has once given its hash.
func (a *Archives) receiptPath(release baseline.Archive) string {
	return filepath.Join(a.cache.GitDir, fmt.Sprintf("gave-%x", sha256.Sum256([]byte(git.Redact(Location(a.template, release))+" "+release.SHA256.String()))))
}

func (a *Archives) notePath(location string) string {
	return filepath.Join(a.cache.GitDir, fmt.Sprintf("etag-%x", sha256.Sum256([]byte(location))))
}

// lastDownload returns the hash and the ETag of what a location gave last. Losing the note costs only another download.
func (a *Archives) lastDownload(location string) (id object.ID, etag string) {
	note, _ := os.ReadFile(a.notePath(location))
	hash, etag, _ := strings.Cut(string(note), " ")
	id, _ = object.ParseID(hash)
	return id, etag
}

func (a *Archives) fetchFrom(location string) (object.ID, error) {
	last, etag := a.lastDownload(location)
	if _, isCached := a.cache.Get(last); !isCached {
		etag = ""
	}
	file, err := a.fetcher.Get(a.ctx, location, etag)
	if errors.Is(err, archive.ErrUnchanged) {
		return last, nil
	}
	if err != nil {
		return object.ID{}, err
	}
	defer file.Close()
	if _, isCached := a.cache.Get(file.SHA256); !isCached {
		if _, err := a.cache.Put(file.SHA256, a.entriesOf(file)); err != nil {
			return object.ID{}, err
		}
	}
	_ = os.WriteFile(a.notePath(location), []byte(file.SHA256.String()+" "+file.ETag), 0o600)
	return file.SHA256, nil
}

func (a *Archives) entriesOf(file *archive.File) git.Filler {
	return func(store func(io.Reader, int64) (int, error)) (files []git.ArchiveFile, err error) {
		entries, err := archive.Unpack(file, file.Size, archive.LastingName(a.fileName()), store)
		for _, entry := range entries {
			files = append(files, git.ArchiveFile{Path: entry.Path, Mode: entry.Mode, Blob: entry.Content})
		}
		return files, err
	}
}

func filesOf(snapshot object.Snapshot) git.Filler {
	return func(store func(io.Reader, int64) (int, error)) (files []git.ArchiveFile, err error) {
		walker := object.Walk(snapshot, "", "", nil)
		for walker.Next() {
			content, size, err := snapshot.Store.Open(walker.File.Blob)
			if err != nil {
				return nil, err
			}
			blob, err := store(content, size)
			if err = errors.Join(err, content.Close()); err != nil {
				return nil, err
			}
			files = append(files, git.ArchiveFile{Path: string(walker.Path), Mode: walker.File.Mode, Blob: blob})
		}
		return files, walker.Err()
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
