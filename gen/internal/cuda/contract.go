package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

func (p *functor) contract() (skeleton.Plan, error) {
	in, spec := p.launch, p.contraction()
	if spec.Terms > 1 || spec.Group > 1 {
		p.types.line("static constexpr int terms = %d, group = %d;", spec.Terms, spec.Group)
	}
	if in.Region(ir.Test) != nil {
		p.scalarMethod("GG_INLINE bool wants(i64 b, i64 i, i64 j)", ir.Test, "b", "i", "j")
	}
	if finish := in.Region(ir.Finish); finish != nil {
		p.method("GG_INLINE Result finish(i64 b, i64 i, i64 j, const Value& x)", func(f *function) { f.give(finish, resultArgs(finish)...) })
		reduce := in.Region(ir.Reduce)
		p.method("GG_INLINE Result reduce(const Result& x, const Result& y)", func(f *function) { f.give(reduce, operands(reduce)...) })
	}
	if in.ReadsMatrices() {
		return skeleton.Tensor(skeleton.TensorSpec{
			Factor: in.Factor, Group: spec.Group, TransposedLeft: in.LeftAlong == ir.AlongSide, TransposedRight: in.RightAlong == ir.AlongSide,
		})
	}
	p.operand(ir.Left, "Left", in.LeftAlong, &spec.Left)
	p.operand(ir.Right, "Right", in.RightAlong, &spec.Right)
	spec.Left.Most, spec.Right.Most = in.Extents()[1].Range.High, in.Extents()[2].Range.High
	if in.Factor != ir.FactorNone {
		return skeleton.ContractTensor(spec, in.Factor), nil
	}
	spec.Direct = in.Region(ir.Test) == nil && ir.SuitsPatches(in.Region(ir.Step).Gives, spec.Terms)
	spec.Commutes = spec.Combines && p.ir.Commutes(in.Region(ir.Combine))
	return skeleton.Contract(spec), nil
}

func (p *functor) correlate() (skeleton.Plan, error) {
	in, spec := p.launch, p.contraction()
	p.method("GG_INLINE Left signal(i64 b, i64 line, i64 pass, i64 position)", func(f *function) {
		f.give(in.Region(ir.Left), "b", "line", "pass", "position")
	})
	p.method("GG_INLINE Right weight(i64 b, i64 pass, i64 k)", func(f *function) { f.give(in.Region(ir.Right), "b", "pass", "k") })
	return skeleton.Correlate(spec, in.LeftAlong == ir.AlongSide), nil
}

func resultArgs(region *ir.Region) []string {
	return append([]string{"b", "i", "j"}, numbered("x.m", len(region.Params)-3)...)
}

// sizeOf is 0 for a struct with no fields, which nothing needs to store.
func sizeOf(fields []ir.Kind) int { return min(len(fields), 1) * ir.StructSize(fields) }

// contraction emits what products and windows have in common.
func (p *functor) contraction() skeleton.Contraction {
	in := p.launch
	step, fixed, lift, combine, sink := in.Region(ir.Step), in.Region(ir.Fixed), in.Region(ir.Lift), in.Region(ir.Combine), in.Region(ir.Sink)
	var held []ir.Kind
	if fixed != nil {
		held = fixed.Gives
	}
	left, right := in.Operand(ir.Left), in.Operand(ir.Right)
	p.alias("Value", step.Gives)
	p.alias("Left", left)
	p.alias("Right", right)
	p.alias("Result", ir.Kinds(sink.Params[3:]))
	spec := skeleton.Contraction{
		Left: skeleton.Operand{Bytes: sizeOf(left)}, Right: skeleton.Operand{Bytes: sizeOf(right)},
		Value: ir.StructSize(step.Gives), Fixed: sizeOf(held), Cost: ir.Cost(step.All()),
		Terms: max(in.Terms, 1), Group: max(in.Group, 1), Combines: combine != nil,
	}

	const cheapSink = 48
	if p.base = "PlainContraction"; ir.Cost(sink.All()) > cheapSink {
		p.types.line("static constexpr int stores_at_once = 1;")
	}
	p.flag("combines", combine != nil)
	p.flag("lifts", lift != nil)

	p.method("GG_INLINE Value seed(i64 b, i64 i, i64 j)", func(f *function) { f.give(in.Region(ir.Seed), "b", "i", "j") })
	if fixed != nil {
		p.alias("Fixed", held)
		p.method("GG_INLINE Fixed fixed(i64 b, i64 i, i64 j)", func(f *function) { f.give(fixed, "b", "i", "j") })
	}
	const takes = "const Fixed& held, const Left& left, const Right& right"
	args := slices.Concat(fieldsOf("held", held), fieldsOf("left", left), fieldsOf("right", right))
	p.method("GG_INLINE Value step(const Value& x, "+takes+")", func(f *function) { f.give(step, append(fieldsOf("x", step.Gives), args...)...) })
	if lift != nil {
		p.method("GG_INLINE Value lift("+takes+")", func(f *function) { f.give(lift, args...) })
	}
	if combine != nil {
		p.combine()
	} else {
		p.flag("rounds", false)
	}
	p.method("GG_INLINE void store(i64 b, i64 i, i64 j, const Result& x)", func(f *function) { f.run(sink, resultArgs(sink)...) })
	return spec
}

