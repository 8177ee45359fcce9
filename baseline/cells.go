package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// splitCells returns the cells of a line without a spreadsheet's padding. Quotes stay.
func splitCells(line string) []string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if cells[i] == `""` {
			cells[i] = ""
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// unwrap removes a spreadsheet's quotes, within which a quote is doubled.
func unwrap(cell string) string {
	if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return cell
	}
	inner := cell[1 : len(cell)-1]
	if strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
		return cell
	}
	return strings.TrimSpace(strings.ReplaceAll(inner, `""`, `"`))
}

// commentText returns what follows the # of a comment, also where a spreadsheet quoted it.
func commentText(line string) (string, bool) {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, `"#`) {
		cells := splitCells(line)
		if len(cells) > 1 {
			if _, err := parseBlob(unwrap(cells[1])); err == nil {
				return "", false // A row, whose path starts with #.
			}
		}
		for i, cell := range cells {
			cells[i] = unwrap(cell)
		}
		line = strings.TrimPrefix(strings.Join(cells, "\t"), `"`)
	}
	text, ok := strings.CutPrefix(line, "#")
	return strings.TrimSpace(text), ok
}

// isTitles reports whether the cells are the titles of the columns.
func isTitles(cells []string) bool {
	mentions := func(cell string, words ...string) bool {
		fields := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return strings.ContainsRune(` _-"`, r) })
		return slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(words, field) })
	}
	return len(cells) > 1 && mentions(cells[0], "path", "file", "filename", "name") &&
		mentions(cells[1], "upstream", "blob", "sha", "sha1", "hash", "id", "oid")
}

// unquote reads a path or a value in git's quotes, a spreadsheet's, or the first within the second.
func unquote(cell string) (string, error) {
	if !strings.HasPrefix(cell, `"`) {
		return cell, nil
	}
	if text, ok := quote.Undo(cell); ok {
		return text, nil
	}
	if inner := unwrap(cell); inner != cell {
		return unquote(inner)
	}
	return "", fmt.Errorf(`the quotes in %s do not close, or hold an unknown escape; write \" for a quote and \\ for a backslash`, quote.Line(cell))
}

func parseRow(cells []string) (Row, error) {
	if len(cells) < 2 {
		if strings.ContainsAny(cells[0], " ,;") {
			return Row{}, errors.New("no tab in this line; separate the columns with tabs, not spaces or commas, or start a comment with #")
		}
		return Row{}, errors.New("a row needs a path, a tab and upstream's blob id; delete the line and let driftgate record write it")
	}
	path, err := unquote(cells[0])
	if err != nil {
		return Row{}, err
	}
	if !object.ValidPath(path) {
		return Row{}, fmt.Errorf("%s is not a path that git can track; write it from the repository's root, without \".\", \"..\" or \".git\"", quote.Path(path))
	}
	columns, options := []string{"", "", ""}, cells[1:]
	for i := 0; i < len(columns) && len(options) > 0; i++ {
		if i > 0 && strings.Contains(options[0], "=") {
			break // The options begin.
		}
		columns[i], options = unwrap(options[0]), options[1:]
	}
	row := Row{Path: path, Kind: cmp.Or(Kind(strings.ToLower(columns[2])), Mirror)}
	if row.Upstream, err = parseBlob(columns[0]); err != nil {
		return Row{}, err
	}
	if row.Downstream, err = parseBlob(cmp.Or(columns[1], columns[0])); err != nil {
		return Row{}, err
	}
	if !row.Kind.valid() {
		return Row{}, fmt.Errorf("unknown kind %s; use %s", quote.Path(columns[2]), kindNames)
	}
	err = row.setOptions(options)
	if row.Kind == Generated && row.Upstream.Exists() {
		row.Upstream.Mode = object.Submodule // Like a submodule's, this id stands for many files, and has no content.
	}
	return row, err
}

func parseBlob(cell string) (File, error) {
	if cell == "-" {
		return File{}, nil
	}
	id, ok := object.ParseID(cell)
	if !ok {
		return File{}, fmt.Errorf("%s is not a full blob id or \"-\"; check that tabs separate the columns, or delete the row and let driftgate record write it", quote.Path(cell))
	}
	return File{Blob: id, Mode: object.Regular}, nil
}

// optionKeys is also the order in which options apply: a mode follows the file that it belongs to.
var optionKeys = []string{"mode", "downstream-mode", "keeps", "until", "base", "base-mode", "was", "was-reason"}

// parseValues reads key=value cells.
func parseValues(cells, keys []string) (map[string]string, error) {
	values := map[string]string{}
	for _, cell := range cells {
		if cell == "" {
			continue
		}
		key, value, _ := strings.Cut(unwrap(cell), "=")
		value, err := unquote(value)
		switch {
		case !slices.Contains(keys, key):
			return nil, fmt.Errorf("unknown cell %s; write it as key=value, with one of the keys %s", quote.Path(cell), strings.Join(keys, ", "))
		case err != nil:
			return nil, err
		case value == "":
			return nil, fmt.Errorf("%s= has no value; give it one, or delete the cell", key)
		case values[key] != "":
			return nil, fmt.Errorf("%s= stands twice; keep one", key)
		}
		values[key] = value
	}
	return values, nil
}

func (r *Row) setOptions(cells []string) error {
	if len(cells) == 0 && r.Kind != Deferred {
		return nil
	}
	values, err := parseValues(cells, optionKeys)
	if err != nil {
		return err
	}
	if r.Kind == Deferred {
		if values["until"] == "" {
			return errors.New("a deferred row needs until=YYYY-MM-DD; let driftgate record --kind deferred write it")
		}
		r.Deferral.Was = Mirror
	}
	for _, key := range optionKeys {
		if value := values[key]; value != "" {
			if err := r.setOption(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Row) setOption(key, value string) (err error) {
	switch {
	case key == "mode":
		return setMode(value, &r.Upstream, &r.Downstream)
	case key == "downstream-mode":
		return setMode(value, &r.Downstream)
	case key == "keeps":
		r.Keeps = value
	case r.Kind != Deferred:
		return fmt.Errorf("%s= belongs on a deferred row, and this one is %s; delete the cell", key, r.Kind)
	case key == "until":
		r.Deferral.Until = value
		return checkUntilCell(value)
	case key == "base":
		r.Deferral.Base, err = parseBlob(value)
	case key == "base-mode":
		return setMode(value, &r.Deferral.Base)
	case key == "was":
		r.Deferral.Was = Kind(value)
		if !r.Deferral.Was.valid() || r.Deferral.Was == Deferred {
			return fmt.Errorf("was=%s is not a kind that a row can return to; use mirror or patch, say", quote.Path(value))
		}
	case key == "was-reason":
		r.Deferral.WasReason = value
	}
	return err
}

// checkUntilCell accepts a date, or "".
func checkUntilCell(value string) error {
	if _, err := time.Parse(time.DateOnly, value); value != "" && err != nil {
		return fmt.Errorf("until=%s is not a date; write it as YYYY-MM-DD", quote.Path(value))
	}
	return nil
}

// valueCell returns a key=value cell with the tab before it, or "" if there is no value.
func valueCell(key, value string) string {
	if value == "" {
		return ""
	}
	return "\t" + key + "=" + quote.Path(value)
}

func setMode(value string, files ...*File) error {
	mode, ok := object.ParseMode(value)
	if !ok {
		return fmt.Errorf("%s is not a mode; use 100644, 100755, 120000 or 160000", quote.Path(value))
	}
	for _, file := range files {
		if file.Exists() {
			file.Mode = mode
		}
	}
	return nil
}
