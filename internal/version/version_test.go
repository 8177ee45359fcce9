package version

import (
	"slices"
	"strings"
	"testing"
)

func TestHighestSemverTag(t *testing.T) {
	t.Parallel()
	tags := []string{"v1.2.9", "1.10.0", "v1.9", "v1.11.0-rc.1", "v2.0.0", "2.0.0", "20240101", "latest"}
	for versionRange, want := range map[string]string{"^1.2": "1.10.0", "~1.2": "v1.2.9", "<1.10": "v1.9", "^1.11.0-0": "v1.11.0-rc.1", "*": "v2.0.0", "^3": ""} {
		if got := (Series{Range: versionRange}).Highest(tags); got != want {
			t.Errorf("%s: got %q, want %q", versionRange, got, want)
		}
	}
}

func TestOrderUnderAPattern(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ versionRange, patterns, want, others string }{
		{"^2", "R_{version}", "R_2_9_0 R_2_10_0", "R_3_0_0 other-2_11_0 R_2_11_0-rc1 R_ R_x"},
		{"*", "v{version}", "v9.2.0099 v9.2.0100 v9.2.0995", "9.3.0 gopls/v9.4.0"},
		{"~1.2", "v{version}", "v1.2.7 v1.2.7.3 v1.2.7.10 v1.2.8", "v1.3"},
		{"*", "OpenSSL_{version}", "OpenSSL_1_1_1 OpenSSL_1_1_1a OpenSSL_1_1_1w OpenSSL_1_1_2", "OpenSSL_1_1_3-pre1"},
		{">=1.0.0-0", "v{version}", "v1.3.0-beta2 v1.3.0-rc9 v1.3.0rc10 v1.3.0", "v99999999999999999999"},
		{"^1", "SUDO_{version}", "SUDO_1_9_15 SUDO_1_9_15p2 SUDO_1_9_15p10 SUDO_1_9_16", "SUDO_1_9_17b1 SUDO_1_9_17pre1"},
		{"^9", "V_{version}", "V_9_8_P1 V_9_9_P1 V_9_9_P2", "V_10_0_P1 V_9_9_P3_RC1"},
		{"*", "v{version}", "v2.0 v2.0.post1 v2.0.1 v2.0.1-pl2 v2.0.1-patch3", "v2.1.dev1"},
		{"*", "OpenSSL_{version}", "OpenSSL_0_9_8y OpenSSL_0_9_8za OpenSSL_0_9_8zh", "OpenSSL_0_9_9rc"},
		{"*", "poco-{version}-release", "poco-1.9.4-release poco-1.15.3-release", "poco-1.16.0"},
		{"^1", "cares-{version} v{version}", "cares-1_29_0 v1.34.8", "v2.0.0"},
	} {
		tags := strings.Fields(c.others + " " + c.want)
		slices.Reverse(tags)
		if got := strings.Join(Series{c.versionRange, strings.Fields(c.patterns)}.InRange(tags), " "); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.patterns, c.versionRange, got, c.want)
		}
	}
}

func TestPatternOf(t *testing.T) {
	t.Parallel()
	for tag, want := range map[string]string{
		"R_2_8_3": "R_{version}", "curl-8_21_0": "curl-{version}", "gopls/v0.23.0-pre.1": "gopls/v{version}", "v1.2.7.3": "v{version}",
		"pcre2-10.42": "pcre2-{version}", "REL9_6_1": "REL{version}", "go1.21": "go{version}", "poco-1.15.3-release": "poco-{version}-release",
		"OpenSSL_1_1_1w": "OpenSSL_{version}", "1.2": "{version}", "v2": "v{version}", "20240101": "", "build-77": "", "latest": "",
	} {
		if got := PatternOf(tag); got != want {
			t.Errorf("%s: got %q, want %q", tag, got, want)
		}
	}
}

func FuzzATagIsReadByItsOwnPattern(f *testing.F) {
	for _, tag := range []string{"R_2_8_3", "poco-1.15.3-release", "v1.3.0-rc.1+build", "1_2.3-4a"} {
		f.Add(tag)
	}
	f.Fuzz(func(t *testing.T, tag string) {
		pattern := PatternOf(tag)
		if pattern == "" || CheckPattern(pattern) != nil {
			return
		}
		if _, ok := Of(tag); !ok {
			t.Errorf("%q has the pattern %q, which does not read it", tag, pattern)
		}
	})
}

// The order in which a server lists its tags must not decide which release a sync goes to.
func FuzzAPatternOrdersItsTags(f *testing.F) {
	f.Add("R_{version}", ">=0", "R_2_8_3 R_2_10_0 R_2_8_3_1 R_2_8_3-rc1 v3")
	f.Add("{version}-release", "^1", "1.2-release 1.2.0-release 1_10-release")
	f.Add("", ">=1.0.0-0", "v1.2.0 1.2.0 v1.3.0-rc.1 20240101")
	f.Fuzz(func(t *testing.T, pattern, constraint, list string) {
		s := Series{Range: constraint}
		if CheckPattern(pattern) == nil {
			s.Patterns = []string{pattern}
		}
		tags := strings.Fields(list)
		sorted := s.InRange(tags)
		if slices.Reverse(tags); !slices.Equal(s.InRange(tags), sorted) {
			t.Errorf("got %q, and from the reversed list %q", sorted, s.InRange(tags))
		}
		for _, tag := range sorted {
			if s.Patterns != nil && strings.Replace(pattern, Placeholder, s.Text(tag), 1) != tag {
				t.Errorf("%q is in the range, with the version %q", tag, s.Text(tag))
			}
		}
	})
}

func TestModuleOf(t *testing.T) {
	for pattern, want := range map[string]string{"v{version}": "", "release/v{version}": "", "releases/{version}": "", "cmd/gopls/v{version}": "cmd/gopls"} {
		if got := ModuleOf(pattern); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
