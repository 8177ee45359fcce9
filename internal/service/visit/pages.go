package visit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/report/html"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"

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
	pulls, err := d.listPulls(ctx)
	if err != nil {
		return err
	}
	candidates, failures := d.candidatesOf(pulls.all)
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

// WriteReport judges one upstream of a repository's default branch now, and writes its HTML page.
func (s *Site) WriteReport(ctx context.Context, out io.Writer, name, upstream string) error {
	d, err := s.openNow(ctx, name)
	if err != nil {
		return err
	}
	defer d.close()
	w, err := d.workspace(ctx, d.main.ID, workspace.Options{Name: upstream})
	if err != nil {
		return err
	}
	inventory, err := inspect.TakeInventory(w)
	if err != nil {
		return err
	}
	inventory.AddCommits(w, nil)
	page := html.Report{Inventory: inventory, Repository: d.FullName}
	if s.Advisories != nil && !w.Scopes[0].SameRepository {
		page.Audit = new(d.auditNow(ctx, d.main.ID, upstream))
	}
	return html.Write(out, page)
}

// openNow opens a repository for a page, which believes nothing that was read before.
func (s *Site) openNow(ctx context.Context, name string) (*downstream, error) {
	repo, err := s.Forge.Repo(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, repo, time.Now())
}
