package lookalike

import (
	"strings"
	"testing"
)

// In each text, · is a space, ¬ a carriage return and ¶ a line feed that only one side has.
func TestWhitespaceIsHarmlessOnlyWhereItMeansNothing(t *testing.T) {
	for _, c := range []struct {
		path, text string
		harmless   bool
	}{
		{"a.c", "int a;·\nint b;¬\nint c;¶", true},
		{"a.c", "#define A \\¬\n  1¬\n", true},
		{"a.c", "#define A \\·\n  1\n", false},
		{"a.c", "#define A \\¶", false},
		{"a.c", "#define A \\ \n  1·\n", true},
		{"Dockerfile", "RUN a \\¬\n  b\n", false},
		{"a.ps1", "a `·\n  b\n", false},
		{"a.ps1", "a `¬\n  b·\n", true},
		{"a.bat", "a ^·\n  b\n", false},
		{"a.md", "hard··\nbreak¬\n", true},

		{"run", "#!/usr/bin/python¬\na\n", false},
		{"run", "#!/usr/bin/env python·\na\n", false},
		{"run", "#!/usr/bin/python\na·¬\n", true},
		{"run", "#!/bin/sh\ncd a¬\n", false},
		{"a.sh", "cd a¬\n", false},
		{"a.sh", "cd a·\ncd b¶", true},
		{"a.rs", "#![no_std]·¬\n", true},
		{"Makefile", "DIR = a·\n", false},
		{"Makefile.in", "all:¬\n", false},
		{"a.mk", "# a = b·\nall:·\n", true},

		{"a.patch", "Subject: a·\n", false},
		{"A.DIFF", "a¶", false},
		{"a.patch", "the same\n", true},
		{"fix", "--- a\n+++ b\n@@ -1,2 +1,2 @@\n·\n-a\n+b\n", false},
		{"fix.txt", "***************¬\n*** 1 ****¬\n", false},
		{"a.txt", "***************\nTitle·\n", true},
		{"a.golden", "a¶", false},
		{"a.tsv", "a\tb·\n", false},
		{"a.csv", "a,b¬\n", true},
		{"a.properties", "a=b·\n", false},

		{"a.py", "a = '''\nb·\n'''\n", false},
		{"a.py", "a = '''¬\nb¬\n'''·\nc = 1 << 2·\nd·\n", true},
		{"a.go", "a := `·\n`\n", false},
		{"a.go", "a := `b`·\n", true},
		{"a.cc", "a = R\"(\nb·\n)\";\n", false},
		{"a.sh", "cat <<-'END'\nb·\nEND\n", false},
		{"a.sh", "cat <<END\nb\nEND·\n", false},
		{"a.sh", "cat <<END·\nb\nEND\nc·\n", true},
		{"a.yml", "a: |-\n  b\n\n  c·\n", false},
		{"a.yml", "a: |·\n  b\nc: d·\n", true},
	} {
		with := []byte(strings.NewReplacer("·", " ", "¬", "\r", "¶", "\n").Replace(c.text))
		without := []byte(strings.NewReplacer("·", "", "¬", "", "¶", "").Replace(c.text))
		if !WhitespaceOnly(with, without) {
			t.Errorf("%s %q differs by more than whitespace", c.path, c.text)
		}
		if HarmlessWhitespace(c.path, with, without) != c.harmless || HarmlessWhitespace(c.path, without, with) != c.harmless {
			t.Errorf("%s %q: want %v", c.path, c.text, c.harmless)
		}
	}
	if HarmlessWhitespace("a.c", []byte("a\n"), []byte("b\n")) {
		t.Error("a change of code is harmless")
	}
}
