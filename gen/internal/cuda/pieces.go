package cuda

import (
	"fmt"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/schedule"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

func (p *functor) pieces(spec skeleton.Spec) (skeleton.Plan, error) {
	in := p.launch
	p.method("template <class Group> GG_INLINE void piece(i64 i, const Group& group, u8* shared)", func(f *function) {
		f.together = true
		f.run(in.Region(ir.Body), "i")
	})
	spec.WantsRegisters, spec.Held = p.schedule.BatchesCostlyFold(), p.schedule.HeldBytes()
	spec.Warps, spec.Threads, spec.Shared, spec.Pieces = in.Inner == ir.Warp, in.Threads, in.Shared, in.Extents()[0].Range.High
	return skeleton.Pieces(spec)
}

// cooperate emits an operation that the threads of a group share.
func (f *function) cooperate(in *ir.Instr) {
	f.pollBefore(in)
	overRow := f.row != nil && in.Items > 0
	if overRow {
		f.loadRow(in)
	}
	if in.Op == ir.Scan {
		f.scanRow(in)
		return
	}
	for _, result := range in.Results {
		f.out.line("%v %s;", result.Kind, f.value(result))
	}
	if f.row != nil && in.Op == ir.ForAll {
		f.out.open("if (writes)")
	} else {
		f.out.open("")
	}
	switch {
	case in.Op == ir.Fold:
		f.groupFold(in, overRow)
	case overRow:
		f.storeRow(in)
	case in.Inner == ir.Warp:
		f.lambda("body", fmt.Sprintf("(i64 %s, const Subwarp& group, u8* shared)", f.indexName(in)), func(f *function) {
			f.together = true
			f.run(in.Regions[0], f.indexName(in))
		})
		f.statement(in, "for_warps(group, %s, shared + %d, %d, body);", f.value(in.Args[0]), in.Offset, in.Shared)
	default:
		f.itemLambda(in)
		items := f.schedule.Unrolled(in)
		if fill := f.schedule.Fill(in); fill != nil {
			f.vectorFill(in, fill, items)
			f.statement(in, "else for_few_at_once(group, %s, body);", f.value(in.Args[0]))
		} else if items > 0 {
			f.statement(in, "for_items<%d>(group, %s, body);", items, f.value(in.Args[0]))
		} else {
			f.statement(in, "for_all<%v>(group, %s, body);", schedule.IndexKind(in), f.value(in.Args[0]))
		}
	}
	f.out.close("")
}

func (p *functor) indexName(in *ir.Instr) string { return p.variables(in.Regions[0].Params[0])[0].name }

func (f *function) itemLambda(in *ir.Instr) {
	f.lambda("body", fmt.Sprintf("(i64 %s, int item)", f.indexName(in)), func(f *function) { f.run(in.Regions[0], f.indexName(in)) })
}

func (f *function) groupFold(in *ir.Instr, overRow bool) {
	source, combine := in.Region(ir.Source), in.Region(ir.Combine)
	item, value, result := f.structOf(source.Gives), f.structOf(combine.Gives), f.structOf(ir.Kinds(in.Results))
	operator := func(role ir.Role, signature string, args ...string) {
		f.lambda(role.String(), signature, func(f *function) { f.give(in.Region(role), args...) })
	}
	operator(ir.Source, fmt.Sprintf("(i64 %s, int item = 0) -> %s", f.indexName(in), item), f.indexName(in))
	operator(ir.Lift, fmt.Sprintf("(const %s& x) -> %s", item, value), fieldsOf("x", source.Gives)...)
	operator(ir.Step, fmt.Sprintf("(const %s& x, const %s& y) -> %[1]s", value, item), operands(in.Region(ir.Step))...)
	operator(ir.Combine, fmt.Sprintf("(const %s& x, const %[1]s& y) -> %[1]s", value), operands(combine)...)
	operator(ir.Sink, fmt.Sprintf("(const %s& x) -> %s", value, result), fieldsOf("x", combine.Gives)...)
	operators := fmt.Sprintf("shared + %d, source, lift, step, combine", in.Offset)
	if overRow {
		f.statement(in, "const %s total = sink(%s.template fold<%t>(group, %s));", result, f.share(in), readsScan(in), list(append([]string{operators}, f.keptOf(in)...)))
	} else {
		operator(ir.Empty, "() -> "+result)
		f.statement(in, "const %s total = %s > 0 ? sink(fold_all<%t, %t, %d, %v>(group, %[2]s, %[7]s)) : empty();",
			result, f.value(in.Args[0]), f.ir.Commutes(combine), schedule.FoldsInRuns(in), schedule.FoldBatch(in), schedule.IndexKind(in), operators)
	}
	for i, v := range in.Results {
		f.out.line("%s = total.m%d;", f.value(v), i)
	}
}
