package hostside

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/rt"
)

// A spy is a driver that notes the last launch through another, so that a baseline can repeat it.
type spy struct {
	driver.Driver
	driver.Device

	function        driver.Function
	blocks, threads int
	words           []uint64
}

// watchSaxpy makes one call of SaxpyInto on a device of the named driver. Every opening of a GPU
// shares its context, so the launch can be repeated on any of its streams.
func watchSaxpy(b *testing.B, name string) *spy {
	watched, _ := driver.Lookup(name)
	seen := &spy{Driver: watched}
	driver.Register("spy", seen)
	s := openStream(b, "spy")
	arrays := []*rt.Vec[float32]{zeros[float32](b, s), zeros[float32](b, s), zeros[float32](b, s)}
	must(b, SaxpyInto(b.Context(), s, arrays[0], 2, arrays[1], arrays[2]))
	must(b, s.Sync(b.Context()))
	for _, a := range arrays {
		b.Cleanup(func() { must(b, a.Free()) })
	}
	return seen
}

func (s *spy) Open(ordinal int) (_ driver.Device, err error) {
	s.Device, err = s.Driver.Open(ordinal)
	return s, err
}

func (s *spy) Launch(on driver.Stream, f driver.Function, blocks, threads, shared int, words []uint64) error {
	s.function, s.blocks, s.threads, s.words = f, blocks, threads, slices.Clone(words)
	return s.Device.Launch(on, f, blocks, threads, shared, words)
}
