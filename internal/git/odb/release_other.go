//go:build !linux

package odb

func releasePages([]byte) {}
