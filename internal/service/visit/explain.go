package visit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/service/board"
)

// reviewURL is where a red status leads, or "" if the operator has not said where the dashboard is.
func (c candidate) reviewURL(d *downstream) string {
	const longest = 255 // GitLab refuses a status with more.
	if d.site.Dashboard == "" {
		return ""
	}
	address := d.site.Dashboard + "/" + board.ReviewPath(board.Key{Forge: d.site.Trust.Site, Name: d.FullName}, c.head.String())
	if len(address) > longest {
		return d.site.Dashboard + "/"
	}
	return address
}

// WriteReview reviews a commit now, as its status does, and writes that as text.
func (s *Site) WriteReview(ctx context.Context, out io.Writer, name, commit string) error {
	d, err := s.openNow(ctx, name)
	if err != nil {
		return err
	}
	defer d.close()
	pulls, err := listPulls(ctx, d)
	if err != nil {
		return err
	}
	candidates, failures := candidatesOf(d, pulls.all)
	i := slices.IndexFunc(candidates, func(c candidate) bool { return c.head.String() == commit })
	if i < 0 {
		return errors.Join(append(failures, errors.New("no open pull request has that commit as its head; follow the status of the newest commit"))...)
	}
	head, bases, err := candidates[i].fetch(d)
	if err != nil {
		return err
	}
	asText, err := report.Named("markdown") // Of the formats, it says most of what to do.
	if err != nil {
		return err
	}
	var page strings.Builder
	for j, pull := range candidates[i].pulls {
		run := d.review(ctx, head.ID, bases[j].ID)
		fmt.Fprintf(&page, "%s\n%s\n\n", pull.WebURL, statusOf(d, pull, &head, run).Description)
		if err := asText(&page, run); err != nil {
			return err
		}
		page.WriteString("\n")
	}
	_, err = io.WriteString(out, s.Forge.Hide(page.String()))
	return err
}
