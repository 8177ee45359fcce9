package git

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/driftgate/driftgate/internal/object"
)

// cacheKind says how much of a server a cache holds, and ends its folder's name.
// Each kind has its own folder, so that none has to be converted into another.
type cacheKind string

const (
	tipsCache    cacheKind = "-tips.git"    // Commits without their ancestors; blobs on demand.
	historyCache cacheKind = "-history.git" // Commits with their ancestors; blobs on demand.
	wholeCache   cacheKind = "-whole.git"   // Ancestors and blobs, for a server that can leave out neither.
)

// fetchedRefs holds a ref for each commit that has wholly arrived, named by its id.
const fetchedRefs = "refs/driftgate/"

// filledMark is a file in a whole cache that a fetch has filled. Later runs then start with that cache.
const filledMark = "driftgate-filled"

const (
	cacheHead   = "ref: refs/heads/none\n"
	cacheConfig = "[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
)

// stemFor makes the folder of the caches, and returns how the names of a location's own start.
func (a *Access) stemFor(location string) (stem string, err error) {
	if a.CacheDir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no directory to cache %s in: %w; set XDG_CACHE_HOME", location, err)
		}
		a.CacheDir = filepath.Join(base, "driftgate")
	}
	if a.CacheDir, err = filepath.Abs(a.CacheDir); err != nil {
		return "", err
	}
	if err := os.MkdirAll(a.CacheDir, 0o700); err != nil {
		return "", fmt.Errorf("making the cache: %w; set XDG_CACHE_HOME to a directory that can be written", err)
	}
	sum := sha256.Sum256([]byte(location))
	return filepath.Join(a.CacheDir, fmt.Sprintf("%x", sum[:16])), nil
}

// chooseCache takes the fullest cache that earlier runs have left, or else the smallest that will do.
func chooseCache(stem string, history bool) cacheKind {
	switch {
	case exists(filepath.Join(stem+string(wholeCache), filledMark)):
		return wholeCache
	case history, exists(stem + string(historyCache)):
		return historyCache
	}
	return tipsCache
}

func (rm *Remote) folder() string { return rm.stem + string(rm.kind) }

// changeCache leaves the present cache open, because earlier snapshots still read it.
func (rm *Remote) changeCache(kind cacheKind) {
	if rm.cache != nil {
		rm.earlier = append(rm.earlier, rm.cache)
	}
	rm.kind, rm.cache = kind, nil
}

// deepen changes over to a cache that has history.
func (rm *Remote) deepen() {
	if rm.kind == tipsCache {
		rm.changeCache(historyCache)
	}
}

func (rm *Remote) locked(folder string, work func() error) error {
	return lockedCache(rm.probe.ctx, folder, rm.String(), work)
}

func lockedCache(ctx context.Context, folder, of string, work func() error) error {
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("locking the cache of %s: %w", of, err)
	}
	err := work()
	now := time.Now()
	_ = os.Chtimes(folder, now, now) // For DropCache. There may be no folder yet.
	return errors.Join(err, lock.Close())
}

// IsCacheName reports whether a folder's name is one that a cache would have.
func IsCacheName(name string) bool {
	const digits = 32
	stem, _, _ := strings.Cut(name, "-")
	return len(stem) == digits && strings.Trim(stem, "0123456789abcdef") == "" && strings.HasSuffix(name, ".git")
}

// DropCache deletes a cache, unless it is locked or has been used after a moment.
func DropCache(folder string, used time.Time) (dropped bool, err error) {
	lock := flock.New(folder + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return false, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if info, err := os.Stat(folder); err != nil || info.ModTime().After(used) {
		return false, err
	}
	// Without HEAD it is no repository, however much of the rest a kill leaves.
	if err := os.RemoveAll(filepath.Join(folder, "HEAD")); err != nil {
		return false, err
	}
	return true, errors.Join(os.RemoveAll(filepath.Join(folder, filledMark)), os.RemoveAll(folder))
}

func (rm *Remote) openCache(format object.Format) error {
	if rm.cache != nil {
		return nil
	}
	cache, err := at(rm.folder())
	if err != nil || rm.hasWrongFormat(cache, format) || isHalfMade(cache) {
		if err := createCache(rm.folder(), format); err != nil {
			return err
		}
		if cache, err = at(rm.folder()); err != nil {
			return err
		}
	}
	cache.remote, cache.isCache = rm, true
	cache.settings, cache.env = rm.cacheSettings()
	if err := cache.open(rm.probe.ctx, rm.probe.trees, nil); err != nil {
		return err
	}
	if rm.kind != wholeCache {
		cache.promisor = remoteName
	}
	cache.label, rm.cache = Redact(rm.url), cache
	return nil
}

// hasWrongFormat reports whether a cache was made for ids of another hash function than the server's.
func (rm *Remote) hasWrongFormat(cache *Repo, wanted object.Format) bool {
	cache.ctx = rm.probe.ctx
	if cache.readConfig() != nil {
		return true
	}
	if cache.Format == wanted {
		return false
	}
	refs, _ := rm.Refs() // The fetch that follows reports a failure.
	for _, id := range refs {
		return object.FormatOf(id) == wanted
	}
	return false
}

// withCacheAdvice adds the remedy to an error from reading a cache.
func (r *Repo) withCacheAdvice(err error) error {
	if err == nil || !r.isCache || errors.Is(err, object.ErrTooLarge) || strings.Contains(err.Error(), r.GitDir) {
		return err
	}
	return fmt.Errorf("%w (if its cache is damaged, delete %s)", err, r.GitDir)
}

// createCache lays out a bare repository by hand: git init would bring in the
// user's templates and ref format. HEAD comes last, and makes it a repository.
func createCache(folder string, format object.Format) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	settings := cacheConfig
	if format == object.SHA256 {
		settings += "[extensions]\n\tobjectformat = sha256\n"
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(folder, "objects", "pack"), 0o700),
		os.MkdirAll(filepath.Join(folder, "refs"), 0o700),
		os.WriteFile(filepath.Join(folder, "config"), []byte(settings), 0o600),
		os.WriteFile(filepath.Join(folder, "HEAD.new"), []byte(cacheHead), 0o600),
		os.Rename(filepath.Join(folder, "HEAD.new"), filepath.Join(folder, "HEAD")),
	)
}

