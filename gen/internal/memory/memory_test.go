package memory

import (
	"testing"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/ir/irtest"
)

func TestUpdateInPlace(t *testing.T) {
	irtest.Run(t, "testdata/updates", ir.Schedule, ir.Schedule, func(k *ir.Kernel) (notes []irtest.Note) {
		for _, copied := range UpdateInPlace(k) {
			notes = append(notes, irtest.Note{Pos: copied.Pos, Text: "copies " + copied.Why})
		}
		ir.Prune(k.Body)
		return notes
	})
}

func TestDropUnusedFields(t *testing.T) {
	irtest.Run(t, "testdata/fields", ir.Schedule, ir.Schedule, func(k *ir.Kernel) []irtest.Note {
		DropUnusedFields(k)
		ir.Prune(k.Body)
		return nil
	})
}
