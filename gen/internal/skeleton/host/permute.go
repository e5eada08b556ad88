package host

import "github.com/gpugen/gpugen/rt/abi"

// The entries, sizes and facts of a permute that combines.
const (
	permutePrivate = iota
	permuteCached
)

const (
	permuteTableBytes = iota // the most shared memory for a private table
	permuteWindows           // the most tables that the slots are split over
	permuteReuse             // the fewest elements for each slot that a block flushes
	permuteCopies            // the most cells for one slot
)

const (
	permuteCellBytes = iota
	permuteLocked
)

// Permute combines n values into a destination of the given number of slots.
func Permute(c *abi.Call, op Op, n, slots int) {
	if n == 0 {
		return
	}
	locks, lockMask := permuteLocks(c, op, slots)
	if permutePrivately(c, op, n, slots, locks, lockMask) {
		return
	}
	// Every block ends by adding to the popular slots, one after another, so there is only one wave.
	entry := op.Entry + permuteCached
	e := c.Entry(entry)
	span := permuteSpan(n, c.Resident(entry, e.Threads, e.Shared), e.Threads*e.Items)
	c.Launch(entry, ceilDiv(n, span), e.Threads, e.Shared, uint64(n), uint64(span), locks, lockMask)
}

// permutePrivately launches the version that keeps every slot in shared memory, if that pays.
func permutePrivately(c *abi.Call, op Op, n, slots int, locks, lockMask uint64) bool {
	// A table is laid out in groups of cells. Copies of a slot may not take the room of a second block.
	const group, spare, copiedBytes = 4, 1, 66 << 10
	cell := op.Facts[permuteCellBytes]
	room := lesser(c.Size(op.Size+permuteTableBytes), c.Device().MaxSharedPerBlock)
	capacity := room/(group*cell)*group - spare
	if slots == 0 || slots > capacity*c.Size(op.Size+permuteWindows) {
		return false
	}
	windows := ceilDiv(slots, capacity)
	width := ceilDiv(slots, windows)

	// More cells than elements would cost more to clear and merge than they save.
	mostCells := lesser(lesser(capacity, copiedBytes/cell), n/c.Device().Multiprocessors)
	copies := c.Size(op.Size + permuteCopies)
	for copies > 1 && (width+spare)*copies > mostCells {
		copies /= 2
	}
	shared := ceilDiv((width+spare)*copies, group) * group * cell

	entry := op.Entry + permutePrivate
	e := c.Entry(entry)
	span := permuteSpan(n, c.Resident(entry, e.Threads, shared)/windows, e.Threads*e.Items)
	if lesser(span, n)/slots < c.Size(op.Size+permuteReuse) {
		return false
	}
	c.Launch(entry, ceilDiv(n, span)*windows, e.Threads, shared, uint64(n), uint64(span), locks, lockMask,
		uint64(slots), uint64(windows), uint64(width), uint64(copies))
	return true
}

// permuteSpan is the whole tiles that each of about so many blocks walks. It is short enough for a
// count of 32 bits.
func permuteSpan(n, blocks, tile int) int {
	const longest = 1 << 30
	return ceilDiv(lesser(ceilDiv(n, greater(blocks, 1)), longest), tile) * tile
}

// permuteLocks gives the address of free locks and their number less one, if the operator needs any.
// Slots may share a lock, since no thread holds two.
func permuteLocks(c *abi.Call, op Op, slots int) (address, mask uint64) {
	const lockBytes, mostLocks = 4, 1 << 20
	if op.Facts[permuteLocked] == 0 {
		return 0, 0
	}
	if slots <= counters {
		return c.Counters(), counters - 1
	}
	count := 1 << coveringShift(lesser(slots, mostLocks))
	address = c.Scratch(count * lockBytes)
	c.Zero(address, count*lockBytes)
	return address, uint64(count - 1)
}
