package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// mostStreams keeps unrolled code that reads many neighbours from being emitted three times over.
const mostStreams = 16

// A stream is a load or a store whose index follows that of its function block.
type stream struct {
	array.UnitStride
	access *ir.Instr
	number int
	// planes lists the fields that are used.
	planes []int
	// checked marks an access that only some indices reach. The others may lie outside the array.
	checked bool
}

func (s stream) array() *ir.Value { return s.access.Args[0] }

// field names the struct member that carries one plane of the stream.
func (s stream) field(plane int) string {
	if s.access.Op == ir.Load {
		return fmt.Sprint("v", s.access.Results[plane].ID)
	}
	return fmt.Sprintf("stored%d_%d", s.number, plane)
}

// always reports whether the stream holds for every index, whatever the sizes and the checks.
func (s stream) always() bool { return !s.checked && s.Guard.IsConst() && s.Guard.True() }

func (s stream) step() int {
	if s.Backward {
		return -1
	}
	return 1
}

// streams finds the accesses of one kind in a function block that run for every index, faults aside.
// With eager it takes those under a condition too.
func (p *program) streams(b *ir.Builder, block *ir.Block, op ir.Op, eager bool) []stream {
	var found []stream
	faulted := false
	for in := range block.All() {
		faulted = faulted || in.Op == ir.Fault
		if in.Op != op || in.Parent != block && !eager || !p.fromHost(in.Args[0]) || len(found) == mostStreams {
			continue
		}
		follows, ok := array.UnitStrideOf(b, block, in.Args[1])
		if !ok {
			continue
		}
		found = append(found, stream{UnitStride: follows, access: in, number: len(found), planes: p.usedPlanes(in), checked: faulted || in.Parent != block})
	}
	return found
}

func (e *emitter) usedPlanes(access *ir.Instr) (planes []int) {
	for plane := range access.Args[0].Fields {
		if access.Op == ir.Store || len(e.users[access.Results[plane]]) > 0 {
			planes = append(planes, plane)
		}
	}
	return planes
}

func planesOf(streams []stream) []int {
	var sizes []int
	for _, s := range streams {
		for _, plane := range s.planes {
			sizes = append(sizes, s.array().Fields[plane].Size())
		}
	}
	return sizes
}

func (p *program) declareStreams(name string, streams []stream, fields string) {
	for _, s := range streams {
		for _, plane := range s.planes {
			fields += fmt.Sprintf(" %v %s;", s.array().Fields[plane], s.field(plane))
		}
	}
	p.types.line("struct %s {%s };", name, fields)
}

// indices emits the index of each stream for element k.
func (f *function) indices(block *ir.Block, streams []stream) {
	f.speculates, f.bound[block.Params[0]] = true, []string{"k"}
	for _, s := range streams {
		for _, step := range s.Steps {
			if !f.computed[step] {
				f.computed[step] = true
				f.scalar(step)
			}
		}
	}
}

// packStart returns the address of element k of a plane, where the stream's guard holds.
func (f *function) packStart(s stream, plane int) string {
	start := f.parts(s.array())[plane]
	if !s.Offset.IsInt(0) {
		start += " + " + f.value(s.Offset)
	}
	if s.Backward {
		return start + " - k"
	}
	return start + " + k"
}

// packable returns the conditions under which packs from a multiple of their length are aligned and inside the arrays.
func (f *function) packable(streams []stream) []string {
	b := f.invariants
	var conditions []string
	for _, s := range streams {
		if !s.Guard.IsConst() || !s.Guard.True() {
			conditions = append(conditions, f.value(s.Guard))
		}
		edge := s.Offset
		if s.Backward {
			edge = b.Binary(ir.Add, edge, b.Int(1))
		}
		for _, plane := range s.planes {
			conditions = append(conditions, fmt.Sprintf("starts_pack(%s, %s)", f.parts(s.array())[plane], f.value(edge)))
		}
		if s.checked {
			f.lengths.add(s.array())
			room := fmt.Sprintf("%s - %s", lengthName(s.array()), f.value(edge))
			if s.Backward {
				room = f.value(edge)
			}
			conditions = append(conditions, fmt.Sprintf("u64(%s) <= %s && u64(%s) <= u64(%s)", f.value(edge), lengthName(s.array()), f.value(b.Count(f.launch)), room))
		}
	}
	return conditions
}

