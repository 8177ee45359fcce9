package git

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/driftgate/driftgate/internal/object"
)

const maxTreeBytes = 256 << 20

// TreeCache holds the trees read during one job. Repositories share it, so a
// subtree that is equal on both sides is read once.
type TreeCache struct {
	mutex sync.RWMutex
	trees map[object.ID]object.Tree
	bytes int
}

// treeCacheSize holds the trees of a quarter of a million files. A walk through history would otherwise keep those of every commit.
const treeCacheSize = 16 << 20

func (c *TreeCache) put(id object.ID, tree object.Tree, size int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.bytes += size
	if c.trees == nil || c.bytes > treeCacheSize {
		c.trees, c.bytes = map[object.ID]object.Tree{}, size
	}
	c.trees[id] = tree
}

// Tree implements [object.Store].
func (r *Repo) Tree(id object.ID) (object.Tree, error) {
	r.trees.mutex.RLock()
	tree, known := r.trees.trees[id]
	r.trees.mutex.RUnlock()
	if known {
		return tree, nil
	}
	content, err := r.read("tree", id, maxTreeBytes)
	if errors.Is(err, object.ErrMissing) && id == r.Format.Sum("tree", nil) {
		return tree, nil // Git knows the empty tree without storing it.
	}
	if err != nil {
		return tree, err
	}
	encoded := unsafe.String(unsafe.SliceData(content), len(content)) //nolint:gosec // Nothing changes content again.
	if tree, err = object.ParseTree(encoded, r.Format); err != nil {
		return tree, fmt.Errorf("tree %s in %s is not valid: %w; run git fsck there", id, r, err)
	}
	r.trees.put(id, tree, cap(content))
	return tree, nil
}

// Blob implements [object.Store].
func (r *Repo) Blob(id object.ID, limit int64) ([]byte, error) { return r.read("blob", id, limit) }

// Open implements [object.Store].
func (r *Repo) Open(id object.ID) (io.ReadCloser, int64, error) {
	kind, content, size, err := r.objects.Stream(id)
	if r.mayFetch(err) {
		if err = r.fetchOne(id); err == nil {
			kind, content, size, err = r.objects.Stream(id)
		}
	}
	if err == nil && kind != "blob" {
		_ = content.Close()
	}
	return content, size, r.withCacheAdvice(r.describe("blob", kind, id, err))
}

func (r *Repo) read(want string, id object.ID, limit int64) ([]byte, error) {
	kind, content, err := r.objects.Read(id, limit)
	if r.mayFetch(err) {
		if err = r.fetchOne(id); err == nil {
			kind, content, err = r.objects.Read(id, limit)
		}
	}
	return content, r.withCacheAdvice(r.describe(want, kind, id, err))
}

// mayFetch reports whether a read has failed for an object that a partial clone can get.
func (r *Repo) mayFetch(err error) bool { return r.IsPartial() && errors.Is(err, object.ErrMissing) }

func (r *Repo) fetchOne(id object.ID) error {
	if err := r.Fetch([]object.ID{id}); err != nil {
		return fmt.Errorf("%w: %w", object.ErrMissing, err)
	}
	return nil
}

func (r *Repo) describe(want, kind string, id object.ID, err error) error {
	switch {
	case err == object.ErrMissing: //nolint:errorlint // Only the bare error lacks a cause.
		return fmt.Errorf("%s %s in %s %w; run git fetch --unshallow or git fsck there", want, id, r, err)
	case err != nil:
		return fmt.Errorf("%s %s in %s %w", want, id, r, err)
	case kind != want:
		return fmt.Errorf("object %s in %s is a %s, not a %s; run git fsck there", id, r, kind, want)
	}
	return nil
}

// Has implements [object.Store].
func (r *Repo) Has(id object.ID) bool { return r.objects.Has(id) }

// IsPartial reports whether blobs may have to be fetched.
func (r *Repo) IsPartial() bool { return r.promisor != "" }

// Fetch implements [object.Store].
func (r *Repo) Fetch(ids []object.ID) error {
	if r.promisor == "" {
		return nil
	}
	r.fetching.Lock()
	defer r.fetching.Unlock()
	missing := slices.DeleteFunc(slices.Clone(ids), r.objects.Has)
	if len(missing) == 0 {
		return nil
	}
	defer r.objects.Rescan()
	if r.remote != nil {
		return r.remote.fetchBlobs(r, missing)
	}
	fetch := r.fetchObjects(missing)
	fetch.args = append(fetch.args, "--", r.promisor)
	return fetch.online().run()
}
