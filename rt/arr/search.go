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
	// A search waits for one load after another, which a map hides with more threads than a filter has.
	found := Compute(Map(left, index.find))
	matched := Filter(Iota(left.Len()), func(i int) bool { return found.get(i) >= 0 })
	partners := func(i int) int {
		key, next := keys.get(found.get(i)), found.get(i)+1
		return 1 + gallop(keys.Len()-next, func(j int) bool { return keyEqual(keys.get(next+j), key) })
	}
	return Expand(matched, partners, func(i, j int) Pair[int, int] { return Pair[int, int]{i, positions.get(found.get(i) + j)} })
}

// A radixIndex cuts the range of sorted keys into equal buckets, about one for every two keys.
// It finds an evenly spread key in a step or two, as a hash table would, and any other by bisection.
// Unlike a hash table it keeps the order, so ordered searches read neighbouring memory.
type radixIndex[K comparable] struct {
	keys Vec[K]
	// starts holds the first key of each bucket, and then the number of keys.
	starts Vec[int]
	least  uint64
	shift  uint
}

func radixIndexOf[K comparable](keys Vec[K]) radixIndex[K] {
	n := keys.Len()
	index, width := radixIndex[K]{keys: keys}, max(bits.Len(uint(n))-1, 1)
	if n > 0 {
		index.least = keyPrefix(keys.get(0))
		index.shift = uint(max(bits.Len64(keyPrefix(keys.get(n-1))-index.least)-width, 0))
	}
	starts := Compute(Generate(1<<uint(width)+1, func(bucket int) int {
		return bisect(n, func(i int) bool { return index.bucket(keys.get(i)) < uint64(bucket) })
	}))
	return radixIndex[K]{keys, starts, index.least, index.shift}
}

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

// find returns the first position of key, or -1.
func (x radixIndex[K]) find(key K) int {
	bucket := x.bucket(key)
	if bucket >= uint64(x.starts.Len()-1) {
		return -1
	}
	from, to := x.starts.get(int(bucket)), x.starts.get(int(bucket)+1)
	at := from + bisect(to-from, func(i int) bool { return keyLess(x.keys.get(from+i), key) })
	if at < to && keyEqual(x.keys.get(at), key) {
		return at
	}
	return -1
}
