package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ArchiveCache is a repository that holds the files of archives, each archive as a tree under a name.
type ArchiveCache struct{ *Repo }

// OpenArchiveCache opens the cache for a location, which holds no password.
func OpenArchiveCache(ctx context.Context, location string, format object.Format, access Access, trees *TreeCache) (*ArchiveCache, error) {
	stem, err := access.stemFor(format.String() + " " + location)
	if err != nil {
		return nil, err
	}
	folder := stem + "-archives.git"
	var repo *Repo
	err = lockedCache(ctx, folder, location, func() (err error) {
		if repo, err = at(folder); err != nil || isHalfMade(repo) {
			err = createCache(folder, format)
			if err == nil {
				repo, err = at(folder)
			}
		}
		return err
	})
	if err == nil {
		err = repo.open(ctx, trees, nil)
	}
	if err != nil {
		return nil, err
	}
	repo.label, repo.isCache = location, true
	return &ArchiveCache{repo}, nil
}

// archiveRef keeps the name that existing caches have.
func archiveRef(name object.ID) string { return "refs/shelf/" + name.String() }

// Get returns the tree that was put under a name, if it can still be read.
func (s *ArchiveCache) Get(name object.ID) (object.Snapshot, bool) {
	id, err := s.ref(archiveRef(name))
	if err != nil || id.IsZero() {
		return object.Snapshot{}, false
	}
	commit, err := s.Commit(id)
	return commit.Snapshot, err == nil
}

// ArchiveFile is a file of a tree that is put into an [ArchiveCache].
type ArchiveFile struct {
	Path string
	Mode object.Mode
	Blob int // What storing its content returned.
}

// Filler stores the content of a tree's files, one after another, and then returns them.
type Filler func(store func(content io.Reader, size int64) (int, error)) ([]ArchiveFile, error)

// Put stores a tree under a name, whole or not at all. The content passes as a stream.
func (s *ArchiveCache) Put(name object.ID, fill Filler) (object.Snapshot, error) {
	err := lockedCache(s.ctx, s.GitDir, s.label, func() error {
		clearUpAfterKill(s.GitDir)
		_ = os.Remove(s.GitDir + "/" + archiveRef(name)) // It may name a commit that is lost. If it stays, git says so.
		return s.fastImport(0, func(out *bufio.Writer) error { return feedTree(out, archiveRef(name), fill) })
	})
	if err != nil {
		return object.Snapshot{}, err
	}
	snapshot, found := s.Get(name)
	if !found {
		return snapshot, s.withCacheAdvice(errors.New("the cache has lost what was just stored"))
	}
	return snapshot, nil
}

func feedTree(out *bufio.Writer, ref string, fill Filler) error {
	mark := 0
	files, err := fill(func(content io.Reader, size int64) (int, error) {
		mark++
		fmt.Fprintf(out, "blob\nmark :%d\ndata %d\n", mark, size)
		_, err := io.CopyN(out, content, size)
		return mark, err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "commit %s\ncommitter driftgate <> 0 +0000\ndata 0\n", ref)
	for _, file := range files {
		fmt.Fprintf(out, "M %s :%d %s\n", file.Mode, file.Blob, quote.Always(file.Path))
	}
	return out.Flush() // It reports any write that failed.
}
