package arr

// Update returns xs with the block that starts at index at replaced by part. The block must lie
// inside xs on every axis, though it may be empty.
//
// A compiled kernel writes only the block if nothing reads xs afterwards, or if xs is a parameter
// that is also a destination. Plain Go copies xs.
func Update[I Index, T any](xs Pull[I, T], at I, part Pull[I, T]) Pull[I, T] {
	for k := range Rank[I]() {
		from, length, room := Axis(at, k), Axis(part.Shape(), k), Axis(xs.Shape(), k)
		if from >= 0 && from <= room-length {
			continue
		}
		if Rank[I]() == 1 {
			fail("block of length %d at %d does not fit in length %d", length, from, room)
		}
		fail("block of length %d at %d does not fit in length %d on axis %d", length, from, room, k)
	}
	return overwrite(xs, at, part)
}

// overwrite trusts the block to fit. The generator implements it by itself.
func overwrite[I Index, T any](xs Pull[I, T], at I, part Pull[I, T]) Pull[I, T] {
	result := xs.Dense()
	for k, x := range part.Dense().Data {
		i := unflatten(k, part.shape)
		result.Data[flatten(IndexOf[I](func(axis int) int { return Axis(at, axis) + Axis(i, axis) }), xs.shape)] = x
	}
	return result.Pull()
}
