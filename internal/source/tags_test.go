package source

import (
	"fmt"
	"slices"
	"testing"
)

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
