package osv

import (
	"strings"
	"testing"
	"time"
)

func TestEachEcosystemHasItsOrder(t *testing.T) {
	for ecosystem, ascending := range map[string]string{
		PyPI: "1.0.dev1 1.0a1 1.0rc1 1.0 1.0.post1 1.10 1!0.1",
		Go:   "0.0.0-20190101000000-abcdefabcdef 0.0.0-20200101000000-123456123456 0.1.0 0.1.1-0.20200101000000-abcdefabcdef 0.1.1 2.0.0+incompatible",
		NPM:  "1.0.0-2 1.0.0-beta.2 1.0.0-beta.11 1.0.0 1.8.3",
		"":   "1.1.1 1.1.1k 1.1.1w 1.2.7.3 3.0.0-0.1 3.0.0 7.9.1 7.10",
	} {
		versions := strings.Fields(ascending)
		for i, later := range versions[1:] {
			if order := OrderOf(ecosystem); !order.Reads(later) || order.Compare(versions[i], later) >= 0 || order.Compare(later, versions[i]) <= 0 {
				t.Errorf("%s: %s is not before %s", ecosystem, versions[i], later)
			}
		}
	}
}

func TestRangesAreReadAsTheSchemaSays(t *testing.T) {
	for want, events := range map[string][]Event{
		"1 3":     {{Introduced, "3"}, {Fixed, "4"}, {Introduced, "0"}, {Fixed, "2"}},
		"2 3":     {{Introduced, "2"}, {LastAffected, "3"}},
		"2":       {{Introduced, "2"}, {LastAffected, "2"}},
		"1 2":     {{Introduced, "0"}, {Limit, "3"}},
		"1 2 3":   {{Introduced, "1"}, {Fixed, "2"}, {Introduced, "2"}, {Fixed, "4"}},
		"2 3 4 5": {{Introduced, "2"}},
		"":        {{Introduced, "2"}, {Fixed, "2"}},
	} {
		var inside []string
		for _, version := range strings.Fields("1 2 3 4 5") {
			if isInside, _ := (&Range{Events: events}).Spans(version); isInside {
				inside = append(inside, version)
			}
		}
		if got := strings.Join(inside, " "); got != want {
			t.Errorf("%v spans %q", events, got)
		}
	}
}

func TestPackageURLs(t *testing.T) {
	for text, want := range map[string]Package{
		"pkg:pypi/zope-interface": {PyPI, "Zope.Interface"}, "pkg:npm/%40acme/core": {NPM, "@acme/core"}, "pkg:cargo/a_b": {Crates, "a_b"},
		"pkg:golang/example.org/core": {Go, "example.org/core"}, "pkg:maven/org.acme/core": {maven, "org.acme:core"},
	} {
		if got, err := ParsePURL(text); err != nil || !got.Is(want) || want.PURL("") != text {
			t.Errorf("%s gives %v, %v and %s", text, got, err, want.PURL(""))
		}
	}
	if got, _ := ParsePURL("pkg:golang/example.org/Acme/core"); got.Name != "example.org/Acme/core" {
		t.Errorf("got %v", got)
	}
}

func TestSeverityAndTypedDates(t *testing.T) {
	for field, want := range map[string]string{
		`"severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}], "modified": "2024-01-02"`:                               "critical",
		`"severity": [{"type": "CVSS_V4", "score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:N/VI:N/VA:H/SC:N/SI:N/SA:N"}], "modified": "2024-1-2 01:00 +01:00"`: "high",
		`"database_specific": {"severity": "MODERATE"}, "modified": "2024-01-02T00:00:00"`:                                                                   "medium",
		`"modified": "2024-01-02 00:00:00.000 UTC"`:               "",
		`"modified": "2024/01/02", "withdrawn": ""`:               "",
		`"modified": "2 Jan 2024", "published": "August 5, 2023"`: "",
	} {
		record, err := decode([]byte(`{"id": "A", ` + field + `}`))
		if err != nil || record.Severity.String() != want || !record.Withdrawn.IsZero() || !record.Modified.Equal(time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)) {
			t.Errorf("%s gives %+v, %v", field, record, err)
		}
	}
}

func TestWhatIsNoDatabaseGetsAShortAnswer(t *testing.T) {
	aliases := "id: A\nx: &x " + strings.Repeat("x", 1<<20) + "\naliases: [" + strings.Repeat("*x, ", 70) + "]\n"
	for _, c := range []struct{ name, content, says string }{
		{"x.jsonl", strings.Repeat("{}\n", 30_000), "the rest was not read"},
		{"x.yaml", strings.Repeat("- a: b\n", 30_000), "the rest was not read"},
		{"x.yaml", aliases, "larger than 64 MiB"},
	} {
		var got collected
		err := Read(t.Context(), folderOf(t, map[string]string{c.name: c.content, "y.json": recordJSON("Y")}), got.visitor())
		if err != nil || got.ids() != "Y" || len(got.faults) > mostFaults+1 || !strings.Contains(strings.Join(got.faults, "\n"), c.says) {
			t.Errorf("want %q, got %v and %d faults", c.says, err, len(got.faults))
		}
	}
}
