package commits

import (
	"slices"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Memory spares the plans of a range of picks from each reading all the picks before it. It serves one upstream at one pin.
type Memory struct {
	mutex    sync.Mutex
	picks    map[string]*mirror.Commit // By abbreviated id. Nil if upstream has lost the commit.
	notes    []baseline.Declined
	declined []mirror.Commit // Those of the notes.
}

// Remember returns a memory that knows some commits already.
func Remember(known []Commit) *Memory {
	m := &Memory{picks: map[string]*mirror.Commit{}}
	for i := range known {
		m.picks[object.Short(known[i].ID)] = &known[i].Commit
	}
	return m
}

// History is [History], with the noted commits read only when a baseline names new ones.
func (m *Memory) History(side *workspace.Side) mirror.History {
	return rememberedHistory{planHistory{side}, m}
}

type rememberedHistory struct {
	planHistory
	*Memory
}

func (h rememberedHistory) Noted() (picked, declined []mirror.Commit, err error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	named, notes := PicksIn(h.side.Baseline), h.side.Baseline.Declined()
	isNew := func(short string) bool {
		_, isKnown := h.picks[short]
		return !isKnown
	}
	if slices.ContainsFunc(named, isNew) || !slices.Equal(notes, h.notes) {
		if picked, declined, err = h.planHistory.Noted(); err != nil {
			return nil, nil, err
		}
		h.notes, h.declined = notes, declined
		for _, short := range named {
			h.picks[short] = nil
		}
		for i := range picked {
			h.picks[object.Short(picked[i].ID)] = new(picked[i])
		}
		return picked, declined, nil
	}
	for _, short := range named {
		if c := h.picks[short]; c != nil {
			picked = append(picked, *c)
		}
	}
	return picked, h.declined, nil
}
