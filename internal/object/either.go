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

func (e either) Fetch(ids []ID) error {
	return e.Store.Fetch(slices.DeleteFunc(slices.Clone(ids), e.second.Has))
}
