package git

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
)

// fetchBlobs gets objects by their ids or, from a server that refuses that, by an unfiltered fetch.
func (rm *Remote) fetchBlobs(cache *Repo, ids []object.ID) error {
	rm.unfiltering.Lock()
	defer rm.unfiltering.Unlock()
	if rm.unfiltered == nil {
		err := rm.fetchByID(cache, ids...)
		if !mayBeRefusal(err) || !rm.refusesEveryBlob(cache, err) {
			return err
		}
		rm.unfiltered = &Remote{url: rm.url, access: rm.access, stem: rm.stem, kind: wholeCache, borrowed: rm.borrowed}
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
