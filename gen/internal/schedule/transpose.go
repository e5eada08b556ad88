package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// transpose turns a map into a batch of transposes, between the axis along which it reads and the
// innermost, along which it stores. All other axes make the batch.
func (r *reordering) transpose() (remark string) {
	across, mixed := r.loads[r.adjacent], r.bytes(r.last()) > 0
	steps, apart := r.loadsApart(across)
	if !r.Dense || mixed && !apart && r.bytes(r.last()) > r.bytes(r.adjacent) {
		return ""
	}
	axes := span(0, len(r.Axes))
	reading, storing := endingWith(axes, r.last(), r.adjacent), endingWith(axes, r.adjacent, r.last())

	// Where other loads run along the innermost axis, only these go through the tile, and the sink does the rest.
	tiled := r.source.Gives
	var loaded []*ir.Value
	if mixed = mixed && apart; mixed {
		users := r.source.Users()
		for _, load := range across {
			loaded = append(loaded, slices.DeleteFunc(slices.Clone(load.Results), func(v *ir.Value) bool { return users[v] == nil })...)
		}
		tiled = ir.Kinds(loaded)
	}
	source := r.function(ir.Source, nil, tiled, func(c *ir.Copier, k *ir.Value, _ []*ir.Value) []*ir.Value {
		own := r.Bind(c, r.locate(r.newPoint(), reading, k))
		if !mixed {
			return c.Inline(r.source, own...)
		}
		c.Bind(r.source.Params, own)
		c.Instrs(steps)
		return c.Values(loaded)
	})
	sink := r.function(ir.Sink, tiled, nil, func(c *ir.Copier, k *ir.Value, x []*ir.Value) []*ir.Value {
		own := r.Bind(c, r.locate(r.newPoint(), storing, k))
		if indices := c.Intercept; mixed {
			c.Bind(loaded, x)
			c.Intercept = func(in *ir.Instr) bool { return slices.Contains(across, in) || indices(in) }
			if x = c.Inline(r.source, own...); c.Ended() {
				return nil
			}
		}
		return c.Inline(r.launch.Block(ir.Sink), slices.Concat(own, x)...)
	})
	batch := len(storing) - 2
	extents := append([]*ir.Value{array.Product(r.Builder, r.extents(storing[:batch]))}, r.extents(storing[batch:])...)
	r.launch.Op, r.launch.Args = ir.Transpose, slices.Concat(r.launch.Outputs(), extents)
	r.launch.SetBlock(source)
	r.launch.SetBlock(sink)
	return "this map reads along another axis than it stores, so it goes through tiles in shared memory"
}

// loadsApart returns the code that runs the loads alone, and whether they are safe without the rest of the source.
func (r *reordering) loadsApart(loads []*ir.Instr) (steps []*ir.Instr, ok bool) {
	unchecked := r.source.Instrs[:slices.IndexFunc(r.source.Instrs, func(in *ir.Instr) bool { return in.Op.IsTerminator() || ir.CanFault(in.All()) })]
	var results []*ir.Value
	for _, load := range loads {
		results = append(results, load.Results...)
	}
	return ir.Slice(results, func(v *ir.Value) bool { return v.Def == nil || !r.source.Contains(v.Home()) }, func(in *ir.Instr) bool {
		return in.Op.IsPure() && slices.Contains(unchecked, in)
	})
}
