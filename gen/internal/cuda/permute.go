package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

func (p *functor) permute(spec skeleton.Spec) (skeleton.Plan, error) {
	in := p.launch
	source, combine := in.Region(ir.Source), in.Region(ir.Combine)
	p.types.line("struct Item { i64 target; Value value; };")
	spec.Reads = p.source(func(f *function, region *ir.Region) {
		f.yield = func(values []string) string { return fmt.Sprintf("{%s, {%s}}", values[0], list(values[1:])) }
		f.abandoned = "{-1, {}}"
		f.run(region, "k")
	})
	if spec.Overwrite = combine == nil; !spec.Overwrite {
		p.combine()
		var ops []*ir.Instr
		ops, spec.Fieldwise = ir.FieldOps(combine)
		for i, op := range ops {
			spec.Fields[i].Native = nativeName(op)
		}
		markKept(spec, combine)
		yields := source.Yields()
		spec.Counts = len(yields) == 2 && yields[1].Kind.Size() == 8 && yields[1].IsInt(1) && spec.Fields[0].Native == "add"
	}
	if row := p.schedule.TargetRow; row != nil && p.coordinates.extents.values != nil {
		p.method("GG_INLINE i64 target_row()", func(f *function) { f.out.line("return %s;", f.value(row)) })
	}
	p.flag("counts", spec.Counts)
	p.method("template <class Visit> GG_INLINE void each_field(Visit visit)", func(f *function) {
		output := in.Outputs()[0]
		for i, plane := range f.parts(output) {
			if spec.Fields[i].Kept {
				continue
			}
			f.statement(in, "visit(Field<%d, %v, Native::%s>{}, &Value::m%[1]d, %[4]s);", i, output.Fields[i], spec.Fields[i].Native, plane)
		}
	})
	return skeleton.Permute(spec)
}

// markKept marks the fields that an update leaves alone, such as a key that travels with a total, unless that is all of them.
func markKept(spec skeleton.Spec, combine *ir.Region) {
	if yields := combine.Yields(); spec.Fieldwise && !slices.Equal(yields, combine.Params[:len(yields)]) {
		for i, field := range yields {
			spec.Fields[i].Kept = field == combine.Params[i]
		}
	}
}

// nativeName names the atomic instruction that does what op does.
func nativeName(op *ir.Instr) string {
	if op == nil {
		return "none"
	}
	name := map[ir.Op]string{ir.Add: "add", ir.Min: "min", ir.Max: "max", ir.And: "bit_and", ir.Or: "bit_or", ir.Xor: "bit_xor"}[op.Op]
	if kind := op.Results[0].Kind; name == "" || op.Op != ir.Add && kind.IsFloat() {
		return "none"
	}
	return name
}
