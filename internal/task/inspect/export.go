package inspect

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// ErrSeveralUpstreams marks patches that cannot share a mailbox.
var ErrSeveralUpstreams = errors.New("there are patches for several upstreams, and a mailbox is for one; add --name")

// Offer is our local patches, as upstream would make them.
type Offer struct {
	Changes []Contribution
	Author  string // As "Name <address>".
	Date    time.Time
	// Withheld lists the files in which an edit of ours is left out, because it would also revert a declined commit.
	Withheld []string
}

// Export restates our patches for their upstream. The paths are as the user typed them; none stands for all.
func Export(w *workspace.Workspace, typed []string) (offer Offer, err error) {
	selected, err := w.Select(typed)
	if err != nil {
		return offer, err
	}
	for i, side := range selected.Sides {
		changes, err := contributions(&side.Input, selected.Paths[i], selected.Named)
		if err == nil {
			changes, err = offer.withoutCommits(side, changes)
		}
		switch {
		case err != nil:
			return offer, err
		case len(changes) > 0 && len(offer.Changes) > 0:
			return offer, ErrSeveralUpstreams
		}
		offer.Changes = append(offer.Changes, changes...)
	}
	if len(offer.Changes) == 0 {
		return offer, nil
	}
	if offer.Author, err = w.Repo.Author(); err != nil {
		return offer, fmt.Errorf("the patches need an author: %w; set git's user.name and user.email", err)
	}
	offer.Date = w.Now()
	return offer, nil
}

// isOffered reports whether a path is exported. What is no patch to code must be named.
func isOffered(p *drift.Path, named []string) bool {
	switch row := p.Recorded(); {
	case !p.HasOriginal(), p.IsVerbatim():
		return false
	case slices.Contains(named, p.Name):
		return true
	case row.Kind == baseline.Header, row.Kind == baseline.Whitespace:
		return false
	default:
		return row.Upstream.Exists() && p.Downstream.Exists()
	}
}

func contributions(in *drift.Input, paths []drift.Path, named []string) (changes []Contribution, err error) {
	paths = slices.DeleteFunc(paths, func(p drift.Path) bool { return !isOffered(&p, named) })
	if err := in.PrefetchMerges(paths); err != nil {
		return nil, err
	}
	var refusals []error
	for i := range paths {
		change, err := Contribute(in, &paths[i])
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		twin := slices.IndexFunc(changes, func(other Contribution) bool { return other.Source == change.Source })
		switch {
		case change.Before == change.After: // Only the transforms made it differ.
		case twin >= 0 && changes[twin].After == change.After: // Another copy has offered the same.
		case twin >= 0:
			return nil, fmt.Errorf("two of our copies patch upstream's %s differently; export one path at a time", quote.Path(change.Source))
		default:
			changes = append(changes, change)
		}
	}
	return changes, errors.Join(refusals...)
}
