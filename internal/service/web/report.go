package web

import (
	"bytes"
	"net/http"

	"github.com/driftgate/driftgate/internal/report/html"
	"github.com/driftgate/driftgate/internal/service/board"
)

const concurrentReports = 2

// reportPage judges on demand, so that no report is held in memory and none is stale.
func reportPage(backend Backend) http.HandlerFunc {
	turns := make(chan struct{}, concurrentReports)
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		repo, watched := backend.Board.Last(board.Key{Forge: query.Get("forge"), Name: query.Get("repo")})
		if !watched {
			http.Error(w, "that repository is not watched here; the dashboard lists those that are", http.StatusNotFound)
			return
		}
		select {
		case turns <- struct{}{}:
		case <-r.Context().Done():
			http.Error(w, "the service is stopping", http.StatusServiceUnavailable)
			return
		}
		var page bytes.Buffer
		func() {
			defer func() { <-turns }()
			if err := backend.Report(r.Context(), &page, repo, query.Get("upstream")); err != nil {
				page.Reset()
				_ = html.WriteNotRun(&page, err) // A buffer takes every write.
			}
		}()
		sendPage(w, html.Policy(), page.Bytes())
	}
}

func sendPage(w http.ResponseWriter, policy string, page []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	_, _ = w.Write(page) // Only the reader's leaving can fail it.
}
