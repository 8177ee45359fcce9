package main

import (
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
