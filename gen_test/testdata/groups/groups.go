// Package groups tests the functions that group, search and join by key.
package groups

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func sumByKey(keys, values arr.Vec[float32]) (arr.Vec[float32], arr.Vec[float32]) {
	return arr.ReduceByKey(keys, values, arr.Add) // fault: lengths
}

// A place takes two words.
type place struct {
	open bool
	zone int64
	lane [2]int8
}

// A bid's fields depend on each other, and its operator can fault.
type bid struct{ price, bidder, count int32 }

func (a bid) merge(b bid) bid {
	if a.count+b.count < 0 {
		panic("too many bids") // fault: bids
	}
	if b.price > a.price || b.price == a.price && b.bidder < a.bidder {
		a.price, a.bidder = b.price, b.bidder
	}
	a.count += b.count
	return a
}

//gpugen:kernel
func bestBids(places arr.Vec[place], bids arr.Vec[bid]) (arr.Vec[place], arr.Vec[bid]) {
	return arr.ReduceByKey(places, bids, bid.merge)
}

//gpugen:kernel
func distinct(keys arr.Vec[int32]) arr.Vec[int32] { return arr.Unique(keys) }

// A word is some bytes of a text, and how often they occur.
type word struct{ start, length, count int32 }

// countWords keeps only the bits of its hash that are in mask.
//
//gpugen:kernel
func countWords(text arr.Vec[byte], words arr.Vec[word], mask uint64) arr.Vec[word] {
	hash := func(w word) (h uint64) {
		for i := range w.length {
			h = 31*h + uint64(text.At(int(w.start+i))) // fault: text
		}
		return h & mask
	}
	equal := func(a, b word) bool {
		for i := range min(a.length, b.length) {
			if text.At(int(a.start+i)) != text.At(int(b.start+i)) {
				return false
			}
		}
		return a.length == b.length
	}
	return arr.ReduceFunc(words, hash, equal, func(a, b word) word { return word{min(a.start, b.start), a.length, a.count + b.count} })
}

//gpugen:kernel
func runsOf(keys arr.Vec[float32]) arr.Vec[int] { return arr.Runs(keys) }

//gpugen:kernel
func heads(keys arr.Vec[int16], runs int) arr.Vec[int16] {
	return arr.Map(arr.Take(arr.Runs(keys), runs), func(offset int) int16 { return keys.At(offset) }) // fault: head
}

//gpugen:kernel
func newlines(text arr.Vec[byte]) arr.Vec[int32] {
	return arr.Filter(arr.Generate(text.Len(), func(i int) int32 { return int32(i) + 1 }), func(end int32) bool { return text.At(int(end)-1) == '\n' })
}

//gpugen:kernel
func searchAll(sorted, xs arr.Vec[float32]) arr.Vec[int] {
	return arr.Map(xs, func(x float32) int { return arr.Search(sorted, x) })
}

//gpugen:kernel
func joinFloats(left, right arr.Vec[float32]) arr.Vec[arr.Pair[int, int]] {
	return arr.Join(left, right)
}

//gpugen:kernel
func joinPlaces(left, right arr.Vec[place]) arr.Vec[arr.Pair[int, int]] { return arr.Join(left, right) }
