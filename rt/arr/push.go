package arr

// Push is an array that writes its own elements, with the threads of level L.
// It cannot be read until [Force] stores it. The zero Push is empty.
type Push[L Level, T any] struct {
	length int
	write  func(put func(i int, x T))
}

// Len returns the number of elements.
func (p Push[L, T]) Len() int { return p.length }

func (p Push[L, T]) run(put func(int, T)) {
	if p.write != nil {
		p.write(put)
	}
}

// ToPush shares the elements of xs among the threads of level L.
func ToPush[L Level, T any](xs Vec[T]) Push[L, T] {
	return Push[L, T]{xs.Len(), func(put func(int, T)) {
		spread[L, Thread](xs.Len(), func(i int) { put(i, xs.get(i)) })
	}}
}

// PushOne returns the push array that holds x alone.
func PushOne[L Level, T any](x T) Push[L, T] { return ToPush[L](Singleton(x)) }

// Append writes a and then b, with no test per element.
func Append[L Level, T any](a, b Push[L, T]) Push[L, T] {
	length := a.length + b.length
	if length < 0 {
		fail("array too large: %d plus %d elements overflows int", a.length, b.length)
	}
	return Push[L, T]{length, func(put func(int, T)) {
		a.run(put)
		b.run(func(i int, x T) { put(a.length+i, x) })
	}}
}

// MapPush applies f to each element as it is written.
func MapPush[L Level, A, B any](p Push[L, A], f func(A) B) Push[L, B] {
	return Push[L, B]{p.length, func(put func(int, B)) {
		p.run(func(i int, x A) { put(i, f(x)) })
	}}
}

// PermutePush writes element i at to(i). It is a fault if the function is not one-to-one on the
// length. Where the generator cannot prove that it is, the check calls it once more for each element.
func PermutePush[L Level, T any](p Push[L, T], to func(int) int) Push[L, T] {
	site := callSite()
	return Push[L, T]{p.length, func(put func(int, T)) {
		place := func(i int) int {
			j := to(i)
			blame(site, func() { requireInside(j, p.length) })
			return j
		}
		if !provedOneToOne(p.length, to) && !isPermutation(p.length, place) {
			blame(site, func() { fail("the function of PermutePush is not one-to-one on %d elements", p.length) })
		}
		p.run(func(i int, x T) { put(place(i), x) })
	}}
}

// isPermutation compares the places with the indices by a sum of hashes. That needs no memory, so it
// suits every level. It accepts every permutation, and anything else with a chance of 2^-64.
func isPermutation(n int, place func(int) int) bool {
	return Fold(delay(n, func(i int) uint64 { return scramble(place(i)) - scramble(i) }), 0, Add) == 0
}

// scramble is the finaliser of SplitMix64. It is one-to-one, so a single wrong place always shows.
func scramble(i int) uint64 {
	x := uint64(i)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Force runs p and stores its elements: in registers at level Thread, in shared memory at Warp and
// Block, and in global memory at Grid. Below Grid, the length needs a static bound.
func Force[L Level, T any](p Push[L, T]) Vec[T] { return store[L](p.length, p.run) }

// Load copies xs to a block's shared memory with coalesced reads, perThread elements a thread.
func Load[T any](xs Vec[T], perThread int) Vec[T] { return Force(Store(xs, perThread)) }

// Store writes xs from a block with coalesced writes, perThread elements a thread.
func Store[T any](xs Vec[T], perThread int) Push[Block, T] {
	requirePositive(perThread)
	threads := ceilDiv(xs.Len(), perThread)
	return Push[Block, T]{xs.Len(), func(put func(int, T)) {
		spread[Block, Thread](threads, func(thread int) {
			for turn := range perThread {
				if i := thread + turn*threads; i < xs.Len() {
					put(i, xs.get(i))
				}
			}
		})
	}}
}
