package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// FilterIndices plans a filter whose items are a verdict and an index. It stages only places within a warp's run.
// If the sink gathers what the source has read, tiles are so short that the cache still holds it.
func FilterIndices(spec Spec, gathers bool) (Plan, error) {
	const placeBytes, gatheringItems = 2, 48
	spec.Value = placeBytes
	batch := FloorPow2(stagingFor(spec).singles)
	tile, err := chainTileFor("a filter", spec, filterThreads, batch)
	if err != nil {
		return Plan{}, err
	}
	p := tile.plan("filter_indices.cuh", plan.Filter{Chain: tile.chain()}, Entry{
		Version: "indices",
		Func:    fmt.Sprintf("gg::filter_indices<%d, %d>", tile.threads, batch),
		Words:   4,
	})
	if gathers {
		p.Entries[0].Items, p.Sizes[0].Default = gatheringItems, gatheringItems
	}
	return p, nil
}
