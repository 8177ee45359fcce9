package upkeep

import (
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/mirror"
)

// Noted tells a pick of the earlier picks and the declines, on which the terms that we hold depend.
func (h sideHistory) Noted() (picked, declined []mirror.Commit, err error) {
	return commits.AllNoted(h.side)
}
