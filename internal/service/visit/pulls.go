package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
)

// openPulls is a repository's open pull requests, kept up with the visit's own changes.
type openPulls struct {
	all   []forge.Pull
	known bool // Without the list, nothing may be pushed or opened.
}

func listPulls(ctx context.Context, d *downstream) (*openPulls, error) {
	var all []forge.Pull
	err := despiteLag(ctx, func() (err error) {
		all, err = d.site.Forge.OpenPulls(ctx, d.FullName)
		return err
	})
	if errors.Is(err, forge.ErrNotFound) {
		err = fmt.Errorf("%w; turn pull requests on for this repository", err)
	}
	return &openPulls{all, err == nil}, err
}

// despiteLag repeats a call for a few seconds while its answer is "not found": a forge's API lags behind a push.
func despiteLag(ctx context.Context, call func() error) error {
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		err := call()
		if !errors.Is(err, forge.ErrNotFound) || pause > 2*time.Second {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// from returns those from one of the repository's own branches.
func (p *openPulls) from(branch string) []forge.Pull {
	return slices.DeleteFunc(slices.Clone(p.all), func(pull forge.Pull) bool { return !pull.Head.SameRepo || pull.Head.Branch != branch })
}

func (p *openPulls) remove(number int) {
	p.all = slices.DeleteFunc(p.all, func(pull forge.Pull) bool { return pull.Number == number })
}

func (p *openPulls) put(pull forge.Pull) {
	p.remove(pull.Number)
	p.all = append(p.all, pull)
}

// isOurs reports whether the service wrote a pull request, and so may rewrite or close it.
func isOurs(d *downstream, pull forge.Pull) bool {
	return pull.Author == d.self.Login || readMarker(pull.Body) != marker{}
}