// operand emits the Left or the Right region in two parts: fetch runs what waits for memory or may fault, and operand the rest.
// It notes in spec what fetch gives.
func (p *functor) operand(role ir.Role, name string, along ir.Along, spec *skeleton.Operand) {
	region, side := p.launch.Region(role), name+"Side"
	o := p.schedule.Operand(role, along)
	early, late, fetched := o.Early, o.Late, o.Fetched
	spec.Vector, spec.Fetched, spec.AlongDepth = o.Vector, len(fetched), along == ir.AlongDepth
	p.alias(name+"In", ir.Kinds(fetched))
	p.methods.line("static __device__ constexpr Along along(%s) { return Along::%v; }", side, along)
	indices := side + ", i64 b, i64 i, i64 k"
	enter := func(f *function) {
		for i, index := range []string{"b", "i", "k"} {
			f.bound[region.Params[i]] = []string{index}
		}
	}
	p.method(fmt.Sprintf("GG_INLINE %sIn fetch(%s)", name, indices), func(f *function) {
		enter(f)
		f.abandoned = "{}"
		if f.instrs(early); region.Last().Op != ir.Yield {
			f.instrs(slices.DeleteFunc(slices.Clone(region.Instrs), func(in *ir.Instr) bool { return slices.Contains(early, in) }))
			return
		}
		f.out.line("return {%s};", list(f.values(fetched)))
	})
	p.method(fmt.Sprintf("GG_INLINE Terms<%s, terms> operand(%s, const %[1]sIn& in)", name, indices), func(f *function) {
		enter(f)
		for i, v := range fetched {
			f.bound[v] = []string{fmt.Sprint("in.m", i)}
		}
		f.speculates = true
		f.instrs(late)
		var terms []string
		for term := range slices.Chunk(f.values(region.Yields()), max(len(p.launch.Operand(role)), 1)) {
			terms = append(terms, "{"+list(term)+"}")
		}
		f.out.line("return {{%s}};", list(terms))
	})

	accesses, strides, vector := o.Accesses, o.Strides, o.Vector
	if p.methods.line("static __device__ constexpr int longest_vector(%s) { return %d; }", side, vector); vector == 1 {
		return
	}
	p.method("template <int V> GG_INLINE bool allows_vectors("+side+")", func(f *function) { f.out.line("return %s;", all(f.operandConditions(accesses, strides))) })
	p.method(fmt.Sprintf("template <int V> GG_INLINE void fetch_vector(%s, %sIn* in)", indices, name), func(f *function) {
		enter(f)
		f.instrs(slices.DeleteFunc(slices.Clone(early), func(in *ir.Instr) bool { return slices.Contains(accesses, in) }))
		for i, v := range fetched {
			load := v.Def
			f.statement(load, "load_field<V, %d>(&%s, in, &%sIn::m%d);",
				strides[slices.Index(accesses, load)].Step, f.elements(load)[slices.Index(load.Results, v)], name, i)
		}
	})
}

// operandConditions returns the conditions under which each vector of V lies in one row, and is aligned.
func (f *function) operandConditions(loads []*ir.Instr, strides []array.RowStride) (conditions []string) {
	for i, stride := range strides {
		for _, period := range stride.Periods {
			if !period.IsInt(0) {
				conditions = append(conditions, f.value(period)+" % V == 0")
			}
		}
		if stride.Step != 0 {
			for _, plane := range f.schedule.UsedPlanes(loads[i]) {
				conditions = append(conditions, fmt.Sprintf("starts_vector(%s, %s)", f.parts(loads[i].Args[0])[plane], f.value(stride.Offset)))
			}
		}
	}
	slices.Sort(conditions)
	return slices.Compact(conditions)
}
