package licence

import (
	"strings"
	"testing"
)

func TestOnlyOtherTermsAreAnotherLicence(t *testing.T) {
	const text = "The Ring Licence, version 2\n\nCopyright (c) 2019 A. Holder\n\nUse it, and keep the\ncopyright notice. See http://example.org.\n"
	for change, same := range map[[2]string]bool{
		{"2019", "2019-2026"}:                            true,
		{"A. Holder", "Others\nCopyright 2020 More"}:     true,
		{"keep the\ncopyright", "keep\r\nthe copyright"}: true,
		{"http:", "https:"}:                              true,
		{"version 2", "version 3"}:                       false,
		{"Use it,", "Use it, but not to compete,"}:       false,
		{"copyright notice", "copyright fee"}:            false,
	} {
		if got := Terms(strings.Replace(text, change[0], change[1], 1)) == Terms(text); got != same {
			t.Errorf("%q to %q: the same terms is %v", change[0], change[1], got)
		}
	}
	if got := Title("Copyright 2019 A. Holder\nLicence text copyright (c) 2020 B. Drafter\n\n# " + text); got != "The Ring Licence, version 2" {
		t.Errorf("the title is %q", got)
	}
}
