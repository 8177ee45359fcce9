package visit

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAnswerServesOnlyEarlierRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var answers shared[int]
		fetchedAt := 0
		expect := func(ctx context.Context, asked time.Time, want int) {
			t.Helper()
			if got, err := answers.get(ctx, "key", asked, func() (int, error) { fetchedAt++; return fetchedAt, nil }); err != nil || got != want {
				t.Fatalf("got answer %d, %v; want %d", got, err, want)
			}
		}
		cycle := time.Now()
		expect(t.Context(), cycle, 1)
		time.Sleep(time.Second)
		expect(t.Context(), cycle, 1)
		expect(t.Context(), time.Now(), 2)

		time.Sleep(time.Second)
		expired, cancel := context.WithCancel(t.Context())
		cancel()
		_, _ = answers.get(expired, "key", time.Now(), func() (int, error) { return 0, expired.Err() })
		expect(t.Context(), cycle, 3)
	})
}

func TestAPanicLeavesNobodyWaitingForItsAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var answers shared[int]
		cycle := time.Now()
		go func() {
			defer func() { _ = recover() }()
			_, _ = answers.get(t.Context(), "key", cycle, func() (int, error) {
				time.Sleep(time.Second)
				panic("a bug")
			})
		}()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := answers.get(ctx, "key", cycle, nil); err == nil || ctx.Err() != nil {
			t.Fatalf("got %v after %s; want an error as soon as the fetch has panicked", err, time.Since(cycle))
		}
	})
}
