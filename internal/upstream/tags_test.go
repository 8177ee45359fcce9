package upstream

import (
	"fmt"
	"slices"
	"testing"
)

func TestHighestTag(t *testing.T) {
	t.Parallel()
	tags := []string{"v1.2.9", "1.10.0", "v1.9", "v1.11.0-rc.1", "v2.0.0", "2.0.0", "20240101", "latest"}
	for versionRange, want := range map[string]string{"^1.2": "1.10.0", "~1.2": "v1.2.9", "<1.10": "v1.9", "^1.11.0-0": "v1.11.0-rc.1", "*": "v2.0.0", "^3": ""} {
		if got := highestTag(tags, versionRange); got != want {
			t.Errorf("%s: got %q, want %q", versionRange, got, want)
		}
	}
}

func TestOldTagsDoNotCrowdOutANewSeries(t *testing.T) {
	t.Parallel()
	tags := []string{"core_1.14.5", "spring"}
	for day := range 100 {
		tags = append(tags, fmt.Sprint("snapshot-", 20190101+day), fmt.Sprint("core_9.0.", day))
	}
	chosen := likeliestNewer(tags, "1.14.1")
	for _, want := range []string{"core_1.14.5", "spring", "snapshot-20190200", "core_9.0.99"} {
		if len(chosen) != mostOddTags || !slices.Contains(chosen, want) {
			t.Errorf("%s is not among %q", want, chosen)
		}
	}
}
