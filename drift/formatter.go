package drift

import (
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Formatter is a command that brings an upstream file into our style before a merge. No comparison runs it.
type Formatter struct {
	Paths []string `toml:"paths"` // Globs of downstream paths. Without any, it is for every file.
	Run   []string `toml:"run"`
}

// formatter is a Formatter whose globs are ready for use.
type formatter struct {
	*Formatter
	paths glob.Set
}

func (f *Formatter) compile(at tomlfile.Place) (compiled formatter, err error) {
	if compiled.Formatter = f; len(f.Run) == 0 || f.Run[0] == "" {
		return compiled, at.Key("run").Errorf(`format needs a command that reads standard input, such as run = ["clang-format"]`)
	}
	err = addGlobs(&compiled.paths, f.Paths, at, "paths")
	return compiled, err
}

// FormatterOf returns the first formatter that is for a downstream path, or nil.
func (s *Scope) FormatterOf(path string) *Formatter {
	for i := range s.formatters {
		if f := &s.formatters[i]; len(f.Paths) == 0 || f.paths.Covers(path) {
			return f.Formatter
		}
	}
	return nil
}
