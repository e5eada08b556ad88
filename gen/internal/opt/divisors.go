package opt

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// hoistDivisors moves to the host each 64-bit divisor that is the same in every thread.
// The host then passes its reciprocal, and the division becomes a multiplication.
func hoistDivisors(u *Unit) {
	users := u.Body.Users()
	for _, launch := range u.Launches() {
		outside := func(v *ir.Value) bool { return !launch.Contains(v.Home()) }
		u.InsertBefore(launch, func(b *ir.Builder) {
			for in := range launch.All() {
				if !in.Op.IsDivision() || in.Args[1].Kind != ir.I64 {
					continue
				}
				x, divisor := in.Args[0], ir.Hoist(b, in.Args[1], outside)
				if divisor == nil {
					continue
				}
				// A place along an outer axis takes one division, however many axes lie inside it.
				if in.Op == ir.Quot && x.Is(ir.Quot) && len(users[x]) == 1 && x.Def.Args[0].Range.High < math.MaxInt64 && !outside(x) && outside(x.Def.Args[1]) {
					x, divisor = x.Def.Args[0], saturatedProduct(b, x.Def.Args[1], divisor)
				}
				in.Args = []*ir.Value{x, divisor}
			}
		})
	}
	prune(u.Kernel)
}
