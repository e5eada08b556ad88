package emulator

import (
	"os"
	"syscall"
)

func mapPages(bytes int) ([]byte, error) {
	return syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func mapFile(file *os.File, bytes int) ([]byte, error) {
	if err := file.Truncate(int64(bytes)); err != nil {
		return nil, err
	}
	return syscall.Mmap(int(file.Fd()), 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}

func unmapPages(pages []byte) error { return syscall.Munmap(pages) }
