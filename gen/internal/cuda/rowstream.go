package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A rowStream is a load or a store that has unit stride, or none, within each row. It moves packs that lie in one row.
type rowStream struct {
	array.RowStride
	stream stream
}

type rowStreams []rowStream

// withRowStreams finds the row streams of a block. They take the place of the streams that hold only for some row lengths.
func (p *program) withRowStreams(block *ir.Block, op ir.Op, streams []stream) (whole []stream, rows rowStreams) {
	// The other skeletons have no registers to spare, or read elements with no regard for rows.
	takesRepeats := slices.Contains([]ir.Op{ir.Map, ir.Transpose, ir.Fold, ir.FoldAxes, ir.ScanAxis}, p.launch.Op)
	if p.launch.Columns && p.launch.Op == ir.Fold || !takesRepeats && !slices.Contains([]ir.Op{ir.Scan, ir.Filter, ir.RowLoop}, p.launch.Op) {
		return streams, nil
	}
	whole = slices.Clone(streams)
	for _, in := range block.Instrs {
		if ir.CanFault(in.All()) || len(whole)+len(rows) >= mostStreams {
			break
		}
		at := slices.IndexFunc(whole, func(s stream) bool { return s.access == in })
		if in.Op != op || !p.fromHost(in.Args[0]) || at >= 0 && whole[at].always() {
			continue
		}
		follows, ok := array.RowStrideOf(p.invariants, block, in.Args[1])
		if !ok || follows.Repeats && (op == ir.Store || !takesRepeats) {
			continue
		}
		s := stream{UnitStride: array.UnitStride{Steps: follows.Steps}, access: in, number: mostStreams + len(rows), planes: p.usedPlanes(in)}
		if more := append(slices.Clip(rows), rowStream{follows, s}); more.mayPack() {
			if rows = more; at >= 0 {
				whole = slices.Delete(whole, at, at+1)
			}
		}
	}
	return whole, rows
}

func (rows rowStreams) streams() (streams []stream) {
	for _, r := range rows {
		streams = append(streams, r.stream)
	}
	return streams
}

// planes returns the planes that come from memory, not from a cache.
func (rows rowStreams) planes() []int {
	return planesOf(slices.DeleteFunc(slices.Clone(rows), func(r rowStream) bool { return r.Repeats }).streams())
}

// cachedBytes returns what the other planes take for each element.
func (rows rowStreams) cachedBytes() (bytes int) {
	for _, r := range rows {
		if r.Repeats && r.Step != 0 {
			for _, size := range planesOf([]stream{r.stream}) {
				bytes += size
			}
		}
	}
	return bytes
}

// pack returns the length of the packs. Every row must hold a whole number of them.
func (rows rowStreams) pack() int {
	const packBytes, longest = 16, 8
	moving := slices.DeleteFunc(slices.Clone(rows), func(r rowStream) bool { return r.Step == 0 })
	if planes := planesOf(moving.streams()); len(planes) > 0 {
		return min(packBytes/slices.Max(planes), longest)
	}
	return 4
}

// mayPack reports false if a constant rules packs out.
func (rows rowStreams) mayPack() bool {
	pack := int64(rows.pack())
	return !slices.ContainsFunc(rows, func(r rowStream) bool {
		return r.Step != 0 && r.Offset.IsConst() && (r.Offset.Int()+int64(1-r.Step)/2)%pack != 0 ||
			slices.ContainsFunc(r.Periods, func(period *ir.Value) bool { return period.IsConst() && period.Int()%pack != 0 })
	})
}

// rowsPack returns the conditions under which every pack lies in one row, and is aligned.
func (f *function) rowsPack(rows rowStreams) (conditions []string) {
	add := func(format string, operands ...any) {
		if condition := fmt.Sprintf(format, operands...); !slices.Contains(conditions, condition) {
			conditions = append(conditions, condition)
		}
	}
	for _, r := range rows {
		for _, period := range r.Periods {
			if !period.IsConst() {
				add("%s %% %d == 0", f.value(period), rows.pack())
			}
		}
		if r.Step == 0 {
			continue
		}
		edge := f.invariants.Binary(ir.Add, r.Offset, f.invariants.Int((1-r.Step)/2))
		for _, plane := range r.stream.planes {
			add("starts_pack(%s, %s)", f.parts(r.stream.array())[plane], f.value(edge))
		}
	}
	return conditions
}

// moveRows emits the loads or stores of V elements from k. It works out each index once for a pack, not for each element.
func (f *function) moveRows(block *ir.Block, rows rowStreams, move, structs, structType string) {
	if len(rows) == 0 {
		return
	}
	f.out.line("constexpr int W = lesser(V, %d);", rows.pack())
	f.out.directive("#pragma unroll")
	f.out.open("for (int at = 0; at < V; at += W, k += W)")
	f.indices(block, rows.streams())
	for _, r := range rows {
		s := r.stream
		for _, plane := range s.planes {
			f.statement(s.access, "%s<W, %d>(%s + %s, %s + at, &%s::%s);",
				move, r.Step, f.parts(s.array())[plane], f.value(s.access.Args[1]), structs, structType, s.field(plane))
		}
	}
	f.out.close("")
}
