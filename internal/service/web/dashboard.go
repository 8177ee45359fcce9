package web

import (
	"net/http"
	"slices"
	"time"

	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// byRepository puts what needs attention first.
func byRepository(view frame) frame {
	order := worstFirst()
	rank := func(repo board.Repo) int {
		if repo.Error != "" {
			return -1
		}
		return slices.Index(order, repo.Verdict)
	}
	view.Repos = view.Narrowed(view.Filter)
	slices.SortStableFunc(view.Repos, func(a, b board.Repo) int { return rank(a) - rank(b) })
	return view
}

// holdersShown keeps a page without a filter short enough to show every upstream.
const holdersShown = 10

type upstreamsView struct {
	frame
	Holdings []holdingView
}

type holdingView struct {
	Upstream                   string
	Shown                      []board.Holder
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
	Listed []board.Advisory
	More   int
}

// AdvisoriesOf lists only those that the filter names, if it names any.
func (v upstreamsView) AdvisoriesOf(audit board.Audit) advisoriesView {
	listed := audit.Advisories
	if slices.ContainsFunc(listed, v.Filter.Names) {
		listed = slices.DeleteFunc(slices.Clone(listed), func(a board.Advisory) bool { return !v.Filter.Names(a) })
	}
	listed = listed[:min(len(listed), advisoriesShown)]
	return advisoriesView{listed, len(audit.Advisories) - len(listed)}
}

func (h *holdingView) count(holder *board.Holder) {
	if holder.Behind.Files > 0 {
		h.Behind++
	}
	if holder.Audit.Verdict == board.Fail {
		h.Lack++
	} else if !holder.Audit.IsComplete() {
		h.Unknown++
	}
	isOlder := h.Oldest.IsZero() || holder.Pin.Date.Before(h.Oldest)
	if isOlder && !holder.Pin.Date.IsZero() {
		h.Oldest = holder.Pin.Date
	}
}

func statusJSON(results *board.Board) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, filter := results.Status(time.Now()), filterOf(r)
		answer := struct {
			board.Status
			ByUpstream []board.Holding `json:"by_upstream"`
			board.Gaps
		}{status, status.ByUpstream(filter), status.Gaps()}
		answer.Repos = status.Narrowed(filter)
		w.Header().Set("Content-Type", "application/json")
		_ = quote.WriteJSON(w, answer) // Only the reader's leaving can fail it.
	}
}
