package manifest

import (
	"slices"
	"testing"
)

func TestManifestsGiveNames(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"setup.py", "class X(name='no'): pass\nsetup(\n    author_name='Me',\n    name = \"core\",\n)"},
		{"setup.py", "NAME = 'core'\nsetup(name=NAME, ext_modules=[Extension(name='no')])"},
		{"setup.py", "setup(ext_modules=[Extension(name='no')], description='(name=\"no\"', name='core')"},
		{"setup.py", "# setup(name='no')\nNAME: str = 'core'\nclass Publish:\n    name = 'no'\nsetup(name=NAME)"},
		{"setup.py", "facts = dict(name='core')\nsetup(**facts)"},
		{"setup.py", "ext = dict(name='no')\nfacts.update(name='core')\nsetup(ext_modules=[Extension(**ext)], **facts)"},
		{"setup.py", "name = 'core' # Ours.\r\nsetup(\r\n    name=name,\r\n)"},
		{"pyproject.toml", "[tool.flit.metadata]\nmodule = 'no'\ndist-name = 'core'\n"},
		{"pyproject.toml", "[tool.flit.metadata]\nmodule = 'core'\n"},
		{"setup.cfg", "[other]\nname = no\n[metadata]\nname = core\n"},
		{"pyproject.toml", "[tool.poetry]\nname = 'core'\n"},
		{"Cargo.toml", "[package]\nname = 'core'\nversion.workspace = true\n"},
		{"PKG-INFO", "Metadata-Version: 2.1\nName: core\n"},
	} {
		kind := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.file == c[0] })]
		if name := kind.parse([]byte(c[1])).name; name != "core" {
			t.Errorf("%s gives %q", c[1], name)
		}
	}
}

func TestAComputedNameIsNotGuessed(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"class Publish:\n    name = 'no'\nsetup(name=about['title'])",
		"setup(name='no-' + flavour)",
		"NAME = 'no' + suffix\nsetup(name=NAME)",
		"f = 'no'\nsetup(name=f'{base}-core')",
		"NAME = 'no'\nif release:\n    NAME = 'core'\nsetup(name=NAME)",
		"author = dict(name='no')\nsetup(**facts)",
	} {
		if name := parseSetupPy([]byte(script)).name; name != "" {
			t.Errorf("%s gives %q", script, name)
		}
	}
}
