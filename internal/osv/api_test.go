package osv

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// mock is an API on loopback that gives its answers in turn, and then the last one again.
type mock struct {
	mutex   sync.Mutex
	queries []string
}

func (m *mock) client(t *testing.T, answers ...http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mutex.Lock()
		m.queries = append(m.queries, r.Method+" "+r.URL.Path+" "+string(body))
		answer := answers[min(len(m.queries), len(answers))-1]
		m.mutex.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	client := NewClient(server.URL + "/")
	client.Backoff = time.Millisecond
	return client
}

func (m *mock) asked() []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Clone(m.queries)
}

func says(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestEveryPageIsReadThroughPassingFailures(t *testing.T) {
	var api mock
	client := api.client(t,
		says(200, `{"vulns": [`+recordJSON("A")+`], "next_page_token": "2"}`),
		says(503, "busy"), says(429, "slow down"), says(200, `{"vulns`, "Content-Length", "100"),
		says(200, `{"next_page_token": "3"}`),
		says(200, `{"vulns": [`+recordJSON("B")+`]}`))
	var got collected
	if err := client.ByCommit(t.Context(), "abc", got.visitor()); err != nil || got.ids() != "A B" {
		t.Fatalf("read %s, %v", got.ids(), err)
	}
	second := `POST /v1/query {"commit":"abc","page_token":"2"}`
	want := []string{`POST /v1/query {"commit":"abc"}`, second, second, second, second, `POST /v1/query {"commit":"abc","page_token":"3"}`}
	if !slices.Equal(api.asked(), want) {
		t.Errorf("asked %q", api.asked())
	}
}

func TestAnEmptyObjectIsAnAnswer(t *testing.T) {
	var api mock
	err := api.client(t, says(200, "{}")).ByPackage(t.Context(), Package{Git, "https://example.invalid/core"}, new(collected).visitor())
	if want := `POST /v1/query {"package":{"name":"https://example.invalid/core","ecosystem":"GIT"}}`; err != nil || api.asked()[0] != want {
		t.Errorf("asked %q, %v", api.asked(), err)
	}
}

func TestAFailureIsNeverAnEmptyAnswer(t *testing.T) {
	for _, c := range []struct {
		answer   http.HandlerFunc
		requests int
		says     string
	}{
		{says(500, "broken"), attempts, `500 "broken", after 4 attempts`},
		{says(400, "Invalid hash."), 1, "Invalid hash."},
		{says(429, "", "Retry-After", "3600"), 1, "429"},
		{says(302, "", "Location", "/login"), 1, "302"},
		{says(200, "<html>Sign in</html>"), 1, "no list of records"},
		{says(200, `{"error": "quota"}`), 1, "no list of records"},
		{says(200, "null"), 1, "no list of records"},
		{says(200, ""), 1, "no list of records"},
		{says(200, `{"vulns": [{}]}`), 1, "it has no id"},
		{says(200, `{"next_page_token": "again"}`), 2, "do not end"},
	} {
		var api mock
		err := api.client(t, c.answer).ByCommit(t.Context(), "abc", new(collected).visitor())
		if err == nil || !strings.Contains(err.Error(), c.says) || len(api.asked()) != c.requests {
			t.Errorf("want %q after %d requests, got %v after %d", c.says, c.requests, err, len(api.asked()))
		}
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	client := new(mock).client(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	client.Timeout = 20 * time.Millisecond
	if err := client.ByCommit(t.Context(), "abc", new(collected).visitor()); err == nil || !strings.Contains(err.Error(), "after 4 attempts") {
		t.Errorf("got %v", err)
	}
}
