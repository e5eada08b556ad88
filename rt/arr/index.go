package arr

import (
	"math"
	"math/bits"
)

// Ix2 is an index or a shape of rank 2: row, then column.
type Ix2 [2]int

// Ix3 is an index or a shape of rank 3, outermost axis first.
type Ix3 [3]int

// Ix4 is an index or a shape of rank 4, outermost axis first.
type Ix4 [4]int

// Outer drops the last axis.
func (i Ix2) Outer() int { return i[0] }

// Outer drops the last axis.
func (i Ix3) Outer() Ix2 { return Ix2{i[0], i[1]} }

// Outer drops the last axis.
func (i Ix4) Outer() Ix3 { return Ix3{i[0], i[1], i[2]} }

// Index is an index or a shape of rank 1 to 4. Arrays are row-major.
type Index interface{ int | Ix2 | Ix3 | Ix4 }

// Above is an index with one more axis than O.
type Above[O Index] interface {
	Index
	Outer() O
}

// Rank returns the number of axes of I.
func Rank[I Index]() int {
	switch any((*I)(nil)).(type) {
	case *Ix2:
		return 2
	case *Ix3:
		return 3
	case *Ix4:
		return 4
	}
	return 1
}

// Axis returns component k of i. Axis 0 is the outermost.
func Axis[I Index](i I, k int) int { return axes(&i)[k] }

// IndexOf returns the index whose component k is component(k).
func IndexOf[I Index](component func(k int) int) I {
	var i I
	all := axes(&i)
	for k := range all {
		all[k] = component(k)
	}
	return i
}

func size[I Index](shape I) int {
	n := 1
	for k := range Rank[I]() {
		n *= Axis(shape, k)
	}
	return n
}

func flatten[I Index](i, shape I) int {
	flat := Axis(i, 0)
	for k := 1; k < Rank[I](); k++ {
		flat = flat*Axis(shape, k) + Axis(i, k)
	}
	return flat
}

func innermost[I Index](i I) int { return Axis(i, Rank[I]()-1) }

func withInnermost[I Index](i I, last int) I {
	return IndexOf[I](func(k int) int {
		if k == Rank[I]()-1 {
			return last
		}
		return Axis(i, k)
	})
}

// rowCount returns the number of rows along the innermost axis.
func rowCount[I Index](shape I) int { return size(withInnermost(shape, 1)) }

func inside[I Index](i, shape I) bool {
	all := true
	for k := range Rank[I]() {
		all = all && uint(Axis(i, k)) < uint(Axis(shape, k))
	}
	return all
}

func requireInside[I Index](i, shape I) {
	for k := range Rank[I]() {
		requireOnAxis(Axis(i, k), shape, k)
	}
}

func requireOnAxis[I Index](at int, shape I, axis int) {
	length := Axis(shape, axis)
	if uint(at) < uint(length) {
		return
	}
	if Rank[I]() == 1 {
		fail("index out of range [%d] with length %d", at, length)
	}
	fail("index out of range [%d] with length %d on axis %d", at, length, axis)
}

// validShape returns shape in a form that the generator knows not to be negative.
func validShape[I Index](shape I) I {
	// Empty axes count as 1, so that every sub-shape of a valid shape is valid.
	count := 1
	for k := range Rank[I]() {
		length := Axis(shape, k)
		if length < 0 {
			fail("negative length %d", length)
		}
		if k == 0 {
			count = max(length, 1)
		} else {
			count = product(count, max(length, 1))
		}
	}
	return IndexOf[I](func(k int) int { return max(Axis(shape, k), 0) })
}

// product multiplies two lengths.
func product(a, b int) int {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high != 0 || low > math.MaxInt {
		fail("array too large: %d times %d elements overflows int", a, b)
	}
	return max(a*b, 0)
}

func requirePositive(n int) {
	if n < 1 {
		fail("step or piece length %d is not positive", n)
	}
}
