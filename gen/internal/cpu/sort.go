package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// sort stores the items, has the runtime sort them, and gives them to the sink.
func (w *weaver) sort(in *ir.Instr, extents values) {
	n, less := extents[len(extents)-1], in.Block(ir.Less)
	if in.Op == ir.SortRows {
		n = w.mul(extents[0], n)
	}
	room := n
	if less != nil {
		room = w.add(n, n)
	}
	fields, places := stagedFields(in)
	items := w.Alloc(ir.Grid, fields, room)
	w.stage(in, n, items, func(k *ir.Value) values {
		staged := make(values, len(fields))
		for i, field := range w.call(in, ir.Source, values{k}) {
			if places[i] >= 0 {
				staged[places[i]] = field
			}
			if places[i] != i {
				staged[i] = w.KeyOrdinal(field)
			}
		}
		return staged
	})
	args := values{items}
	if in.Op != ir.Sort {
		args = append(args, w.bounds(in, extents[0], extents[1]))
	}
	if less == nil {
		w.Effect(ir.SortInPlace, ir.Attrs{Keys: in.Keys}, args...)
	} else {
		w.callRuntime(ir.MergeInPlace, ir.Attrs{}, args, 3, ir.Bool, func(params values) values {
			return w.call(in, ir.Less, params[:1], w.Peek(items, params[1]), w.Peek(items, params[2]))
		})
	}
	w.each(n, w.workOf(in, w.Int(1)), func(k *ir.Value) {
		staged, item := w.Peek(items, k), w.zeros(in.Block(ir.Source).Gives)
		for i, place := range places {
			if place >= 0 {
				item[i] = staged[place]
			}
		}
		w.call(in, ir.Sink, values{k}, item)
	})
}

// stagedFields puts its ordinal in the place of each float key, which spares every pass from computing that.
// It returns where each of the item's own fields is then, or -1 for a float that the sink has no use for.
func stagedFields(in *ir.Instr) (fields []ir.Kind, places []int) {
	sink := in.Block(ir.Sink)
	users := sink.Users()
	fields = slices.Clone(in.Block(ir.Source).Gives)
	for i, kind := range fields {
		switch {
		case i >= in.Keys || !kind.IsFloat():
			places = append(places, i)
		case len(users[sink.Params[1+i]]) == 0:
			fields[i], places = kind.Unsigned(), append(places, -1)
		default:
			fields[i], places = kind.Unsigned(), append(places, len(fields))
			fields = append(fields, kind)
		}
	}
	return fields, places
}

// bounds stores where each row or segment starts, and where the last ends.
func (w *weaver) bounds(in *ir.Instr, rows, n *ir.Value) *ir.Value {
	// With no elements, there may be no offset to read, and more rows than memory could list.
	count := w.Select(w.both(w.less(w.Int(0), rows), w.less(w.Int(0), n)), w.plus(rows, 1), w.Int(0))
	bounds := w.Alloc(ir.Grid, []ir.Kind{ir.I64}, count)
	w.each(count, w.workOf(in, w.Int(1)), func(row *ir.Value) {
		if in.Op == ir.SortSegments {
			w.Store(bounds, row, w.call(in, ir.Offset, values{row}))
		} else {
			w.Store(bounds, row, values{w.mul(row, n)})
		}
	})
	return bounds
}

// least has the runtime choose places by their keys, and computes the items at those again.
func (w *weaver) least(in *ir.Instr, rows, n, k *ir.Value) {
	count := rows
	if !in.OnlyLast {
		count = w.mul(rows, k)
	}
	count = w.Select(w.less(w.Int(0), w.Binary(ir.Min, n, k)), count, w.Int(0))
	places := w.Alloc(ir.Grid, []ir.Kind{ir.I64}, count)
	words := w.Int(ir.KeyWordCount(in.Block(ir.Source).Gives[:in.Keys]))
	w.callRuntime(ir.LeastPlaces, ir.Attrs{OnlyLast: in.OnlyLast}, values{places, rows, n, k, words}, 2, ir.U64, func(params values) values {
		return values{w.Pick(params[1], w.KeyWords(w.call(in, ir.Source, params[:1])[:in.Keys]))}
	})
	w.each(count, w.workOf(in, w.Int(1)), func(i *ir.Value) {
		w.call(in, ir.Sink, values{i}, w.call(in, ir.Source, w.Peek(places, i)))
	})
}

// callRuntime appends an op whose algorithm is in package abi, and which calls a function of so many indices.
func (w *weaver) callRuntime(op ir.Op, attrs ir.Attrs, args values, indices int, gives ir.Kind, body func(params values) values) {
	pos, params := w.Pos, make(values, indices)
	for i := range params {
		params[i] = w.Ranged(ir.Indices)
	}
	function := w.Function(ir.Body, params, func() values { return w.unlessEnded(func() values { return body(params) }) })
	function.Gives = []ir.Kind{gives}
	w.Append(&ir.Instr{Op: op, Pos: pos, Attrs: attrs, Args: args, Blocks: []*ir.Block{function}})
}
