package cuda

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

// operation emits the methods that the launch's skeleton calls, and plans its entry points.
func (p *functor) operation() (skeleton.Plan, error) {
	plan, err := p.exactOperation()
	if count := p.launch.Region(ir.Count); count != nil && err == nil {
		p.method("GG_INLINE "+p.structOf(count.Gives)+" count()", func(f *function) { f.give(count) })
		plan = skeleton.Bounded(plan)
	}
	return plan, err
}

func (p *functor) exactOperation() (skeleton.Plan, error) {
	in, spec := p.launch, p.baseSpec()
	switch {
	case in.IsSingle():
		return p.single()
	case in.Op == ir.Map:
		return p.mapping(spec)
	case in.Op == ir.Transpose:
		spec.Reads, spec.Writes = p.plainSource(), p.sink()
		spec.Cached = p.rowStreams.CachedBytes()
		return skeleton.Transpose(spec, layoutOf(in))
	case in.Op == ir.Fold || in.Op == ir.FoldAxes || in.Op == ir.FoldSegments:
		return p.fold(spec)
	case in.Op == ir.Scan || in.Op == ir.ScanAxis || in.Op == ir.ScanSegments:
		return p.scan(spec)
	case in.Op == ir.RowLoop:
		return p.rowLoop(spec)
	case in.Op == ir.Expand:
		return p.expand(spec)
	case in.Op == ir.Filter:
		return p.filter(spec)
	case in.Op.IsSort() || in.Op == ir.Least:
		return p.order(spec)
	case in.Op == ir.Permute:
		return p.permute(spec)
	case in.Op == ir.Stencil:
		return p.stencil(spec)
	case in.Op == ir.StencilSteps:
		return p.stencilSteps(spec)
	case in.Op != in.Op.WithoutFold():
		return p.intoFold(spec)
	case in.Op == ir.Contract:
		return p.contract()
	case in.Op == ir.Correlate:
		return p.correlate()
	case in.Op == ir.Nest:
		return p.nest(spec)
	}
	return p.pieces(spec)
}

// baseSpec declares the type Value, and fills in the part of the spec that all skeletons read.
func (p *functor) baseSpec() skeleton.Spec {
	in := p.launch
	spec := skeleton.Spec{Block: p.ir.BlockSize}
	source := in.Region(ir.Source)
	if source == nil {
		return spec
	}
	value := source.Gives
	switch {
	case in.Op == ir.Permute:
		value = value[1:]
	case in.Op == ir.RowLoop:
		value = in.Region(ir.Seed).Gives
	case in.Op.WithoutFold() == ir.Stencil:
		value = in.Region(ir.Interior).Gives
	case in.Region(ir.Combine) != nil:
		value = in.Region(ir.Combine).Gives
	}
	spec.Rounds = in.Region(ir.Combine) != nil && ir.Rounds(in.Region(ir.Combine))
	p.alias("Value", value)
	spec.Item, spec.Value, spec.Fields = ir.StructSize(source.Gives), ir.StructSize(value), plainFields(value)

	perElement := []ir.Role{ir.Source, ir.Combine, ir.Test, ir.Interior, ir.Sink}
	if in.Region(ir.Step) != nil && in.Region(ir.Term) == nil {
		perElement = []ir.Role{ir.Source, ir.Step}
	}
	for _, region := range in.Regions {
		if slices.Contains(perElement, region.Role) {
			spec.Cost += ir.Cost(region.All())
		}
	}
	return spec
}

func (p *functor) single() (skeleton.Plan, error) {
	p.method("GG_INLINE Value get()", func(f *function) { f.give(p.launch.Region(ir.Source), "i64(0)") })
	p.plainSink("store", ir.Sink)
	p.methods.line("GG_INLINE void run() const { store(0, get()); }")
	return skeleton.Single(), nil
}

// operands returns the arguments for a region that takes the fields of x and then those of y.
func operands(region *ir.Region) []string {
	left := fieldsOf("x", region.Gives)
	return append(left, numbered("y.m", len(region.Params)-len(left))...)
}

func (p *functor) combine() { p.combineBy(p.launch.Region(ir.Combine)) }

func (p *functor) combineBy(region *ir.Region) {
	p.flag("rounds", ir.Rounds(region))
	p.method("GG_INLINE Value combine(const Value& x, const Value& y)", func(f *function) { f.give(region, operands(region)...) })
}

// scalarMethod emits a region that yields one scalar.
func (p *functor) scalarMethod(signature string, role ir.Role, args ...string) {
	p.method(signature, func(f *function) {
		f.yield, f.abandoned = func(values []string) string { return values[0] }, "{}"
		f.run(p.launch.Region(role), args...)
	})
}

func (p *functor) offset() { p.scalarMethod("GG_INLINE i64 offset(i64 segment)", ir.Offset, "segment") }

