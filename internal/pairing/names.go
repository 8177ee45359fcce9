package pairing

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// languages holds the extensions of source code. A copy can change its extension only within one entry.
var languages = []string{
	"c h cc cpp cxx c++ hh hpp hxx h++ inl inc ipp tcc tpp m mm cu cuh ino def",
	"js mjs cjs jsx ts mts cts tsx", "css scss sass less", "py pyi pyx pxd", "s asm", "f f77 f90 f95", "pl pm xs", "ml mli", "erl hrl",
	"glsl vert frag comp hlsl metal cl wgsl", "java", "kt", "scala", "groovy", "clj", "go", "rs", "zig", "swift", "cs", "fs", "vb", "d", "nim",
	"rb", "php", "lua", "tcl", "r", "jl", "ex exs", "hs", "el", "lisp", "scm", "vim", "dart", "sol", "sql", "proto", "y yy", "l ll", "v sv", "vhd",
	"pas", "vue", "gd",
}

var languageByExtension = func() map[string]string {
	byExtension := map[string]string{}
	for _, language := range languages {
		for extension := range strings.FieldsSeq(language) {
			byExtension["."+extension] = language
		}
	}
	return byExtension
}()

// languageOf is "" for a file that is not known to be source code.
func languageOf(name string) string { return languageByExtension[strings.ToLower(path.Ext(name))] }

// IsCode reports whether a file's name is that of source code.
func IsCode(name string) bool { return languageOf(name) != "" && !isBuildFile(name) }

// stemOf returns a file's name up to its first dot, in lower case. All licences have one stem.
func stemOf(name string) string {
	if isLicence(name) {
		return "licence"
	}
	stem, _, _ := strings.Cut(strings.TrimLeft(strings.ToLower(path.Base(name)), "."), ".")
	return stem
}

var versionInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-v?\d+(\.\d+)+\.`) })

// stemsFor returns the stems that the original of our file may have: its own, and that without a version, as in ring-1.2.js.
// An upstream file with another version in its name is a past release, and no original.
func stemsFor(ours string) []string {
	stems := []string{stemOf(ours)}
	if strings.Contains(stems[0], "-") {
		stems = append(stems, stemOf(versionInName().ReplaceAllString(path.Base(ours), ".")))
	}
	return slices.Compact(stems)
}

// hasWord reports whether a file that is no code has one of some words in its name.
func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path.Base(name)), func(r rune) bool { return strings.ContainsRune(".-_ ", r) })
	return languageOf(name) == "" && slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

func isLicence(name string) bool {
	return hasWord(name, "license", "licence", "licenses", "copying", "copyright", "unlicense")
}

// IsPaperwork reports whether a file is a licence, a notice, a README or the like, which unrelated projects have too.
func IsPaperwork(name string) bool {
	isDocument := slices.Contains([]string{"", ".md", ".txt", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
	isNote := isDocument && hasWord(name, "notice", "notices", "patents", "authors", "contributors", "contributing", "credits", "thanks",
		"changelog", "changes", "news", "history", "conduct", "security", "install", "todo")
	return isNote || isLicence(name) || hasWord(name, "readme", "gitignore", "gitattributes", "gitkeep", "keep")
}

// isBuildFile reports whether a file builds or configures a project. We often have one of our own under the same name.
func isBuildFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	stem, _, _ := strings.Cut(base, ".")
	switch {
	case slices.Contains([]string{"setup.py", "build.rs", "build.zig", "package.swift", "config.guess", "config.sub", "ltmain.sh", "install-sh",
		"depcomp", "missing", "compile", "package.json", "cargo.toml", "go.mod", "go.sum", "pyproject.toml", "setup.cfg"}, base):
		return true
	case languageOf(name) != "":
		return false
	}
	return stem == "" || slices.Contains([]string{"makefile", "gnumakefile", "cmakelists", "build", "meson", "configure", "sconscript", "scsub", "kconfig"}, stem) ||
		slices.Contains([]string{".cmake", ".mk", ".am", ".m4", ".gn", ".gyp", ".bazel", ".vcxproj", ".sln"}, path.Ext(base))
}

// isChore reports whether a file comes with code, but says little about whose code it is.
func isChore(name string) bool { return IsPaperwork(name) || isBuildFile(name) }

// isAside reports whether a file lies where a project keeps further copies of its code, or the code of others.
func isAside(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), func(folder string) bool {
		return slices.Contains(strings.Fields("test tests testdata example examples sample samples demo demos doc docs bench benchmark benchmarks "+
			"vendor deps external extern third_party thirdparty 3rdparty node_modules"), folder)
	})
}

// mayBecome reports whether a copy of upstream's file could have our file's name.
// What a build makes from a template, as config.h from config.h.in, is no copy.
func mayBecome(theirs, ours string) bool {
	theirName, ourName := path.Base(theirs), path.Base(ours)
	switch {
	case strings.EqualFold(theirName, ourName):
		return true
	case isChore(theirs), isChore(ours):
		return IsPaperwork(theirs) && IsPaperwork(ours) && stemOf(theirs) == stemOf(ours)
	case isSampleOf(theirs, ours), isScriptOf(theirName, ourName), isScriptOf(ourName, theirName):
		return true
	case IsCode(ours):
		return languageOf(theirs) == languageOf(ours)
	}
	return path.Ext(theirName) == path.Ext(ourName)
}

// isScriptOf reports whether a name is a command's with the extension of a script.
func isScriptOf(name, command string) bool {
	extension, hasName := strings.CutPrefix(name, command)
	return hasName && slices.Contains([]string{".sh", ".bash", ".py", ".pl", ".rb", ".js", ".lua"}, extension)
}

// isSampleOf reports whether upstream's file is meant to be copied to our file's name, as config.h.dist is to config.h.
func isSampleOf(theirs, ours string) bool {
	suffix, hasName := strings.CutPrefix(path.Base(theirs), path.Base(ours))
	return hasName && slices.Contains([]string{".dist", ".generic", ".prebuilt", ".default", ".sample", ".example"}, suffix)
}

// haveRelatedNames reports whether one stem is the other, but for a prefix or a suffix.
func haveRelatedNames(a, b string) bool {
	const shortest = 3
	short, long := stemOf(a), stemOf(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	hasAffix := strings.HasPrefix(long, short) || strings.HasSuffix(long, short)
	return short == long || (hasAffix && len(short) >= shortest)
}
