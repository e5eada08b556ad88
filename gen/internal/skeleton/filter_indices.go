package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// FilterIndices plans a filter whose items are a verdict and an index. It stages only places within a warp's run.
func FilterIndices(spec Spec) (Plan, error) {
	const placeBytes = 2
	spec.Value = placeBytes
	batch := FloorPow2(stagingFor(spec).singles)
	tile, err := chainTileFor("a filter", spec, filterThreads, batch)
	if err != nil {
		return Plan{}, err
	}
	return tile.plan("filter_indices.cuh", plan.Filter{Chain: tile.chain()}, Entry{
		Version: "indices",
		Func:    fmt.Sprintf("gg::filter_indices<%d, %d>", tile.threads, batch),
		Words:   4,
	}), nil
}
