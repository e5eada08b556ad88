package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// countBeforeFilter lets a filter count first, and allocate exactly, when room for every element is too much.
func countBeforeFilter(u *Unit) {
	users := u.Body.Users()
	for _, filter := range u.Launches() {
		if filter.Op != ir.Filter {
			continue
		}
		// The first output holds the count.
		n, outputs := filter.Extents()[0], filter.Outputs()[1:]
		for _, output := range outputs {
			output.Def.Remove()
		}
		u.InsertBefore(filter, func(b *ir.Builder) {
			fits := b.Boolean(true)
			for i, output := range outputs {
				attrs := ir.Attrs{Index: returnedAs(users[filter.Results[i+1]]), Offset: ir.PackedSize(output.Fields)}
				fits = b.Binary(ir.And, fits, b.Produce(ir.Fits, attrs, b.NewValue(ir.Bool), n))
			}
			rooms := b.Choose(fits, func() []*ir.Value { return []*ir.Value{n, n} }, func() []*ir.Value {
				kept := b.Produce(ir.OnHost, ir.Attrs{}, b.Ranged(ir.Lengths), b.Load(array.CountKept(b, filter), b.Int(0))[0])
				return []*ir.Value{kept, b.Binary(ir.Sub, n, kept)}
			})
			for i, output := range outputs {
				output.Def.Args = rooms[i : i+1]
				b.Append(output.Def)
			}
		})
	}
}

// returnedAs returns the result that one of users returns, or -1.
func returnedAs(users []*ir.Instr) int {
	if at := slices.IndexFunc(users, func(in *ir.Instr) bool { return in.Op == ir.Return }); at >= 0 {
		return users[at].Index
	}
	return -1
}
