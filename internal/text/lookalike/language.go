package lookalike

import (
	"path"
	"strings"
)

// language is a comment syntax.
type language struct {
	line        []string // markers of comments that end with the line
	open, close string   // markers of a block comment
	nests       bool
	// code holds openings that look like comments and are not, or that start a
	// form whose end this package cannot find.
	code []string
	// hazards may end a comment early, or turn it into something else.
	hazards []string
}

var (
	slashes = []string{"//"}
	hash    = []string{"#"}
	dashes  = []string{"--"}

	cLike      = &language{line: slashes, open: "/*", close: "*/", hazards: []string{"??/"}}
	golang     = &language{line: slashes, open: "/*", close: "*/"}
	javaScript = &language{line: slashes, open: "/*", close: "*/"}
	java       = &language{line: slashes, open: "/*", close: "*/", hazards: []string{`\u`}}
	nestingC   = &language{line: slashes, open: "/*", close: "*/", nests: true, code: []string{"//>"}, hazards: []string{`\u`}}
	rust       = &language{line: slashes, open: "/*", close: "*/", nests: true, code: []string{"//!", "/*!"}}
	zig        = &language{line: slashes}
	css        = &language{open: "/*", close: "*/"}
	php        = &language{line: []string{"//", "#"}, open: "/*", close: "*/", code: []string{"#["}, hazards: []string{"?>"}}
	hcl        = &language{line: []string{"//", "#"}, open: "/*", close: "*/"}
	script     = &language{line: hash}
	dockerfile = &language{line: hash}
	cmake      = &language{line: hash, open: "#[[", close: "]]", code: []string{"#[="}}
	powerShell = &language{line: hash, open: "<#", close: "#>"}
	sql        = &language{line: dashes, open: "/*", close: "*/", code: []string{"/*!", "/*+", "/*M!"}, hazards: []string{"/*"}}
	lua        = &language{line: dashes, open: "--[[", close: "]]", code: []string{"--[=", "--!"}}
	haskell    = &language{line: dashes, open: "{-", close: "-}", nests: true}
	ada        = &language{line: dashes}
	markup     = &language{open: "<!--", close: "-->", code: []string{"<!-->", "<!--->", "<!--[", "<!--#"}, hazards: []string{"--!>"}}
	markdown   = &language{open: markup.open, close: markup.close, code: markup.code, hazards: markup.hazards}
	lisp       = &language{line: []string{";"}, code: []string{";;;###"}}
	ini        = &language{line: []string{";", "#"}}
	percent    = &language{line: []string{"%"}, code: []string{"%!", "%&", "%%!", "% !"}}
	plain      = &language{}
	unknown    = &language{line: []string{"//", "#"}, open: "/*", close: "*/", code: []string{"/*!"}, hazards: []string{"/*", "??/", "?>", `\u`}}
)

func languageOf(file string, text []byte) *language {
	name := strings.ToLower(path.Base(file))
	name = strings.TrimSuffix(name, ".in") // config.h.in is C
	if lang := languageOfExtension(path.Ext(name)); lang != nil {
		return lang
	}
	stem, _, _ := strings.Cut(name, ".")
	switch {
	case name == "cmakelists.txt":
		return cmake
	case stem == "dockerfile", stem == "containerfile":
		return dockerfile
	case stem == "makefile", stem == "gnumakefile", strings.HasSuffix(name, "ignore"):
		return script
	}
	switch name {
	case "build", "workspace", "gemfile", "rakefile", "kconfig", "kbuild", "codeowners", "meson.build", "requirements.txt":
		return script
	}
	return languageOfShebang(text)
}

func languageOfShebang(text []byte) *language {
	line, _ := cutLine(text)
	switch {
	case !startsWith(line, "#!"):
		return unknown
	case contains(line, "node", "deno"):
		return javaScript
	case contains(line, "php"):
		return php
	case contains(line, "sh", "python", "perl", "ruby", "awk", "make"):
		return script
	}
	return unknown
}

func languageOfExtension(extension string) *language {
	switch extension {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".m", ".mm",
		".cu", ".cuh", ".cl", ".metal", ".glsl", ".hlsl", ".comp", ".vert", ".frag", ".s", ".cs", ".proto", ".sol",
		".y", ".rc", ".dts", ".dtsi", ".scss", ".less", ".jsonc", ".json5":
		return cLike
	case ".go":
		return golang
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return javaScript
	case ".java", ".groovy", ".gradle":
		return java
	case ".kt", ".kts", ".scala", ".swift", ".dart", ".wgsl":
		return nestingC
	case ".rs":
		return rust
	case ".zig":
		return zig
	case ".css":
		return css
	case ".php", ".phtml":
		return php
	case ".tf", ".tfvars", ".tofu", ".hcl":
		return hcl
	case ".sh", ".bash", ".zsh", ".ksh", ".fish", ".py", ".pyi", ".pyx", ".rb", ".rake", ".gemspec", ".pl", ".pm", ".r",
		".ex", ".exs", ".tcl", ".awk", ".mk", ".mak", ".am", ".ac", ".bzl", ".bazel", ".gn", ".gni", ".yaml", ".yml",
		".toml", ".properties", ".graphql", ".gitattributes":
		return script
	case ".dockerfile":
		return dockerfile
	case ".cmake":
		return cmake
	case ".ps1", ".psm1", ".psd1":
		return powerShell
	case ".sql":
		return sql
	case ".lua":
		return lua
	case ".hs", ".elm", ".purs":
		return haskell
	case ".adb", ".ads", ".vhd", ".vhdl":
		return ada
	case ".xml", ".xsd", ".xsl", ".xslt", ".xlf", ".svg", ".plist", ".csproj", ".html", ".htm", ".xhtml", ".vue", ".svelte":
		return markup
	case ".md", ".markdown", ".mdx":
		return markdown
	case ".lisp", ".el", ".scm", ".rkt", ".clj", ".cljs", ".cljc", ".asm", ".nasm", ".ll":
		return lisp
	case ".ini", ".cfg", ".editorconfig":
		return ini
	case ".erl", ".hrl", ".tex", ".sty":
		return percent
	case ".json", ".csv", ".tsv", ".golden":
		return plain
	}
	return nil
}
