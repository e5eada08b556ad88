package abi

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Updates describes Len updates of a table of Slots elements. One takes about Cost instructions, as for [Call.Share].
type Updates struct {
	Len, Slots int64
	Cost       int64
	Uneven     bool
}

// A lister stores the slot and the value of count updates. The slot of one that is skipped is negative.
type lister[T any] = func(slots []int64, values []T, from, count int64)

// A batch is some updates, in order.
type batch[T any] struct {
	slots  []int64
	values []T
}

func (b *batch[T]) push(slot int64, value T) {
	b.slots, b.values = append(b.slots, slot), append(b.values, value)
}

// leastOwners is how many goroutines it takes to make up for sorting the updates by their owners.
const leastOwners = 4

// eachBatch lists a range of updates, runLength at a time.
func eachBatch[T any](c *Call, list lister[T], from, to int64, apply func(batch[T])) {
	const pollEvery = 16 * runLength
	room := batch[T]{make([]int64, min(to-from, runLength)), make([]T, min(to-from, runLength))}
	for done := int64(0); done < to-from; done += runLength {
		LeaveIf(done%pollEvery == 0 && c.Stopped())
		count := min(to-from-done, runLength)
		list(room.slots, room.values, from+done, count)
		apply(batch[T]{room.slots[:count], room.values[:count]})
	}
}

// ownersOf returns how many goroutines should each own some of the slots: a power of two.
func ownersOf(c *Call, s Updates) int64 {
	workers := c.Workers(s.Len, s.Cost)
	if workers < leastOwners {
		return 1
	}
	return 1 << bits.Len64(uint64(workers-1))
}

// route gives each update to the one goroutine that owns its slot, in their order. In each round, all
// goroutines list a stretch of updates and sort it by owner, and then each applies its own.
func route[T any](c *Call, s Updates, owners int64, list lister[T], apply func(owner int64, updates batch[T])) {
	// Neighbouring slots have one owner, so that no two share a line of the cache. The padding does the same for the queues.
	const stretch, neighbourBits, golden, padding = 1 << 15, 8, 0x9e3779b97f4a7c15, 2
	if owners == 1 {
		eachRow(c, 1, costOf(s.Len, s.Cost), s.Uneven, func(int64) { eachBatch(c, list, 0, s.Len, func(b batch[T]) { apply(0, b) }) })
		return
	}
	queues, shift := make([]batch[T], owners*(owners+padding)), 64-bits.TrailingZeros64(uint64(owners))
	for from, left := int64(0), s.Len; left > 0 && c.err == nil; {
		count := min(left, owners*stretch)
		eachRow(c, owners, leastRanges*rangeCost, s.Uneven, func(part int64) {
			own := queues[part*(owners+padding):][:owners]
			eachBatch(c, list, from+count*part/owners, from+count*(part+1)/owners, func(b batch[T]) {
				for i := 0; i < len(b.slots); {
					first, neighbours := i, b.slots[i]>>neighbourBits
					for i++; i < len(b.slots) && b.slots[i]>>neighbourBits == neighbours; {
						i++
					}
					switch queue := &own[uint64(neighbours)*golden>>shift]; {
					case neighbours < 0:
					case i == first+1:
						queue.push(b.slots[first], b.values[first])
					default:
						queue.slots, queue.values = append(queue.slots, b.slots[first:i]...), append(queue.values, b.values[first:i]...)
					}
				}
			})
		})
		eachRow(c, owners, leastRanges*rangeCost, s.Uneven, func(owner int64) {
			for part := range owners {
				queue := &queues[part*(owners+padding)+owner]
				apply(owner, *queue)
				queue.slots, queue.values = queue.slots[:0], queue.values[:0]
			}
		})
		from, left = from+count, left-count
	}
}

// Scatter overwrites slots of a table, so that the last of several updates stays. Store applies a range of updates itself.
func Scatter[T any](c *Call, s Updates, table []T, store func(from, count int64), list lister[T]) {
	// The slots of a smaller table would have too few owners, and one core finds them in its cache.
	const leastSlots = 1 << 16
	owners := ownersOf(c, s)
	if owners == 1 || s.Slots < leastSlots {
		eachRow(c, 1, costOf(s.Len, s.Cost), s.Uneven, func(int64) { inChunks(c, 0, s.Len, store) })
		return
	}
	route(c, s, owners, list, func(_ int64, updates batch[T]) {
		for i, slot := range updates.slots {
			table[slot] = updates.values[i]
		}
	})
}

