// Package tables has tables that only files outside this build change.
package tables

import "example.com/kernels/tables/dependency"

type pair [2]int

func (p *pair) swap() { p[0], p[1] = p[1], p[0] }

func (p pair) sum() int { return p[0] + p[1] }

var (
	tested, tagged, elsewhere, lent, swapped = pair{1, 2}, pair{1, 2}, pair{1, 2}, pair{1, 2}, pair{1, 2}

	onlyRead, shadowed, passed, kept = pair{1, 2}, pair{1, 2}, pair{1, 2}, pair{1, 2}
)

//gpugen:kernel
func changed(i int) int {
	i += tested[0]            // want `uses the package variable tested.*\[package-variable\]`
	i += tagged[0]            // want `variable tagged`
	i += elsewhere[0]         // want `variable elsewhere`
	i += lent[0]              // want `variable lent`
	i += swapped[0]           // want `variable swapped`
	i += passed[0]            // want `variable passed`
	i += kept[0]              // want `variable kept`
	i += dependency.Tested(i) // want `calls dependency.Tested.*variable tested.*\[package-variable\]`
	i += dependency.Tagged(i) // want `calls dependency.Tagged.*variable tagged`
	return dependency.Fixed(i) + onlyRead[0] + shadowed[0]
}
