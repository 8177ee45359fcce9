package gitrepo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/object"
)

// ensure fetches the commits that the cache lacks. Git writes a fetch's ref
// last, so that ref is the proof that all of the commit arrived.
func (rm *Remote) ensure(ids ...object.ID) error {
	return rm.locked(rm.folder, func() error {
		if err := rm.openCache(object.FormatOf(ids[0])); err != nil {
			return fmt.Errorf("the cache of %s: %w; delete %s", rm, err, rm.folder)
		}
		defer rm.cache.objects.Rescan()
		if err := rm.dropFalseRefs(ids); err != nil {
			return err
		}
		var refspecs strings.Builder
		seen := map[object.ID]bool{}
		for _, id := range ids {
			ref := "refs/driftgate/" + id.String()
			if held, err := rm.cache.ref(ref); (err != nil || held != id) && !seen[id] {
				fmt.Fprintf(&refspecs, "+%s:%s\n", id, ref)
			}
			seen[id] = true
		}
		if refspecs.Len() == 0 {
			return nil
		}
		fetch := rm.cache.git("fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin").input(refspecs.String())
		if !rm.history {
			fetch.args = append(fetch.args, "--depth=1")
		} else {
			fetch.args = append(fetch.args, "--update-shallow")
		}
		return rm.transfer(fetch)
	})
}

// dropFalseRefs mends a cache whose deletion was cut short, leaving refs without their objects.
func (rm *Remote) dropFalseRefs(ids []object.ID) error {
	rm.cache.objects.Rescan()
	for _, id := range ids {
		if rm.cache.Has(id) {
			continue
		}
		if held, _ := rm.cache.ref("refs/driftgate/" + id.String()); held == id {
			return errors.Join(os.RemoveAll(filepath.Join(rm.folder, "refs", "driftgate")), os.RemoveAll(filepath.Join(rm.folder, "packed-refs")))
		}
	}
	return nil
}

func (rm *Remote) transfer(fetch *command) error {
	zerolog.Ctx(rm.probe.ctx).Debug().Str("url", rm.url).Msg("fetching")
	removeStaleLocks(fetch.dir)
	verbosity := "--quiet"
	if rm.access.Progress != nil {
		verbosity, fetch.progress = "--progress", &meters{out: rm.access.Progress}
	}
	fetch.args = append(fetch.args, verbosity, "driftgate")
	if err := fetch.run(); err != nil {
		return fmt.Errorf("fetching from %s failed (%w); check that git can clone it, or delete the cache %s", rm, err, fetch.dir)
	}
	return nil
}

// removeStaleLocks clears up after a killed git. Under our lock, no other is at work here.
func removeStaleLocks(cache string) {
	for _, folder := range []string{cache, filepath.Join(cache, "refs", "driftgate")} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".lock") {
				_ = os.Remove(filepath.Join(folder, entry.Name())) // If it stays, git names it.
			}
		}
	}
}

func (rm *Remote) locked(folder string, work func() error) error {
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(rm.probe.ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("locking the cache of %s: %w", rm, err)
	}
	return errors.Join(work(), lock.Close())
}

func (rm *Remote) openCache(format object.Format) error {
	if rm.cache != nil {
		return nil
	}
	cache, err := at(rm.folder)
	if err != nil || rm.hasWrongFormat(cache, format) {
		if err := createCache(rm.folder, format); err != nil {
			return err
		}
		if cache, err = at(rm.folder); err != nil {
			return err
		}
	}
	cache.remote, cache.settings, cache.env = rm, rm.probe.settings, rm.probe.env
	if err := cache.open(rm.probe.ctx, rm.probe.trees, nil); err != nil {
		return err
	}
	cache.label, cache.promisor, rm.cache = rm.url, "driftgate", cache
	return nil
}

// hasWrongFormat reports whether a cache was made for ids of another hash function than the server's.
func (rm *Remote) hasWrongFormat(cache *Repo, wanted object.Format) bool {
	if cache.ctx = rm.probe.ctx; cache.readConfig() != nil {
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

// withCacheAdvice adds the cure to an error from reading a cache.
func (r *Repo) withCacheAdvice(err error) error {
	if err == nil || r.remote == nil || errors.Is(err, object.ErrTooLarge) || strings.Contains(err.Error(), r.GitDir) {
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
	settings := "[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
	if format == object.SHA256 {
		settings += "[extensions]\n\tobjectformat = sha256\n"
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(folder, "objects", "pack"), 0o700),
		os.MkdirAll(filepath.Join(folder, "refs"), 0o700),
		os.WriteFile(filepath.Join(folder, "config"), []byte(settings), 0o600),
		os.WriteFile(filepath.Join(folder, "HEAD.new"), []byte("ref: refs/heads/none\n"), 0o600),
		os.Rename(filepath.Join(folder, "HEAD.new"), filepath.Join(folder, "HEAD")),
	)
}
