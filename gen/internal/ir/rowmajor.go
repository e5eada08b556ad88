package ir

import "slices"

// Unflatten returns the point that comes k-th in row-major order. No extent is 0.
func (b *Builder) Unflatten(k *Value, extents []*Value) []*Value {
	point := make([]*Value, len(extents))
	for axis := len(extents) - 1; axis > 0; axis-- {
		b.AssumeOrder(b.Int(0), extents[axis], 1)
		k, point[axis] = b.Binary(Quot, k, extents[axis]), b.Binary(Mod, k, extents[axis])
	}
	b.AssumeIndex(k, extents[0])
	point[0] = k
	return point
}

// Flatten returns the row-major position of a point, given every extent but the outermost.
func (b *Builder) Flatten(point, innerExtents []*Value) *Value {
	flat := point[0]
	for axis, index := range point[1:] {
		flat = b.Binary(Add, b.Binary(Mul, flat, innerExtents[axis]), index)
	}
	return flat
}

// FactorsOf takes products apart. The constant factors come first, multiplied together, and then the others' IDs.
func FactorsOf(values ...*Value) []int64 {
	factors := []int64{1}
	for values = slices.Clone(values); len(values) > 0; values = values[1:] {
		switch v := values[0]; {
		case v.IsConst():
			factors[0] *= v.Int()
		case v.Is(Mul):
			values = append(values, v.Def.Args...)
		default:
			factors = append(factors, int64(v.ID))
		}
	}
	slices.Sort(factors[1:])
	return factors
}
