// Package array works on a kernel while its arrays are still values: it knows axes, not threads or addresses.
//
// One analysis answers every question about layout. A [Space] lists the axes of an operation, and
// a [Map] says how an index moves along each. A transpose, a column fold, a broadcast and a window
// differ only in their maps. Start reading there, and then at [Resolve], which stores or inlines
// each lazy array.
package array

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// A Space is the iterations of one operation, or of several that nest.
//
// An operation counts its elements in row-major order, and so does a reshape in the user's code.
// Both take that count apart by division, so each division by a length splits an axis in two.
type Space struct {
	// Builder computes extents and strides, from values outside the space.
	*ir.Builder
	// Axes lists the axes, outermost first.
	Axes []*Axis
	// Dense is set if every combination of the axes' indices occurs, and only once.
	Dense bool

	outer *ir.Block
	// roots are the axes before any split.
	roots []*Axis
	// indices holds the values that count along an axis, or along several neighbouring ones.
	indices map[*ir.Value]*Axis
	// operands holds the other values that change along an axis, such as what a loop carries.
	operands map[*ir.Value]*Axis
	maps     map[*ir.Value]Map
}

// An Axis is one dimension of a space.
type Axis struct {
	// Extent is nil if it is not known outside the space. Most bounds it in any case.
	Extent *ir.Value
	Most   int64
	// Owner is the operation or the loop that runs along the axis.
	Owner *ir.Instr

	// A split axis is high*divisor + low.
	high, low *Axis
	divisor   *ir.Value
}

// NewSpace returns the space of a function block. Its axes are those that the values tell apart.
func NewSpace(b *ir.Builder, function *ir.Block, values ...*ir.Value) *Space {
	return nestedSpace(b, []*ir.Block{function}, values)
}

// SpaceOf returns the space of a function block, with every axis that the block tells apart.
// Inner may add the blocks of operations or loops inside it, each within the one before.
func SpaceOf(b *ir.Builder, function *ir.Block, inner ...*ir.Block) *Space {
	var indices []*ir.Value
	for in := range function.All() {
		if in.Op == ir.Quot || in.Op == ir.Mod {
			indices = append(indices, in.Results...)
		}
	}
	return nestedSpace(b, append([]*ir.Block{function}, inner...), indices)
}

// nestedSpace takes blocks that each lie inside the one before.
func nestedSpace(b *ir.Builder, blocks []*ir.Block, values []*ir.Value) *Space {
	s := &Space{
		Builder: b, Dense: true, outer: blocks[0],
		indices: map[*ir.Value]*Axis{}, operands: map[*ir.Value]*Axis{}, maps: map[*ir.Value]Map{},
	}
	for _, block := range blocks {
		s.enter(block)
	}
	seen := map[*ir.Value]bool{}
	for _, v := range values {
		s.findSplits(v, seen)
	}
	for _, root := range s.roots {
		s.Axes = root.appendLeaves(s.Axes)
	}
	return s
}

func (s *Space) outside(v *ir.Value) bool { return !s.outer.Contains(v.Home()) }

// invariant computes v outside the space, or returns nil.
func (s *Space) invariant(v *ir.Value) *ir.Value { return ir.Hoist(s.Builder, v, s.outside) }

// enter adds the axes along which a block is repeated.
func (s *Space) enter(block *ir.Block) {
	owner := block.Parent
	switch {
	case owner == nil:
		s.addAxis(owner, block.Params[0], nil)
	case owner.Op == ir.Loop:
		s.enterLoop(owner)
	case owner.Op == ir.Delay:
		for axis, index := range block.Params {
			s.addAxis(owner, index, owner.Args[axis])
		}
	case !owner.Op.IsParallel() || block.Role == ir.Seed || !owner.IsLaunch() && (block.Role == ir.Sink || block.Role == ir.Empty):
	case slices.Contains([]ir.Role{ir.Lift, ir.Step, ir.Combine, ir.Test}, block.Role):
		s.addAxis(owner, nil, s.Count(owner), block.Params...)
	case owner.Op == ir.Expand && block.Role == ir.Source:
		s.addAxis(owner, block.Params[0], owner.Extents()[0])
		s.addAxis(owner, block.Params[1], nil)
	default:
		s.addAxis(owner, block.Params[0], s.calls(block), block.Params[1:]...)
	}
}

// calls returns how many indices a block of a parallel operation is called with, or nil if the data decide that.
func (s *Space) calls(block *ir.Block) *ir.Value {
	switch op := block.Parent.Op; {
	case op == ir.FoldSegments || block.Role == ir.Offset || op == ir.Filter && block.Role != ir.Source:
		return nil
	case block.Role == ir.Total || op == ir.Fold && block.Role != ir.Source:
		return block.Parent.Extents()[0]
	}
	return s.Count(block.Parent)
}

func (s *Space) enterLoop(loop *ir.Instr) {
	counter, counted := trips.CounterOf(loop)
	if !counted || counter.Step != 1 || counter.Variable.Kind != ir.I64 {
		s.addAxis(loop, nil, nil, loop.Carried()...)
		return
	}
	var extent *ir.Value
	if strict := (counter.Compare.Op == ir.Lt) == counter.Continues; strict && loop.Args[slices.Index(loop.Carried(), counter.Variable)].IsInt(0) {
		extent = counter.Bound
	}
	s.addAxis(loop, counter.Variable, extent, loop.Carried()...)
}

