package board

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/report/html"

	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var (
	//go:embed *.html
	templates embed.FS
	//go:embed dashboard.css
	dashboardStyles string
)

// frame is what every view of the board shows around its table.
type frame struct {
	Status
	Page       string // The name of its template.
	Filter     Filter
	Tally      []tally
	Vulnerable int // Repositories with a copy that lacks a fix.
	Gaps       Gaps
	Audited    bool // The operator has set a source of advisories.
	Styles     template.CSS
}

type tally struct {
	Verdict Verdict
	Count   int
}

func filterOf(r *http.Request) Filter {
	return Filter(strings.TrimSpace(r.URL.Query().Get("q")))
}

// boardPage serves one view of the board.
func boardPage[View any](backend Backend, name string, view func(frame) View) http.HandlerFunc {
	funcs := template.FuncMap{"age": age, "count": quote.Count, "web": report.WebAddress, "address": osv.RepositoryName}
	page := template.Must(template.New("frame.html").Funcs(funcs).ParseFS(templates, "frame.html", name+".html"))
	styles := strings.ReplaceAll(dashboardStyles, "\r", "") // A browser drops them before it hashes.
	policy := "default-src 'none'; base-uri 'none'; form-action 'self'; img-src data:; style-src " + html.Allow(styles)
	return func(w http.ResponseWriter, r *http.Request) {
		status := backend.Board.Status(time.Now())
		around := frame{
			Status: status, Page: name, Filter: filterOf(r), Tally: tallyOf(status.Repos), Vulnerable: countVulnerable(status.Repos),
			Gaps: status.Gaps(), Audited: backend.Audited,
			Styles: template.CSS(styles), //nolint:gosec // It is our own file.
		}
		var out bytes.Buffer
		if err := page.Execute(&out, view(around)); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		sendPage(w, policy, out.Bytes())
	}
}

var worstFirst = []Verdict{NotRun, Stale, Fail, Pending, Pass, Skipped}

func tallyOf(repos []Repo) (tallies []tally) {
	counts := map[Verdict]int{}
	for i := range repos {
		counts[repos[i].Verdict]++
	}
	for _, verdict := range worstFirst {
		if counts[verdict] > 0 {
			tallies = append(tallies, tally{verdict, counts[verdict]})
		}
	}
	return tallies
}

func age(now, then time.Time) string {
	const day = 24 * time.Hour
	switch since := max(now.Sub(then), 0); {
	case since < time.Minute:
		return fmt.Sprintf("%d s", since/time.Second)
	case since < time.Hour:
		return fmt.Sprintf("%d min", since/time.Minute)
	case since < 2*day:
		return fmt.Sprintf("%d h", since/time.Hour)
	default:
		return fmt.Sprintf("%d days", since/day)
	}
}

// byRepository puts the vulnerable copies first, and then what else needs attention.
func byRepository(view frame) frame {
	rank := func(repo Repo) int {
		switch {
		case repo.isVulnerable():
			return -2
		case repo.Error != "":
			return -1
		}
		return slices.Index(worstFirst, repo.Verdict)
	}
	view.Repos = view.narrowed(view.Filter)
	for i := range view.Repos {
		slices.SortStableFunc(view.Repos[i].Upstreams, func(a, b Upstream) int {
			return cmp.Or(a.Audit.rank()-b.Audit.rank(), slices.Index(worstFirst, a.Verdict)-slices.Index(worstFirst, b.Verdict))
		})
	}
	slices.SortStableFunc(view.Repos, func(a, b Repo) int { return rank(a) - rank(b) })
	return view
}

func (r *Repo) isVulnerable() bool {
	return slices.ContainsFunc(r.Upstreams, func(u Upstream) bool { return u.Audit.LacksFix() })
}

func countVulnerable(repos []Repo) (count int) {
	for i := range repos {
		if repos[i].isVulnerable() {
			count++
		}
	}
	return count
}

// holdersShown keeps a page without a filter short enough to show every upstream.
const holdersShown = 10

type upstreamsView struct {
	frame
	Holdings []holdingView
}

type holdingView struct {
	Upstream                   string
	Shown                      []Holder
	All, Behind, Lack, Unknown int // Lack a fix; have no whole audit.
	Oldest                     time.Time
}

func byUpstream(around frame) upstreamsView {
	view := upstreamsView{frame: around}
	for _, holding := range around.ByUpstream(around.Filter) {
		shown := holdingView{Upstream: holding.Upstream, Shown: holding.Holders, All: len(holding.Holders)}
		for i := range holding.Holders {
			shown.count(&holding.Holders[i])
		}
		if around.Filter == "" {
			shown.Shown = shown.Shown[:min(shown.All, holdersShown)]
		}
		view.Holdings = append(view.Holdings, shown)
	}
	return view
}

// advisoriesShown keeps one neglected copy from filling the page.
const advisoriesShown = 5

type advisoriesView struct {
	Listed []Advisory
	More   int
}

// AdvisoriesOf lists only those that the filter names, if it names any.
func (v upstreamsView) AdvisoriesOf(audit Audit) advisoriesView {
	listed := audit.Advisories
	if slices.ContainsFunc(listed, v.Filter.Names) {
		listed = slices.DeleteFunc(slices.Clone(listed), func(a Advisory) bool { return !v.Filter.Names(a) })
	}
	listed = listed[:min(len(listed), advisoriesShown)]
	return advisoriesView{listed, len(audit.Advisories) - len(listed)}
}

func (h *holdingView) count(holder *Holder) {
	if holder.Behind.Files > 0 {
		h.Behind++
	}
	if holder.Audit.LacksFix() {
		h.Lack++
	} else if !holder.Audit.IsComplete() {
		h.Unknown++
	}
	isOlder := h.Oldest.IsZero() || holder.Pin.Date.Before(h.Oldest)
	if isOlder && !holder.Pin.Date.IsZero() {
		h.Oldest = holder.Pin.Date
	}
}

func statusJSON(results *Board) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, filter := results.Status(time.Now()), filterOf(r)
		answer := struct {
			Status
			ByUpstream []Holding `json:"by_upstream"`
			Gaps
		}{status, status.ByUpstream(filter), status.Gaps()}
		answer.Repos = status.narrowed(filter)
		w.Header().Set("Content-Type", "application/json")
		_ = quote.WriteJSON(w, answer) // Only the reader's leaving can fail it.
	}
}
