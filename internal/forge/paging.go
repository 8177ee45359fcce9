package forge

import (
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
)

// pageSize is what a driver asks for. A forge may allow fewer, so a short page does not mean the end.
const pageSize = 100

const maxPages = 2000

// page is one page of a list. Only the next page's number is taken from the
// forge, never its URL.
type page[T any] struct {
	Items  []*T
	Next   int
	Header http.Header
}

// eachPage yields a list's items, and fetches each page only when it is needed.
// A list that cannot be read to its end yields an error, never just a part.
func eachPage[T any](fetch func(number int) (page[T], error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for number := 1; number != 0; {
			current, err := fetch(number)
			if err == nil {
				err = current.checkNext(number)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range current.Items {
				if item != nil && !yield(item, nil) {
					return
				}
			}
			number = current.Next
		}
	}
}

func (p page[T]) checkNext(number int) error {
	switch {
	case p.Next == 0 && strings.Contains(p.Header.Get("Link"), `rel="next"`):
		return errors.New("the list goes on, but the forge gave no page number")
	case p.Next != 0 && p.Next != number+1:
		return fmt.Errorf("the forge follows page %d with page %d", number, p.Next)
	case p.Next > maxPages:
		return fmt.Errorf("the list has more than %d pages", maxPages)
	}
	return nil
}

// converted yields each item in another form.
func converted[T, U any](items iter.Seq2[*T, error], convert func(*T) U) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		for item, err := range items {
			var value U
			if err == nil {
				value = convert(item)
			}
			if !yield(value, err) {
				return
			}
		}
	}
}

// collect reads a list to its end.
func collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
