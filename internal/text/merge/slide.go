package merge

// runFrom returns the changed lines from start on, which may be none.
func (s side) runFrom(start int) span {
	end := start
	for end < len(s.changed) && s.changed[end] {
		end++
	}
	return span{start, end}
}

// runUpTo returns the changed lines just before end, which may be none.
func (s side) runUpTo(end int) span {
	start := end
	for start > 0 && s.changed[start-1] {
		start--
	}
	return span{start, end}
}

// slider is a run of changed lines, with the run that faces it in the other file.
type slider struct {
	own, other  side
	run, facing span
}

// slide gives one place to each run of changed lines that repeated lines leave
// free to move: opposite a change in the other file if it can, else as low as
// it can. Two sides of a merge then describe the same edit in the same way.
func slide(own, other side) {
	s := slider{own, other, own.runFrom(0), other.runFrom(0)}
	for {
		if s.run.len() > 0 {
			s.settle()
		}
		if s.run.end == len(own.ids) {
			return
		}
		s.run, s.facing = own.runFrom(s.run.end+1), other.runFrom(s.facing.end+1)
	}
}

func (s *slider) settle() {
	canFaceChange := false
	// A run that swallows a neighbour may be free to move further.
	for size := 0; size != s.run.len(); {
		size = s.run.len()
		for s.canRise() {
			s.rise()
		}
		canFaceChange = s.facing.len() > 0
		for s.canSink() {
			s.sink()
			canFaceChange = canFaceChange || s.facing.len() > 0
		}
	}
	for canFaceChange && s.facing.len() == 0 {
		s.rise()
	}
}

func (s *slider) canRise() bool {
	return s.run.start > 0 && s.own.ids[s.run.start-1] == s.own.ids[s.run.end-1]
}

func (s *slider) canSink() bool {
	return s.run.end < len(s.own.ids) && s.own.ids[s.run.start] == s.own.ids[s.run.end]
}

func (s *slider) rise() {
	s.own.changed[s.run.start-1], s.own.changed[s.run.end-1] = true, false
	s.run = span{s.own.runUpTo(s.run.start).start, s.run.end - 1}
	s.facing = s.other.runUpTo(s.facing.start - 1)
}

func (s *slider) sink() {
	s.own.changed[s.run.start], s.own.changed[s.run.end] = false, true
	s.run = span{s.run.start + 1, s.own.runFrom(s.run.end).end}
	s.facing = s.other.runFrom(s.facing.end + 1)
}
