package host

import "github.com/gpugen/gpugen/rt/abi"

// FoldColumns is [Fold] for rows that lie side by side in memory. After those of Fold, it has one more
// entry, and one more size: the fewest rows that take it.
func FoldColumns(c *abi.Call, op Op, rows, n int) {
	// A thread's share should outweigh the combining, and the last block must not have many parts to add.
	const leastShare, mostParts = 32, 512
	if n == 0 || rows < c.Size(op.Size+4) {
		Fold(c, op, rows, n)
		return
	}
	entry := op.Entry + 2
	threads, splitBits := c.Entry(entry).Threads, 0
	for threads>>splitBits > 32 && n>>splitBits > leastShare {
		splitBits++
	}
	width := threads >> splitBits
	groups, parts := ceilDiv(rows, width), 1
	if groups <= counters {
		parts = ceilDiv(c.Size(op.Size+1)*c.Resident(entry, threads, 0), groups)
		parts = lesser(lesser(parts, mostParts), ceilDiv(n, leastShare<<splitBits))
	}
	share := ceilDiv(n, parts<<splitBits)
	parts = ceilDiv(n, share<<splitBits)

	var partials, arrivals uint64
	if parts > 1 {
		partials, arrivals = c.Scratch(groups*parts*width*op.Facts[0]), c.Counters()
	}
	c.Launch(entry, groups*parts, threads, 0, uint64(rows), uint64(n), uint64(splitBits), uint64(parts), uint64(share), partials, arrivals)
}
