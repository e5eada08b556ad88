package host

import "github.com/gpugen/gpugen/rt/abi"

// Scatter stores n values that each take one instruction.
func Scatter(c *abi.Call, op Op, n, _ int) {
	e := c.Entry(op.Entry)
	c.Launch(op.Entry, ceilDiv(n, e.Threads*e.Items), e.Threads, 0, uint64(n))
}

// ScatterElected stores n values that could tear: one launch elects a writer for each slot, and the next
// lets it write. A ballot has 32 bits, so long sources go in batches, whose length is the only size.
func ScatterElected(c *abi.Call, op Op, n, slots int) {
	const ballotBytes, voting, writing = 4, 1, 0
	if n == 0 {
		return
	}
	e := c.Entry(op.Entry)
	// Few values elect their writers in a hash set, so that the room they need ignores the size of the array.
	const fewestSlots, slotsEach, cellBytes = 1 << 16, 64, 8
	if slots > fewestSlots && n <= slots/slotsEach {
		cells := 2 << coveringShift(n)
		set := c.Scratch(cells * cellBytes)
		c.Zero(set, cells*cellBytes)
		c.Launch(op.Entry, ceilDiv(n, e.Threads*e.Items), e.Threads, 0, 0, uint64(n), set, uint64(cells))
		return
	}
	ballots := c.Scratch(greater(slots, 1) * ballotBytes)
	for start := 0; start < n; {
		count := lesser(n-start, c.Size(op.Size))
		blocks := ceilDiv(count, e.Threads*e.Items)
		c.Launch(op.Entry, blocks, e.Threads, 0, uint64(start), uint64(start+count), ballots, voting)
		c.Launch(op.Entry, blocks, e.Threads, 0, uint64(start), uint64(start+count), ballots, writing)
		start += count
	}
}
