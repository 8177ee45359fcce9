package upstream

import "testing"

func TestHighestTag(t *testing.T) {
	t.Parallel()
	tags := []string{"v1.2.9", "1.10.0", "v1.9", "v1.11.0-rc.1", "v2.0.0", "2.0.0", "20240101", "latest"}
	for versionRange, want := range map[string]string{"^1.2": "1.10.0", "~1.2": "v1.2.9", "<1.10": "v1.9", "^1.11.0-0": "v1.11.0-rc.1", "*": "v2.0.0", "^3": ""} {
		if got := highestTag(tags, versionRange); got != want {
			t.Errorf("%s: got %q, want %q", versionRange, got, want)
		}
	}
}
