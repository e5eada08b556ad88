package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// simplify drops dead code, and rebuilds the rest so that the builder can fold and share it.
func simplify(u *Unit) {
	dropSteadyParameters(u.Kernel)
	prune(u.Kernel)
	dropUnreadOutputs(u.Kernel)
	ir.Rebuild(u.Kernel, nil)
	prune(u.Kernel)
}

// dropSteadyParameters replaces each loop parameter that never changes by its first value.
func dropSteadyParameters(k *ir.Kernel) {
	jumps := k.Body.Jumps()
	for loop := range k.Body.All() {
		if loop.Op != ir.Loop {
			continue
		}
		for i, param := range loop.Carried() {
			if !slices.ContainsFunc(jumps[loop], func(jump *ir.Instr) bool { return jump.Args[i] != param && jump.Args[i] != loop.Args[i] }) {
				ir.Replace(loop.All(), param, loop.Args[i])
			}
		}
	}
}

func prune(k *ir.Kernel) { ir.Prune(k.Body) }
