package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

// Filter plans a stable filter or, with [Spec.Both], a partition.
func Filter(spec Spec) (Plan, error) {
	staging := stagingFor(spec)
	tile, err := chainTileFor("a filter", spec, filterThreads, staging.width)
	if err != nil {
		return Plan{}, err
	}
	return tile.plan("filter.cuh", plan.Filter{Chain: tile.chain()}, Entry{
		Version: "tiles",
		Func:    fmt.Sprintf("gg::filter_tiles<%d, %v>", tile.threads, staging),
		Words:   4,
	}), nil
}
