package adopt

import (
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/vendoring"
)

// fit settles what another tool's record leaves to the files on both sides.
func (d *draft) fit(entry *vendoring.Entry, ours object.Snapshot) error {
	src, err := d.w.Source(d.scope())
	if err != nil {
		return err
	}
	seen, _, err := source.Tracked(src, d.scope())
	if err != nil {
		return err
	}
	if entry.URL != "" && entry.Origin != "" {
		if origin, err := src.Resolve(entry.Origin); err == nil { // checkOrigin tells of one that is gone.
			seen = origin
		}
	}
	if d.Maps, err = entry.Fit(seen.Snapshot, ours); err != nil {
		return err
	}
	return d.open()
}
