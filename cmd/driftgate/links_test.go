package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	root := filepath.Join("..", "..")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	deeper, _ := filepath.Glob(filepath.Join(root, "docs", "*", "*.md"))
	pages = append(pages, deeper...)
	readme := filepath.Join(root, "README.md")
	fromReadme := map[string]bool{}
	for _, page := range append(pages, readme) {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(prose(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			fromReadme[target] = fromReadme[target] || filepath.Base(page) == "README.md"
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(prose(t, target)), link[2]) {
				t.Errorf("%s: %s has no heading #%s", page, target, link[2])
			}
		}
	}
	for _, page := range pages {
		if !fromReadme[page] {
			t.Errorf("no README leads to %s", page)
		}
	}
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(string(page), "")
}

// anchors names the headings as the forges do.
func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

// People search that page for the words on their screen.
func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	err := filepath.WalkDir(filepath.Join("..", ".."), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := os.ReadFile(path)
		source.Write(content)
		return err
	})
	messages := regexp.MustCompile("(?m)^### `(.*)`$").FindAllStringSubmatch(readPage(t, "troubleshooting"), -1)
	if err != nil || len(messages) == 0 {
		t.Fatalf("%d messages, %v", len(messages), err)
	}
	for _, message := range messages {
		if !regexp.MustCompile(`"[^"\n]*` + regexp.QuoteMeta(message[1])).MatchString(source.String()) {
			t.Errorf("no message says %q", message[1])
		}
	}
}
