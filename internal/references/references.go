// Package references reads which other files a text includes, imports or lists, and which names it defines.
// Start with [In], and find the files with [Tree.Resolve].
//
// It goes by patterns, and runs no preprocessor or build tool. So it also sees what a condition
// leaves out, and misses a name that is put together at run time. It touches no disk.
package references

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// How is the way in which a text names another file.
type How int

// The ways.
const (
	Includes How = iota + 1
	Imports
	Lists // As a build file does.
)

// Reference is one mention of another file.
type Reference struct {
	How How
	// Names are the paths that it can stand for, the likeliest first.
	Names  []string
	lookup lookup
}

// lookup says where a reference's names start.
type lookup int

const (
	beside         lookup = iota // In the text's own directory.
	searchPath                   // There, or else in any directory.
	outsidePackage               // In a directory above the text that is no Python package.
	atRoot
	packageSuffix // The name ends in a directory of the tree, and stands for its Go files.
	embedded      // Beside the text, as a pattern of files or directories.
)

// Key is equal for the same mention in two versions of a text.
func (r Reference) Key() string { return r.Names[0] }

// In returns the references of a text, whose path selects the language.
func In(file string, text []byte) []Reference {
	if read := readerFor(file); read != nil {
		return read(file, string(text))
	}
	return nil
}

// CanRead reports whether [In] knows a file's language.
func CanRead(file string) bool { return readerFor(file) != nil }

// Language returns a name that is the same for files between which code can move, such as x.c and x.hpp.
// It is "" for what is not known to be code.
func Language(file string) string { return languages[strings.ToLower(path.Ext(file))] }

var languages = byExtension(map[string]string{
	"c":          ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .def .m .mm .cu .cuh .cl .metal .glsl .comp .s .asm .y .l .rc",
	"python":     ".py .pyi .pyx .pxd",
	"javascript": ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte",
	"style":      ".css .scss .sass .less",
	"go":         ".go",
	"rust":       ".rs",
	"zig":        ".zig",
	"lua":        ".lua",
	"ruby":       ".rb",
	"perl":       ".pl .pm",
	"php":        ".php",
	"shell":      ".sh .bash .zsh",
	"proto":      ".proto",
	"autoconf":   ".m4 .ac",
	"classes":    ".java .kt .scala .cs .swift", // These need no import for a neighbour.
})

func byExtension(extensions map[string]string) map[string]string {
	table := map[string]string{}
	for language, list := range extensions {
		for extension := range strings.FieldsSeq(list) {
			table[extension] = language
		}
	}
	return table
}

type reader func(file, text string) []Reference

func readerFor(file string) reader {
	if isBuildFile().MatchString(path.Base(file)) {
		return readList
	}
	switch language := Language(strings.TrimSuffix(file, ".in")); {
	case language == "python":
		return readPython
	case language == "go":
		return readGo
	case statements[language] != nil:
		return func(file, text string) []Reference { return readStatements(statements[language], file, text) }
	}
	return nil
}

// pattern compiles on first use, so that no other command pays for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// statement is a way to name a file within one line.
type statement struct {
	word    string                // Each such line has it, which spares the others the pattern.
	pattern func() *regexp.Regexp // Its first group is the name.
	how     How
	lookup  lookup
	// forms are the paths that the name can stand for, with * in its place. STEM is the text's own name, without its extension.
	forms     string
	separator string // What stands for / in the name, if anything does.
}

const scriptForms = "* *.ts *.tsx *.js *.jsx *.mjs *.cjs *.json *.d.ts */index.ts */index.tsx */index.js"

