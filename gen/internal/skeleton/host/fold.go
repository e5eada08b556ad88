package host

import "github.com/gpugen/gpugen/rt/abi"

// Fold folds each of rows rows of n elements, in one launch.
//
// Its entries are blocks and teams; its sizes one_block, waves, team_row and lane_items; its facts
// the bytes of a value, the rows that a team takes at once, 1 if the operator commutes, and 1 if it rounds.
// The second is 0 if there is always one row, and then there is no teams entry, team_row or lane_items.
func Fold(c *abi.Call, op Op, rows, n int) {
	switch {
	case rows == 0:
	case op.Facts[1] > 0 && suitsTeams(c, op, rows, n):
		foldByTeams(c, op, rows, n)
	default:
		foldByBlocks(c, op, rows, n)
	}
}

// suitsTeams reports whether rows are short, and either take a warp few turns or fill the device.
func suitsTeams(c *abi.Call, op Op, rows, n int) bool {
	const fewTurns = 4
	if n > c.Size(op.Size+2) || op.Facts[3] == 1 && n > 32*longestRun {
		return false
	}
	return n <= fewTurns*32*c.Size(op.Size+3) || rows >= 32*c.Device().Multiprocessors
}

func foldByTeams(c *abi.Call, op Op, rows, n int) {
	lanes := lesser(ceilDiv(n, c.Size(op.Size+3)), 32)
	if op.Facts[3] == 1 {
		lanes = greater(lanes, ceilDiv(n, longestRun))
	}
	teamBits := coveringShift(greater(lanes, 1))
	threads := c.Entry(op.Entry + 1).Threads
	blocks := ceilDiv(rows, threads>>teamBits*op.Facts[1])
	c.Launch(op.Entry+1, blocks, threads, 0, uint64(rows), uint64(n), uint64(teamBits))
}

func foldByBlocks(c *abi.Call, op Op, rows, n int) {
	entry := c.Entry(op.Entry)
	tiles := greater(ceilDiv(n, entry.Threads*entry.Items), 1)
	parts := 1
	// Each row that is split needs a counter, and those of the stream need no clearing.
	if n > c.Size(op.Size) && rows <= counters {
		parts = ceilDiv(streamingBlocks(c, op.Entry, rows*tiles, c.Size(op.Size+1)), rows)
	}
	if op.Facts[3] == 1 {
		parts = greater(parts, accurateBlocks(tiles, rows))
	}
	turns := ceilDiv(tiles, parts)
	// Stretches of equal length may need fewer blocks. Blocks that take tiles in turn all have work.
	if op.Facts[2] == 0 {
		parts = ceilDiv(tiles, turns)
	}

	var partials, arrivals uint64
	if parts > 1 {
		partials, arrivals = c.Scratch(rows*parts*op.Facts[0]), zeroWords(c, rows)
	}
	share := turns * 32 * entry.Items
	c.Launch(op.Entry, rows*parts, entry.Threads, 0, uint64(n), uint64(parts), uint64(share), partials, arrivals)
}

// accurateBlocks is the fewest blocks for each of so many rows that give no thread a long run of tiles.
func accurateBlocks(tiles, rows int) int {
	const mostBlocks = 1 << 20
	return lesser(ceilDiv(tiles, longestRun), greater(mostBlocks/rows, 1))
}

// streamingBlocks is how many blocks should share tiles, when each block has a fixed cost. They
// fill the device once, and up to waves times while each still gets several tiles: later waves
// go to whichever multiprocessors finish first.
func streamingBlocks(c *abi.Call, entry, tiles, waves int) int {
	const leastTiles = 8
	resident := c.Resident(entry, c.Entry(entry).Threads, 0)
	waves = greater(lesser(waves, tiles/(leastTiles*resident)), 1)
	return lesser(tiles, waves*resident)
}
