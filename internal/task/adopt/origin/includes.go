package origin

import (
	"bytes"
	"path"
	"regexp"
	"strings"
)

// A copy that has flattened or renamed upstream's headers must include them by other paths. That can look just like
// lacking the commit that last changed such a path. So upstream's versions are read with our path for a header,
// wherever theirs would not find it here.

var includeLine = regexp.MustCompile(`^\s*#\s*include\s*(["<][^">]+[">])`)

// eachInclude replaces the path of each #include, which comes with its quotes or brackets.
func eachInclude(content []byte, replace func(quoted string) string) []byte {
	result := make([]byte, 0, len(content))
	for line := range bytes.Lines(content) {
		var at []int
		if bytes.Contains(line, []byte("include")) {
			at = includeLine.FindSubmatchIndex(line)
		}
		if at != nil {
			result = append(append(result, line[:at[2]]...), replace(string(line[at[2]:at[3]]))...)
			line = line[at[3]:]
		}
		result = append(result, line...)
	}
	return result
}

// leadsTo reports whether an #include in one file finds a header, from beside that file or through a search path.
func leadsTo(quoted, from, header string) bool {
	name := quoted[1 : len(quoted)-1]
	return path.Join(path.Dir(from), name) == header || strings.HasSuffix("/"+header, "/"+name)
}

// include is how a copy names another.
type include struct {
	quoted string
	header *copied
}

// includesOf lists the other copies that one includes.
func (s *search) includesOf(c *copied) []include {
	if c.includes != nil {
		return c.includes
	}
	c.includes = []include{}
	content, _ := s.Side.Downstream.Content(c.Downstream) // What cannot be read includes nothing.
	eachInclude(content, func(quoted string) string {
		for _, header := range s.byFileName[path.Base(quoted[1:len(quoted)-1])] {
			if leadsTo(quoted, c.Name, header.Name) {
				c.includes = append(c.includes, include{quoted, header})
			}
		}
		return quoted
	})
	return c.includes
}

// withOurIncludes rewrites a version of a copy's original.
func (s *search) withOurIncludes(c *copied, version []byte) []byte {
	includes := s.includesOf(c)
	if len(includes) == 0 {
		return version
	}
	return eachInclude(version, func(quoted string) string {
		for _, own := range includes {
			if leadsTo(quoted, c.Source, own.header.Source) && !leadsTo(quoted, c.Name, own.header.Name) {
				return own.quoted
			}
		}
		return quoted
	})
}
