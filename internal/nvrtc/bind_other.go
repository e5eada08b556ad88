//go:build !((linux || windows) && !android && (amd64 || arm64) && !gpugen_nocuda)

package nvrtc

import "fmt"

var errUnsupported = fmt.Errorf("%w: it needs linux or windows, amd64 or arm64, and a build without the tag gpugen_nocuda", ErrUnavailable)

func bind(string) (*api, error) { return nil, errUnsupported }

func preload(string) error { return errUnsupported }

func callOnLargeStack(function, a, b, c uintptr) error { return errUnsupported }