// inChunks takes a range piece by piece, and gives up between pieces if the call has ended.
func inChunks(c *Call, from, to int64, visit func(from, count int64)) {
	const chunk = 1 << 12
	for from < to {
		count := min(to-from, chunk)
		visit(from, count)
		from += count
		LeaveIf(from < to && c.Stopped())
	}
}

// AddUpdates adds values to slots of a table, as accurately as any long sum. If there are many for each slot,
// each goroutine has a table of float64, to which add applies a range of updates.
func AddUpdates(c *Call, s Updates, table []float32, add func(totals []float64, from, count int64), list lister[float32]) {
	const leastReuse, mostCached, padding = 4, 1 << 16, 16
	workers := c.Workers(s.Len, s.Cost)
	parts := min(workers, s.Len/(leastReuse*max(s.Slots, 1)))
	if parts == 0 || s.Slots > mostCached && (parts == 1 || 2*parts < workers) {
		addInPlace(c, s, table, list)
		return
	}
	size, stride := partsOf(s.Len, parts), s.Slots+padding
	totals := Make[float64](c, int(parts*stride))
	eachRow(c, parts, costOf(size, s.Cost), s.Uneven, func(part int64) {
		own := totals[part*stride:][:s.Slots]
		fill(own, math.Copysign(0, -1))
		inChunks(c, part*size, part*size+min(size, s.Len-part*size), func(from, count int64) { add(own, from, count) })
	})
	c.Share(s.Slots, 4*parts, false, func(lo, hi int64) {
		for slot := lo; slot < hi; slot++ {
			sum := float64(table[slot])
			for part := range parts {
				sum += totals[part*stride+slot]
			}
			table[slot] = float32(sum)
		}
	})
}

func addInPlace(c *Call, s Updates, table []float32, list lister[float32]) {
	owners := ownersOf(c, s)
	adders := make([]adder, owners)
	route(c, s, owners, list, func(owner int64, updates batch[float32]) { adders[owner].add(table, updates) })
	eachRow(c, owners, costOf(s.Len/owners, 1), false, func(owner int64) { adders[owner].settle(table) })
}

// An adder keeps each slot's run short without counting. One update in each group, at a place that looks random, moves its
// slot's total to a log. The log is then applied in the same way, and so on. templates/slots.cuh has the odds.
type adder struct {
	log    batch[float32]
	places rand.PCG
	// next is how many updates come before the next that moves a total, and rest how many follow that in its group.
	next, rest int
	// run counts the first updates, which are too few for any total to have to move.
	run int
	_   [64]byte // keeps two owners off one line of the cache
}

func (a *adder) add(table []float32, updates batch[float32]) {
	const group, longestLog = 32, 1 << 23
	for from := 0; from < len(updates.slots); from += runLength / 2 {
		slots := updates.slots[from:min(from+runLength/2, len(updates.slots))]
		for i, x := range updates.values[from:][:len(slots)] {
			if slot := slots[i]; slot >= 0 {
				table[slot] += x
			}
		}
		if a.run = min(a.run+len(slots), runLength+1); a.run <= runLength/2 {
			continue
		}
		for a.next < len(slots) {
			if slot := slots[a.next]; slot >= 0 {
				a.log.push(slot, table[slot])
				table[slot] = float32(math.Copysign(0, -1))
			}
			place := int(a.places.Uint64() % group)
			a.next, a.rest = a.next+a.rest+1+place, group-1-place
		}
		a.next -= len(slots)
	}
	if len(a.log.slots) >= longestLog {
		a.settle(table)
	}
}

// settle empties the log.
func (a *adder) settle(table []float32) {
	for len(a.log.slots) > 0 {
		log := a.log
		a.log, a.run = batch[float32]{}, 0
		a.add(table, log)
	}
}
