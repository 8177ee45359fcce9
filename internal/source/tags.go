package source

import (
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/version"
)

// Tracked returns the commit that an upstream's ref or range of tags stands for now, and its name.
func Tracked(source Source, scope *drift.Scope) (commit git.Commit, name string, err error) {
	if scope.Tags == "" {
		commit, err = source.Resolve(scope.Ref)
		return commit, cmp.Or(scope.Ref, Release(source, commit.ID).Version), err
	}
	tags, err := source.Tags()
	if err != nil {
		return commit, "", err
	}
	if name = seriesOf(scope).Highest(tags); name == "" {
		return commit, "", fmt.Errorf("no tag of %s is in the range %q; %s", tagged(source, scope), scope.Tags, cureForNoTag(scope, tags))
	}
	commit, err = source.Resolve("refs/tags/" + name)
	return commit, name, err
}

// tagged names the repository that has the tags.
func tagged(source Source, scope *drift.Scope) string {
	if scope.Archive != "" {
		return quote.Path(git.Redact(scope.URL))
	}
	return source.String()
}

func seriesOf(scope *drift.Scope) version.Series {
	return version.Series{Range: scope.Tags, Patterns: scope.TagPattern}
}

func cureForNoTag(scope *drift.Scope, tags []string) string {
	if others := familiesIn(tags, scope.Tags); len(others) > 0 {
		return fmt.Sprintf("to follow tags such as %s, write tag_pattern = %s in %s", quote.Always(others[0].highest()), quote.Always(others[0].pattern), drift.ConfigFile)
	}
	return "widen tags in " + drift.ConfigFile + ", or fetch the tags there"
}
