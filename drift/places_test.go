package drift

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
)

// randomPath draws from names that sort around the slash, and start each other.
func randomPath(r *rand.Rand, leastDepth int) (path string) {
	for range leastDepth + r.IntN(3) {
		path = object.Join(path, []string{"a", "a.c", "a-", "ab", "b"}[r.IntN(5)])
	}
	return path
}

func randomScopes(t *testing.T, r *rand.Rand) []*Scope {
	t.Helper()
	var config strings.Builder
	for i := range 1 + r.IntN(3) {
		fmt.Fprintf(&config, "[[upstream]]\nname = 'u%d'\nbaseline = 'b%[1]d'\n", i)
		for range 1 + r.IntN(6) {
			fmt.Fprintf(&config, "[[upstream.map]]\nfrom = %q\nto = %q\nexclude = [%q]\n", randomPath(r, 0), "./"+randomPath(r, 0), randomPath(r, 1))
		}
	}
	scopes, err := ParseConfig([]byte(config.String()), nil)
	if err != nil {
		t.Fatal(err)
	}
	return scopes
}

func agreeOn(t *testing.T, s *Scope, path string) {
	t.Helper()
	var around []*compiledMap
	for _, m := range s.allMaps {
		if object.Within(path, m.To) {
			around = append(around, m)
		}
	}
	var matches, reaches bool
	var names []string
	for _, m := range s.ownMaps {
		matches, reaches = matches || m.matches(path), reaches || m.reaches(path)
		if name, takes := m.placeOf(path); takes && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for what, agrees := range map[string]bool{
		"around": slices.Equal(slices.Collect(s.index.all.around(path)), around), "Places": slices.Equal(s.Places(path), names),
		"Matches": s.Matches(path) == matches, "reaches": s.reaches(path) == reaches,
	} {
		if !agrees {
			t.Fatalf("%s differs on %q, with the maps %v", what, path, s.ownMaps)
		}
	}
}

// linkedPlainly returns the maps at, within or around those of one scope, innermost first.
func linkedPlainly(s *Scope, scopes []*Scope) (linked []*compiledMap) {
	for _, other := range scopes {
		for _, m := range other.ownMaps {
			if slices.ContainsFunc(s.ownMaps, func(own *compiledMap) bool { return object.Within(m.To, own.To) || object.Within(own.To, m.To) }) {
				linked = append(linked, m)
			}
		}
	}
	slices.SortStableFunc(linked, func(a, b *compiledMap) int { return len(b.To) - len(a.To) })
	return linked
}

func TestIndexAgreesWithTryingEachMap(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		scopes := randomScopes(t, r)
		for _, s := range scopes {
			if want := linkedPlainly(s, scopes); !slices.Equal(s.allMaps, want) {
				t.Fatalf("linked %v, want %v", s.allMaps, want)
			}
			for range 30 {
				agreeOn(t, s, randomPath(r, r.IntN(3)))
			}
			agreeOn(t, s.clone(), randomPath(r, 1))
		}
	}
}
