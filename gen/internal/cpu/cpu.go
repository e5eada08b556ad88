// Package cpu rewrites a kernel's parallel operations as loops that goroutines share.
//
// The result is IR at stage [ir.Loops]: its only parallel operation is [ir.Task], and host code may load
// and store. Whatever can depend on the grouping of floats is cut into chunks by its length alone,
// never by the number of goroutines. Start reading at [Compile].
package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/opt"
)

// Compile returns the CPU's version of k, which has been through opt.Portable and is left as it is.
func Compile(k *ir.Kernel) *ir.Kernel {
	unit := &opt.Unit{Kernel: clone(k), Stage: ir.Schedule, ThreadsAllocate: true, RuntimeAddsRuns: true}
	runPiecesInThread(unit.Kernel)
	opt.Run(unit, passes("sequential", "updates", "divisors", "results", "lifetimes")...)
	var w *weaver
	ir.Rebuild(unit.Kernel, func(c *ir.Copier, in *ir.Instr) bool {
		if w == nil {
			w = &weaver{Copier: c, divisions: map[division]position{}}
		}
		return w.intercept(in)
	})
	unit.Stage = ir.Loops
	opt.Run(unit, passes("simplify")...)
	hoistInvariants(unit.Kernel, unit.Body)
	opt.Run(unit)
	return unit.Kernel
}

func passes(names ...string) (chosen []opt.Pass) {
	all := slices.Concat(opt.Portable, opt.GPU)
	for _, name := range names {
		chosen = append(chosen, all[slices.IndexFunc(all, func(p opt.Pass) bool { return p.Name == name })])
	}
	return chosen
}

func clone(k *ir.Kernel) *ir.Kernel {
	copied := *k
	copied.Body, copied.Sizes = &ir.Block{Role: ir.Body}, slices.Clone(k.Sizes)
	c := ir.NewCopier(ir.NewBuilder(&copied, copied.Body))
	for _, param := range c.Fresh(k.Body.Params) {
		ir.AddParam(copied.Body, param)
	}
	c.Instrs(k.Body.Instrs)
	return &copied
}

// runPiecesInThread gives the work of each warp and block to one thread.
func runPiecesInThread(k *ir.Kernel) {
	for in := range k.Body.All() {
		if in.Inner = ir.Thread; in.Level != ir.Grid {
			in.Level = ir.Thread
		}
	}
}

// A weaver copies a kernel, and builds loops in place of each launch.
type weaver struct {
	*ir.Copier
	// divisions holds the quotients and remainders that the enclosing loops know without dividing.
	divisions map[division]position
}

func (w *weaver) intercept(in *ir.Instr) bool {
	switch {
	case in.Op == ir.Quot || in.Op == ir.Mod:
		return w.reuseDivision(in)
	case !in.IsLaunch():
		return false
	}
	w.unlessEnded(func() values {
		w.launch(in)
		for i, output := range in.Outputs() {
			w.Bind(in.Results[i:], values{w.Seal(ir.Grid, w.Value(output))})
		}
		return nil
	})
	return true
}

func (w *weaver) launch(in *ir.Instr) {
	extents := w.Values(in.Extents())
	switch in.Op {
	case ir.Map, ir.ForAll:
		w.elements(in, extents[0])
	case ir.Fold:
		w.fold(in, extents[0], extents[1])
	case ir.FoldSegments:
		w.foldSegments(in, extents[0], extents[1])
	case ir.Scan:
		w.scan(in, extents[0], extents[1])
	case ir.ScanSegments:
		w.scanSegments(in, extents[0], extents[1])
	case ir.Expand:
		w.expand(in, extents[0], extents[1])
	case ir.Filter:
		w.filter(in, extents[0])
	case ir.Sort, ir.SortRows, ir.SortSegments:
		w.sort(in, extents)
	case ir.Least:
		w.least(in, extents[0], extents[1], extents[2])
	case ir.Permute:
		w.permute(in, extents[0], extents[1])
	case ir.Stencil:
		w.stencil(in, extents)
	default:
		panic("no loops for " + in.Op.String())
	}
}
