package narrow

import (
	"testing"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/ir/irtest"
)

// The rest of the package is tested as the passes of a GPU, in package opt.
func TestLoadIntegers(t *testing.T) {
	irtest.Run(t, "testdata", ir.Memory, ir.Memory, func(k *ir.Kernel) []irtest.Note {
		LoadIntegers(k)
		return nil
	})
}
