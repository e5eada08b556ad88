package host

import "github.com/gpugen/gpugen/rt/abi"

// The entries, sizes and facts of a permute that combines.
const (
	permutePrivate = iota
	permuteCached
	permuteReplay // only if the operator rounds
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
	permuteUpdateBytes // of an entry in a queue or a log; 0 unless the operator rounds
)

// A permuteGrid says how one version shares the elements among its blocks.
type permuteGrid struct {
	entry, shared int
	// span is the elements that a block walks, and cells the table cells that it then adds to the destination.
	span, cells int
	// windows is how many blocks walk each span, and copies how many cells a slot has.
	windows, copies int
}

// Permute combines n values into a destination of the given number of slots.
func Permute(c *abi.Call, op Op, n, slots int) {
	// Queues and logs grow with the elements, which need not be in memory. Batches bound them.
	const longestBatch = 1 << 28
	if n == 0 {
		return
	}
	batch := n
	if op.Facts[permuteUpdateBytes] > 0 {
		batch = lesser(n, longestBatch)
	}
	locks, lockMask := permuteLocks(c, op, lesser(slots, n))
	g, private := privateGrid(c, op, batch, slots)
	if !private {
		g = cachedGrid(c, op, batch)
	}
	queues, queueRoom := permuteQueues(c, op, g, batch)
	log := c.Scratch(permuteLogBytes(op, permuteLogEntries(c, op, g, batch)))
	threads := c.Entry(g.entry).Threads
	for begin, end := 0, 0; begin < n && !c.Failed(); begin = end {
		end = begin + lesser(batch, n-begin)
		blocks, entries := ceilDiv(end-begin, g.span)*g.windows, permuteLogEntries(c, op, g, end-begin)
		if entries == 0 {
			log = 0
		}
		counter := permuteCounter(c, entries, threads)
		if private {
			c.Launch(g.entry, blocks, threads, g.shared, uint64(begin), uint64(end), uint64(g.span), locks, lockMask, queues, queueRoom, log, counter,
				uint64(slots), uint64(g.windows), uint64(g.cells), uint64(g.copies))
		} else {
			c.Launch(g.entry, blocks, threads, g.shared, uint64(begin), uint64(end), uint64(g.span), locks, lockMask, queues, queueRoom, log, counter,
				uint64(entries))
		}
		if entries > 0 && counter == 0 {
			replayLog(c, op, locks, lockMask, log, entries)
		}
	}
}

// cachedGrid has only one wave, since every block ends by adding to the popular slots, one after another.
func cachedGrid(c *abi.Call, op Op, n int) permuteGrid {
	const ownerBytes = 8
	entry := op.Entry + permuteCached
	e := c.Entry(entry)
	span := permuteSpan(n, c.Resident(entry, e.Threads, e.Shared), e.Threads*e.Items)
	return permuteGrid{entry: entry, shared: e.Shared, span: span, cells: e.Shared / (op.Facts[permuteCellBytes] + ownerBytes), windows: 1, copies: 1}
}

// privateGrid plans the version that keeps every slot in shared memory, and reports whether that pays.
func privateGrid(c *abi.Call, op Op, n, slots int) (g permuteGrid, pays bool) {
	// A table is laid out in groups of cells. Copies of a slot may not take the room of a second block.
	const group, spare, copiedBytes, staticBytes = 4, 1, 66 << 10, 32
	cell := op.Facts[permuteCellBytes]
	room := lesser(c.Size(op.Size+permuteTableBytes), c.Device().MaxSharedPerBlock-staticBytes)
	capacity := room/(group*cell)*group - spare
	if slots == 0 || slots > capacity*c.Size(op.Size+permuteWindows) {
		return g, false
	}
	g.entry, g.windows = op.Entry+permutePrivate, ceilDiv(slots, capacity)
	g.cells = ceilDiv(slots, g.windows)

	// More cells than elements would cost more to clear and merge than they save.
	mostCells := lesser(lesser(capacity, copiedBytes/cell), n/c.Device().Multiprocessors)
	g.copies = c.Size(op.Size + permuteCopies)
	for g.copies > 1 && (g.cells+spare)*g.copies > mostCells {
		g.copies /= 2
	}
	g.shared = ceilDiv((g.cells+spare)*g.copies, group) * group * cell

	e := c.Entry(g.entry)
	g.span = permuteSpan(n, c.Resident(g.entry, e.Threads, g.shared)/g.windows, e.Threads*e.Items)
	return g, lesser(g.span, n)/slots >= c.Size(op.Size+permuteReuse)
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
	const mostLocks = 1 << 20
	if op.Facts[permuteLocked] == 0 {
		return 0, 0
	}
	count := 1 << coveringShift(greater(lesser(slots, mostLocks), counters/2))
	if count == counters && op.Facts[permuteUpdateBytes] > 0 {
		// The stream's last counter is that of permuteCounter.
		count *= 2
	}
	return zeroWords(c, count), uint64(count - 1)
}
