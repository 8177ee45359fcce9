package odb

import "golang.org/x/sys/unix"

// releasePages unmaps what has been read of a mapped file, which would count as the process's memory. It can still be read.
func releasePages(mapped []byte) {
	_ = unix.Madvise(mapped, unix.MADV_DONTNEED) // It is only advice.
}
