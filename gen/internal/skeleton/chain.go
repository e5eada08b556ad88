package skeleton

import "github.com/gpugen/gpugen/rt/abi/plan"

const (
	// chainThreadBytes is a thread's share of the default tile. Large tiles hide the wait for earlier ones.
	chainThreadBytes = 240
	scanThreads      = 128
	filterThreads    = 256
	// chainAheadTiles is how far ahead of its own a tile prefetches.
	chainAheadTiles = 32
)

// chainTile is the tile of a skeleton that holds its elements in dynamic shared memory and learns of
// earlier tiles by look-back. The planner picks the items of a thread, up to the Size "items".
type chainTile struct {
	threads, valueBytes int
	// step divides the items of a thread.
	step int
	// rounds limits the items of a thread, which it adds one by one to all that comes before.
	rounds bool
}

// chainTileFor picks the block size: the one asked for, in whole warps, or less if wide elements need it.
func chainTileFor(operation string, spec Spec, threads, step int) (chainTile, error) {
	t := chainTile{threads: wholeWarps(spec.Block, threads), valueBytes: stagingValueBytes(spec), step: step, rounds: spec.Rounds}
	for t.threads > 32 && t.leastShared() > staticShared {
		t.threads -= 32
	}
	if t.leastShared() > staticShared {
		return t, tooWide(operation, spec.Value, t.leastShared())
	}
	return t, nil
}

// leastShared is an upper bound on the shared memory of the smallest tile.
func (t chainTile) leastShared() int {
	const bookkeeping = 512
	elements, marks, warpTotals := t.threads*t.step*t.valueBytes, t.threads*t.step/8, 2*t.threads/32*t.valueBytes
	return elements + marks + warpTotals + bookkeeping
}

// minBlocks keeps registers from shutting out the blocks that shared memory has room for,
// unless the elements are so wide that they would spill.
func (t chainTile) minBlocks() int {
	switch {
	case t.valueBytes <= 16:
		return clamp(768/t.threads, 1, 6)
	case t.valueBytes <= 32:
		return clamp(512/t.threads, 1, 4)
	}
	return 0
}

func (t chainTile) chain() plan.Chain {
	return plan.Chain{ValueBytes: t.valueBytes, Step: t.step, Rounds: t.rounds}
}

// plan has one entry.
func (t chainTile) plan(header string, planner Planner, entry Entry, sizes ...Size) Plan {
	items := max(chainThreadBytes/t.valueBytes, t.step)
	entry.Threads, entry.MinBlocks, entry.Items = t.threads, t.minBlocks(), items
	return Plan{
		Header:  header,
		Planner: planner,
		Entries: []Entry{entry},
		Sizes: append([]Size{
			{Name: "items", Default: items, Min: 1, Max: max(items, 1024)},
			{Name: "ahead", Default: chainAheadTiles, Min: 0, Max: 1 << 12},
		}, sizes...),
	}
}
