package sync

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// look is the state of the working tree at one moment, as far as the gate reads it.
type look struct {
	own    map[string]string      // The content of driftgate's own files.
	copies map[string]object.File // The files in scope that are not as HEAD has them.
	onDisk map[string]fs.FileInfo // Of the same files.
}

func (r *run) look() (look, error) {
	l := look{own: r.ownContents(), copies: map[string]object.File{}, onDisk: map[string]fs.FileInfo{}}
	w, err := r.checkout.Workspace(r.Workspace)
	if err != nil {
		return l, err
	}
	for _, u := range r.Upstreams {
		side := *u.Side
		if side.Downstream, err = w.SnapshotFor(u.Baseline); err != nil {
			return l, err
		}
		edited, err := uncommittedCopies(r.w, &side)
		if err != nil {
			return l, err
		}
		for _, c := range edited {
			if r.isCopy(c.path) {
				l.copies[c.path] = c.onDisk
				l.onDisk[c.path], _ = os.Lstat(w.DiskPath(c.path))
			}
		}
	}
	return l, nil
}

func (r *run) ownContents() map[string]string {
	contents := map[string]string{}
	for _, path := range r.ownPaths() {
		content, _ := os.ReadFile(r.w.DiskPath(path)) // One that is gone differs like any other.
		contents[path] = string(content)
	}
	return contents
}

// failIfVerifyRewrote catches a command such as a formatter or a generator: what it passed is then not what the gate judged.
func (r *run) failIfVerifyRewrote(before look) error {
	rewritten := differing(before.own, r.ownContents())
	detail := "a command changed driftgate's own files: %s"
	if len(rewritten) == 0 {
		after, err := r.look()
		if err != nil {
			return err
		}
		rewritten = append(differing(before.copies, after.copies), r.writtenAgain(before, after)...)
		detail = "a command changed files in scope: %s; record them and sync again, or have git ignore them"
	}
	if len(rewritten) > 0 {
		slices.Sort(rewritten)
		last := r.Upstreams[len(r.Upstreams)-1]
		last.Verified = append(last.Verified, Verification{[]string{}, Failed, fmt.Sprintf(detail, quote.List(slices.Compact(rewritten)))})
	}
	return nil
}

// writtenAgain returns the files that a command wrote as it did in an earlier run, and that the commit would leave out.
func (r *run) writtenAgain(before, after look) (paths []string) {
	if !r.Request.Commit {
		return nil
	}
	committed := r.synced()
	for path, now := range after.onDisk {
		if _, isCommitted := committed[path]; isCommitted || now == nil {
			continue
		}
		if !worktree.Untouched(before.onDisk[path], now) {
			paths = append(paths, path)
		}
	}
	return paths
}

// differing returns the keys that only one map has, or that have two values.
func differing[V comparable](a, b map[string]V) (keys []string) {
	for key, value := range a {
		if other, has := b[key]; !has || other != value {
			keys = append(keys, key)
		}
	}
	for key := range b {
		if _, has := a[key]; !has {
			keys = append(keys, key)
		}
	}
	return keys
}
