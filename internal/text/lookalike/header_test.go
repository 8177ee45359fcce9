package lookalike

import (
	"bytes"
	"strings"
	"testing"
)

// In these cases, each § stands for the text in which two copies differ.
func twoCopies(template string) (a, b []byte) {
	return []byte(strings.ReplaceAll(template, "§", "One")), []byte(strings.ReplaceAll(template, "§", "Two"))
}

func TestHeaderComments(t *testing.T) {
	for _, c := range []struct{ path, template, body string }{
		{"a.c", "/* §\n * http://§ */\n\n// §\nint x; // y\n", "int x; // y\n"},
		{"a.c", "/* § */ /* § */ // §\n  x\n", "  x\n"},
		{"a.c", "/***\\\n * §\n\\***/\nx\n", "x\n"},
		{"a.c", "/* /* § */\nx */\n", "x */\n"},
		{"a.c", "// §", ""},
		{"A.H", "\xef\xbb\xbf// §\r\n\r\nx\r\n", "\xef\xbb\xbfx\r\n"},
		{"config.h.in", "/* § */\n# undef X\n", "# undef X\n"},
		{"a.go", "// §\n// SPDX-License-Identifier: §\n\n//go:build x\n\n// §\npackage a\n", "//go:build x\npackage a\n"},
		{"a.go", "// §\n\n// +build x\n\npackage a\n", "// +build x\n\npackage a\n"},
		{"a.rs", "/* /* § */ § */\n#![no_std]\n", "#![no_std]\n"},
		{"a.ts", "#!/usr/bin/env node\n/** @license § */\n// @ts-nocheck\n// §\nx\n", "#!/usr/bin/env node\n// @ts-nocheck\nx\n"},
		{"a.java", "/* §\n * @author § */\npackage a;\n", "package a;\n"},
		{"a.php", "<?php\n\n/*\n * (c) § <a@b>\n */\n# §\nnamespace A;\n", "<?php\nnamespace A;\n"},
		{"a.css", "/*! § */\na {}\n", "a {}\n"},
		{"a.py", "#!/bin/python\n# coding: utf-8\n# §\n#\nx\n", "#!/bin/python\n# coding: utf-8\nx\n"},
		{"a.rb", "# §\n# frozen_string_literal: true\n#Copyright §\nx\n", "# frozen_string_literal: true\nx\n"},
		{"bin/run", "#!/bin/sh\n### §\nx\n", "#!/bin/sh\nx\n"},
		{"a/Dockerfile.dev", "# syntax=a\n# §\nFROM a\n", "# syntax=a\nFROM a\n"},
		{"CMakeLists.txt", "#[[ §\n§ ]]\n## §\nx()\n", "x()\n"},
		{"Makefile", "## §\nall:\n", "all:\n"},
		{"a.yml", "# §\n---\n", "---\n"},
		{"a.tf", "# §\n// §\n/* § */\nx\n", "x\n"},
		{"a.sql", "-- §\n/* § */\nx\n", "x\n"},
		{"a.lua", "--[[ §\n§ ]]\n-- §\nx\n", "x\n"},
		{"a.hs", "{- {- § -} § -}\n{-# LANGUAGE A #-}\n-- §\nx\n", "{-# LANGUAGE A #-}\nx\n"},
		{"a.xml", "<?xml version=\"1.0\"?>\n<!-- §\n-->\n<a/>\n", "<?xml version=\"1.0\"?>\n<a/>\n"},
		{"a.md", "<!-- § -->\n# Title\n", "# Title\n"},
		{"a.el", ";;; §\n(x)\n", "(x)\n"},
		{"a.ini", "; §\n# §\n[x]\n", "[x]\n"},
		{"a.what", "# §\n#\n// §\n/* § */\nx\n", "x\n"},
	} {
		a, b := twoCopies(c.template)
		if got := Body(c.path, a); string(got) != c.body {
			t.Errorf("Body(%s, %q) = %q, want %q", c.path, a, got, c.body)
		}
		if !HeaderOnly(c.path, a, b) || !HeaderOnly(c.path, a, []byte(c.body)) {
			t.Errorf("%s: the header of %q is not recognised", c.path, a)
		}
	}
}

