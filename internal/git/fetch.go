package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/object"
)

// ensure fetches the commits that the cache lacks.
func (rm *Remote) ensure(ids ...object.ID) error {
	err := rm.locked(rm.folder(), func() error { return rm.fetchCommits(ids) })
	if rm.kind != wholeCache && needsWholeFetch(err) {
		rm.changeCache(wholeCache)
		if earlier := rm.askedFor(); len(earlier) > 0 {
			_ = rm.ensure(earlier...) // For questions about their history, which name any that is missing.
		}
		return rm.ensure(ids...)
	}
	if err == nil {
		rm.noteAsked(ids)
	}
	return err
}

// needsWholeFetch reports whether a fetch failed because the server cannot
// serve a cache that lacks history or blobs. A static file server is one such.
func needsWholeFetch(err error) bool {
	const triedItsOwnFetch = "option `jobs'" // See remoteName.
	return gitSaid(err, "does not support shallow", "unresolved delta", "promisor remote", triedItsOwnFetch)
}

// fetchCommits needs the lock. Git writes a fetch's ref last, so that ref is
// the proof that all of the commit arrived.
func (rm *Remote) fetchCommits(ids []object.ID) error {
	if err := rm.openCache(object.FormatOf(ids[0])); err != nil {
		return fmt.Errorf("the cache of %s: %w; make room on its disk, or delete %s", rm, err, rm.folder())
	}
	defer rm.cache.objects.Rescan()
	if err := rm.dropFalseRefs(ids); err != nil {
		return err
	}
	var refspecs []string
	for _, id := range ids {
		ref := "refs/driftgate/" + id.String()
		if held, _ := rm.cache.ref(ref); held != id {
			refspecs = append(refspecs, fmt.Sprintf("+%s:%s\n", id, ref))
		}
	}
	if len(refspecs) == 0 {
		return nil
	}
	switch rm.kind {
	case tipsCache:
		return rm.transfer(rm.cache, rm.cache.fetch(refspecs, "--filter=blob:none", "--depth=1"))
	case historyCache:
		return rm.transfer(rm.cache, rm.cache.fetch(refspecs, "--filter=blob:none", "--update-shallow"))
	case wholeCache:
	}
	if err := rm.transfer(rm.cache, rm.cache.fetch(refspecs, "--update-shallow")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(rm.folder(), filledMark), nil, 0o600)
}

// fetch returns a git fetch of some lines of refspecs, which still lacks its remote.
func (r *Repo) fetch(refspecs []string, flags ...string) *command {
	slices.Sort(refspecs)
	args := append([]string{"fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin"}, flags...)
	return r.git(args...).input(strings.Join(slices.Compact(refspecs), ""))
}

// transfer runs a fetch into a cache, whose lock the caller holds.
func (rm *Remote) transfer(cache *Repo, fetch *command) error {
	zerolog.Ctx(rm.probe.ctx).Debug().Str("url", rm.url).Msg("fetching")
	removeStaleLocks(cache.GitDir)
	verbosity := "--quiet"
	if rm.access.Progress != nil {
		verbosity, fetch.progress = "--progress", &meters{out: rm.access.Progress}
	}
	fetch.args = append(fetch.args, verbosity, "--", remoteName)
	if _, err := rm.online(fetch); err != nil {
		removeUnfinishedPacks(cache.GitDir)
		return fmt.Errorf("fetching from %s failed (%w); check that git can clone it, or delete the cache %s", rm, err, cache.GitDir)
	}
	return nil
}
