package transform

import (
	"bytes"
	"strings"
	"sync"
	"testing"
)

func must(step Step, err error) Step {
	if err != nil {
		panic(err)
	}
	return step
}

func TestApply(t *testing.T) {
	for _, c := range []struct {
		step     Step
		in, want string
	}{
		{Step{}, "a", "a"},
		{must(Replace("a.", "$1")), "a.ab\xffa.", "$1ab\xff$1"},
		{must(Replace("a", "")), "bab", "bb"},
		{must(Prepend("// x\n")), "#!/bin/sh\n", "// x\n#!/bin/sh\n"},
		{must(Prepend("x")), "", "x"},
		{must(Words(map[string]string{"sds": "hisds"})), "sds sdsnew(x_sds, sds2, sdsé) sds.h\r\nsds", "hisds sdsnew(x_sds, sds2, sdsé) hisds.h\r\nhisds"},
		{must(Words(map[string]string{"a": "b", "b": "a"})), "\ufeffa(b, ab)", "\ufeffb(a, ab)"},
		{must(EOL("lf")), "a\r\nb\rc\nd", "a\nb\rc\nd"},
		{must(EOL("crlf")), "a\r\nb\rc\nd", "a\r\nb\rc\r\nd"},
		{must(Regex(`^a$`, "b")), "a\naa\na", "b\naa\nb"},
		{must(Regex(`\bsds(\w*)`, "hi_sds$1")), "sdsnew \xff xsds", "hi_sdsnew \xff xsds"},
		{must(Regex(`(?P<n>a)(b)`, "${2}x${n}$$1 $0 $")), "ab", "bxa$1 ab $"},
		{must(Regex(`^`, "> ")), "a\n\nb\n", "> a\n> \n> b\n"},
		{must(Regex(`^`, "> ")), "", ""},
		{must(Regex(`$`, ";")), "a\nb\n", "a;\nb;\n"},
		{must(Regex(`$`, ";")), "a\nb", "a;\nb;"},
		{must(Regex(`\z`, "end\n")), "a\n", "a\nend\n"},
		{must(Regex(`\Aa\n`, "")), "a\na\n", "a\n"},
	} {
		if got := c.step.Apply([]byte(c.in)); string(got) != c.want {
			t.Errorf("%v on %q: got %q, want %q", c.step, c.in, got, c.want)
		}
	}
}

func TestUndo(t *testing.T) {
	for _, c := range []struct {
		step     Step
		in, want string
		ok       bool
	}{
		{Step{}, "a", "a", true},
		{must(Replace("old", "new")), "new new", "old old", true},
		{must(Replace("old", "")), "a", "a", false},
		{must(Regex("a", "b")), "b", "b", false},
		{must(Words(map[string]string{"a": "b", "b": "a", "c": "z", "d": "z", "e": "z"})), "a b ab z", "b a ab z", true},
		{must(Prepend("x")), "xxa", "xa", true},
		{must(Prepend("x")), "ax", "ax", false},
		{must(EOL("lf")), "a\n", "a\r\n", true},
		{must(EOL("crlf")), "a\r\n", "a\n", true},
	} {
		if got, ok := c.step.Undo([]byte(c.in)); string(got) != c.want || ok != c.ok {
			t.Errorf("%v on %q: got %q, %v; want %q, %v", c.step, c.in, got, ok, c.want, c.ok)
		}
	}
}

func TestErrorsNameTheCure(t *testing.T) {
	failure := func(_ Step, err error) error { return err }
	for want, err := range map[string]error{
		"text to look for": failure(Replace("", "a")),
		"name to change":   failure(Words(nil)),
		`"a.b" is not one`: failure(Words(map[string]string{"a.b": "c"})),
		`"" is not one`:    failure(Words(map[string]string{"a": ""})),
		"text to add":      failure(Prepend("")),
		`"lf" or "crlf"`:   failure(EOL("LF")),
		"needs a pattern":  failure(Regex("", "a")),
		"`a(`":             failure(Regex("a(", "")),
		"write ${1}x":      failure(Regex("(a)", "$1x")),
		"write ${1}0":      failure(Regex("(a)", "$10")),
		"write ${n}_é":     failure(Regex("(?P<n>a)", "$n_é")),
		`no group "2"`:     failure(Regex("(a)", "$$ $1 ${2}")),
		`no group "01"`:    failure(Regex("(a)", "$01")),
		`"this"; add the`:  failure(Regex("a", "$this")),
		"by a group and }": failure(Regex("(a)", "${1")),
		"$$ for a dollar":  failure(Regex("(a)", "${}")),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Changing one of these changes the digest in every user's baseline.
func TestStringIsFrozen(t *testing.T) {
	for want, step := range map[string]Step{
		`replace "a\" with \"b" with ""`: must(Replace(`a" with "b`, "")),
		`regex "(\\w)" with "$1"`:        must(Regex(`(\w)`, "$1")),
		`words "a" to "z", "b" to "c"`:   must(Words(map[string]string{"b": "c", "a": "z"})),
		`prepend "\u00a9 \xff\n"`:        must(Prepend("© \xff\n")),
		"eol lf":                         must(EOL("lf")),
		"eol crlf":                       must(EOL("crlf")),
		"none":                           {},
	} {
		if got := step.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzStepsLeaveTheirInputAlone(f *testing.F) {
	f.Add("(a)|^", "${1}b", []byte("a\r\nb\n"))
	f.Add("a", "", []byte("\xffaa"))
	f.Fuzz(func(t *testing.T, pattern, with string, content []byte) {
		// A refused step is the zero Step, which has to behave too.
		replace, _ := Replace(pattern, with)
		regex, _ := Regex(pattern, with)
		prepend, _ := Prepend(with)
		want := append(bytes.Clone(content), "spare capacity"...)
		buffer := bytes.Clone(want)
		var group sync.WaitGroup
		for _, step := range []Step{replace, regex, regex, prepend, must(EOL("lf")), must(EOL("crlf"))} {
			group.Go(func() {
				step.Apply(buffer[:len(content)])
				step.Undo(buffer[:len(content)])
			})
		}
		group.Wait()
		if !bytes.Equal(buffer, want) {
			t.Errorf("the input became %q", buffer)
		}
		if got, ok := prepend.Undo(prepend.Apply(content)); !ok || !bytes.Equal(got, content) {
			t.Errorf("%v came back as %q", prepend, got)
		}
	})
}