func TestCodeIsNeverAHeader(t *testing.T) {
	for path, templates := range map[string][]string{
		"a.c": {
			"#define §", "# define §", "# §", "x\n// §", "/* a */ §", "/* a\n*/ §", "/* §", "/*/ §", "/* § */\n\x00",
			"// a \\\n/*\n§\n// */", "// a \\ \r\n/*\n§\n// */", "// a ??/\n/*\n§\n// */", "/* *\\\n/ § /* */", "// a\r§",
		},
		"a.go": {
			"//go:build §", "// +build §\n", "//go:generate §", "//line §:1", "/*line §:1*/", "// +k8s:§",
			"package a\n// §\nimport \"C\"", "// #include <§>\nimport \"C\"",
		},
		"a.ts": {
			"/// <reference path=\"§\" />", "// @ts-§", "// @flow §", "/** @jsx § */", "/**\n * A\n * @jest-environment §\n */",
			"/* eslint § */", "// a\u2028§", "#!§", "//# sourceURL=§", "'use §'",
		},
		"a.java":     {`// \u000a §`, `/* \u002a/ § /* */`},
		"a.rs":       {"/* /* */ § ", "/* /* */\n// */ §", "#![§]", "//! §", "#![a]\n// §"},
		"a.php":      {"// §\n<?php", "<?php\n// ?> §", "<?php\n#[§]", "<?php §", "// §"},
		"a.css":      {"// §", "#§ {}"},
		"a.py":       {"#!§", "# -*- coding: § -*-", "# vim: set fileencoding=§", "# type: §", "# /// script\n# §\n# ///", "// §", "\"\"\"§\"\"\""},
		"a.rb":       {"# frozen_string_literal: §", "# Encoding: §", "# typed: §"},
		"a.sh":       {"#SBATCH §", "# shellcheck §", "/* § */"},
		"run":        {"#!/bin/sh\n//bin/§"},
		"Makefile":   {"# a \\\n§"},
		"Dockerfile": {"# syntax=§", "# ESCAPE = §"},
		".gitignore": {"/*\n!§*/"},
		"a.cmake":    {"#[[ a ]] §", "#[=[\n# ]=] §"},
		"a.sql":      {"/*!50000 § */", "/*+ § */", "-- +goose §", "-- name: §", "/* /* */\n-- */ §"},
		"a.lua":      {"--[[ a ]] §", "--[=[\n-- ]=] §"},
		"a.hs":       {"{-# LANGUAGE § #-}", "--> §"},
		"a.html":     {"<!--[if §]>a<![endif]-->", "<!--> § -->", "<!-- --!> § -->", "<!--#include § -->"},
		"a.xml":      {"<?xml version=\"§\"?>", "<?xml a?><a>\n<!-- § -->"},
		"a.md":       {"# §", "    <!-- § -->", "// §"},
		"a.el":       {";; -*- lexical-binding: § -*-"},
		"a.S":        {"# §", "; §"},
		"a.csv":      {"# §"},
		"a.what":     {"#§", "## §", "# define §", "#  if(§)", "# include <§>", "# 1 \"§\"", "# /**/ define §", "-- §", "//go:build §"},
	} {
		for _, template := range templates {
			if a, b := twoCopies(template + "\nrest\n"); HeaderOnly(path, a, b) {
				t.Errorf("%s: %q passes for a header", path, template)
			}
		}
	}
}

func TestAHeaderMayNotDisableADirective(t *testing.T) {
	for _, c := range []struct{ path, works, broken string }{
		{"a.sh", "#!/bin/sh\nx\n", "# A\n#!/bin/sh\nx\n"},
		{"a.sh", "#!/bin/sh\nx\n", "\n#!/bin/sh\nx\n"},
		{"a.sh", "#!/bin/sh\nx\n", "\xef\xbb\xbf#!/bin/sh\nx\n"},
		{"a.py", "# coding: latin-1\nx\n", "# A\n# B\n# coding: latin-1\nx\n"},
		{"Dockerfile", "# syntax=a\nx\n", "# A\n# syntax=a\nx\n"},
		{"a.yml", "#cloud-config\nx\n", "# A\n#cloud-config\nx\n"},
		{"a.go", "// +build a\n\npackage a\n", "// +build a\npackage a\n"},
		{"a.go", "// +build a\n\npackage a\n", "/* A */\n// +build a\n\npackage a\n"},
		{"a.go", "// +build a\n\npackage a\n", "// +build a\n/* A */\n\npackage a\n"},
		{"a.php", "<?php\nx\n", "\n<?php\nx\n"},
		{"a.xml", "<?xml a?>\n<a/>", "<!-- A -->\n<?xml a?>\n<a/>"},
		{"a.md", "---\na: b\n---\n", "<!-- A -->\n---\na: b\n---\n"},
		{"a.css", "@charset \"a\";\n", "/* A */\n@charset \"a\";\n"},
		{"a.py", "x\n", "# A\n x\n"},
	} {
		if HeaderOnly(c.path, []byte(c.works), []byte(c.broken)) {
			t.Errorf("%s: %q passes for %q", c.path, c.broken, c.works)
		}
	}
}

func FuzzBodyOnlyDropsWholeLines(f *testing.F) {
	f.Add("a.go", []byte("// a\n//go:build b\n\n/* c\n*/\npackage d"))
	f.Add("a.xml", []byte("\xef\xbb\xbf<?xml ?>\r\n<!-- a -->\n<b/>"))
	f.Add("a", []byte("#!a\n# b\n#\n/*"))
	f.Fuzz(func(t *testing.T, path string, content []byte) {
		original := bytes.Clone(content)
		body := Body(path, content)
		if !bytes.Equal(content, original) {
			t.Fatalf("the input became %q", content)
		}
		mark := []byte("\xef\xbb\xbf")
		rest := bytes.TrimPrefix(body, mark)
		for line := range bytes.Lines(bytes.TrimPrefix(content, mark)) {
			rest = bytes.TrimPrefix(rest, line)
		}
		if len(rest) > 0 {
			t.Fatalf("%q is not made of the lines of %q", body, content)
		}
	})
}