var statements = map[string][]statement{
	"c": {
		{"include", pattern(`^\s*(?:[#%]\s*|\.)include(?:_next)?\s*["<]([^">]+)[">]`), Includes, searchPath, "* *.in *.cmake *.cmake.in", ""},
		{"import", pattern(`^\s*#\s*import\s*["<]([^">]+)[">]`), Includes, searchPath, "*", ""},
	},
	"javascript": {
		{"from", pattern(`\bfrom\s*["'](\.[^"']*?)(?:\.js)?["']`), Imports, beside, scriptForms, ""},
		{"import", pattern(`\bimport\s*\(?\s*["'](\.[^"']*?)(?:\.js)?["']`), Imports, beside, scriptForms, ""},
		{"import.meta", pattern(`\bnew URL\(\s*["'](\.[^"']*)["'],\s*import\.meta`), Includes, beside, "*", ""},
		{"require", pattern(`\brequire\s*\(\s*["'](\.[^"']*?)(?:\.js)?["']`), Imports, beside, scriptForms, ""},
	},
	"style": {{"@", pattern(`@(?:import|use|forward)\s+(?:url\()?["']([^"':]+)["']`), Imports, beside, "* *.scss _*.scss *.less *.css", ""}},
	"rust": {
		{"mod", pattern(`^\s*(?:pub(?:\([^)]*\))?\s+)?mod\s+(\w+)\s*;`), Imports, beside, "STEM/*.rs STEM/*/mod.rs *.rs */mod.rs", ""},
		{"include", pattern(`\binclude(?:_str|_bytes)?!\s*\(\s*"([^"]+)"`), Includes, beside, "*", ""},
		{"path", pattern(`#\[path\s*=\s*"([^"]+)"`), Imports, beside, "*", ""},
	},
	"zig": {{"@", pattern(`@(?:import|embedFile)\("([^"]+)"`), Imports, beside, "*", ""}},
	"lua": {
		{"require", pattern(`\brequire\s*\(?\s*["']([\w./-]+)["']`), Imports, searchPath, "*.lua */init.lua", "."},
		// A module finds its neighbours by its own name, as in require(... .. ".util").
		{"require", pattern(`\brequire\s*\(.*\.\.\s*["'][./]?(\w[\w./-]*)["']\s*\)`), Imports, searchPath, "*.lua */init.lua", "."},
	},
	"ruby": {
		{"require_relative", pattern(`\brequire_relative\s*\(?["']([^"']+)["']`), Imports, beside, "*.rb *", ""},
		{"require", pattern(`\brequire\s*\(?["']([^"']+)["']`), Imports, searchPath, "*.rb", ""},
		{"autoload", pattern(`\bautoload\s*\(?:\w+,\s*["']([^"']+)["']`), Imports, searchPath, "*.rb", ""},
	},
	"perl":    {{"", pattern(`^\s*(?:use|require)\s+([A-Z][\w:]*)`), Imports, searchPath, "*.pm", "::"}},
	"php":     {{".php", pattern(`\b(?:require|include)(?:_once)?\b[^"']*["']/?([^"']+\.php)["']`), Includes, searchPath, "*", ""}},
	"shell":   {{"", pattern(`^\s*(?:source|\.)\s+(?:.*[)}"]/|"?\$\w+/|["']?)([\w./-]+)`), Includes, searchPath, "*", ""}},
	"proto":   {{"import", pattern(`^\s*import\s+(?:public\s+|weak\s+)?"([^"]+)"`), Imports, searchPath, "*", ""}},
	"classes": {{"import", pattern(`^\s*import\s+(\w+(?:\.\w+)+)`), Imports, searchPath, "*.java *.kt *.scala", "."}},
}

func readStatements(known []statement, file, text string) (found []Reference) {
	stem, isInComment := stemOf(file), false
	hasBlockComments := slices.Contains([]string{"c", "javascript"}, Language(file))
	for line := range strings.Lines(text) {
		// A manual in a comment shows how to include things. Only a comment that opens its line counts, since a string or a glob may hold those signs too.
		if isInComment || (hasBlockComments && strings.HasPrefix(strings.TrimSpace(line), "/*")) {
			var isClosed bool
			_, line, isClosed = strings.Cut(line, "*/")
			isInComment = !isClosed
		}
		for i := range known {
			s := &known[i]
			if !strings.Contains(line, s.word) {
				continue
			}
			for _, match := range s.pattern().FindAllStringSubmatch(line, -1) {
				found = append(found, s.reference(stem, match[1]))
			}
		}
	}
	return found
}

