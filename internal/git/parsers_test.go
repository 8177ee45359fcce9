package git

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
)

func TestRedact(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"https://me:pw@host/x":                           "https://host/x",
		"https://token@host/x":                           "https://host/x",
		"https://me:p@w/d@host/x":                        "https://host/x",
		"https://me:p w@host/x":                          "https://host/x",
		"https://me:pw/@host/x":                          "https://host/x",
		"https://me:pw@host/@scope/x":                    "https://host/@scope/x",
		"ssh://git:pw@host/x":                            "ssh://git@host/x",
		"cannot reach 'https://me:pw@host/x/':":          "cannot reach 'https://host/x/':",
		"https://host:8080/@scope/x":                     "https://host:8080/@scope/x",
		"http://host:8080/lib@1.2/x":                     "http://host:8080/lib@1.2/x",
		"http://me:1234@host:8080/x":                     "http://host:8080/x",
		"http://host:8080/lib@{version}/x":               "http://host:8080/lib@{version}/x",
		"https://me:42/pw@host/x":                        "https://host/x",
		"https://me:42/pw@10.0.0.1/x":                    "https://10.0.0.1/x",
		"ssh://git@host:22/x":                            "ssh://git@host:22/x",
		"https://host/x?private_token=t":                 "https://host/x",
		"https://host/x?apiKeyV2=k&authCode=c":           "https://host/x",
		"https://host/x?sha=1&apiKey=k&ref=2#top":        "https://host/x?sha=1&ref=2#top",
		"https://host/x?X-Amz-Signature=s.&X-Amz-Date=1": "https://host/x?X-Amz-Date=1",
		"https://host/?p=x;sig=s;a=snapshot":             "https://host/?p=x;a=snapshot",
		"https://host/x?keyword=a&author=b&monkey=c":     "https://host/x?keyword=a&author=b&monkey=c",
		"https://me:pw@host/x?access%5Ftoken=a@b":        "https://host/x",
		"at 'https://host/x?secret=s/': no":              "at 'https://host/x': no",
		`url = "https://host/x?a=1&token=t" # ours`:      `url = "https://host/x?a=1" # ours`,
		"git@host:x": "git@host:x",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzSplitURL(f *testing.F) {
	for _, text := range []string{"https://host/x", "git@host:x", "ssh://[::1]/x", "ext::sh", "-oX=y:z", "a b", "a/", "@", "%zz", "a#b", "a?b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		accepted, _, _ := splitURL(text) // Empty for one that is refused.
		if strings.HasPrefix(accepted, "-") || strings.HasPrefix(accepted, "ext::") || strings.Contains(accepted, "\n") {
			t.Errorf("accepted %q", accepted)
		}
		const secret = "S3CRET"
		location := "https://me:" + secret + text + secret + "@host/x"
		clean, _, err := splitURL(location)
		shown := clean + Redact(location)
		if err != nil {
			shown += err.Error()
		}
		// After an @, what follows can be a host.
		if strings.Contains(shown, secret) && !strings.Contains(text, "@") {
			t.Errorf("%q shows as %q", location, shown)
		}
	})
}

// A listing is refused, or each of its records is accounted for.
func FuzzListings(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add("# branch\x001 .M N... 100644 100644 100644 " + id + " " + id + " a b\x00? c\x00! d/\x00u UU N... 100644 100644 100644 100644 " + id + " " + id + " " + id + " e\x00")
	f.Add(":100644 100755 " + id + " " + id + " M\x00a\x00")
	f.Add(id + " " + id + " 1 \x00Name\x00mail\x00Subject\x00\x00\x00\n:100644 100755 " + id + " " + id + " M\x00a\x00")
	f.Add("1 . a b c d e f g\x00")
	f.Fuzz(func(t *testing.T, out string) {
		records := fields(out)
		if status, err := parseStatus(out); err == nil {
			for _, record := range records {
				reported := func(path string) bool { return strings.HasSuffix(record, path) || strings.HasSuffix(record, path+"/") }
				if !strings.HasPrefix(record, "#") && !slices.ContainsFunc(status.Ignored, reported) &&
					!slices.ContainsFunc(status.Changes, func(c Change) bool { return reported(c.Path) }) {
					t.Errorf("status dropped %q", record)
				}
			}
		}
		if changes, err := parseRawDiff(out); err == nil && 2*len(changes) != len(records) {
			t.Errorf("%d changes from %d records", len(changes), len(records))
		}
		for _, entry := range parseLog(out, object.Snapshot{}) {
			if entry.ID.IsZero() || slices.Contains(entry.Paths(), "") {
				t.Errorf("logged %+v", entry)
			}
		}
	})
}
