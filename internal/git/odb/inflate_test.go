package odb

import (
	"bytes"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestAGlimpseAtTheFirstByteLosesNone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 90, 300, 70_000} {
		// Many different bytes make code tables that are longer than the glimpse.
		for _, variety := range []int{2, 30, 200, 256} {
			content := make([]byte, size)
			for i := range content {
				content[i] = byte(random.IntN(1 + random.IntN(variety)))
			}
			var packed bytes.Buffer
			writer := zlib.NewWriter(&packed)
			if _, err := writer.Write(content); err != nil || writer.Close() != nil {
				t.Fatal(err)
			}
			stream := inflateBytes(append(packed.Bytes()[zlibHeader:], make([]byte, 200)...))
			got, err := io.ReadAll(iotest.OneByteReader(stream))
			if err != nil || stream.Close() != nil || !bytes.Equal(got, content) {
				t.Errorf("%d bytes of %d kinds: got %d, %v", size, variety, len(got), err)
			}
		}
	}
}
