package balance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/object"
)

func TestFindDeclined(t *testing.T) {
	version := func(lines string) object.Blob {
		return object.Snapshot{Format: object.SHA1}.BlobOf("", object.File{}).With(object.Regular, []byte(strings.ReplaceAll(lines, ",", "\n")+"\n"))
	}
	change := func(text string) balance.Change {
		before, after, _ := strings.Cut(text, ">")
		return balance.Change{Before: version(before), After: version(after)}
	}
	const twoEdits, long = "a,b>phone_home(),a,b,phone_more()", "a>a,first_line,second_line,third_line,fourth_line,fifth_line,sixth_line,seventh_line"
	for name, c := range map[string]struct {
		declined, path, copied, other string
		arrives                       bool
	}{
		"in another place":             {"a,b>phone_home(),a,b", "own", "a,b>a,b,phone_home()", "", true},
		"in another file":              {"a>a,phone_home()", "new", "x>x,phone_home()", "", true},
		"one of two edits":             {twoEdits, "own", "a,b>phone_home(),a,b", "", true},
		"one of two edits elsewhere":   {twoEdits, "new", "x>x,phone_home()", "", false},
		"a block of a long edit":       {long, "new", "x>x,first_line,second_line,third_line", "", true},
		"a line of a long edit":        {long, "own", "a>a,first_line", "", false},
		"only keywords":                {"a>a,return NULL;", "new", "x>x,return NULL;", "", false},
		"a line that other files have": {"a>a,unlock(&mutex);", "new", "x>x,unlock(&mutex);", "unlock(&mutex);", false},
		"a line that it only moves":    {"moved_line,a,b>a,b,moved_line", "new", "x>x,moved_line", "", false},
		"a line that we had":           {"a>a,phone_home()", "own", "phone_home()>b,phone_home()", "", false},
		"one of two deletions":         {"check_bounds(),a,check_length()>a", "own", "check_bounds(),a,check_length()>a,check_length()", "", true},
		"a deletion in another file":   {"check_bounds(),a>a", "new", "check_bounds(),x>x", "", false},
	} {
		commit := []balance.Declined{{Change: change(c.declined), Paths: []string{"own"}}}
		copies := []balance.Copy{{Change: change(c.copied), Path: c.path}}
		found, err := balance.FindDeclined([][]balance.Declined{commit}, copies, slices.Values([]object.Blob{version(c.other)}))
		if err != nil || (len(found) == 1) != c.arrives {
			t.Errorf("%s: got %v, %v; want an arrival: %t", name, found, err, c.arrives)
		}
	}
}
