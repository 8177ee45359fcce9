package osv

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/text/quote"
)

const (
	// PublicAPI is OSV's own service.
	PublicAPI = "https://api.osv.dev"
	// APIVariable names the environment variable that holds another address.
	APIVariable = "DRIFTGATE_OSV_API"

	attempts     = 4
	longestPause = time.Minute
	maxPages     = 1000
	maxPageBytes = 256 << 20
)

// Client asks an OSV API.
type Client struct {
	URL     string
	Timeout time.Duration // For one attempt, with its answer.
	Backoff time.Duration // Before the second attempt. It doubles after that.
}

// NewClient returns a client for the API at a base address.
func NewClient(url string) *Client {
	// The API ends a page after 20 seconds of searching, and then has to send it.
	return &Client{URL: strings.TrimRight(url, "/"), Timeout: time.Minute, Backoff: 500 * time.Millisecond}
}

type query struct {
	Commit  string        `json:"commit,omitempty"`
	Package *queryPackage `json:"package,omitempty"`
	Page    string        `json:"page_token,omitempty"`
}

type queryPackage struct {
	Name      string `json:"name"`
	Ecosystem string `json:"ecosystem"`
}

type page struct {
	Records []json.RawMessage `json:"vulns"`
	Next    string            `json:"next_page_token"`
}

// ByCommit visits the records that call a commit affected.
func (c *Client) ByCommit(ctx context.Context, commit string, visitor Visitor) error {
	return c.ask(ctx, query{Commit: commit}, visitor)
}

// ByPackage visits the records about any version of a package. In the ecosystem [Git], its name is a repository's URL.
func (c *Client) ByPackage(ctx context.Context, p Package, visitor Visitor) error {
	return c.ask(ctx, query{Package: &queryPackage{Name: p.Name, Ecosystem: p.Ecosystem}}, visitor)
}

func (c *Client) ask(ctx context.Context, q query, visitor Visitor) error {
	if err := c.eachPage(ctx, q, visitor); err != nil {
		return fmt.Errorf("asking the OSV API at %s: %w; try again, or give --osv a copy of the database", c.URL, err)
	}
	return nil
}

func (c *Client) eachPage(ctx context.Context, q query, visitor Visitor) error {
	seen := map[string]bool{}
	for range maxPages {
		answer, err := c.pageWithRetries(ctx, q)
		if err != nil {
			return err
		}
		for _, document := range answer.Records {
			record, err := decode(document)
			if err != nil {
				return fmt.Errorf("it sent a record that cannot be read: %w", err)
			}
			visitor.Record(record, c.URL)
		}
		// A page may be empty and still have another after it.
		if answer.Next == "" {
			return nil
		}
		if seen[answer.Next] {
			break
		}
		q.Page, seen[answer.Next] = answer.Next, true
	}
	return errors.New("its pages do not end")
}

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	pause time.Duration // What the server asked for.
}

func (e transientError) Unwrap() error { return e.error }

func (c *Client) pageWithRetries(ctx context.Context, q query) (page, error) {
	for attempt := 1; ; attempt++ {
		answer, err := c.page(ctx, q)
		transient, isTransient := errors.AsType[transientError](err)
		switch {
		case !isTransient, transient.pause > longestPause:
			return answer, err
		case attempt == attempts:
			return answer, fmt.Errorf("%w, after %d attempts", err, attempts)
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(cmp.Or(transient.pause, c.Backoff<<(attempt-1))):
		}
	}
}

func (c *Client) page(ctx context.Context, q query) (answer page, err error) {
	body, err := json.Marshal(q)
	if err != nil {
		return answer, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/v1/query", bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return answer, fmt.Errorf("that is no address; set %s to one such as %s", APIVariable, PublicAPI)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "driftgate")
	// The default transport speaks HTTP/2, without which the API cuts an answer off at 32 MiB.
	// A redirect would turn the query into a GET of some other page.
	client := http.Client{Timeout: c.Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return answer, err
	} else if err != nil {
		return answer, transientError{error: err}
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	switch {
	case err != nil:
		return answer, transientError{error: err}
	case response.StatusCode != http.StatusOK:
		return answer, refusal(response, body)
	}
	return parsePage(body)
}

func refusal(response *http.Response, body []byte) error {
	err := fmt.Errorf("it answered %d %s", response.StatusCode, excerpt(body))
	switch status := response.StatusCode; {
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
		return transientError{err, time.Duration(seconds) * time.Second}
	}
	return err
}

// parsePage accepts {} as an answer without records, but no other unknown JSON: a proxy's page must not read as all clear.
func parsePage(body []byte) (answer page, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) == nil && json.Unmarshal(body, &answer) == nil {
		isEmpty := fields != nil && len(fields) == 0
		if isEmpty || answer.Records != nil || answer.Next != "" {
			return answer, nil
		}
	}
	return page{}, fmt.Errorf("its answer is no list of records: %s", excerpt(body))
}

func excerpt(body []byte) string {
	return strconv.Quote(quote.Clip(string(bytes.TrimSpace(body)), 200))
}
