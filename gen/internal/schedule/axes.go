// Package schedule decides in what order a target runs through the axes of each operation.
//
// It changes no result but the grouping of an operator that commutes. Start reading at [OrderAxes].
package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// OrderAxes makes neighbouring threads of a launch read neighbouring elements, whichever axis those lie along.
// It returns what it did, for the user, or "" if the order is good as it is.
func OrderAxes(k *ir.Kernel, launch *ir.Instr) (remark string) {
	var order func(*reordering) string
	switch {
	case launch.Op == ir.Map && len(launch.Results) > 0:
		order = (*reordering).transpose
	case launch.Op == ir.Fold:
		order = (*reordering).fold
	default:
		return ""
	}
	if !needsReordering(k.Scratch(), launch) {
		return ""
	}
	k.InsertBefore(launch, func(b *ir.Builder) { remark = order(newReordering(b, launch)) })
	return remark
}

// A reordering holds the loads of a launch's source, by the axis along which they find neighbours.
type reordering struct {
	*array.Space
	launch *ir.Instr
	source *ir.Block
	loads  [][]*ir.Instr
	// adjacent is the axis, other than the innermost, along which the most bytes are neighbours, or -1.
	adjacent int
}

func needsReordering(b *ir.Builder, launch *ir.Instr) bool {
	return newReordering(b, launch).adjacent >= 0
}

func newReordering(b *ir.Builder, launch *ir.Instr) *reordering {
	source := launch.Block(ir.Source)
	r := &reordering{Space: array.SpaceOf(b, source), launch: launch, source: source, adjacent: -1}
	r.loads = make([][]*ir.Instr, len(r.Axes))
	for _, load := range loadsOutsideLoops(source) {
		// A load that moves along one axis alone finds its elements in the cache.
		m := r.MapOf(load.Args[1])
		if axis := m.AdjacentAxis(); axis >= 0 && len(m.Axes()) > 1 && !m.Ignores(r.last()) {
			r.loads[axis] = append(r.loads[axis], load)
		}
	}
	for axis := range r.last() {
		if r.bytes(axis) > 0 && (r.adjacent < 0 || r.bytes(axis) > r.bytes(r.adjacent)) {
			r.adjacent = axis
		}
	}
	return r
}

func loadsOutsideLoops(block *ir.Block) (loads []*ir.Instr) {
	for _, in := range block.Instrs {
		switch in.Op {
		case ir.Load:
			loads = append(loads, in)
		case ir.If, ir.Scope:
			loads = append(loads, loadsOutsideLoops(in.Blocks[0])...)
		}
	}
	return loads
}

func (r *reordering) last() int { return len(r.Axes) - 1 }

func (r *reordering) bytes(axis int) (bytes int) {
	for _, load := range r.loads[axis] {
		bytes += ir.PackedSize(load.Args[0].Fields)
	}
	return bytes
}

// span returns the axes from one up to another.
func span(from, to int) (axes []int) {
	for axis := from; axis < to; axis++ {
		axes = append(axes, axis)
	}
	return axes
}

// endingWith moves some of axes to the end, in the order given.
func endingWith(axes []int, end ...int) []int {
	return append(slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return slices.Contains(end, axis) }), end...)
}

func (r *reordering) extents(axes []int) (extents []*ir.Value) {
	for _, axis := range axes {
		extents = append(extents, r.Axes[axis].Extent)
	}
	return extents
}

// locate sets the indices of some axes in point, given how many of their elements come before it in that order.
func (r *reordering) locate(point []*ir.Value, axes []int, k *ir.Value) []*ir.Value {
	if len(axes) > 0 {
		for i, index := range r.Unflatten(k, r.extents(axes)) {
			point[axes[i]] = index
		}
	}
	return point
}

func (r *reordering) newPoint() []*ir.Value { return make([]*ir.Value, len(r.Axes)) }

// function builds a block of the launch that takes an index and values of these kinds.
func (r *reordering) function(role ir.Role, takes, gives []ir.Kind, body func(c *ir.Copier, k *ir.Value, x []*ir.Value) []*ir.Value) *ir.Block {
	defer r.At(r.launch.Pos)()
	params := append([]*ir.Value{r.Ranged(ir.Indices)}, r.Params(takes...)...)
	function := r.Function(role, params, func() []*ir.Value { return body(ir.NewCopier(r.Builder), params[0], params[1:]) })
	function.Gives = gives
	return function
}
