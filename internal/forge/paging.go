package forge

import (
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
)

const (
	pageSize = 100 // a forge may allow fewer, so a short page does not mean the end
	maxPages = 2000
)

// page is one page of a list. Only the next page's number is taken from the
// forge, never its URL.
type page[T any] struct {
	items  []*T
	next   int
	header http.Header
}

// pages yields a list's items, and fetches each page only when it is needed.
// A list that cannot be read to its end yields an error, never just a part.
func pages[T any](fetch func(number int) (page[T], error)) iter.Seq2[*T, error] {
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
			for _, item := range current.items {
				if item != nil && !yield(item, nil) {
					return
				}
			}
			number = current.next
		}
	}
}

func (p page[T]) checkNext(number int) error {
	switch {
	case p.next == 0 && strings.Contains(p.header.Get("Link"), `rel="next"`):
		return errors.New("the list goes on, but the forge gave no page number")
	case p.next != 0 && p.next != number+1:
		return fmt.Errorf("the forge follows page %d with page %d", number, p.next)
	case p.next > maxPages:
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
