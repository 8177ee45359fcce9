package adopt

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// withUpstream returns a config, which may be nil, with one more upstream at its end.
func withUpstream(config []byte, u *drift.Upstream) ([]byte, error) {
	text, savedAs, err := encoding.Decode(config)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", drift.ConfigFile, err)
	}
	newline := encoding.Newline(text)
	separator := "\n"
	if len(text) == 0 {
		separator = "# Where our copies come from. driftgate check compares them, and driftgate sync updates them.\n\n"
	} else if !strings.HasSuffix(string(text), newline) {
		separator = "\n\n"
	}
	return savedAs.Encode(slices.Concat(text, []byte(strings.ReplaceAll(separator+table(u), "\n", newline)))), nil
}

func table(u *drift.Upstream) string {
	var out strings.Builder
	line := func(key, value, comment string) {
		if comment != "" {
			comment = "  # " + comment
		}
		fmt.Fprintf(&out, "%s = %s%s\n", key, value, comment)
	}
	list := func(key string, values []string) {
		if len(values) > 0 {
			line(key, tomlfile.List(values), "")
		}
	}
	out.WriteString("[[upstream]]\n")
	line("name", tomlfile.String(u.Name), "")
	line("url", tomlfile.String(u.URL), "")
	switch {
	case u.Tags != "":
		line("tags", tomlfile.String(u.Tags), "the highest tag in this range")
	case u.Ref == "":
		line("ref", `"HEAD"`, `its default branch; to follow releases, write tags = "^1.0" instead`)
	default:
		line("ref", tomlfile.String(u.Ref), `to follow releases, write tags = "^1.0" instead`)
	}
	if len(u.TagPattern) == 1 {
		line("tag_pattern", tomlfile.String(u.TagPattern[0]), "")
	} else {
		list("tag_pattern", u.TagPattern)
	}
	line("licence_changes", `"stop"`, "another licence waits for sync --accept-licence")
	if u.Baseline != drift.DefaultBaseline {
		line("baseline", tomlfile.String(u.Baseline), "")
	}
	line("conflicts", `"assisted"`, "git's own tools resolve them, and a sync proposes what it can")
	for _, m := range u.Maps {
		out.WriteString("\n[[upstream.map]]\n")
		line("from", tomlfile.String(cmp.Or(m.From, ".")), "in the upstream")
		line("to", tomlfile.String(cmp.Or(m.To, m.From, ".")), "here")
		list("include", m.Include)
		list("exclude", m.Exclude)
		if m.OnlyExisting {
			line("only_existing", "true", "upstream's other files are not our concern")
		}
	}
	return out.String()
}

// nameFor takes a name from the last part of a URL or a path.
func nameFor(location string) string {
	last := path.Base(strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(location), "/"), ".git"))
	last = last[strings.LastIndexByte(last, ':')+1:]
	return cmp.Or(strings.Trim(regexp.MustCompile(`[^\pL\pN_]+`).ReplaceAllString(last, "-"), "-"), "upstream")
}

// storedLocation is how the config names an upstream that the user typed in dir:
// a relative path starts at the root, and a URL has no password.
func storedLocation(typed, dir, root string) (string, error) {
	if gitrepo.IsURL(typed) {
		return gitrepo.Redact(typed), nil
	}
	if filepath.IsAbs(typed) {
		return typed, nil
	}
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, filepath.Join(start, typed))
	return filepath.ToSlash(relative), err
}
