#!/bin/sh
# Builds the repositories of the tutorial and the guide in a new directory:
#   ring        a small library, with two releases and some unreleased commits
#   app         a project that vendored ring 1.0.0 into deps/ring, and patched one line
#   advisories  one OSV record about ring
# Usage: sh playground.sh DIR
set -eu
mkdir "${1:?name a directory that does not exist yet}"
cd "$1"
root=$PWD
url=https://git.example.com/acme/ring

# Fixed names and dates give the commit ids that the manual shows.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Acme GIT_AUTHOR_EMAIL=dev@example.com GIT_COMMITTER_NAME=Acme GIT_COMMITTER_EMAIL=dev@example.com
commit() {
  git add --all
  GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z" git commit --quiet --message "$2"
}
edit() {
  awk -v old="$2" -v new="$3" 'at = index($0, old) { $0 = substr($0, 1, at - 1) new substr($0, at + length(old)) } 1' "$1" >"$1.new"
  mv "$1.new" "$1"
}

git init --quiet --initial-branch=main ring
cd ring
mkdir src tests
echo "# ring" >README.md
echo "int main(void) { return 0; }" >tests/test.c
cat >src/ring.h <<'END'
#define RING_VERSION "1.0.0"

struct ring { int *slots; int size, head, count; };

void ring_init(struct ring *r, int size);
int ring_push(struct ring *r, int value);
int ring_wrap(int index, int size);
END
cat >src/ring.c <<'END'
#include <stdlib.h>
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
END
cat >src/wrap.c <<'END'
#include "ring.h"

int ring_wrap(int index, int size) {
    return index % size;
}
END
commit 2025-01-10 "Add the ring buffer"
git tag v1.0.0

git init --quiet --initial-branch=main ../app
mkdir ../app/deps
cp -R src ../app/deps/ring

edit src/wrap.c "index % size" "size ? index % size : 0"
commit 2025-03-03 "Do not divide by zero"
edit src/ring.c "int value) {" "int value) {\n    if (r->count == r->size)\n        return -1;"
commit 2025-03-20 "Refuse a push when the ring is full"
fix=$(git rev-parse HEAD)
edit src/ring.c "    return 0;" "    puts(\"pushed\");\n    return 0;"
commit 2025-03-25 "Print each push"
edit src/ring.h 1.0.0 1.1.0
commit 2025-04-01 "Release 1.1.0"
git tag v1.1.0

edit src/ring.c "malloc(size * sizeof(int))" "calloc(size, sizeof(int))"
commit 2025-06-02 "Start with empty slots"
edit src/ring.h 1.1.0 1.2.0
commit 2025-07-01 "Release 1.2.0"

cd ../app
echo "int main(void) { return 0; }" >main.c
printf 'Name: ring\nURL: %s\nVersion: 1.0.0\n' "$url" >deps/ring/README.chromium
edit deps/ring/ring.c malloc pool_alloc
commit 2025-02-01 "Vendor ring"
# The address is made up, so git is told to read the directory beside this one.
git config "url.file://$root/ring.insteadOf" "$url"

mkdir ../advisories
cat >../advisories/RING-2025-1.json <<END
{
  "id": "RING-2025-1",
  "modified": "2025-04-01T00:00:00Z",
  "summary": "A push to a full ring overwrites live data",
  "database_specific": {"severity": "HIGH"},
  "affected": [{"ranges": [{"type": "GIT", "repo": "$url", "events": [{"introduced": "0"}, {"fixed": "$fix"}]}]}]
}
END
