package cuda

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

// A row is what the passes over one row of a nest share.
type row struct {
	// offsets computes where streams start. One builder gives equal offsets one value.
	offsets *ir.Builder
	// lengths are those of the passes. Each has its own way to share the elements among threads.
	lengths orderedSet
	// kept names the registers that hold each plane.
	kept          map[rowPlane]string
	reads, writes []int
	// shelved is the shared memory for one element of each scan that has been given some.
	shelved int
	// common counts the planes of which every row reads the same elements as it stores.
	common int
}

type rowPlane struct {
	array, offset, length *ir.Value
	plane                 int
}

func (p *program) nest(spec skeleton.Spec) (skeleton.Plan, error) {
	in, body := p.launch, p.launch.Block(ir.Body)
	r := &row{offsets: p.ir.Scratch(), kept: map[rowPlane]string{}}
	r.offsets.Pos = in.Pos
	spec.Commutes, spec.Diverges = true, p.rowsDiverge()
	for _, block := range body.HostBlocks() {
		for _, op := range block.Instrs {
			if op.Op.IsParallel() && op.Slots > 0 {
				r.lengths.add(op.Args[0])
				spec.Commutes = spec.Commutes && (op.Op != ir.Fold || p.ir.Commutes(op.Block(ir.Combine)))
			}
		}
	}
	p.method("template <class Row, class Group> GG_INLINE void row(i64 i, const Group& group, bool writes, u8* shared)", func(f *function) {
		f.together, f.row = true, r
		for i, length := range r.lengths.values {
			f.out.line("const Row share%d(group, int(%s));", i, f.value(length))
		}
		f.run(body, "i")
	})
	spec.Reads, spec.Writes, spec.Warps, spec.Slots = r.reads, r.writes, in.Inner == ir.Warp, in.Slots
	spec.Threads, spec.Shared, spec.Shelved = in.Threads, in.Shared, r.shelved
	return skeleton.Nest(spec, r.common > 1)
}

// share names the thread's part of the elements of a pass.
func (f *function) share(pass *ir.Instr) string {
	return fmt.Sprint("share", slices.Index(f.row.lengths.values, pass.Args[0]))
}

// rowStreams returns the accesses of a pass that walk along a row.
func (f *function) rowStreams(pass *ir.Instr, op ir.Op) []stream {
	streams := slices.DeleteFunc(f.streams(f.row.offsets, pass.Blocks[0], op, false), func(s stream) bool { return s.Backward || !s.always() })
	for _, s := range streams {
		f.compute(f.row.offsets, s.Offset)
	}
	return streams
}

func (f *function) rowStart(s stream, plane int) string {
	return f.parts(s.array())[plane] + " + " + f.value(s.Offset)
}

// scopeRow returns what forgets the registers and offsets that passes declare from now on, when their C++ block ends.
func (f *function) scopeRow() (end func()) {
	kept, computed := f.row.kept, f.computed
	f.row.kept, f.computed = maps.Clone(kept), maps.Clone(computed)
	return func() { f.row.kept, f.computed = kept, computed }
}

// loadRow loads what a pass streams, unless an earlier pass has.
func (f *function) loadRow(pass *ir.Instr) {
	for _, s := range f.rowStreams(pass, ir.Load) {
		for _, plane := range s.planes {
			key, kind := rowPlane{s.array(), s.Offset, pass.Args[0], plane}, s.array().Fields[plane]
			if f.row.kept[key] == "" {
				name := fmt.Sprint("kept", len(f.row.reads))
				f.row.kept[key], f.row.reads = name, append(f.row.reads, kind.Size())
				if pass.Op == ir.ForAll && s.Offset.IsConst() {
					f.statement(s.access, "const CommonRow<Row, %v> %s(%s, %s);", kind, name, f.share(pass), f.rowStart(s, plane))
					f.row.common++
				} else {
					f.out.line("%v %s[Row::slots];", kind, name)
					f.statement(s.access, "%s.load(%s, %s);", f.share(pass), f.rowStart(s, plane), name)
				}
			}
			f.bound[s.access.Results[plane]] = []string{f.row.kept[key] + "[turn]"}
		}
		f.instead[s.access] = func() {}
	}
}

// storeRow emits a pass that stores. What it streams waits in registers, and leaves in packs.
func (f *function) storeRow(pass *ir.Instr) {
	streams := f.rowStreams(pass, ir.Store)
	for _, s := range streams {
		for _, plane := range s.planes {
			f.out.line("%v %s[Row::slots] = {};", s.array().Fields[plane], s.field(plane))
		}
	}
	f.lambda("body", fmt.Sprintf("(i64 %s, int turn)", indexName(pass)), func(f *function) {
		for _, s := range streams {
			f.instead[s.access] = func() {
				for _, plane := range s.planes {
					f.out.line("%s[turn] = %s;", s.field(plane), f.value(s.access.Args[2+plane]))
				}
			}
		}
		f.run(pass.Blocks[0], indexName(pass))
	})
	storesDirectly := ir.Any(pass.All(), func(in *ir.Instr) bool { return in.Op == ir.Store && f.instead[in] == nil })
	f.statement(pass, "%s.template each<%t>(body);", f.share(pass), storesDirectly || readsScan(pass))
	for _, s := range streams {
		for _, plane := range s.planes {
			f.statement(s.access, "%s.save(%s, %s);", f.share(pass), f.rowStart(s, plane), s.field(plane))
		}
	}
	f.row.writes = append(f.row.writes, planesOf(streams)...)
}
