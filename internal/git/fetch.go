package git

import (
	"errors"
	"fmt"
	"maps"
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
		ref := fetchedRefs + id.String()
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
	zerolog.Ctx(rm.probe.ctx).Debug().Str("url", Redact(rm.url)).Msg("fetching")
	clearUpAfterKill(cache.GitDir)
	verbosity := "--quiet"
	if rm.access.Progress != nil {
		line := &meters{out: rm.access.Progress, url: Redact(rm.url)}
		defer line.erase()
		verbosity, fetch.progress = "--progress", line
	}
	fetch.args = append(fetch.args, verbosity, "--", remoteName)
	if _, err := rm.online(fetch); err != nil {
		removeUnfinishedPacks(cache.GitDir)
		return fmt.Errorf("fetching from %s failed (%w); check that git can clone it, or delete the cache %s", rm, err, cache.GitDir)
	}
	return nil
}

// fetchBlobs gets objects by their ids or, from a server that refuses that, by an unfiltered fetch.
func (rm *Remote) fetchBlobs(cache *Repo, ids []object.ID) error {
	rm.unfiltering.Lock()
	defer rm.unfiltering.Unlock()
	if rm.unfiltered == nil {
		err := rm.fetchByID(cache, ids...)
		if !mayBeRefusal(err) || !rm.refusesEveryBlob(cache, err) {
			return err
		}
		rm.unfiltered = &Remote{url: rm.url, access: rm.access, stem: rm.stem, kind: wholeCache}
		rm.unfiltered.probe = Repo{ctx: rm.probe.ctx, trees: rm.probe.trees, remote: rm.unfiltered}
	}
	if err := rm.unfiltered.fetchUntilHeld(rm.askedFor(), ids); err != nil {
		return err
	}
	cache.objects.AddFolder(filepath.Join(rm.unfiltered.folder(), "objects"))
	return nil
}

func (rm *Remote) fetchByID(cache *Repo, ids ...object.ID) error {
	return rm.locked(cache.GitDir, func() error { return rm.transfer(cache, cache.fetchObjects(ids)) })
}

// fetchObjects returns the git fetch with which a partial clone gets what it lacks.
func (r *Repo) fetchObjects(ids []object.ID) *command {
	refspecs := make([]string, len(ids))
	for i, id := range ids {
		refspecs[i] = id.String() + "\n"
	}
	return r.fetch(refspecs, "--no-auto-gc", "--filter=blob:none").set("fetch.negotiationAlgorithm", "noop")
}

// refusesEveryBlob asks for a blob that the server must have. Any baseline can
// name one that it lacks, and that must not cost a fetch of the whole repository.
func (rm *Remote) refusesEveryBlob(cache *Repo, refusal error) bool {
	if gitSaid(refusal, "does not allow request for unadvertised object") {
		return true
	}
	for _, id := range rm.askedFor() {
		commit, err := cache.Commit(id)
		if err != nil {
			continue // It is in another of the caches.
		}
		for files := object.Walk(commit.Snapshot, "", "", func(string) bool { return true }); files.Next(); {
			if files.File.Mode != object.Submodule && !cache.Has(files.File.Blob) {
				return mayBeRefusal(rm.fetchByID(cache, files.File.Blob))
			}
		}
	}
	return false
}

// mayBeRefusal reports whether the server was reached, and then did not deliver. Servers word that in many ways.
func mayBeRefusal(err error) bool {
	_, gitFailed := errors.AsType[*gitError](err)
	return gitFailed && !gitSaid(err, "unable to access", "Authentication failed", "could not read Username", "No space left")
}

// fetchUntilHeld fetches some commits and, if that does not bring the blobs, all branches and tags.
func (rm *Remote) fetchUntilHeld(commits, blobs []object.ID) error {
	lacks := func(id object.ID) bool { return !rm.cache.Has(id) }
	// A server that refuses a blob may also refuse a commit that no ref points to.
	if rm.ensure(commits...) == nil && !slices.ContainsFunc(blobs, lacks) {
		return nil
	}
	_, err := rm.Everything()
	return err
}

func (rm *Remote) noteAsked(ids []object.ID) {
	rm.asking.Lock()
	defer rm.asking.Unlock()
	if rm.asked == nil {
		rm.asked = map[object.ID]bool{}
	}
	for _, id := range ids {
		rm.asked[id] = true
	}
}

// askedFor returns the commits that this Remote has handed out.
func (rm *Remote) askedFor() []object.ID {
	rm.asking.Lock()
	defer rm.asking.Unlock()
	return slices.Collect(maps.Keys(rm.asked))
}
