package drift_test

import (
	"os"
	"slices"
	"testing"

	"github.com/driftgate/driftgate/drift"
)

// Users have such files in their history, so neither the file nor these values may ever change.
func TestVersion3ConfigOpensWhole(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../testdata/v3/" + drift.ConfigFile)
	if err != nil {
		t.Fatal(err)
	}
	scopes, err := drift.ParseConfig(content, nil)
	if err != nil || len(scopes) != 2 {
		t.Fatalf("%d upstreams, %v", len(scopes), err)
	}
	one, two := scopes[0].Package, scopes[1].Package
	if !slices.Equal(one, drift.Patterns{"pkg:pypi/requests"}) || !slices.Equal(two, drift.Patterns{"pkg:generic/zlib", "pkg:conan/zlib"}) {
		t.Errorf("read the packages %q and %q", one, two)
	}
	// Baselines store the digest, so a new one would tell every user that the transforms changed.
	if got := scopes[1].Digest(); got != "e2d6088eb95faeb0" {
		t.Errorf("the digest is %s", got)
	}
}
