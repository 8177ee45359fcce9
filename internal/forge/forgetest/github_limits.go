package forgetest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// HourlyLimit is how many requests GitHub allows a token in an hour.
const HourlyLimit = 5000

type githubRequest struct {
	at      time.Time
	isWrite bool
}

// around signs a request in, and holds it to the rate limits.
func (m *githubMock) around(route mockHandler) mockHandler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		w.Header().Set("X-RateLimit-Limit", strconv.Itoa(HourlyLimit))
		switch {
		case r.PathValue("installation") != "":
			return route(w, r)
		case m.caller(r) == "":
			return http.StatusUnauthorized, object{"message": "Bad credentials"}
		case m.takeLimit(w, "X-RateLimit-"):
			return http.StatusForbidden, object{"message": "API rate limit exceeded for user ID 7."}
		case m.rules.SecondaryLimits && m.exceedsSecondaryLimit(r):
			m.tally.Limited++
			w.Header().Set("Retry-After", "60")
			return http.StatusForbidden, object{"message": "You have exceeded a secondary rate limit."}
		}
		status, answer := route(w, r)
		if r.Method == http.MethodGet && status == http.StatusOK {
			status = conditional(w, r, answer)
		}
		if status != http.StatusNotModified {
			m.tally.Counted++
		}
		w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(HourlyLimit-m.tally.Counted%HourlyLimit))
		return status, answer
	}
}

// conditional ties the tag to the token, as GitHub has been seen to, and sends no links with a 304.
func conditional(w http.ResponseWriter, r *http.Request, answer any) (status int) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s:%s:", r.Header.Get("Accept"), r.Header.Get("Authorization"))
	if json.NewEncoder(sum).Encode(answer) != nil {
		return http.StatusInternalServerError
	}
	tag := fmt.Sprintf(`"%x"`, sum.Sum(nil))
	w.Header().Set("ETag", "W/"+tag)
	if strings.TrimPrefix(r.Header.Get("If-None-Match"), "W/") != tag {
		return http.StatusOK
	}
	w.Header().Del("Link")
	return http.StatusNotModified
}

// exceedsSecondaryLimit allows 900 points a minute, of which a write costs 5, and 80 writes a minute and 500 an hour.
func (m *githubMock) exceedsSecondaryLimit(r *http.Request) bool {
	now := m.rules.Now()
	m.history = append(m.history, githubRequest{now, r.Method != http.MethodGet})
	for now.Sub(m.history[0].at) >= time.Hour {
		m.history = m.history[1:]
	}
	var points, writesInMinute, writesInHour int
	for _, request := range m.history {
		isRecent := now.Sub(request.at) < time.Minute
		if request.isWrite {
			writesInHour++
		}
		if isRecent && request.isWrite {
			writesInMinute, points = writesInMinute+1, points+5
		} else if isRecent {
			points++
		}
	}
	return points > 900 || writesInMinute > 80 || writesInHour > 500
}
