//go:build !linux

package hostside

import (
	"testing"

	"github.com/gpugen/gpugen/rt"
)

func peer(b *testing.B, _ *rt.Stream, _ *spy) timer {
	b.Skip("the C++ loop is built on Linux only")
	return nil
}
