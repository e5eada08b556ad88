package lower

import (
	"go/types"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// combineInto updates defaults as a value. Package memory adds a copy if the old array is still needed.
func (l *lowerer) combineInto(defaults, updates, op *value) *value {
	element, dims := defaults.element, defaults.dims()
	old := l.arrayOf(defaults)
	blocks := []*ir.Block{l.source(updates)}
	if !is[nilForm](op) {
		blocks = append(blocks, l.operator(ir.Combine, op, element, element, element))
	}
	return l.launch(ir.Permute, old, dims, element, []*ir.Value{l.size(updates.dims()), l.size(dims)}, blocks...)
}

// partition stores into arrays with room for every element. The optimiser adds a count for when that is too much.
func (l *lowerer) partition(xs, keep *value, both bool) *value {
	element, n := xs.element, l.size(xs.dims())
	outputs := []*ir.Value{l.Alloc(ir.Grid, []ir.Kind{ir.I64}, l.Int(1)), l.global(element, n)}
	blocks := []*ir.Block{
		l.source(xs), l.operator(ir.Test, keep, types.Typ[types.Bool], element),
		l.StoringSink(ir.Sink, outputs[1]), l.StoringSink(ir.Total, outputs[0]),
	}
	if both {
		outputs = append(outputs, l.global(element, n))
		blocks = append(blocks, l.StoringSink(ir.Reject, outputs[2]))
	}
	arrays := l.Launch(ir.Filter, ir.Attrs{}, outputs, []*ir.Value{n}, blocks...)
	kept := l.onHost(l.Load(arrays[0], l.Int(0))[0])
	kept.Range = ir.Range{High: max(l.RangeOf(n).High, 0)}
	l.AssumeOrder(kept, n, 0)
	yes := l.storedPull(arrays[1], []*ir.Value{kept}, element)
	if !both {
		return l.tuple(yes, l.view(yes, l.Int(0), l.Int(1), l.Int(0)))
	}
	return l.tuple(yes, l.storedPull(arrays[2], []*ir.Value{l.Binary(ir.Sub, n, kept)}, element))
}

// sortBy moves small elements with their keys. For others it sorts indices, and then gathers.
func (l *lowerer) sortBy(xs, key *value, keyType types.Type) *value {
	const widestMoved = 16
	n, fields := xs.dims()[0], l.fields(xs.element)
	// layout says where each field of an element is in a sorted item.
	var layout []int
	item, moved := l.fields(keyType), true
	source := l.indexed(ir.Source, ir.Thread, n, nil, func(k *ir.Value) []*ir.Value {
		x := l.getFlat(xs, k)
		leaves := l.call(key, x).leaves()
		for _, leaf := range x.leaves() {
			if !slices.Contains(leaves, leaf) {
				leaves = append(leaves, leaf)
			}
			layout = append(layout, slices.Index(leaves, leaf))
		}
		if moved = ir.StructSize(ir.Kinds(leaves)) <= widestMoved; !moved {
			leaves = []*ir.Value{leaves[0], k}
		}
		item = ir.Kinds(leaves)
		return leaves
	})
	source.Gives = item
	if !moved || len(layout) != len(fields) {
		fields, layout, moved = []ir.Kind{ir.I64}, []int{1}, false
		source.Gives = []ir.Kind{item[0], ir.I64}
	}
	out := l.Alloc(ir.Grid, fields, n)
	sorted := l.Launch(ir.Sort, ir.Attrs{}, []*ir.Value{out}, []*ir.Value{n}, source,
		l.sink(ir.Sink, source.Gives, func(k *ir.Value, item []*ir.Value) {
			var leaves []*ir.Value
			for _, at := range layout {
				leaves = append(leaves, item[at])
			}
			l.Store(out, k, leaves)
		}))[0]
	if moved {
		return l.storedPull(sorted, xs.dims(), xs.element)
	}
	return l.compute(l.pull(l.leaf(n), l.builtin(func(args []*value) *value {
		return l.getFlat(xs, l.Load(sorted, args[0].leaf)[0])
	}), xs.element))
}

func (l *lowerer) expand(offsets *value, total *ir.Value, get *value, element types.Type) *value {
	out := l.global(element, total)
	params := []*ir.Value{l.Ranged(ir.Indices), l.Ranged(ir.Indices)}
	source := l.function(ir.Source, ir.Thread, params, out.Fields, func() []*ir.Value {
		return l.call(get, l.leafEach(params)...).leaves()
	})
	extents := []*ir.Value{l.Binary(ir.Sub, offsets.dims()[0], l.Int(1)), total}
	return l.launch(ir.Expand, out, []*ir.Value{total}, element, extents, l.offsets(offsets), source, l.StoringSink(ir.Sink, out))
}
