package plan

import "github.com/gpugen/gpugen/rt/abi"

// nestGrid is the most blocks in one launch of a nest.
const nestGrid = 1 << 30

// NestSubwarps gives each row the smallest sub-warp that can hold it.
type NestSubwarps struct {
	// The threads of the short version hold fewer elements.
	ShortEntry, SubwarpsEntry abi.EntryIndex
	ShortRowIndex             abi.SizeIndex // the longest row for the short version
}

// Launch runs rows of n > 0 elements.
func (p NestSubwarps) Launch(c *abi.Call, rows, n int) {
	entry := p.ShortEntry
	if n > c.Size(p.ShortRowIndex) {
		entry = p.SubwarpsEntry
	}
	e := c.Entry(entry)
	subwarpBits := coveringShift(ceilDiv(n, e.Items))
	subwarps := e.Threads >> subwarpBits
	for start := 0; start < rows && !c.Failed(); start += nestGrid * subwarps {
		blocks := min(ceilDiv(rows-start, subwarps), nestGrid)
		c.Launch(entry, blocks, e.Threads, e.Shared, uint64(start), uint64(rows), uint64(subwarpBits))
	}
}

// NestBlocks gives each row the smallest block that can hold it.
type NestBlocks struct {
	BlocksEntry     abi.EntryIndex
	SharedPerThread int

	// Paired says that there is a version with fewer registers. Without it, a block of
	// just over 512 threads would have a multiprocessor to itself, and leave it half idle.
	Paired      bool
	PairedEntry abi.EntryIndex

	// Stretches says that there is a version for longer rows, which holds a stretch at a time.
	Stretches           bool
	StretchesEntry      abi.EntryIndex
	KeptRowIndex        abi.SizeIndex // the longest row that a block holds whole
	StretchThreadsIndex abi.SizeIndex // the largest block that takes a few stretches
}

// Launch runs rows of n > 0 elements.
func (p NestBlocks) Launch(c *abi.Call, rows, n int) {
	entry, e, stretches := p.BlocksEntry, c.Entry(p.BlocksEntry), 1
	switch {
	case p.Stretches && n > c.Size(p.KeptRowIndex):
		entry, stretches = p.StretchesEntry, ceilDiv(n, c.Size(p.StretchThreadsIndex)*e.Items)
		// Smaller blocks hide each other's waits, but have more rows in the cache at once.
		const mostStretches = 7
		if stretches > mostStretches {
			stretches = ceilDiv(n, e.Threads*e.Items)
		}
	case p.Paired && n > 512*e.Items && n <= c.Entry(p.PairedEntry).Threads*e.Items:
		entry = p.PairedEntry
	}
	threads := warpSize * ceilDiv(n, stretches*warpSize*e.Items)
	for start := 0; start < rows && !c.Failed(); start += nestGrid {
		c.Launch(entry, min(rows-start, nestGrid), threads, e.Shared+threads*p.SharedPerThread, uint64(start))
	}
}