func (s *Space) addAxis(owner *ir.Instr, index, extent *ir.Value, operands ...*ir.Value) {
	axis := &Axis{Most: math.MaxInt64, Owner: owner}
	if extent != nil {
		axis.Extent, axis.Most = s.invariant(extent), max(extent.Range.High, 0)
	}
	for _, v := range operands {
		s.operands[v] = axis
	}
	if index != nil {
		s.indices[index] = axis
	}
	s.roots, s.Dense = append(s.roots, axis), s.Dense && axis.Extent != nil
}

// findSplits splits the axes by the divisions that v is computed from.
func (s *Space) findSplits(v *ir.Value, seen map[*ir.Value]bool) {
	if seen[v] || v.Def == nil || s.outside(v) {
		return
	}
	seen[v] = true
	for _, used := range v.Def.Uses() {
		s.findSplits(used, seen)
	}
	if !v.Is(ir.Quot) && !v.Is(ir.Mod) {
		return
	}
	axis, divisor := s.indices[v.Def.Args[0]], s.invariant(v.Def.Args[1])
	if axis == nil || divisor == nil {
		return
	}
	if axis.divisor == nil {
		s.split(axis, divisor)
	}
	switch {
	case axis.divisor != divisor:
	case v.Is(ir.Quot):
		s.indices[v] = axis.high
	default:
		s.indices[v] = axis.low
	}
}

func (s *Space) split(axis *Axis, divisor *ir.Value) {
	axis.divisor = divisor
	axis.low = &Axis{Extent: divisor, Most: min(divisor.Range.High, axis.Most), Owner: axis.Owner}
	axis.high = &Axis{Most: max(axis.Most-1, 0)/max(divisor.Range.Low, 1) + 1, Owner: axis.Owner}
	if axis.Extent != nil {
		axis.high.Extent = s.exactQuotient(axis.Extent, divisor)
	}
	s.Dense = s.Dense && axis.high.Extent != nil
}

// exactQuotient returns n/divisor if n is built as a multiple of divisor, and otherwise nil.
func (s *Space) exactQuotient(n, divisor *ir.Value) *ir.Value {
	switch {
	case n == divisor:
		return s.Int(1)
	case divisor.Range.Low < 0 || divisor.IsInt(0):
	case n.IsConst() && divisor.IsConst():
		if n.Int()%divisor.Int() == 0 {
			return s.Int(int(n.Int() / divisor.Int()))
		}
	case n.Is(ir.Max) && n.Def.Args[1].IsInt(0):
		if quotient := s.exactQuotient(n.Def.Args[0], divisor); quotient != nil {
			return s.Binary(ir.Max, quotient, s.Int(0))
		}
	case n.Is(ir.Mul):
		for side, factor := range n.Def.Args {
			if quotient := s.exactQuotient(factor, divisor); quotient != nil {
				return s.Binary(ir.Mul, quotient, n.Def.Args[1-side])
			}
		}
		if divisor.Is(ir.Mul) {
			if part := s.exactQuotient(n, divisor.Def.Args[0]); part != nil {
				return s.exactQuotient(part, divisor.Def.Args[1])
			}
		}
	}
	return nil
}

func (a *Axis) appendLeaves(leaves []*Axis) []*Axis {
	if a.divisor == nil {
		return append(leaves, a)
	}
	return a.low.appendLeaves(a.high.appendLeaves(leaves))
}

// Bind makes c copy the space's code at one point, which has an index for each axis. It returns the index of each
// operation. No division that told the axes apart is copied.
func (s *Space) Bind(c *ir.Copier, point []*ir.Value) (operations []*ir.Value) {
	var indexOf func(a *Axis) *ir.Value
	indexOf = func(a *Axis) *ir.Value {
		if a.divisor == nil {
			return point[slices.Index(s.Axes, a)]
		}
		return c.Binary(ir.Add, c.Binary(ir.Mul, indexOf(a.high), a.divisor), indexOf(a.low))
	}
	c.Intercept = func(in *ir.Instr) bool {
		if len(in.Results) != 1 || s.indices[in.Results[0]] == nil {
			return false
		}
		c.Bind(in.Results, []*ir.Value{indexOf(s.indices[in.Results[0]])})
		return true
	}
	for _, root := range s.roots {
		operations = append(operations, indexOf(root))
	}
	return operations
}

// Suffix returns how many of the innermost axes span n elements together, and whether any do.
func (s *Space) Suffix(n *ir.Value) (axes int, ok bool) {
	if n == s.roots[0].Extent {
		return len(s.Axes), true
	}
	for ; !n.IsInt(1); axes++ {
		if axes == len(s.Axes) || !s.Dense {
			return 0, false
		}
		if n = s.exactQuotient(n, s.Axes[len(s.Axes)-1-axes].Extent); n == nil {
			return 0, false
		}
	}
	return axes, true
}

// Product returns the number of points that these extents span.
func Product(b *ir.Builder, extents []*ir.Value) *ir.Value {
	count := b.Int(1)
	for _, extent := range extents {
		count = b.Binary(ir.Mul, count, extent)
	}
	return count
}
