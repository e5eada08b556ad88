package conformance

import (
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

var columnChecks = []check{
	{"ColumnsComeApartAndTogether", columnsComeApartAndTogether},
	{"ColumnsCarryFaults", columnsCarryFaults},
	{"ColumnRefusals", columnRefusals},
}

func column[F comparable](r *rig, structs *rt.Vec[particle], want []particle, name string, of func(particle) F) *rt.Vec[F] {
	var values []F
	for _, p := range want {
		values = append(values, of(p))
	}
	holds(r, get(rt.Column[F](r.newStream(), structs, name))(r), values...)
	// A view, so that the column starts at another element than the structs do.
	return up(r, append(make([]F, 5), values...)...).Slice(5, 5+len(values))
}

func columnsComeApartAndTogether(r *rig) {
	for _, n := range []int{0, 1, 37} {
		all := particles(n+3, 1)
		structs, want := up(r, all...).Slice(3, n+3), all[3:]
		joined := get(rt.FromColumns[particle](r.newStream(), rt.Columns{
			"Kind": column(r, structs, want, "Kind", func(p particle) int8 { return p.Kind }),
			"At":   column(r, structs, want, "At", func(p particle) [3]float32 { return p.At }),
			"Spin": column(r, structs, want, "Spin", func(p particle) complex64 { return p.Spin }),
			"Tag":  column(r, structs, want, "Tag", func(p particle) uint16 { return p.Tag }),
			"Mass": column(r, structs, want, "Mass", func(p particle) float64 { return p.Mass }),
		}))(r)
		holds(r, joined, want...)
	}
	type nested = arr.Pair[bool, particle]
	p := particles(2, 2)
	grid := get(rt.Reshape(up(r, nested{First: true, Second: p[0]}, nested{Second: p[1]}), arr.Ix2{2, 1}))(r)
	inner := get(rt.Column[particle](r.s, grid, "Second"))(r)
	same(r, []arr.Ix2{inner.Shape()}, arr.Ix2{2, 1})
	same(r, get(inner.Download(r.ctx))(r), p...)
}

type point struct{ X, Y float32 }

func columnsCarryFaults(r *rig) {
	xs := up[float32](r, 1)
	marked := get(GatherOn(r.ctx, r.s, up[float32](r, 1, 2), up(r, 7)))(r)
	points := get(rt.FromColumns[point](r.s, rt.Columns{"X": xs, "Y": marked}))(r)
	r.faults(errorOf(get(rt.Column[float32](r.s, points, "Y"))(r).Download(r.ctx)), badIndex)
	r.faults(r.s.Sync(r.ctx), badIndex)
}

func columnRefusals(r *rig) {
	xs, points := up[float32](r, 1, 2), up(r, point{1, 2})
	join := func(columns rt.Columns) error { return errorOf(rt.FromColumns[point](r.s, columns)) }
	r.fails(join(rt.Columns{"X": xs}), "field Y", "no column")
	r.fails(join(rt.Columns{"X": xs, "Y": xs, "Z": xs}), "no field Z")
	r.fails(join(rt.Columns{"X": xs, "Y": nil}), "column Y", "nil")
	r.fails(join(rt.Columns{"X": xs, "Y": up(r, 1, 2)}), "field Y", "float32", "the column has int")
	r.fails(join(rt.Columns{"X": xs, "Y": xs.Slice(0, 1)}), "column Y", "need shape [2], have [1]")
	r.fails(join(rt.Columns{"X": xs, "Y": up[float32](newRig(r.T, r.device.Name()), 1, 2)}), "column Y", "another opening")
	r.fails(errorOf(rt.FromColumns[float32](r.s, nil)), "not a struct")
	r.fails(errorOf(rt.Column[float64](r.s, points, "X")), "field X", "float64")
	r.fails(errorOf(rt.Column[float32](nil, points, "X")), "stream is nil")
	r.fails(errorOf(r.device.Record(r.ctx, func(s *rt.Stream) error { return errorOf(rt.Column[float32](s, points, "X")) })), "cannot be recorded")
}
