package demo

import "strings"

const header = `struct ring { int *slots; int size, head, count; };

void ring_init(struct ring *r, int size);
int ring_push(struct ring *r, int value);
int ring_wrap(int index, int size);
`

const ring = `#include <stdlib.h>
#include "ring.h"

void ring_init(struct ring *r, int size) {
    r->slots = malloc(size * sizeof(int));
    r->size = size;
    r->head = 0;
    r->count = 0;
}

int ring_push(struct ring *r, int value) {
    r->slots[ring_wrap(r->head + r->count, r->size)] = value;
    r->count++;
    return 0;
}
`

const wrap = `#include "ring.h"

int ring_wrap(int index, int size) {
    return index % size;
}
`

func patched(source string) string { return strings.Replace(source, "malloc", "pool_alloc", 1) }

func fixedRing() string {
	return strings.Replace(ring, "int value) {\n", "int value) {\n    if (r->count == r->size)\n        return -1;\n", 1)
}

func fixedWrap() string { return strings.Replace(wrap, "index % size", "size ? index % size : 0", 1) }

func saferRing() string {
	return strings.Replace(fixedRing(), "    r->head = 0;\n", "    if (size < 0)\n        r->size = 0;\n    r->head = 0;\n", 1)
}

// advisory is an OSV record, with a verb for the commit of its fix.
const advisory = `{
  "id": "DEMO-1",
  "modified": "2026-01-01T00:00:00Z",
  "summary": "A negative size overflows the ring",
  "affected": [{"ranges": [{"type": "GIT", "repo": "https://example.invalid/ring", "events": [{"introduced": "0"}, {"fixed": "%s"}]}]}]
}
`
