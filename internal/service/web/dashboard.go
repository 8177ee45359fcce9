package web

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
)

var (
	//go:embed dashboard.html
	dashboardTemplate string
	//go:embed dashboard.css
	dashboardStyles string
)

type dashboardView struct {
	board.Status
	Tally  []tally
	Styles template.CSS
}

type tally struct {
	Verdict board.Verdict
	Count   int
}

func worstFirst() []board.Verdict {
	return []board.Verdict{board.NotRun, board.Stale, board.Fail, board.Pending, board.Pass, board.Skipped}
}

func dashboard(results *board.Board) http.HandlerFunc {
	page := template.Must(template.New("dashboard").Funcs(template.FuncMap{"age": age, "count": quote.Count}).Parse(dashboardTemplate))
	styles := strings.ReplaceAll(dashboardStyles, "\r", "") // A browser drops them before it hashes.
	sum := sha256.Sum256([]byte(styles))
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	return func(w http.ResponseWriter, _ *http.Request) {
		view := newDashboardView(results.Status(time.Now()))
		view.Styles = template.CSS(styles) //nolint:gosec // It is our own file.
		var out bytes.Buffer
		if err := page.Execute(&out, view); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		sendPage(w, policy, out.Bytes())
	}
}

// newDashboardView puts what needs attention first.
func newDashboardView(status board.Status) dashboardView {
	order := worstFirst()
	rank := func(repo board.Repo) int {
		if repo.Error != "" {
			return -1
		}
		return slices.Index(order, repo.Verdict)
	}
	slices.SortStableFunc(status.Repos, func(a, b board.Repo) int { return rank(a) - rank(b) })
	counts := map[board.Verdict]int{}
	for i := range status.Repos {
		counts[status.Repos[i].Verdict]++
	}
	view := dashboardView{Status: status}
	for _, verdict := range order {
		if counts[verdict] > 0 {
			view.Tally = append(view.Tally, tally{verdict, counts[verdict]})
		}
	}
	return view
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

func statusJSON(results *board.Board) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = escape.WriteJSON(w, results.Status(time.Now())) // Only the reader's leaving can fail it.
	}
}
