package merge

import (
	"bytes"
	"slices"
	"strconv"
	"testing"
)

func TestSimilar(t *testing.T) {
	olds := [][]byte{file("a b c d"), nil, file("w x y z"), []byte("\r\n\r\n")}
	news := [][]byte{file("a b 1 2"), nil, file("a b c 1"), file("w x y z"), file("a b 1 2 3"), []byte("\r\n\r\n"), file("1 b c d")}
	want := []Match{{2, 3, 100}, {3, 5, 100}, {0, 2, 75}, {0, 6, 75}, {0, 0, 50}}
	if got := Similar(olds, news); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSimilarEqualsComparingEveryPair(t *testing.T) {
	matches := 0
	for seed := range 100 {
		a := newAuthor(seed)
		licence, stock := a.lines(a.IntN(10)), a.lines(12)
		var files [][]byte
		for range 20 {
			files = append(files, join(slices.Concat(licence, a.edit(stock, a.IntN(8)))))
		}
		matches += checkSimilar(t, files[:10], files[10:])
	}
	if matches < 1000 || matches > 9000 {
		t.Errorf("%d of 10000 pairs match, which leaves the threshold untested", matches)
	}
}

func FuzzSimilar(f *testing.F) {
	f.Add([]byte("a\nb\n"), []byte("a\r\nb"), []byte("a\na\n\x00\r\n"))
	f.Fuzz(func(t *testing.T, a, b, c []byte) { checkSimilar(t, [][]byte{a, b}, [][]byte{b, c}) })
}

func checkSimilar(t *testing.T, olds, news [][]byte) int {
	t.Helper()
	var want []Match
	for o, old := range olds {
		for n, new := range news {
			if percent := similarity(old, new); percent >= 50 {
				want = append(want, Match{o, n, percent})
			}
		}
	}
	slices.SortStableFunc(want, func(a, b Match) int { return b.Percent - a.Percent })
	if got := Similar(olds, news); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	return len(want)
}

func similarity(old, new []byte) int {
	switch {
	case len(old) == 0:
		return 0
	case bytes.Equal(old, new):
		return 100
	}
	unused := make(map[uint64]int)
	eachChunk(old, func(hash uint64, size int) { unused[hash] += size })
	shared := 0
	eachChunk(new, func(hash uint64, size int) {
		shared += min(size, unused[hash])
		unused[hash] -= min(size, unused[hash])
	})
	return shared * 100 / max(len(old), len(new))
}

// licensedRenames returns files of 100 lines under one licence, and an edited
// copy of each.
func licensedRenames(count, licenceLines int) (olds, news [][]byte) {
	licence := numbered("licence", licenceLines)
	for i := range count {
		body := numbered("file "+strconv.Itoa(i), 100)
		olds = append(olds, join(slices.Concat(licence, body)))
		news = append(news, join(slices.Concat(licence, body[5:])))
	}
	return olds, news
}

func TestACommonLicenceIsNotIndexed(t *testing.T) {
	olds, news := licensedRenames(200, 70)
	_, prints, chunkCount := fingerprintAll(olds, news)
	for _, postings := range indexRareChunks(prints, chunkCount) {
		if len(postings) > 1 {
			t.Fatalf("one chunk brings %d files together", len(postings))
		}
	}
	if got := len(Similar(olds, news)); got != len(olds) {
		t.Errorf("got %d matches, want %d", got, len(olds))
	}
}

func TestACommonLicenceIsOneChunk(t *testing.T) {
	prints, _, _ := fingerprintAll(licensedRenames(20, 200))
	if got := len(prints[0].chunks); got != 2 {
		t.Errorf("a licence and a body make %d chunks", got)
	}
}

func BenchmarkSimilar(b *testing.B) {
	olds, news := licensedRenames(3000, 70)
	for b.Loop() {
		if got := len(Similar(olds, news)); got != len(olds) {
			b.Fatalf("got %d matches, want %d", got, len(olds))
		}
	}
}
