package opt

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// sortPositions lets a sort move an element's first position, in 32 bits, in place of the fields that
// follow from it, such as the index of an argsort. Longer arrays keep the sort as it was.
func sortPositions(u *Unit) {
	changed := false
	for _, sort := range u.Launches() {
		if sort.Op != ir.Sort {
			continue
		}
		derived := derivedFields(sort.Block(ir.Source))
		if ir.PackedSize(ir.Kinds(derived)) <= ir.U32.Size() {
			continue
		}
		var results []*ir.Value
		u.InsertBefore(sort, func(b *ir.Builder) {
			n, short := sort.Extents()[0], b.Boolean(true)
			if b.RangeOf(n).High > math.MaxInt32 {
				short = b.Binary(ir.Le, n, b.Size(ir.TunableSize{Name: "sort.short_length", Default: math.MaxInt32, Max: math.MaxInt32}))
			}
			results = b.Choose(short, func() []*ir.Value { return sortWithPositions(b, sort, derived) }, func() []*ir.Value {
				c := ir.NewCopier(b)
				c.Instr(sort)
				return c.Values(sort.Results)
			})
		})
		sort.Remove()
		for i, result := range results {
			ir.Replace(u.Body.All(), sort.Results[i], result)
		}
		changed = true
	}
	if changed {
		simplify(u)
	}
}

// stepsFromIndex returns the cheap arithmetic that computes values from the index of a function block.
func stepsFromIndex(function *ir.Block, values ...*ir.Value) ([]*ir.Instr, bool) {
	const mostCost = 24
	outside := func(v *ir.Value) bool { return v == function.Params[0] || !function.Contains(v.Home()) }
	// Floats stay out: computed in another place, they might round in another way.
	steps, ok := ir.Slice(values, outside, func(in *ir.Instr) bool {
		return (in.Speculable() || in.Op == ir.Quot || in.Op == ir.Mod) && (in.Results[0].Kind.IsInteger() || in.Results[0].Kind == ir.Bool)
	})
	return steps, ok && ir.Cost(slices.Values(steps)) <= mostCost
}

// derivedFields returns the fields of a sort's item, but for the key, that follow from its index.
func derivedFields(source *ir.Block) (derived []*ir.Value) {
	for i, field := range source.Yields() {
		if _, ok := stepsFromIndex(source, field); ok && i > 0 {
			derived = append(derived, field)
		}
	}
	return derived
}

// sortWithPositions appends a copy of sort whose items end in their position, and lack the derived fields.
func sortWithPositions(b *ir.Builder, sort *ir.Instr, derived []*ir.Value) []*ir.Value {
	source, sink := sort.Block(ir.Source), sort.Block(ir.Sink)
	fields := source.Yields()
	moved := slices.Concat(fields[:1], slices.DeleteFunc(slices.Clone(fields[1:]), func(v *ir.Value) bool { return slices.Contains(derived, v) }))
	item := append(ir.Kinds(moved), ir.U32)

	c := ir.NewCopier(b)
	k := c.Fresh(source.Params)
	narrowSource := b.Function(ir.Source, k, func() []*ir.Value {
		if c.Inline(source, k...); b.Ended() {
			return nil
		}
		return append(c.Values(moved), b.Convert(ir.U32, k[0]))
	})
	narrowSource.Gives = item

	c = ir.NewCopier(b)
	params := append(c.Fresh(sink.Params[:1]), b.Params(item...)...)
	narrowSink := b.Function(ir.Sink, params, func() []*ir.Value {
		c.Bind(source.Params, []*ir.Value{b.Convert(ir.I64, params[len(params)-1])})
		args := params[:1:1]
		for i, field := range fields {
			if i > 0 && slices.Contains(derived, field) {
				steps, _ := stepsFromIndex(source, field)
				c.Instrs(steps)
				args = append(args, c.Value(field))
			} else {
				args = append(args, params[1+slices.Index(moved, field)])
			}
		}
		return c.Inline(sink, args...)
	})
	b.LocateAt(sort)
	return b.Launch(ir.Sort, sort.Attrs, sort.Outputs(), sort.Extents(), narrowSource, narrowSink)
}