// source splits the Source block in two: fetch loads its streams, and apply does the rest.
// A skeleton can then put many loads in flight, as packs, before it uses any. It returns the planes that are read.
func (p *program) source(apply func(f *function, block *ir.Block)) []int {
	block := p.launch.Block(ir.Source)
	// The value of a permute is loaded only if its target is, yet nearly all are. So it is with the parts of a filter's test.
	streams := p.streams(p.invariants, block, ir.Load, p.launch.Op == ir.Permute || p.launch.KeepsIndices())
	whole, rows := p.withRowStreams(block, ir.Load, streams)
	streams = slices.Concat(whole, rows.streams())
	words := p.findWordStreams(block)
	p.declareStreams("In", streams, words.members())
	p.method("GG_INLINE bool contiguous()", func(f *function) { f.out.line("return %s;", all(slices.Concat(f.packable(whole), f.rowsPack(rows)))) })
	p.method("GG_INLINE In fetch(i64 k)", func(f *function) {
		f.indices(block, streams)
		f.out.line("In in{};")
		for _, s := range streams {
			guard, elements := "", f.elements(s.access)
			if s.checked {
				guard = fmt.Sprintf("if (u64(%s) < %s) ", f.value(s.access.Args[1]), lengthName(s.array()))
			}
			for _, plane := range s.planes {
				f.statement(s.access, "%sin.%s = %s;", guard, s.field(plane), elements[plane])
			}
		}
		words.fetch(f)
		f.out.line("return in;")
	})
	p.method("template <int V> GG_INLINE void fetch_pack(i64 k, In* in)", func(f *function) {
		words.fetchPack(f)
		for _, s := range whole {
			for _, plane := range s.planes {
				f.statement(s.access, "load_field<V, %d>(%s, in, &In::%s);", s.step(), f.packStart(s, plane), s.field(plane))
			}
		}
		f.moveRows(block, rows, "load_field", "in", "In")
	})
	if slices.Contains([]ir.Op{ir.Scan, ir.ScanSegments, ir.Filter}, p.launch.Op) {
		p.method("GG_INLINE void prefetch(i64 k, int count)", func(f *function) { f.prefetch(whole) })
	}
	if p.launch.KeepsIndices() {
		p.method("GG_INLINE bool covers(i64 k, int count)", func(f *function) { f.out.line("return %s;", all(f.covering(whole, rows))) })
	}
	p.method("GG_INLINE Item apply(i64 k, const In& in)", func(f *function) {
		for _, s := range streams {
			f.instead[s.access] = func() {
				for _, plane := range s.planes {
					f.bound[s.access.Results[plane]] = []string{"in." + s.field(plane)}
				}
			}
		}
		words.apply(f)
		apply(f, block)
	})
	p.rowStreams = append(p.rowStreams, rows...)
	return append(planesOf(whole), rows.planes()...)
}

// covering returns the conditions under which every stream follows the elements from k to k+count, and stays inside its array.
func (f *function) covering(whole []stream, rows rowStreams) (conditions []string) {
	if len(rows) > 0 {
		return []string{"false"}
	}
	for _, s := range whole {
		if !s.Guard.IsConst() || !s.Guard.True() {
			conditions = append(conditions, f.value(s.Guard))
		}
		if s.checked {
			f.lengths.add(s.array())
			sign := map[bool]string{false: "+", true: "-"}[s.Backward]
			for _, end := range []string{"k", "(k + count - 1)"} {
				conditions = append(conditions, fmt.Sprintf("u64(%s) %s u64(%s) < %s", f.value(s.Offset), sign, end, lengthName(s.array())))
			}
		}
	}
	return conditions
}

func (f *function) prefetch(streams []stream) {
	for _, s := range streams {
		if !s.always() {
			continue
		}
		for _, plane := range s.planes {
			start := f.packStart(s, plane)
			if s.Backward {
				start += " - (count - 1)"
			}
			f.statement(s.access, "gg::prefetch(%s, count);", start)
		}
	}
}

func (p *program) plainSource() []int {
	p.alias("Item", p.launch.Block(ir.Source).Gives)
	return p.source(func(f *function, block *ir.Block) { f.give(block, "k") })
}

// plainSink emits a sink as a method that takes an index and, if the block has one, a value.
func (p *program) plainSink(name string, role ir.Role) {
	block := p.launch.Block(role)
	signature := "GG_INLINE void " + name + "(i64 k, const Value& x)"
	if role == ir.Empty {
		signature = "GG_INLINE void " + name + "(i64 k)"
	}
	p.method(signature, func(f *function) { f.run(block, sinkArgs(block)...) })
}

func sinkArgs(block *ir.Block) []string {
	return append([]string{"k"}, numbered("x.m", len(block.Params)-1)...)
}

// sink splits the Sink block in two: finish computes what its streams store, and store or store_pack
// writes that. It returns the planes that are written.
func (p *program) sink() []int {
	block := p.launch.Block(ir.Sink)
	// After a fault a stream stores zero, so its index must not rest on a check.
	streams := slices.DeleteFunc(p.streams(p.invariants, block, ir.Store, false), func(s stream) bool {
		return s.checked && s.access.Args[1] != block.Params[0]
	})
	for i := range streams {
		streams[i].checked = false
	}
	whole, rows := p.withRowStreams(block, ir.Store, streams)
	streams = slices.Concat(whole, rows.streams())
	p.declareStreams("Out", streams, "")
	p.method("GG_INLINE bool packs()", func(f *function) { f.out.line("return %s;", all(slices.Concat(f.packable(whole), f.rowsPack(rows)))) })
	p.method("GG_INLINE Out finish(i64 k, const Value& x)", func(f *function) {
		f.out.line("Out out{};")
		for _, s := range streams {
			f.instead[s.access] = func() {
				for _, plane := range s.planes {
					f.out.line("out.%s = %s;", s.field(plane), f.value(s.access.Args[2+plane]))
				}
			}
		}
		f.yield, f.abandoned = func([]string) string { return "out" }, "out"
		f.run(block, sinkArgs(block)...)
	})
	p.method("GG_INLINE void store(i64 k, const Value& x)", func(f *function) {
		f.out.line("const Out out = finish(k, x);")
		f.indices(block, streams)
		for _, s := range streams {
			for plane, element := range f.elements(s.access) {
				f.statement(s.access, "%s = out.%s;", element, s.field(plane))
			}
		}
	})
	p.method("template <int V> GG_INLINE void store_pack(i64 k, const Value* xs)", func(f *function) {
		f.out.line("Out out[V];")
		f.out.directive("#pragma unroll")
		f.out.line("for (int i = 0; i < V; i++) out[i] = finish(k + i, xs[i]);")
		for _, s := range whole {
			for _, plane := range s.planes {
				f.statement(s.access, "save_field<V, %d>(%s, out, &Out::%s);", s.step(), f.packStart(s, plane), s.field(plane))
			}
		}
		f.moveRows(block, rows, "save_field", "out", "Out")
	})
	p.rowStreams = append(p.rowStreams, rows...)
	return planesOf(streams)
}
