package cuda

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// goOnAfterLastChecks lets the checks that end a block record their faults without leaving it, since nothing relies
// on them. NVRTC can take minutes over an unrolled loop in which each call has a second way to return.
func (f *function) goOnAfterLastChecks(block *ir.Block) {
	if block.Last().Op != ir.Yield {
		return
	}
	for _, in := range slices.Backward(block.Instrs[:len(block.Instrs)-1]) {
		if in.Speculable() {
			continue
		}
		if in.Op != ir.If || in.Blocks[0].Instrs[0].Op != ir.Fault {
			return
		}
		fault := in.Blocks[0].Last()
		f.instead[in] = func() {
			f.statement(fault, "if (%s) %s", f.value(in.Args[0]), f.report(fault))
		}
	}
}

// giveChecked is give for a block that is called from an unrolled loop.
func (f *function) giveChecked(block *ir.Block, args ...string) {
	f.goOnAfterLastChecks(block)
	f.give(block, args...)
}
