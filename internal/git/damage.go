package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// isHalfMade reports whether a file of a cache was cut short, as by a full disk or a power cut.
func isHalfMade(cache *Repo) bool {
	halfMade := false
	// The walk passes over what it cannot read: git names that.
	_ = fs.WalkDir(os.DirFS(cache.GitDir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		if halfMade = isCutShort(cache, name, entry); halfMade {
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
	_, isRef := object.ParseID(strings.TrimPrefix(name, "refs/driftgate/"))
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
		if held, _ := rm.cache.ref("refs/driftgate/" + id.String()); held == id {
			return errors.Join(os.RemoveAll(filepath.Join(rm.folder(), "refs", "driftgate")), os.RemoveAll(filepath.Join(rm.folder(), "packed-refs")))
		}
	}
	return nil
}

// removeStaleLocks clears up after a killed git. Under our lock, no other is at work here.
func removeStaleLocks(cache string) {
	removeMatching(cache, "*.lock")
	removeMatching(filepath.Join(cache, "refs", "driftgate"), "*.lock")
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
