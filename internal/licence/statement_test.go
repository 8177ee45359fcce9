package licence

import (
	"testing"
)

func TestEachRestrictiveLicenceIsFoundInProse(t *testing.T) {
	for _, terms := range restrictive {
		if got := namedInProse("Distributed under the "+terms.words+".", false); got != terms.name {
			t.Errorf("%s: got %q", terms.words, got)
		}
	}
}
