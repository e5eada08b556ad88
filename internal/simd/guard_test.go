//go:build linux || darwin

package simd

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// guarded returns at least n elements that fill whole pages, between two pages that fault.
func guarded[T Float](t *testing.T, n int) []T {
	page := os.Getpagesize()
	size := (n*sizeOf[T]()/page + 1) * page
	memory, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Munmap(memory) })
	if err := syscall.Mprotect(memory[page:page+size], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[page])), size/sizeOf[T]())
}
