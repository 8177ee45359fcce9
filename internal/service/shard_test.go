package service

import (
	"fmt"
	"strings"
	"testing"
)

// The shares are pinned, because the shards of one cycle may run different versions.
func TestShardsAreStableAndDisjoint(t *testing.T) {
	var owners strings.Builder
	for repo := range 16 {
		for index := range 3 {
			shard, err := ParseShard(fmt.Sprint(index, "/3"))
			if err != nil {
				t.Fatal(err)
			}
			if shard.holds(fmt.Sprint("Acme/lib-", repo)) {
				fmt.Fprint(&owners, index)
			}
		}
	}
	if got, want := owners.String(), "1011022100202201"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShardsMayCountFromOne(t *testing.T) {
	if last, err := ParseShard("4/4"); err != nil || last != (Shard{0, 4}) {
		t.Errorf("4/4 is %v (%v), and should be 0/4", last, err)
	}
}

func TestBadShardsAreRefused(t *testing.T) {
	for _, text := range []string{"", "1", "3/2", "0/0", "-1/2", "a/b", "0/2/3"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
