package object

import (
	"io"
	"slices"
)

// Either returns a store that reads first, but takes from second the blobs that
// only it has. A blob is its id, so the source does not matter: this serves a
// planned tree, saves fetches, and finds merge bases that an upstream has lost.
func Either(first, second Store) Store { return either{orEmpty(first), orEmpty(second)} }

type either struct {
	Store
	second Store
}

func (e either) Blob(id ID, limit int64) ([]byte, error) { return e.holder(id).Blob(id, limit) }

func (e either) Open(id ID) (io.ReadCloser, int64, error) { return e.holder(id).Open(id) }

func (e either) Has(id ID) bool { return e.Store.Has(id) || e.second.Has(id) }

func (e either) holder(id ID) Store {
	if !e.Store.Has(id) && e.second.Has(id) {
		return e.second
	}
	return e.Store
}

func (e either) IsPartial() bool { return !NeverFetches(Snapshot{Store: e.Store}) }

func (e either) Fetch(ids []ID) error {
	return e.Store.Fetch(slices.DeleteFunc(slices.Clone(ids), e.Has))
}

// Lenders is a second store for [Either]. It knows whom to ask for each blob, where asking many stores in turn would be slow.
type Lenders map[ID]Store

// Tree implements [Store]. No tree is lent.
func (Lenders) Tree(id ID) (Tree, error) { return orEmpty(nil).Tree(id) }

// Blob implements [Store].
func (l Lenders) Blob(id ID, limit int64) ([]byte, error) { return orEmpty(l[id]).Blob(id, limit) }

// Open implements [Store].
func (l Lenders) Open(id ID) (io.ReadCloser, int64, error) { return orEmpty(l[id]).Open(id) }

// Has implements [Store].
func (l Lenders) Has(id ID) bool { return orEmpty(l[id]).Has(id) }

// Fetch implements [Store]. Only what is at hand is lent.
func (Lenders) Fetch([]ID) error { return nil }