// isHalfMade reports whether a file of a cache was cut short, as by a full disk or a power cut.
func isHalfMade(cache *Repo) bool {
	halfMade := false
	// The walk passes over what it cannot read: git names that.
	_ = fs.WalkDir(os.DirFS(cache.GitDir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		halfMade = isCutShort(cache, name, entry)
		if halfMade {
			return fs.SkipAll
		}
		return nil
	})
	return halfMade || !exists(filepath.Join(cache.GitDir, "config"))
}

func isCutShort(cache *Repo, name string, entry fs.DirEntry) bool {
	path := filepath.Join(cache.GitDir, filepath.FromSlash(name))
	content := func() string {
		text, _ := os.ReadFile(path) // One that cannot be read is as bad as an empty one.
		return string(text)
	}
	shorterThan := func(size int64) bool {
		info, err := entry.Info()
		return err == nil && info.Size() < size
	}
	_, isRef := object.ParseID(strings.TrimPrefix(name, fetchedRefs))
	_, isLooseObject := object.ParseID(strings.Replace(strings.TrimPrefix(name, "objects/"), "/", "", 1))
	switch {
	case name == "HEAD":
		return content() != cacheHead
	case name == "config":
		return !strings.HasPrefix(content(), cacheConfig)
	case name == "shallow", name == "packed-refs":
		return !strings.HasSuffix(content(), "\n")
	case isRef:
		return shorterThan(2 * int64(cache.Format))
	case isLooseObject:
		return shorterThan(1)
	case strings.HasSuffix(name, ".idx"):
		return !indexFitsPack(path, int(cache.Format))
	}
	return false
}

// indexFitsPack compares the checksum that ends a pack with its copy near the end of the index.
func indexFitsPack(index string, sumSize int) bool {
	inIndex, indexErr := lastBytes(index, 2*sumSize)
	inPack, packErr := lastBytes(strings.TrimSuffix(index, ".idx")+".pack", sumSize)
	return indexErr == nil && packErr == nil && bytes.HasPrefix(inIndex, inPack)
}

func lastBytes(path string, count int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	last := make([]byte, count)
	_, err = file.ReadAt(last, info.Size()-int64(count))
	return last, err
}

// dropFalseRefs mends a cache whose deletion was cut short, leaving refs without their objects.
func (rm *Remote) dropFalseRefs(ids []object.ID) error {
	rm.cache.objects.Rescan()
	for _, id := range ids {
		if rm.cache.Has(id) {
			continue
		}
		if held, _ := rm.cache.ref(fetchedRefs + id.String()); held == id {
			return errors.Join(os.RemoveAll(filepath.Join(rm.folder(), fetchedRefs)), os.RemoveAll(filepath.Join(rm.folder(), "packed-refs")))
		}
	}
	return nil
}

// clearUpAfterKill removes what a killed git leaves in a cache. Under our lock, no other is at work here.
func clearUpAfterKill(cache string) {
	// Git would resume a .temp file, which a static file server may not be able to do.
	for _, pattern := range []string{"*.lock", "refs/*/*.lock", "objects/*/*.temp"} {
		removeMatching(cache, pattern)
	}
	removeUnfinishedPacks(cache)
}

// removeUnfinishedPacks gives back the room that a failed fetch took, which may be all that the disk had.
func removeUnfinishedPacks(cache string) {
	removeMatching(filepath.Join(cache, "objects", "pack"), "tmp_*")
}

func removeMatching(folder, pattern string) {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // The patterns are valid.
	for _, name := range names {
		_ = os.Remove(filepath.Join(folder, name)) // If it stays in the way, git names it.
	}
}
