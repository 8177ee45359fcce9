package balance_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/transform"
)

func blob(path, text string) object.Blob {
	if text == "-" {
		return object.Blob{}
	}
	return object.Blob{Path: path}.With(object.Regular, []byte(strings.ReplaceAll(text, "|", "\n")+"\n"))
}

func rule(t *testing.T, old, with string) []transform.Rule {
	t.Helper()
	step, err := transform.Regex(old, with)
	if err != nil {
		t.Fatal(err)
	}
	return []transform.Rule{{Step: step}}
}

func check(t *testing.T, scope balance.Scope) (kinds []balance.Kind) {
	t.Helper()
	found, err := balance.Check(scope)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range found {
		kinds = append(kinds, finding.Kind)
	}
	return kinds
}

func TestWhatARuleDoesToAMirror(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		regex, with, old, now string
		elsewhere             string // Another old file of upstream's.
		want                  balance.Kind
	}{
		"it goes on matching":          {`foo\(`, "our_foo(", "a|foo(x, y);|b", "a|foo(x, z);|b", "", 0},
		"upstream drops the name":      {`foo\(`, "our_foo(", "a|foo(x, y);|b", "a|bar(x, y);|b", "", 0},
		"upstream deletes the line":    {`report\(all\);`, "/* off */", "a|report(all);|b", "a|b", "", 0},
		"a notice is reworded":         {`2020 Core. Write to core`, "2020 Core. By Acme", "// 2020 Core. Write to core|a", "// 2021 Core. Write to core|a", "", balance.RuleStopped},
		"a deleted call is reworded":   {`send\(user, host\);\n`, "", "a|send(user, host);|b", "a|send(user, host, id);|b", "", balance.RuleStopped},
		"an added argument is lost":    {`open\(path, flags\)`, "open(path, flags, mode)", "a|open(path, flags);", "a|open(name, flags);", "", balance.RuleStopped},
		"a setting gets another value": {`TELEMETRY 1`, "TELEMETRY 0", "#define TELEMETRY 1|b", "#define TELEMETRY true|b", "", balance.RuleStopped},
		"its line is wrapped":          {`= xmalloc\(`, "= ours(", "p = xmalloc(size, flags, zone);", "p =|xmalloc(|size, flags, zone);", "", balance.RuleStopped},
		"its line is moved and spaced": {`LEVEL 1`, "LEVEL 0", "#define LEVEL 1|a|b", "a|b|#define LEVEL  1", "", balance.RuleStopped},
		"another file is included":     {`"core.h"`, `"lib/core.h"`, `#include "core.h"|b`, `#include "util.h"|b`, "", 0},
		"an added line has no anchor":  {`(#include <a.h>\n)`, "${1}#include <ours.h>\n", "#include <a.h>|b", "#include <b.h>|b", "", balance.Lost},
		"it undoes a fix":              {`copy_checked`, "copy_raw", "a|copy_raw(x);|b", "a|copy_checked(x);|b", "copy_checked(y);", balance.Undone},
		"it wakes up and cuts a guard": {`if \(n > MAX\) fail\(\);\n`, "", "a|b", "a|if (n > MAX) fail();|b", "", balance.RuleWoke},
		"it deletes one more line":     {`DEBUG\(.*\n`, "", "a|b", "a|DEBUG(new);|b", "DEBUG(old);", balance.Swallowed},
		"it wakes up and renames":      {`foo\(`, "our_foo(", "a|b", "a|foo(x);|b", "", 0},
	} {
		rules := rule(t, c.regex, c.with)
		old, now := blob("a.c", c.old), blob("a.c", c.now)
		image := func(b object.Blob) object.Blob { return b.With(b.Mode, rules[0].Apply(b.Content)) }
		got := check(t, balance.Scope{
			Files:       []balance.File{{Path: "a.c", Upstream: balance.Change{Before: old, After: now}, Ours: balance.Change{Before: image(old), After: image(now)}}},
			Rules:       func(string) []transform.Rule { return rules },
			Transformed: func() []object.Blob { return []object.Blob{old, blob("b.c", c.elsewhere)} },
		})
		if want := slices.DeleteFunc([]balance.Kind{c.want}, func(k balance.Kind) bool { return k == 0 }); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func file(path, old, now, ours, result string) balance.File {
	return balance.File{Path: path, Upstream: balance.Change{Before: blob(path, old), After: blob(path, now)}, Ours: balance.Change{Before: blob(path, ours), After: blob(path, result)}}
}

func TestEachExceptionNeedsItsCause(t *testing.T) {
	t.Parallel()
	commit := []balance.Change{{Before: blob("a.c", "a|b"), After: blob("a.c", "a|feature|b")}}
	reverted, declined := file("a.c", "a|b", "a|b", "a|feature|b", "a|b"), file("a.c", "a|b", "a|feature|b", "a|b", "a|b")
	picked, refused := reverted, declined
	picked.Picked, refused.Declined = commit, commit
	source := file("a.c", "a|post_to_vendor();", "a", "a", "a")
	unexplained := func(old, ours string) []balance.File {
		f := file("a.c", old, old, ours, old)
		f.Unexplained = true
		return []balance.File{f}
	}
	waiting := file("b.c", "b", "b|post_to_vendor();", "b", "b")
	waiting.Waits, waiting.ByHand = true, true
	common := "a|#include <stdlib.h>|return NULL;"
	executable := file("a.c", "a", "b", "a", "b")
	executable.Ours.Before.Mode = object.Executable
	for name, c := range map[string]struct {
		files []balance.File
		want  []balance.Kind
	}{
		"our line goes":               {[]balance.File{reverted}, []balance.Kind{balance.Lost}},
		"it was a picked commit's":    {[]balance.File{picked}, nil},
		"their line is missed":        {[]balance.File{declined}, []balance.Kind{balance.Missed}},
		"it was a declined commit's":  {[]balance.File{refused}, nil},
		"we omit the file":            {[]balance.File{file("a.c", "a", "b", "-", "-")}, nil},
		"upstream takes our deletion": {[]balance.File{source}, nil},
		"it moves the code":           {[]balance.File{source, file("b.c", "b", "b|post_to_vendor();", "b", "b|post_to_vendor();")}, []balance.Kind{balance.Moved}},
		"another copy has that line too": {[]balance.File{source, file("b.c", "b", "b|post_to_vendor();", "b", "b|post_to_vendor();"),
			file("c.c", "post_to_vendor();", "post_to_vendor();|c", "post_to_vendor();", "post_to_vendor();|c")}, nil},
		"it moves it into a new file":     {[]balance.File{source, file("b.c", "-", "post_to_vendor();", "-", "post_to_vendor();")}, []balance.Kind{balance.Moved}},
		"it moves it into one we omit":    {[]balance.File{source, file("b.c", "b", "b|post_to_vendor();", "-", "-")}, nil},
		"it moves it into one that waits": {[]balance.File{source, waiting}, []balance.Kind{balance.Moved}},
		"the lines are anybody's":         {[]balance.File{file("a.c", common, "a", "a", "a"), file("b.c", "-", common, "-", common)}, nil},
		"our second instance goes":        {unexplained("lock|a|b", "lock|a|lock|b"), []balance.Kind{balance.Lost}},
		"their second instance returns":   {unexplained("free|a|free", "free|a"), []balance.Kind{balance.Restored}},
		"our order goes":                  {unexplained("a|b|c", "b|c|a"), []balance.Kind{balance.Lost}},
		"our mode goes":                   {[]balance.File{executable}, []balance.Kind{balance.Lost}},
		"our binary file is overwritten":  {[]balance.File{file("logo", "\x001", "\x002", "\x003", "\x002")}, []balance.Kind{balance.Lost}},
		"their binary file is missed":     {[]balance.File{file("logo", "\x001", "\x002", "\x001", "\x001")}, []balance.Kind{balance.Missed}},
	} {
		if got := check(t, balance.Scope{Files: c.files, Rules: func(string) []transform.Rule { return nil }}); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAPlainCopyIsNotRead(t *testing.T) {
	t.Parallel()
	plain := file("a.c", "a", "b", "a", "b")
	for _, version := range []*object.Blob{&plain.Upstream.Before, &plain.Upstream.After, &plain.Ours.Before, &plain.Ours.After} {
		*version = object.Snapshot{Store: unreadable{}}.BlobOf("a.c", version.File)
	}
	if got := check(t, balance.Scope{Files: []balance.File{plain, file("b.c", "a", "a|b", "a|ours", "a|b|ours")}, Rules: func(string) []transform.Rule { return nil }}); got != nil {
		t.Errorf("got %v", got)
	}
}

type unreadable struct{ object.Store }

func (unreadable) Blob(object.ID, int64) ([]byte, error) { return nil, errors.New("it was read") }
