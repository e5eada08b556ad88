package arr

// Runs returns the offsets of the runs of equal neighbours in keys, for [FoldSeg] and its kin.
// There is one more offset than there are runs. Keys are equal as for [SortBy].
func Runs[K comparable](keys Vec[K]) Vec[int] {
	n := keys.Len()
	return Filter(Iota(n+1), func(i int) bool { return i == 0 || i >= n || !keyEqual(keys.get(i-1), keys.get(i)) })
}

// Unique returns the distinct keys, as [ReduceByKey] does.
func Unique[K comparable](keys Vec[K]) Vec[K] {
	distinct, _ := ReduceByKey(keys, Replicate(keys.Len(), 0), Max)
	return distinct
}

// ReduceByKey returns the distinct keys in ascending order, and for each the total of its values.
// Keys are equal and ordered as for [SortBy], and the first of equal keys stands for them all.
// There must be as many values as keys. The operator must be associative and must commute; float
// results may vary in rounding from run to run.
func ReduceByKey[K comparable, V any](keys Vec[K], values Vec[V], op func(V, V) V) (Vec[K], Vec[V]) {
	rows := Zip(keys, values)
	noteGroup(Map(rows, func(row Pair[K, V]) Pair[int, V] { return updateIf(keyEqual(row.First, keys.get(0)), row.Second) }), op)
	g := grouping[Pair[K, V]]{
		hash:  func(row Pair[K, V]) uint64 { return keyHash(row.First) },
		equal: func(a, b Pair[K, V]) bool { return keyEqual(a.First, b.First) },
		op:    func(a, b Pair[K, V]) Pair[K, V] { return Pair[K, V]{a.First, op(a.Second, b.Second)} },
	}
	popular, totals, rest := g.condense(rows)
	// With the keys from popular, the totals need not carry any.
	totals = ZipWith(popular, totals, func(row Pair[K, V], total tally[Pair[K, V]]) tally[Pair[K, V]] {
		total.x.First = row.First
		return total
	})
	keyOf := func(t tally[Pair[K, V]]) K { return t.x.First }
	sorted := SortBy(Chain(totals, rest), keyOf)
	runs := Runs(Map(sorted, keyOf))
	reduced := g.foldRuns(sorted, runs)
	distinct := delay(reduced.Len(), func(run int) K { return keyOf(sorted.get(runs.get(run))) })
	if holdsFloat[K]() {
		// Equal floats may differ in their bits.
		distinct = seldom(func() Vec[K] { return Compute(Map(reduced, func(t tally[Pair[K, V]]) K { return keys.get(t.first) })) })
	}
	return distinct, Map(reduced, func(t tally[Pair[K, V]]) V { return t.x.Second })
}

// ReduceFunc returns one total for each class of equal elements, in the order in which the classes
// first occur. It is for keys that are not values, such as names in a text.
//
// Equal elements must have one hash. Others that share a hash cost time, but are never confused. The
// operator must be associative, must commute, and must give an element of its operands' class. Float
// results may vary in rounding from run to run.
func ReduceFunc[T any](xs Vec[T], hash func(T) uint64, equal func(a, b T) bool, op func(T, T) T) Vec[T] {
	noteGroup(Map(xs, func(x T) Pair[int, T] { return updateIf(equal(x, xs.get(0)), x) }), func(a, b T) T {
		// Where the generator cannot compute the elements it makes some up, which may not be equal after all.
		if !equal(a, b) {
			fail("the operands are not of one class")
		}
		return op(a, b)
	})
	g := grouping[T]{hash, equal, op}
	_, totals, rest := g.condense(xs)
	if rest.Len() > 0 {
		totals = g.reduceByHash(Chain(totals, rest))
	}
	return Map(SortBy(totals, func(t tally[T]) int { return t.first }), func(t tally[T]) T { return t.x })
}

// updateIf returns an update of slot 0, or of none.
func updateIf[T any](wanted bool, x T) Pair[int, T] {
	if wanted {
		return Pair[int, T]{0, x}
	}
	return Pair[int, T]{-1, x}
}

func keyHash[K comparable](key K) uint64 {
	hash := keyWord(key, 0)
	for i := 1; i < keyWords[K](); i++ {
		hash = stir(hash) + keyWord(key, i)
	}
	return hash
}

// stir is one-to-one, and each bit of x affects the high bits of both halves of the result.
func stir(x uint64) uint64 {
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	return x ^ x>>47
}

// A grouping says which elements belong together, and how they combine.
type grouping[T any] struct {
	hash  func(T) uint64
	equal func(a, b T) bool
	op    func(T, T) T
}

// A tally is the total of some equal elements. The generator drops the fields that no result depends on.
type tally[T any] struct {
	x T
	// first is the position of the first of them.
	first int
	// void is 1 if the tally stands for no class, and x means nothing.
	void uint32
}

// merge is the operator on tallies.
func (g grouping[T]) merge(a, b tally[T]) tally[T] {
	a.first, a.void = min(a.first, b.first), a.void|b.void
	// Only an operator that can fault is worth the test, which would keep the fields from being updated one by one.
	if !canFault(g.op) || a.void == 0 {
		a.x = g.op(a.x, b.x)
	}
	return a
}

// foldRuns merges each run, none of which is empty.
func (g grouping[T]) foldRuns(tallies Vec[tally[T]], runs Vec[int]) Vec[tally[T]] {
	total := seedless(g.merge)
	total.empty = func() (none tally[T]) { return none }
	return foldSegments(tallies, tallies.Len(), runs, max(runs.Len()-1, 0), total)
}

// reduceByHash merges equal tallies. It sorts them by hash, and in each pass merges those that equal the
// first of their run. So there is one pass for each of the classes that share a hash.
func (g grouping[T]) reduceByHash(tallies Vec[tally[T]]) Vec[tally[T]] {
	type entry struct {
		hash  uint64
		at    int
		joins bool
	}
	hashOf := func(e entry) uint64 { return e.hash }
	pending := SortBy(MapIndexed(tallies, func(i int, t tally[T]) entry { return entry{hash: g.hash(t.x), at: i} }), hashOf)
	for done := noElements[tally[T]](); ; {
		entries := pending
		judged := MapIndexed(entries, func(i int, e entry) entry {
			before := gallop(i, func(j int) bool { return entries.get(i-1-j).hash == e.hash })
			e.joins = before == 0 || g.equal(tallies.get(entries.get(i-before).at).x, tallies.get(e.at).x)
			return e
		})
		members, strays := Partition(judged, func(e entry) bool { return e.joins })
		done = Compute(Chain(done, g.foldRuns(Map(members, func(e entry) tally[T] { return tallies.get(e.at) }), Runs(Map(members, hashOf)))))
		if pending = strays; pending.Len() == 0 {
			return done
		}
	}
}

// noElements is a stored array, so that a choice between it and another is one too.
func noElements[T any]() Vec[T] {
	var none T
	return Compute(Replicate(0, none))
}
