//go:build ((linux && arm64) || (windows && (amd64 || arm64))) && !android && !gpugen_nocuda

package cuda

import "github.com/gpugen/gpugen/internal/driver"

func (d *device) Launch(s driver.Stream, f driver.Function, blocks, threads, shared int, words []uint64) error {
	return d.launchBound(s, f, blocks, threads, shared, words)
}
