package plan

import "github.com/gpugen/gpugen/rt/abi"

// Fold folds a whole array, or each of its rows, in one launch.
type Fold struct {
	BlocksEntry               abi.EntryIndex
	OneBlockIndex, WavesIndex abi.SizeIndex
	ValueBytes                int
	Commutes, Rounds          bool

	// SubwarpRows is how many rows a sub-warp takes at once. It is 0, and the rest is unset, if there is always one row.
	SubwarpRows                  int
	SubwarpsEntry                abi.EntryIndex
	TeamRowIndex, LaneItemsIndex abi.SizeIndex

	// Narrows says that a row's block may have fewer threads than the entry point's.
	Narrows       bool
	RowTilesIndex abi.SizeIndex // how many tiles each of them should take
}

// Launch folds each of rows rows of n elements.
func (p Fold) Launch(c *abi.Call, rows, n int) {
	switch {
	case rows == 0:
	case p.SubwarpRows > 0 && p.suitsSubwarps(c, rows, n):
		p.bySubwarps(c, rows, n)
	default:
		p.byBlocks(c, rows, n)
	}
}

// suitsSubwarps reports whether rows are short, and either take a warp few iterations or fill the device.
func (p Fold) suitsSubwarps(c *abi.Call, rows, n int) bool {
	const fewIterations = 4
	if n > c.Size(p.TeamRowIndex) || p.Rounds && n > warpSize*longestRun {
		return false
	}
	return n <= fewIterations*warpSize*c.Size(p.LaneItemsIndex) || rows >= warpSize*c.Device().Multiprocessors
}

func (p Fold) bySubwarps(c *abi.Call, rows, n int) {
	lanes := min(ceilDiv(n, c.Size(p.LaneItemsIndex)), warpSize)
	if p.Rounds {
		lanes = max(lanes, ceilDiv(n, longestRun))
	}
	subwarpBits := coveringShift(max(lanes, 1))
	threads := c.Entry(p.SubwarpsEntry).Threads
	blocks := ceilDiv(rows, threads>>subwarpBits*p.SubwarpRows)
	c.Launch(p.SubwarpsEntry, blocks, threads, 0, uint64(rows), uint64(n), uint64(subwarpBits))
}

func (p Fold) byBlocks(c *abi.Call, rows, n int) {
	entry := c.Entry(p.BlocksEntry)
	threads, tiles := entry.Threads, max(ceilDiv(n, entry.Threads*entry.Items), 1)
	parts := 1
	// Each row that is split needs a counter, and those of the stream need no clearing.
	if n > c.Size(p.OneBlockIndex) && rows <= counters {
		parts = ceilDiv(streamingBlocks(c, p.BlocksEntry, rows*tiles, c.Size(p.WavesIndex)), rows)
	}
	if p.Rounds {
		parts = max(parts, accurateBlocks(tiles, rows))
	}
	if parts == 1 && p.Narrows {
		threads = p.rowThreads(c, rows, n)
		tiles = max(ceilDiv(n, threads*entry.Items), 1)
	}
	iterations := ceilDiv(tiles, parts)
	// Stretches of equal length may need fewer blocks. Blocks that take tiles in turn all have work.
	if !p.Commutes {
		parts = ceilDiv(tiles, iterations)
	}

	partials, arrivals := partialTotals(c, rows, parts, p.ValueBytes)
	share := iterations * warpSize * entry.Items
	c.Launch(p.BlocksEntry, rows*parts, threads, 0, uint64(n), uint64(parts), uint64(share), partials, arrivals)
}

// rowThreads halves a row's block while its threads would spend more time starting and combining than reading, and the rows still fill the device.
func (p Fold) rowThreads(c *abi.Call, rows, n int) int {
	const leastThreads, filled = 64, 1024
	entry := c.Entry(p.BlocksEntry)
	threads := entry.Threads
	for threads%(2*leastThreads) == 0 && n < threads*entry.Items*c.Size(p.RowTilesIndex) && rows*threads/2 >= filled*c.Device().Multiprocessors {
		threads /= 2
	}
	return threads
}

// partialTotals returns the scratch with which so many blocks share the fold of each row. One block needs none.
func partialTotals(c *abi.Call, rows, blocks, totalBytes int) (partials, arrivals uint64) {
	if blocks == 1 {
		return 0, 0
	}
	return c.Scratch(rows * blocks * totalBytes), zeroWords(c, rows)
}

// accurateBlocks is the fewest blocks for each of so many rows that give no thread a long run of tiles.
func accurateBlocks(tiles, rows int) int {
	const mostBlocks = 1 << 20
	return min(ceilDiv(tiles, longestRun), max(mostBlocks/rows, 1))
}

// streamingBlocks is how many blocks should share tiles, when each block has a fixed cost. They
// fill the device once, and up to waves times while each still gets several tiles: later waves
// go to whichever multiprocessors finish first.
func streamingBlocks(c *abi.Call, entry abi.EntryIndex, tiles, waves int) int {
	const leastTiles = 8
	resident := c.Resident(entry, c.Entry(entry).Threads, 0)
	waves = max(min(waves, tiles/(leastTiles*resident)), 1)
	return min(tiles, waves*resident)
}
