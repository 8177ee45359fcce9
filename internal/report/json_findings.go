package report

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// writeWithFindings fills the document's empty lists of findings. They can be most of
// a run's time and memory, so they are encoded in batches, on every processor.
func writeWithFindings(out io.Writer, document jsonRun, upstreams []gate.Upstream) error {
	var frame bytes.Buffer
	if err := quote.WriteJSON(&frame, document); err != nil {
		return err
	}
	// No string can hold this, since its quotes would be escaped.
	around := bytes.SplitAfter(frame.Bytes(), []byte(`"findings":[`))
	var pieces [][]byte
	for i := range upstreams {
		batches, err := encodeFindings(upstreams[i].Findings)
		if err != nil {
			return err
		}
		pieces = append(append(pieces, around[i]), batches...)
	}
	for _, piece := range append(pieces, around[len(upstreams)]) {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// encodeFindings returns what stands between the brackets of their list.
func encodeFindings(findings []gate.Finding) ([][]byte, error) {
	const batchSize = 200
	batches := slices.Collect(slices.Chunk(findings, batchSize))
	encoded := make([][]byte, len(batches))
	err := parallel.Each(len(batches), func(i int) error {
		list, err := json.Marshal(each(batches[i], findingJSON))
		if err != nil {
			return err
		}
		items := quote.JSON(list[1 : len(list)-1])
		if i < len(batches)-1 {
			items = append(items, ',')
		}
		encoded[i] = items
		return nil
	})
	return encoded, err
}
