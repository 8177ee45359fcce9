package parallel

import (
	"errors"
	"slices"
	"strconv"
	"testing"
)

func TestEachCallsEveryIndexOnce(t *testing.T) {
	t.Parallel()
	for _, n := range []int{0, 1, 1000} {
		calls := make([]int, n)
		err := Each(n, func(i int) error {
			calls[i]++
			return nil
		})
		if err != nil || !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d: %v, %v", n, calls, err)
		}
	}
}

func TestTheLowestFailureWins(t *testing.T) {
	t.Parallel()
	err := Each(1000, func(i int) error {
		if i < 500 {
			return nil
		}
		return errors.New(strconv.Itoa(i))
	})
	if err == nil || err.Error() != "500" {
		t.Errorf("got %v", err)
	}
}
