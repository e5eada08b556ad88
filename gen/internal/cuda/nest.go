package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/schedule"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

// A row is what the passes over one row of a nest share.
type row struct {
	*schedule.Row
	// spilled is the shared memory for one element of each scan that has been given some.
	spilled int
}

func (p *functor) nest(spec skeleton.Spec) (skeleton.Plan, error) {
	in, r := p.launch, &row{Row: p.schedule.Row()}
	p.method("template <class Row, class Group> GG_INLINE void row(i64 i, const Group& group, bool writes, u8* shared)", func(f *function) {
		f.together, f.row = true, r
		for i, length := range r.Lengths {
			f.out.line("const Row share%d(group, int(%s));", i, f.value(length))
		}
		f.run(in.Region(ir.Body), "i")
	})
	spec.Commutes, spec.Diverges = r.Commutes, p.schedule.RowsDiverge()
	spec.Reads, spec.Writes, spec.Warps, spec.Items = r.Reads, r.Writes, in.Inner == ir.Warp, in.Items
	spec.Threads, spec.Shared, spec.Spilled = in.Threads, in.Shared, r.spilled
	spec.Scans = ir.Any(in.All(), func(pass *ir.Instr) bool { return pass.Op == ir.Scan && pass.Items > 0 })
	return skeleton.Nest(spec, r.Common > 1)
}

// share names the thread's part of the elements of a pass.
func (f *function) share(pass *ir.Instr) string {
	return fmt.Sprint("share", slices.Index(f.row.Lengths, pass.Args[0]))
}

func (f *function) rowStart(s schedule.Stream, plane int) string {
	return f.parts(s.Array())[plane] + " + " + f.value(s.Offset)
}

func keptName(r schedule.Registers) string { return fmt.Sprint("kept", r.Number) }

// keptOf names the planes that a pass streams.
func (f *function) keptOf(pass *ir.Instr) (names []string) {
	for _, s := range f.row.Passes[pass].Loads {
		for _, registers := range s.Registers {
			names = append(names, keptName(registers))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// loadRow loads what a pass streams, unless an earlier pass has.
func (f *function) loadRow(pass *ir.Instr) {
	loads := f.row.Passes[pass].Loads
	for _, s := range loads {
		f.compute(f.row.Offsets, s.Offset)
	}
	for _, s := range loads {
		for i, plane := range s.Planes {
			registers, kind := s.Registers[i], s.Array().Fields[plane]
			name := keptName(registers)
			if registers.First {
				f.statement(s.Access, "const KeptRow<Row, %v, %t> %s(%s, %s);", kind, s.Common, name, f.share(pass), f.rowStart(s.Stream, plane))
			}
			f.bound[s.Access.Results[plane]] = []string{name + "[item]"}
		}
		f.instead[s.Access] = func() {}
	}
}

// storeRow emits a pass that stores. What it streams waits in registers, and leaves in vectors.
func (f *function) storeRow(pass *ir.Instr) {
	streams := f.row.Passes[pass].Stores
	for _, s := range streams {
		f.compute(f.row.Offsets, s.Offset)
		for _, plane := range s.Planes {
			f.out.line("%v %s[Row::items] = {};", s.Array().Fields[plane], f.field(s, plane))
		}
	}
	f.lambda("body", fmt.Sprintf("(i64 %s, int item)", f.indexName(pass)), func(f *function) {
		for _, s := range streams {
			f.instead[s.Access] = func() {
				for _, plane := range s.Planes {
					f.out.line("%s[item] = %s;", f.field(s, plane), f.value(s.Access.Args[2+plane]))
				}
			}
		}
		f.run(pass.Regions[0], f.indexName(pass))
	})
	storesDirectly := ir.Any(pass.All(), func(in *ir.Instr) bool { return in.Op == ir.Store && f.instead[in] == nil })
	f.lambda("save", "()", func(f *function) {
		for _, s := range streams {
			for _, plane := range s.Planes {
				f.statement(s.Access, "%s.save(%s, %s);", f.share(pass), f.rowStart(s, plane), f.field(s, plane))
			}
		}
	})
	f.statement(pass, "%s.template each<%t>(%s);", f.share(pass), storesDirectly || readsScan(pass), list(append([]string{"body", "save"}, f.keptOf(pass)...)))
}
