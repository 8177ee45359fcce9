package merge

// runFrom returns the changed lines from start on, which may be none.
func (s side) runFrom(start int) Span {
	end := start
	for end < len(s.changed) && s.changed[end] {
		end++
	}
	return Span{start, end}
}

// runUpTo returns the changed lines just before end, which may be none.
func (s side) runUpTo(end int) Span {
	start := end
	for start > 0 && s.changed[start-1] {
		start--
	}
	return Span{start, end}
}

// slider is a run of changed lines, with the run that faces it in the other file.
type slider struct {
	own, other  side
	run, facing Span
}

// slide gives one place to each run of changed lines that repeated lines leave
// free to move: opposite a change in the other file if it can, else as low as
// it can. Two sides of a merge then describe the same edit in the same way.
func slide(own, other side) {
	s := slider{own, other, own.runFrom(0), other.runFrom(0)}
	for {
		if s.run.Len() > 0 {
			s.settle()
		}
		if s.run.End == len(own.ids) {
			return
		}
		s.run, s.facing = own.runFrom(s.run.End+1), other.runFrom(s.facing.End+1)
	}
}

func (s *slider) settle() {
	canFaceChange := false
	// A run that swallows a neighbour may be free to move further.
	for size := 0; size != s.run.Len(); {
		size = s.run.Len()
		for s.canRise() {
			s.rise()
		}
		canFaceChange = s.facing.Len() > 0
		for s.canSink() {
			s.sink()
			canFaceChange = canFaceChange || s.facing.Len() > 0
		}
	}
	for canFaceChange && s.facing.Len() == 0 {
		s.rise()
	}
}

func (s *slider) canRise() bool {
	return s.run.Start > 0 && s.own.ids[s.run.Start-1] == s.own.ids[s.run.End-1]
}

func (s *slider) canSink() bool {
	return s.run.End < len(s.own.ids) && s.own.ids[s.run.Start] == s.own.ids[s.run.End]
}

func (s *slider) rise() {
	s.own.changed[s.run.Start-1], s.own.changed[s.run.End-1] = true, false
	s.run = Span{s.own.runUpTo(s.run.Start).Start, s.run.End - 1}
	s.facing = s.other.runUpTo(s.facing.Start - 1)
}

func (s *slider) sink() {
	s.own.changed[s.run.Start], s.own.changed[s.run.End] = false, true
	s.run = Span{s.run.Start + 1, s.own.runFrom(s.run.End).End}
	s.facing = s.other.runFrom(s.facing.End + 1)
}
