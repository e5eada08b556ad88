package plan

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/rt/abi"
)

// Contract computes a product in tiles. It picks the shape of tile, and how many blocks share the depth of each.
type Contract struct {
	// A tile that the operation lacks is zero.
	Large, Small, Wide, Tall                     Tile
	LargeEntry, SmallEntry, WideEntry, TallEntry abi.EntryIndex
	TilingIndex                                  abi.SizeIndex
	// StepCost is the work for each index of the depth, in multiply-adds. Group is how many columns are folded at the end.
	ValueBytes, StepCost, Group int

	// The rest is unset unless the depth may be cut into parts.
	Combines   bool
	MergeEntry abi.EntryIndex
	PartsIndex abi.SizeIndex
}

// Tile is the results of one block, and the depth that it stages at once. So many blocks are Resident on a multiprocessor.
type Tile struct{ Rows, Cols, Slab, Resident int }

// Number returns the value of the size "tiling" that picks one of p's tiles. The value 0 leaves the choice to the planner.
func (p *Contract) Number(tile *Tile) int {
	return 1 + slices.Index([]*Tile{&p.Large, &p.Small, &p.Wide, &p.Tall}, tile)
}

// Launch computes a batch of rows by cols totals, each of depth terms. No extent is 0.
func (p Contract) Launch(c *abi.Call, batch, rows, cols, depth int) {
	tiles, entries := [...]Tile{p.Large, p.Small, p.Wide, p.Tall}, [...]abi.EntryIndex{p.LargeEntry, p.SmallEntry, p.WideEntry, p.TallEntry}
	tiling, fixedParts := c.Size(p.TilingIndex), 1
	if p.Combines {
		fixedParts = c.Size(p.PartsIndex)
	}
	multiprocessors, results := c.Device().Multiprocessors, batch*rows*cols
	var best struct {
		entry             abi.EntryIndex
		blocks, partDepth int
	}
	least := math.Inf(1)
	for i, tile := range tiles {
		if tile.Rows == 0 || tiling != 0 && tiling != i+1 {
			continue
		}
		e, count := c.Entry(entries[i]), batch*ceilDiv(rows, tile.Rows)*ceilDiv(cols, tile.Cols)
		// The parts that fill each multiprocessor with so many blocks.
		for _, blocks := range [...]int{0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32} {
			parts := max(blocks*multiprocessors/count, 1)
			if fixedParts != 0 {
				parts = fixedParts
			}
			if results > mostPartialBytes/p.ValueBytes/parts {
				parts = 1
			}
			partDepth := ceilDiv(ceilDiv(depth, parts), tile.Slab) * tile.Slab
			parts = ceilDiv(depth, partDepth)
			if time := p.time(tile, e, ceilDiv(count*parts, multiprocessors), partDepth) + p.mergeTime(results, parts); time < least {
				least, best.entry, best.blocks, best.partDepth = time, entries[i], count*parts, partDepth
			}
		}
	}

	e, parts, partials := c.Entry(best.entry), ceilDiv(depth, best.partDepth), uint64(0)
	if parts > 1 {
		partials = c.Scratch(parts * results * p.ValueBytes)
	}
	c.Launch(best.entry, best.blocks, e.Threads, e.Shared,
		uint64(batch), uint64(rows), uint64(cols), uint64(depth), uint64(parts), uint64(best.partDepth), partials)
	if parts > 1 {
		threads := c.Entry(p.MergeEntry).Threads
		c.Launch(p.MergeEntry, ceilDiv(batch*rows*ceilDiv(cols, p.Group), threads), threads, 0,
			uint64(batch), uint64(rows), uint64(cols), uint64(parts), partials)
	}
}

const mostPartialBytes = 64 << 20

// time estimates the cycles that a multiprocessor takes for so many blocks.
func (p Contract) time(tile Tile, e *abi.Entry, blocks, depth int) float64 {
	const lanes, stagingCost, storeCost, slabLatency, blockLatency = 128, 10, 16, 700, 3000
	area := float64(tile.Rows * tile.Cols)
	// A thread reads a row and a column of operands for its patch of results.
	step := area*(float64(p.StepCost)+1.2/math.Sqrt(float64(e.Items))) + float64(stagingCost*(tile.Rows+min(tile.Rows-1, 1)*tile.Cols))
	work := (step*float64(depth) + storeCost*area) / lanes
	// A block with the multiprocessor to itself waits for memory, and may leave lanes idle.
	alone := work*max(float64(lanes)/float64(e.Threads), 1.15) + float64(depth/tile.Slab*slabLatency)/2 + blockLatency
	resident := tile.Resident
	wave := func(blocks int) float64 { return max(float64(blocks)*work+blockLatency, alone) }
	time := float64(blocks/resident) * wave(resident)
	if blocks%resident > 0 {
		time += wave(blocks % resident)
	}
	return time
}

// mergeTime estimates the cycles that it takes to store the parts and combine them.
func (p Contract) mergeTime(results, parts int) float64 {
	const launch, partLatency, bytesInCycle = 7000, 80, 1500
	if parts == 1 {
		return 0
	}
	return float64(launch + parts*p.Group*partLatency + parts*results*p.ValueBytes/bytesInCycle)
}
