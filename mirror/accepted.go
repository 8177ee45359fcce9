package mirror

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// newAcceptances lists the advisories that the audit lets pass for longer, or for other files, than it did before.
func newAcceptances(before, after *baseline.Baseline) (found []string) {
	earlier := before.Accepted()
	for _, now := range after.Accepted() {
		isSame := func(then baseline.Accepted) bool { return then.Advisory == now.Advisory }
		covers := func(then baseline.Accepted) bool {
			endsNoLater := now.Until != "" && now.Until <= then.Until
			lastedAsLong := then.Until == "" || endsNoLater
			return isSame(then) && then.Files == now.Files && lastedAsLong
		}
		end := "with no end date"
		if now.Until != "" {
			end = "until " + now.Until
		}
		switch {
		case slices.ContainsFunc(earlier, covers):
		case slices.ContainsFunc(earlier, isSame):
			found = append(found, fmt.Sprintf("The acceptance of the advisory %s was extended, %s: %s", quote.Path(now.Advisory), end, quote.Line(now.Reason)))
		default:
			found = append(found, fmt.Sprintf("The advisory %s was accepted, %s: %s", quote.Path(now.Advisory), end, quote.Line(now.Reason)))
		}
	}
	return found
}
