package report

import "testing"

func TestOnlyAPlainWebAddressIsLinked(t *testing.T) {
	for location, want := range map[string]string{
		"https://example.org/a/b.git":                   "https://example.org/a/b.git",
		"https://ann:secret@example.org/a":              "https://example.org/a",
		"https://example.org/a) [b](https://other.test": "",
		"https://example.org/a\n":                       "",
		"javascript:alert(1)":                           "",
		"git@example.org:a/b":                           "",
		"../up":                                         "",
	} {
		if got := WebAddress(location); got != want {
			t.Errorf("%q: got %q, want %q", location, got, want)
		}
	}
}

func TestAnUpgradeIsAHigherRelease(t *testing.T) {
	for versions, want := range map[[3]string]Upgrade{ // Held, a sync's target, and the newest.
		{"1.9", "1.10", "1.10"}: {Version: "1.10"},
		{"1.9", "", "2.0"}:      {Version: "2.0"},
		{"1.9", "1.10", "2.0"}:  {"2.0", "a sync goes to 1.10"},
		{"1.9", "1.9", "2.0"}:   {"2.0", "a sync stays at 1.9"},
		{"1.9", "1.8", "1.8"}:   {},
		{"", "", "2.0"}:         {Note: "the latest release is 2.0"},
		{"", "", ""}:            {},
	} {
		if got := UpgradeOf(versions[0], versions[1], versions[2]); got != want {
			t.Errorf("%q: got %+v, want %+v", versions, got, want)
		}
	}
}
