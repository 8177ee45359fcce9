package evidence

// Crossed returns the lines that a clean merge gets wrong because one side has moved them.
// A line merge sees a move as a deletion and an addition, and the other side's deletion agrees with the first half.
//
// Survivors were deleted by upstream, and live on where we moved them. Arrivals come to where
// upstream moved them, although we have deleted them or moved them too. Only a line that stood once counts.
func Crossed(before, after, copy, merged []byte) (survivors, arrivals []string, err error) {
	files, err := new(reader).readAll(before, after, copy, merged)
	if err != nil {
		return nil, nil, err
	}
	base, theirs, ours, result := files[0], files[1], files[2], files[3]
	for i, key := range result.keys {
		if base.count(key) != 1 || result.weight(i) != distinctive {
			continue
		}
		switch line := string(result.Line(i)); [3]int{theirs.count(key), ours.count(key), result.count(key)} {
		case [3]int{0, 1, 1}:
			survivors = append(survivors, line)
		case [3]int{1, 0, 1}, [3]int{1, 1, 2}:
			arrivals = append(arrivals, line)
		}
	}
	return survivors, arrivals, nil
}
