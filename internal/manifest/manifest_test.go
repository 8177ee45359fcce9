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
		{"setup.cfg", "[other]\nname = no\n[metadata]\nname = core\n"},
		{"pyproject.toml", "[tool.poetry]\nname = 'core'\n"},
		{"Cargo.toml", "[package]\nname = 'core'\nversion.workspace = true\n"},
		{"PKG-INFO", "Metadata-Version: 2.1\nName: core\n"},
	} {
		kind := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.file == c[0] })]
		if name, _ := kind.parse([]byte(c[1])); name != "core" {
			t.Errorf("%s gives %q", c[1], name)
		}
	}
}
