package host

import "github.com/gpugen/gpugen/rt/abi"

// The facts and the first sizes of every skeleton that chains tiles by look-back.
const (
	chainValueBytesFact = 0
	chainStepFact       = 1
	chainRoundsFact     = 2
	chainItemsSize      = 0
	chainAheadSize      = 1
)

// chainMaxItems is the most elements that a thread may take: what tuning asks for, if a
// multiprocessor has room for three such tiles.
func chainMaxItems(c *abi.Call, op Op) int {
	step := op.Facts[chainStepFact]
	room := c.Device().MaxSharedPerBlock / 3 / (c.Entry(op.Entry).Threads * op.Facts[chainValueBytesFact])
	if op.Facts[chainRoundsFact] == 1 {
		// Each item meets the whole prefix, so it costs four times the error of one in a run.
		room = lesser(room, longestRun/4)
	}
	steps := greater(lesser(c.Size(op.Size+chainItemsSize), room)/step, 1)
	return (steps - 1 + steps%2) * step
}

// chainItemsFor is the fewest items with which a tile holds count elements. Items are an odd number
// of steps, so that the threads of a warp start in different banks of shared memory.
func chainItemsFor(c *abi.Call, op Op, count int) int {
	step := op.Facts[chainStepFact]
	return (ceilDiv(count, c.Entry(op.Entry).Threads*step) | 1) * step
}

// chainItems picks the items of a thread for n elements. One tile is best if it will do, since it
// needs no scratch; otherwise tiles shrink until every multiprocessor has work.
func chainItems(c *abi.Call, op Op, n int) int {
	const leastTile = 2048
	most := chainMaxItems(c, op)
	if n > most*c.Entry(op.Entry).Threads {
		n = greater(ceilDiv(n, 2*c.Device().Multiprocessors), leastTile)
	}
	return lesser(chainItemsFor(c, op, n), most)
}

// chainTileBytes is the shared memory that holds a tile's elements.
func chainTileBytes(c *abi.Call, op Op, items int) int {
	return c.Entry(op.Entry).Threads * items * op.Facts[chainValueBytesFact]
}

// chainAhead is how many elements ahead each of so many tiles prefetches. That pays only once
// the tiles no longer all start together.
func chainAhead(c *abi.Call, op Op, tiles, span int) uint64 {
	const leastTiles = 24
	if tiles < leastTiles*c.Device().Multiprocessors {
		return 0
	}
	return uint64(c.Size(op.Size+chainAheadSize) * span)
}

// chainScratch is the cleared scratch of a gg::Chain of totals of totalBytes; 0 if one tile needs none.
func chainScratch(c *abi.Call, tiles, totalBytes int) uint64 {
	// A group's slot may hold two totals.
	const headerWords, groupTiles = 16, 32
	if tiles <= 1 {
		return 0
	}
	bytes := 8 * (headerWords + (tiles+2*ceilDiv(tiles, groupTiles))*ceilDiv(totalBytes, 4))
	scratch := c.Scratch(bytes)
	c.Zero(scratch, bytes)
	return scratch
}
