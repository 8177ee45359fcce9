package gate_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// findings maps paths to the kinds of their errors.
type findings = map[string]drift.Kind

func errorsOf(result gate.Result) findings {
	found := findings{}
	for _, u := range result.Upstreams {
		for _, f := range u.Findings {
			if f.Severity == drift.Error {
				found[f.Path] = f.Kind
			}
		}
	}
	return found
}

// expect wants a pass where want is empty, and else a failure with exactly those errors.
func expect(t *testing.T, options gate.Options, want findings) {
	t.Helper()
	verdict := gate.Pass
	if len(want) > 0 {
		verdict = gate.Fail
	}
	result, err := gate.Check(t.Context(), options)
	if got := errorsOf(result); err != nil || result.Verdict != verdict || !maps.Equal(got, want) {
		t.Errorf("got %s with %v (%v), want %s with %v, for %+v", result.Verdict, got, err, verdict, want, options)
	}
}

// refused wants no verdict, for a cause that says a text.
func refused(t *testing.T, options gate.Options, says string) {
	t.Helper()
	result, err := gate.Check(t.Context(), options)
	if err == nil || result.Verdict != gate.NotRun || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %s (%v), want NOT_RUN and %q, for %+v", result.Verdict, err, says, options)
	}
}

var upstreamEdit = findings{"lib/a.c": drift.UpstreamChanged}

func editUpstream(up *gittest.Repo) string { return up.Commit(gittest.Files{"src/a.c": "new\n"}) }
