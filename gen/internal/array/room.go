package array

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

var spareElements = ir.TunableSize{Name: "lazy.spare_elements", Default: 1 << 24, Max: math.MaxInt32}

// Room returns the most elements of an array that is stored to save work, given those of the largest that exists anyway.
func Room(b *ir.Builder, largest *ir.Value) *ir.Value {
	return b.Binary(ir.Add, b.Binary(ir.Mul, largest, b.Int(growth)), b.Size(spareElements))
}

// IsShortOfRoom reports whether a launch runs only if some array has been found larger than [Room].
func IsShortOfRoom(k *ir.Kernel, launch *ir.Instr) bool {
	isSpare := func(v *ir.Value) bool { return v.Is(ir.Size) && k.Sizes[v.Def.Index].Name == spareElements.Name }
	var testsRoom func(cond *ir.Value) bool
	testsRoom = func(cond *ir.Value) bool {
		if cond.Is(ir.And) {
			return testsRoom(cond.Def.Args[0]) && testsRoom(cond.Def.Args[1])
		}
		if !cond.Is(ir.Not) || !cond.Def.Args[0].Is(ir.Lt) {
			return false
		}
		room := cond.Def.Args[0].Def.Args[0]
		return room.Is(ir.Add) && slices.ContainsFunc(room.Def.Args, isSpare)
	}
	for in := launch; in != nil; in = in.Parent.Parent {
		before := in.Parent.Instrs[:slices.Index(in.Parent.Instrs, in)]
		if slices.ContainsFunc(before, func(branch *ir.Instr) bool { return branch.Op == ir.If && testsRoom(branch.Args[0]) }) {
			return true
		}
	}
	return false
}
