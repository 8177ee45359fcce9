package git

import (
	"path/filepath"
	"strings"
)

// Name returns what people call the repository: the last two parts of its origin's URL, or else its folder's name.
func (r *Repo) Name() string {
	origin, _ := r.git("config", "--get", "remote.origin.url").output() // There may be no origin, or no git.
	origin, _, _ = strings.Cut(Redact(strings.TrimSpace(origin)), "?")
	parts := strings.FieldsFunc(origin, func(c rune) bool { return c == '/' || c == ':' })
	if !IsURL(origin) || strings.HasPrefix(origin, "file:") || len(parts) < 2 {
		return strings.TrimSuffix(filepath.Base(r.folder()), ".git")
	}
	return strings.TrimSuffix(strings.Join(parts[len(parts)-2:], "/"), ".git")
}
