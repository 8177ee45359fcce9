package drift

import (
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Formatter is a command that brings an upstream file into our style before a merge. No comparison runs it.
type Formatter struct {
	Paths []string `toml:"paths"` // Globs of downstream paths. Without any, it is for every file.
	Run   []string `toml:"run"`

	paths glob.Set
}

func (f *Formatter) compile(at tomlfile.Place) error {
	if len(f.Run) == 0 || f.Run[0] == "" {
		return at.Key("run").Errorf(`format needs a command that reads standard input, such as run = ["clang-format"]`)
	}
	return addGlobs(&f.paths, f.Paths, at, "paths")
}

// FormatterOf returns the first formatter that is for a downstream path, or nil.
func (s *Scope) FormatterOf(path string) *Formatter {
	for i := range s.Formatters {
		if f := &s.Formatters[i]; len(f.Paths) == 0 || f.paths.Covers(path) {
			return f
		}
	}
	return nil
}
