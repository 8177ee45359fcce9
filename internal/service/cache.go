package service

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/service/visit"
)

// cache keeps the cache directory within its limit. It deletes only what the service puts there.
type cache struct {
	dir   string
	limit int64

	mutex sync.Mutex
	users map[*time.Time]bool // When each visit that is under way began.
}

// entry is one repository's objects, or one answer of a forge.
type entry struct {
	path   string
	isRepo bool
	bytes  int64
	used   time.Time
}

// use protects from eviction each entry that is touched from now on, until done is called.
func (c *cache) use() (done func()) {
	// A file's time may be coarser than the clock's.
	began := new(time.Now().Add(-2 * time.Second))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.users[began] = true
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.users, began)
	}
}

func (c *cache) mayBeInUse(e entry) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for began := range c.users {
		if !e.used.Before(*began) {
			return true
		}
	}
	return false
}

// evict deletes what was used longest ago until the rest fits, and returns the size of that rest.
func (c *cache) evict(ctx context.Context) (bytes int64) {
	entries := c.entries()
	slices.SortFunc(entries, func(a, b entry) int { return a.used.Compare(b.used) })
	for _, e := range entries {
		bytes += e.bytes
	}
	before := bytes
	for _, e := range entries {
		if bytes <= c.limit || c.mayBeInUse(e) {
			break
		}
		if dropped, err := e.drop(); err != nil {
			zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot shed a part of the cache")
		} else if dropped {
			bytes -= e.bytes
		}
	}
	if bytes < before {
		zerolog.Ctx(ctx).Info().Int64("bytes", before-bytes).Msg("shed the oldest of the cache; if this goes on, raise cache_limit")
	}
	return bytes
}

func (e entry) drop() (dropped bool, err error) {
	if e.isRepo {
		return git.DropCache(e.path, e.used)
	}
	err = os.Remove(e.path)
	return err == nil, err
}

// entries passes over what it cannot read, since visits change the directory all the while.
func (c *cache) entries() (entries []entry) {
	dirs, _ := os.ReadDir(c.dir)
	for _, dir := range dirs {
		files, _ := os.ReadDir(filepath.Join(c.dir, dir.Name()))
		for _, file := range files {
			isRepo := visit.IsCacheDir(dir.Name()) && git.IsCacheName(file.Name())
			isAnswer := strings.HasPrefix(dir.Name(), answersPrefix) && strings.HasSuffix(file.Name(), forge.AnswerSuffix)
			info, err := file.Info()
			isOurs := isRepo || isAnswer
			if isOurs && err == nil {
				path := filepath.Join(c.dir, dir.Name(), file.Name())
				entries = append(entries, entry{path, isRepo, sizeOf(path), info.ModTime()})
			}
		}
	}
	return entries
}

// sizeOf counts whole blocks, as a disk does: most of these files are small.
func sizeOf(path string) (bytes int64) {
	const block = 4096
	_ = filepath.WalkDir(path, func(_ string, file fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if info, err := file.Info(); err == nil {
			bytes += (info.Size() + block - 1) / block * block
		}
		return nil
	})
	return bytes
}
