package host

import "github.com/gpugen/gpugen/rt/abi"

// nestGrid is the most blocks in one launch of a nest.
const nestGrid = 1 << 30

// NestTeams gives each row of n > 0 elements the smallest team that can hold it. Its size is the
// longest row for its first entry, whose threads hold fewer elements than those of the second.
func NestTeams(c *abi.Call, op Op, rows, n int) {
	entry := op.Entry
	if n > c.Size(op.Size) {
		entry++
	}
	e := c.Entry(entry)
	teamBits := coveringShift(ceilDiv(n, e.Items))
	teams := e.Threads >> teamBits
	for start := 0; start < rows && !c.Failed(); start += nestGrid * teams {
		blocks := lesser(ceilDiv(rows-start, teams), nestGrid)
		c.Launch(entry, blocks, e.Threads, e.Shared, uint64(start), uint64(rows), uint64(teamBits))
	}
}

// NestBlocks gives each row of n > 0 elements the smallest block that can hold it. Its fact is
// the shared memory for each thread.
func NestBlocks(c *abi.Call, op Op, rows, n int) {
	e := c.Entry(op.Entry)
	threads := 32 * ceilDiv(n, 32*e.Items)
	for start := 0; start < rows && !c.Failed(); start += nestGrid {
		c.Launch(op.Entry, lesser(rows-start, nestGrid), threads, e.Shared+threads*op.Facts[0], uint64(start))
	}
}
