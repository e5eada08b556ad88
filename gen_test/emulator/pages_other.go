//go:build !linux

package emulator

import (
	"errors"
	"os"
)

func mapPages(int) ([]byte, error) { return nil, errors.ErrUnsupported }

func mapFile(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmapPages([]byte) error { return errors.ErrUnsupported }
