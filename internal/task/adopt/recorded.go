package adopt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var errNothingAlike = errors.New("no file of ours there is one of that upstream's, so the record seems to be wrong; add the copy with driftgate init")

// checkOrigin chooses the pin, and says what the content makes of the one that another tool has recorded.
func (d *draft) checkOrigin(recorded string) (string, error) {
	if d.addition.Archive != "" || d.addition.SameRepository {
		return d.checkOnlyVersion(recorded)
	}
	var claimed *origin.Origin
	if d.At = recorded; recorded != "" {
		var err error
		if _, claimed, err = d.search(d.scope()); err != nil && !errors.Is(err, git.ErrNoRevision) {
			return "", err
		}
	}
	if claimed != nil && claimed.Shared > 0 && claimed.Equal == claimed.Shared {
		return "The content confirms the recorded origin.", nil
	}
	d.At = ""
	_, found, err := d.search(d.scope())
	switch {
	case err != nil:
		return "", err
	case claimed != nil && claimed.Shared > 0 && claimed.Equal+claimed.Alike >= found.Equal+found.Alike:
		d.At = recorded
		return "No other commit fits the content better than the recorded origin.", nil
	case found.Method == origin.NoMatch, found.Shared == 0:
		return "", errNothingAlike
	case recorded == "":
		return "The record has no origin, so the content chose it.", nil
	case claimed == nil:
		return fmt.Sprintf("Upstream does not have the recorded origin, %s, so the content chose another.", quote.Path(recorded)), nil
	}
	return fmt.Sprintf("The record says %s, of which only %d files match exactly, so the content chose another origin.", object.Short(claimed.ID), claimed.Equal), nil
}

func (d *draft) checkOnlyVersion(sha256 string) (string, error) {
	_, found, err := d.search(d.scope())
	switch {
	case err != nil:
		return "", err
	case sha256 != "" && !strings.EqualFold(sha256, found.ID.String()):
		return "", fmt.Errorf("the archive's SHA-256 is %s, and the record says %s; find out why before you add it with driftgate init --archive", found.ID, quote.Path(sha256))
	case found.Shared == 0:
		return "", errNothingAlike
	case sha256 != "":
		return "The archive has the recorded SHA-256.", nil
	}
	return "", nil
}
