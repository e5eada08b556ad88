package arr

import "math/bits"

// Search returns the first index of sorted whose element is not below x, or the length if there is none.
// The elements must be in the order that [SortBy] gives.
func Search[K comparable](sorted Vec[K], x K) int {
	return bisect(sorted.Len(), func(i int) bool { return keyLess(sorted.get(i), x) })
}

// bisect returns how many indices below n pass the test, given that those come first.
// Every search of one length takes the same steps, so neighbouring threads stay together.
func bisect(n int, test func(i int) bool) int {
	passed := 0
	for range min(bits.Len(uint(n)), bits.UintSize) {
		half := n - n>>1
		if test(passed + half - 1) {
			passed += half
		}
		n -= half
	}
	return max(passed, 0)
}

// gallop is bisect in a time that depends on the result, not on n.
func gallop(n int, test func(i int) bool) int {
	reach := 0
	for reach < n && test(reach) {
		reach = 2*reach + 1
	}
	passed := (reach + 1) >> 1
	return passed + bisect(min(reach, n)-passed, func(i int) bool { return test(passed + i) })
}

// Join returns every pair of positions at which left and right have equal keys, ordered by the
// position in left and then by that in right. Keys are equal as for [SortBy].
// It sorts right, so pass the shorter array there if the order of the pairs does not matter.
func Join[K comparable](left, right Vec[K]) Vec[Pair[int, int]] {
	keys, positions := Unzip(SortBy(Zip(right, Iota(onHost(right.Len()))), func(p Pair[K, int]) K { return p.First }))
	index := radixIndexOf(keys)
	// Most keys that have no partner are dropped here, before the search that a whole warp would wait for.
	candidates := Filter(Iota(left.Len()), func(i int) bool { return index.mayHold(left.get(i)) })
	found := Compute(Map(candidates, func(i int) int { return index.find(left.get(i)) }))
	partners := func(match Pair[int, int]) int {
		if match.Second < 0 {
			return 0
		}
		key, next := keys.get(match.Second), match.Second+1
		return 1 + gallop(keys.Len()-next, func(j int) bool { return keyEqual(keys.get(next+j), key) })
	}
	return Expand(Zip(candidates, found), partners, func(match Pair[int, int], j int) Pair[int, int] {
		return Pair[int, int]{match.First, positions.get(match.Second + j)}
	})
}

// A radixIndex cuts the range of sorted keys into equal buckets, about one for every two keys.
// It finds an evenly spread key in a step or two, as a hash table would, and any other by bisection.
// Unlike a hash table it keeps the order, so ordered searches read neighbouring memory.
type radixIndex[K comparable] struct {
	keys Vec[K]
	// starts holds the first key of each bucket, and then the number of keys.
	starts Vec[int]
	// taken has a bit for each of the 32 parts of a bucket, which is set if a key lies there.
	taken Vec[uint32]
	// Bucket 0 starts at least, and a bucket is 1<<shift wide.
	least uint64
	shift uint
}

const partBits = 5

func radixIndexOf[K comparable](keys Vec[K]) radixIndex[K] {
	n := keys.Len()
	width, least, span := max(bits.Len(uint(n))-1, 1), uint64(0), uint64(0)
	if n > 0 {
		least = keyPrefix(keys.get(0))
		span = keyPrefix(keys.get(n-1)) - least
	}
	index, buckets := radixIndex[K]{least: least, shift: uint(max(bits.Len64(span)-width, 0))}, 1<<uint(width)
	starts := Compute(Generate(buckets+1, func(b int) int {
		return bisect(n, func(i int) bool { return index.bucket(keys.get(i)) < uint64(b) })
	}))
	taken := combineInto(Replicate(buckets, uint32(0)), Map(keys, func(key K) Pair[int, uint32] {
		return Pair[int, uint32]{int(index.bucket(key)), index.part(key)}
	}), union)
	return radixIndex[K]{keys, starts, taken, least, index.shift}
}

func union(a, b uint32) uint32 { return a | b }

// keyPrefix returns up to 64 leading bits of the number that orders as the key does.
func keyPrefix[K comparable](key K) uint64 {
	if keyWords[K]() == 1 {
		return keyWord(key, 0)
	}
	missing := uint(64*keyWords[K]() - keyBits[K]())
	return keyWord(key, 0)<<missing | keyWord(key, 1)>>(64-missing)
}

// bucket may be anything for a key that lies outside the range.
func (x radixIndex[K]) bucket(key K) uint64 { return (keyPrefix(key) - x.least) >> (x.shift & 63) }

// part returns the bit of key's part of its bucket.
func (x radixIndex[K]) part(key K) uint32 {
	return 1 << (uint32((keyPrefix(key)-x.least)>>((max(x.shift, partBits)-partBits)&63)) % (1 << partBits))
}

// mayHold is true of every key that is there, and of few others. It has no branch, so that many can be in flight.
func (x radixIndex[K]) mayHold(key K) bool {
	bucket, last := x.bucket(key), uint64(x.taken.Len()-1)
	taken := x.taken.get(int(min(bucket, last)))
	return bucket <= last && taken&x.part(key) != 0
}

// find returns the first position of key, or -1.
func (x radixIndex[K]) find(key K) int {
	bucket := int(min(x.bucket(key), uint64(x.taken.Len()-1)))
	from, to := x.starts.get(bucket), x.starts.get(bucket+1)
	at := from + bisect(to-from, func(i int) bool { return keyLess(x.keys.get(from+i), key) })
	if at < to && keyEqual(x.keys.get(at), key) {
		return at
	}
	return -1
}
