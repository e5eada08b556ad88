package array

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A Map says how an integer depends on the axes of a space.
type Map struct {
	// Strides holds what a step along each axis adds, or nil where that is not the same for every step.
	Strides []*ir.Value
	// Offset is the value where every index is 0. It is nil unless it and the strides determine the value everywhere.
	Offset *ir.Value
}

// Ignores reports whether the value is the same all along an axis.
func (m Map) Ignores(axis int) bool { return m.Strides[axis] != nil && m.Strides[axis].IsInt(0) }

// IsUnit reports whether a step along an axis adds 1.
func (m Map) IsUnit(axis int) bool { return m.Strides[axis] != nil && m.Strides[axis].IsInt(1) }

// Axes returns the axes along which the value changes.
func (m Map) Axes() (axes []int) {
	for axis := range m.Strides {
		if !m.Ignores(axis) {
			axes = append(axes, axis)
		}
	}
	return axes
}

func (m Map) isInvariant() bool { return m.Offset != nil && m.Axes() == nil }

// MapOf returns the access map of v.
func (s *Space) MapOf(v *ir.Value) Map {
	m, known := s.maps[v]
	if !known {
		m = s.deriveMap(v)
		s.maps[v] = m
	}
	return m
}

func (s *Space) constant(offset *ir.Value) Map {
	return Map{slices.Repeat([]*ir.Value{s.Int(0)}, len(s.Axes)), offset}
}

func (s *Space) deriveMap(v *ir.Value) Map {
	switch {
	case s.outside(v):
		return s.constant(v)
	case s.indices[v] != nil:
		return s.along(s.indices[v])
	case s.mirrors[v] != nil:
		return s.plus(s.constant(s.Binary(ir.Sub, s.mirrors[v].Extent, s.Int(1))), s.along(s.mirrors[v]), s.Int(-1))
	case s.operands[v] != nil:
		m := s.constant(nil)
		for _, leaf := range s.operands[v].appendLeaves(nil) {
			m.Strides[slices.Index(s.Axes, leaf)] = nil
		}
		return m
	case v.Def == nil && v.Owner.Parent.Op == ir.Loop:
		return s.irregular(v.Owner.Parent.Uses())
	case v.Def == nil:
		// The index of an inner operation, which is no axis of this space.
		return s.constant(nil)
	}
	if v.Kind == ir.I64 && (v.Is(ir.Add) || v.Is(ir.Sub) || v.Is(ir.Mul)) {
		switch x, y := s.MapOf(v.Def.Args[0]), s.MapOf(v.Def.Args[1]); {
		case v.Is(ir.Add):
			return s.plus(x, y, s.Int(1))
		case v.Is(ir.Sub):
			return s.plus(x, y, s.Int(-1))
		case x.isInvariant():
			return s.plus(s.constant(s.Int(0)), y, x.Offset)
		case y.isInvariant():
			return s.plus(s.constant(s.Int(0)), x, y.Offset)
		}
	}
	uses := v.Def.Uses()
	m := s.irregular(uses)
	if !slices.ContainsFunc(uses, func(used *ir.Value) bool { return !s.MapOf(used).isInvariant() }) {
		m.Offset = s.invariant(v)
	}
	return m
}

// along returns the map of the index of an axis, which may be split.
func (s *Space) along(axis *Axis) Map {
	if axis.divisor != nil {
		return s.plus(s.along(axis.low), s.along(axis.high), axis.divisor)
	}
	m := s.constant(s.Int(0))
	m.Strides[slices.Index(s.Axes, axis)] = s.Int(1)
	return m
}

// irregular returns the map of any function of the operands.
func (s *Space) irregular(operands []*ir.Value) Map {
	m := s.constant(nil)
	for _, operand := range operands {
		for _, axis := range s.MapOf(operand).Axes() {
			m.Strides[axis] = nil
		}
	}
	return m
}

// plus returns x + y*factor.
func (s *Space) plus(x, y Map, factor *ir.Value) Map {
	add := func(v, w *ir.Value) *ir.Value {
		if v == nil || w == nil {
			return nil
		}
		return s.Binary(ir.Add, v, s.Distribute(w, factor))
	}
	sum := Map{make([]*ir.Value, len(s.Axes)), add(x.Offset, y.Offset)}
	for axis := range sum.Strides {
		sum.Strides[axis] = add(x.Strides[axis], y.Strides[axis])
	}
	return sum
}

// AdjacentAxis returns the innermost axis along which an index steps to a neighbouring element, or -1.
func (m Map) AdjacentAxis() int {
	for axis, stride := range slices.Backward(m.Strides) {
		if stride != nil && (stride.IsInt(1) || stride.IsInt(-1)) {
			return axis
		}
	}
	return -1
}

// Continues reports whether a step along an axis goes on from where the next axis ends, so that the two could be one.
func (s *Space) Continues(m Map, axis int) bool {
	outer, inner, length := m.Strides[axis], m.Strides[axis+1], s.Axes[axis+1].Extent
	return outer != nil && inner != nil && length != nil && s.expand(outer).plus(s.expand(inner).times(s.expand(length)), -1).isConstant(0)
}
