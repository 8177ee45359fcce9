package transform

import (
	"bytes"
	"strings"
	"testing"
)

// In each, | marks where the header belongs.
var headerPlaces = []string{
	"|",
	"|int a;\n",
	"|#![no_std]\n",
	"|\n#!/bin/sh\n",
	"\xef\xbb\xbf|int a;\n",
	"#!/bin/sh\n|",
	"#!/bin/sh\n|echo\n",
	"#!/bin/sh\r\n|echo\r\n",
	"\xef\xbb\xbf#!/bin/sh\n|echo\n",
	"<?xml version=\"1.0\"?>\n|<a/>\n",
	"\xef\xbb\xbf<?xml version=\"1.0\"?> \r\n|<a/>",
	"<?xml\n version=\"1.0\"\n?>\n|<a/>\n",
	"<?xml version=\"1.0\"?>|<a>\n</a>\n",
	"<?xml version=\"1.0\"?>|",
	"|<?xml-stylesheet href=\"a\"?>\n",
	"|<?xml version",
	"<?php\n|echo 1;\n",
	"#!/usr/bin/php\n<?php\r\n|echo 1;\r\n",
	"<?php |/* a\n */\n",
	"|<?phpinfo\n",
	"# -*- coding: latin-1 -*-\n|a = 1\n",
	"#!/usr/bin/python\n# vim: fileencoding=latin-1\n|a = 1\n",
	"# Title\n# coding: latin-1\n|a = 1\n",
	"|a = 1\n# coding: latin-1\n",
	"#!/usr/bin/python\n|\n# coding: latin-1\n",
}

func TestAHeaderLandsBelowWhatMustComeFirst(t *testing.T) {
	const text = "# A copy.\n"
	step, _ := Header(text)
	for _, marked := range headerPlaces {
		before, want := strings.Replace(marked, "|", "", 1), strings.Replace(marked, "|", text, 1)
		if got := step.Apply([]byte(before)); string(got) != want {
			t.Errorf("%q: got %q", marked, got)
		}
		if got, ok := step.Undo([]byte(want)); !ok || string(got) != before {
			t.Errorf("%q: undone to %q, %v", marked, got, ok)
		}
		if _, ok := step.Undo([]byte(before + "\n\n\n" + text)); ok {
			t.Errorf("%q: undid a text that is not at the top", marked)
		}
	}
}

func TestAHeaderDoesNotJoinAnUnfinishedLine(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		step, _ := Header("# A copy." + newline)
		for _, line := range []string{"#!/bin/sh", "<?php", "# coding: latin-1"} {
			if got := step.Apply([]byte(line)); string(got) != line+newline+"# A copy."+newline {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestAHeaderNeedsTextAndKeepsItsWording(t *testing.T) {
	if _, err := Header(""); err == nil {
		t.Error("an empty header was accepted")
	}
	if step, _ := Header("# é\n"); step.String() != `header "# \u00e9\n"` {
		t.Errorf("got %s", step)
	}
}

func TestWhatMustComeFirst(t *testing.T) {
	for content, want := range map[string]string{
		"#!/bin/sh": "#!", "\xef\xbb\xbfa": "\xef\xbb\xbf", `<?xml version="1.0"?><a/>`: "<?xml",
		"": "", "a\n#!/bin/sh\n": "", "#![no_std]\n": "", `<?xml-stylesheet href="a"?>`: "",
	} {
		if got := FirstBytes([]byte(content)); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

// FuzzHeaderCanBeUndone allows another original, as long as it gives the same result.
func FuzzHeaderCanBeUndone(f *testing.F) {
	for _, marked := range headerPlaces {
		for _, text := range []string{"# coding: utf-8\n", "#!/bin/sh\n", "\n", "<?php\n", "a"} {
			f.Add(text, []byte(strings.Replace(marked, "|", "", 1)))
		}
	}
	f.Fuzz(func(t *testing.T, text string, content []byte) {
		step, err := Header(text)
		if err != nil {
			return
		}
		applied := step.Apply(content)
		if undone, ok := step.Undo(applied); !ok || !bytes.Equal(step.Apply(undone), applied) {
			t.Errorf("%q became %q, and then %q, %v", content, applied, undone, ok)
		}
	})
}