func (s *statement) reference(stem, name string) Reference {
	if s.separator != "" {
		name = strings.ReplaceAll(name, s.separator, "/")
	}
	r := Reference{How: s.how, lookup: s.lookup}
	for form := range strings.FieldsSeq(s.forms) {
		before, after, _ := strings.Cut(form, "*")
		if before == "_" { // A partial's mark goes before its last name.
			r.Names = append(r.Names, path.Join(path.Dir(name), "_"+path.Base(name)+after))
			continue
		}
		r.Names = append(r.Names, strings.Replace(before, "STEM", stem, 1)+name+after)
	}
	return r
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

const pythonPackage = "__init__.py"

var (
	pythonImport = pattern(`^\s*(?:(?:try|else|except[^:\n]*):[ \t]*)?(?:from\s+(\.*)([\w.]*)\s+)?c?import\b\s*(\([^)]*\)|(?:\\\r?\n|[^\n#;])*)`)
	hashComment  = pattern(`(?m)(^|\s)#.*`)
)

// readPython takes each imported name for a module, since only the tree can tell. A module also needs its package.
func readPython(file, text string) []Reference {
	directory := path.Dir(file)
	if path.Base(file) == pythonPackage {
		directory = path.Dir(directory)
	}
	found := []Reference{{Imports, []string{path.Join(directory, pythonPackage)}, atRoot}}
	rest := text
	for line := range strings.Lines(text) {
		if strings.Contains(line, "import") {
			found = append(found, pythonModules(pythonImport().FindStringSubmatch(rest))...)
		}
		rest = rest[len(line):]
	}
	return found
}

func pythonModules(match []string) (found []Reference) {
	if match == nil {
		return nil
	}
	dots, from := len(match[1]), match[2]
	add := func(module string) {
		name, start := strings.ReplaceAll(module, ".", "/"), outsidePackage
		if dots > 0 {
			name, start = path.Join(strings.Repeat("../", dots-1), name), beside
		}
		found = append(found, Reference{Imports, []string{name + ".py", name + "/" + pythonPackage, name + ".pyx", name + ".pxd"}, start})
	}
	if from != "" {
		add(from)
		from += "."
	}
	names := strings.NewReplacer("(", " ", ")", " ", `\`, " ").Replace(hashComment().ReplaceAllString(match[3], ""))
	for item := range strings.SplitSeq(names, ",") {
		if words := strings.Fields(item); len(words) > 0 && words[0] != "*" {
			add(from + words[0])
		}
	}
	return found
}

var (
	goImports = pattern(`(?m)^import\s*(\([^)]*\)|.*)`)
	goPackage = pattern(`"([^"/]+\.[^"/]+/[^"]+)"`) // The standard library has no dot in its first name.
	goEmbed   = pattern(`(?m)^//go:embed (.*)`)
)

func readGo(_, text string) (found []Reference) {
	for _, block := range goImports().FindAllString(text, -1) {
		for _, match := range goPackage().FindAllStringSubmatch(block, -1) {
			found = append(found, Reference{Imports, match[1:], packageSuffix})
		}
	}
	if !strings.Contains(text, "//go:embed ") {
		return found // The pattern is slow to say so.
	}
	for _, match := range goEmbed().FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsSeq(match[1]) {
			found = append(found, Reference{Includes, []string{strings.TrimPrefix(strings.Trim(name, `"`), "all:")}, embedded})
		}
	}
	return found
}

var (
	isBuildFile = pattern(`(?i)^(cmakelists\.txt|(gnu)?makefile([.-].*)?|kbuild|meson\.build|build(\.bazel)?|buck|sconscript|sconstruct|` +
		`configure\.(ac|in)|sources|package\.json|cargo\.toml|.*\.(cmake|am|mk|mak|gn|gni|gyp|gypi|bzl|pro|pri|vcxproj|gemspec|rockspec))$`)
	variable     = pattern(`\$[({][^(){}]*[)}]/?|@\w+@/?`)
	listedPath   = pattern(`[\w./+-]*\w\.[A-Za-z][\w+]*`)
	subdirectory = pattern(`(?i)\b(?:add_subdirectory|subdir)\s*\(\s*["']?([\w./-]+)`)
	cmakeModule  = pattern(`(?i)\binclude\s*\(\s*(\w+)\s*\)`)
)

// readList takes each word that looks like a file's name. An object file stands for its source, and an output for its template.
func readList(_, text string) (found []Reference) {
	text = variable().ReplaceAllString(hashComment().ReplaceAllString(text, "$1"), "")
	text = strings.ReplaceAll(text, `\`, "/")
	for _, name := range listedPath().FindAllString(text, -1) {
		name = strings.TrimLeft(name, "/")
		names := []string{name, name + ".in"}
		if extension := path.Ext(name); extension == ".o" || extension == ".lo" || extension == ".obj" {
			stem := strings.TrimSuffix(name, extension)
			names = []string{stem + ".c", stem + ".cc", stem + ".cpp", stem + ".S"}
		}
		found = append(found, Reference{Lists, names, searchPath})
	}
	for _, match := range subdirectory().FindAllStringSubmatch(text, -1) {
		found = append(found, Reference{Lists, []string{match[1] + "/CMakeLists.txt", match[1] + "/meson.build"}, beside})
	}
	for _, match := range cmakeModule().FindAllStringSubmatch(text, -1) {
		found = append(found, Reference{Includes, []string{match[1] + ".cmake"}, searchPath})
	}
	return found
}