// foldMethods emits what a fold does with its items, and reports whether its operator commutes.
func (p *functor) foldMethods(combine *ir.Region, sink ir.Role) (commutes bool) {
	lift, step := p.launch.Region(ir.Lift), p.launch.Region(ir.Step)
	commutes = p.ir.Commutes(combine)
	p.flag("commutes", commutes)
	p.method("GG_INLINE Value lift(const Item& x)", func(f *function) { f.give(lift, numbered("x.m", len(lift.Params))...) })
	p.method("GG_INLINE Value step(const Value& x, const Item& y)", func(f *function) { f.give(step, operands(step)...) })
	p.combineBy(combine)
	p.plainSink("store", sink)
	p.plainSink("store_empty", ir.Empty)
	return commutes
}

func (p *functor) fold(spec skeleton.Spec) (skeleton.Plan, error) {
	in := p.launch
	spec.Reads = p.plainSource()
	spec.Cached, spec.Commutes = p.rowStreams.CachedBytes(), p.foldMethods(in.Region(ir.Combine), ir.Sink)
	if in.Op == ir.FoldSegments {
		return p.foldSegments(spec)
	}
	if in.Op == ir.FoldAxes {
		return skeleton.FoldAxes(spec, layoutOf(in))
	}
	spec.OneRow = in.Extents()[0].IsInt(1)
	p.types.line("i64 own_row = 0, row_start = 0;")
	if in.Columns {
		return skeleton.FoldColumns(spec)
	}
	return skeleton.Fold(spec)
}

func (p *functor) foldSegments(spec skeleton.Spec) (skeleton.Plan, error) {
	p.offset()
	plan, err := skeleton.FoldSegments(spec)
	if err != nil || p.launch.IsBounded() {
		return plan, err
	}
	few := slices.IndexFunc(p.ir.Sizes, func(size ir.TunableSize) bool { return size.Name == ir.FewSegments.Name })
	checks := p.launch.Region(ir.Guard) != nil
	if p.flag("checks", checks); checks {
		p.scalarMethod("GG_INLINE bool check(i64 k)", ir.Guard, "k")
	}
	return skeleton.WithFewSegments(plan, spec, few), nil
}

// scanMethods emits the methods of a scan, and completes its spec.
func (p *functor) scanMethods(spec skeleton.Spec) skeleton.Spec {
	spec.Reads, spec.Writes = p.plainSource(), p.sink()
	p.combine()
	if p.launch.Op == ir.ScanSegments {
		p.offset()
		return spec
	}
	seed := p.launch.Region(ir.Seed)
	p.flag("exclusive", seed != nil)
	if seed != nil {
		p.method("GG_INLINE Value seed()", func(f *function) { f.give(seed) })
		p.plainSink("store_total", ir.Total)
	}
	return spec
}

func (p *functor) scan(spec skeleton.Spec) (skeleton.Plan, error) {
	in := p.launch
	if spec = p.scanMethods(spec); in.Op == ir.ScanSegments {
		return skeleton.ScanSegments(spec)
	}
	if in.Op == ir.ScanAxis {
		spec.Cached = p.rowStreams.CachedBytes()
		return skeleton.ScanAxis(spec, layoutOf(in))
	}
	spec.OneRow = in.Extents()[0].IsInt(1)
	return skeleton.Scan(spec)
}

func layoutOf(in *ir.Instr) skeleton.Layout {
	return skeleton.Layout{Rank: len(in.Extents()), Sink: in.Order, Axis: in.Axis, Backward: in.Backward}
}

func (p *functor) expand(spec skeleton.Spec) (skeleton.Plan, error) {
	p.offset()
	p.method("GG_INLINE Value get(i64 segment, i64 j)", func(f *function) { f.give(p.launch.Region(ir.Source), "segment", "j") })
	spec.Writes = p.sink()
	return skeleton.Expand(spec)
}

func (p *functor) filter(spec skeleton.Spec) (skeleton.Plan, error) {
	in := p.launch
	spec.Reads, spec.Writes, spec.Both = p.plainSource(), p.sink(), in.Region(ir.Reject) != nil
	p.flag("both", spec.Both)
	p.scalarMethod("GG_INLINE bool keep(const Value& x)", ir.Test, fieldsOf("x", in.Region(ir.Source).Gives)...)
	p.method("GG_INLINE void store_count(i64 count)", func(f *function) { f.run(in.Region(ir.Total), "i64(0)", "count") })
	if spec.Both {
		p.plainSink("store_rejected", ir.Reject)
	}
	if in.KeepsIndices() {
		return skeleton.FilterIndices(spec, ir.Any(in.Region(ir.Sink).All(), func(part *ir.Instr) bool { return part.Op == ir.Load }))
	}
	return skeleton.Filter(spec)
}

func plainFields(kinds []ir.Kind) []skeleton.Field {
	fields := make([]skeleton.Field, len(kinds))
	for i, kind := range kinds {
		fields[i] = skeleton.Field{Size: kind.Size(), Float: kind.IsFloat() || kind.IsComplex(), Native: "none"}
	}
	return fields
}
