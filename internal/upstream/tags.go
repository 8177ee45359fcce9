package upstream

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
)

// Tracked returns the commit that an upstream's ref or range of tags stands for now, and its name.
func Tracked(source Source, scope *drift.Scope) (commit gitrepo.Commit, name string, err error) {
	if scope.Tags == "" {
		commit, err = source.Resolve(scope.Ref)
		return commit, scope.Ref, err
	}
	tags, err := source.Tags()
	if err != nil {
		return commit, "", err
	}
	if name = highestTag(tags, scope.Tags); name == "" {
		return commit, "", fmt.Errorf("no tag of %s is in the range %q; widen tags in %s, or fetch the tags there", source, scope.Tags, drift.ConfigFile)
	}
	commit, err = source.Resolve("refs/tags/" + name)
	return commit, name, err
}

func highestTag(tags []string, versionRange string) (best string) {
	constraint, err := semver.NewConstraint(versionRange)
	if err != nil {
		return ""
	}
	var highest *semver.Version
	// Sorted, so that of two spellings of one version the same one always wins.
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		version := readVersion(tag)
		if version == nil || !constraint.Check(version) {
			continue
		}
		if highest == nil || !version.LessThan(highest) {
			best, highest = tag, version
		}
	}
	return best
}

// readVersion returns nil for a tag that is not a version.
func readVersion(tag string) *semver.Version {
	// A bare number such as 20240101 is a date or a build, unless a v marks it as a version.
	if version, err := semver.NewVersion(tag); err == nil && strings.ContainsAny(tag, "v.") {
		return version
	}
	return nil
}
