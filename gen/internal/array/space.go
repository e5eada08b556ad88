// Package array works on a kernel while its arrays are still values: it knows axes, not threads or addresses.
//
// One analysis answers every question about layout. A [Space] lists the axes of an operation, and
// a [Map] says how an index moves along each. A transpose, a column fold, a broadcast and a window
// differ only in their maps. Start reading there, and then at [Resolve], which stores or inlines
// each lazy array.
package array

import (
	"cmp"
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

	// outer is the outermost region. A sink that shares its index may stand beside it.
	outer, sink *ir.Region
	// roots are the axes before any split.
	roots []*Axis
	// indices holds the values that count along an axis, or along several neighbouring ones.
	indices map[*ir.Value]*Axis
	// mirrors holds those that count from the end. Only the space of a launch looks for them.
	mirrors map[*ir.Value]*Axis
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
	// whole is the axis whose high part this is, or nil.
	whole *Axis
}

// NewSpace returns the space of a function region. Its axes are those that the values tell apart.
func NewSpace(b *ir.Builder, function *ir.Region, values ...*ir.Value) *Space {
	return nestedSpace(b, []*ir.Region{function}, values)
}

// SpaceOf returns the space of a function region, with every axis that the region tells apart.
// Inner may add the regions of operations or loops inside it, each within the one before.
func SpaceOf(b *ir.Builder, function *ir.Region, inner ...*ir.Region) *Space {
	return nestedSpace(b, append([]*ir.Region{function}, inner...), resultsOf(function, ir.Quot, ir.Mod))
}

// LaunchSpace returns the space of a launch's source. That of a map or a scan holds its sink too, which has the same index.
func LaunchSpace(b *ir.Builder, launch *ir.Instr) *Space {
	s := unsplitSpace(b, launch.Region(ir.Source))
	s.mirrors = map[*ir.Value]*Axis{}
	values := resultsOf(s.outer, ir.Quot, ir.Mod)
	if launch.Op == ir.Map || launch.Op == ir.Scan {
		s.sink = launch.Region(ir.Sink)
		s.indices[s.sink.Params[0]] = s.roots[0]
		for _, value := range s.sink.Params[1:] {
			s.operands[value] = s.roots[0]
		}
		values = append(values, resultsOf(s.sink, ir.Quot, ir.Mod, ir.Sub)...)
	}
	return s.splitBy(values)
}

// RowSpace returns the space of a function region whose index runs through rows of n elements. It has just those two axes.
func RowSpace(b *ir.Builder, function *ir.Region, n *ir.Value) *Space {
	s := unsplitSpace(b, function)
	s.split(s.roots[0], n, true)
	return s.splitBy(slices.DeleteFunc(resultsOf(function, ir.Quot, ir.Mod), func(v *ir.Value) bool { return v.Def.Args[0] != function.Params[0] }))
}

func resultsOf(function *ir.Region, ops ...ir.Op) (results []*ir.Value) {
	for in := range function.All() {
		if slices.Contains(ops, in.Op) {
			results = append(results, in.Results...)
		}
	}
	return results
}

// nestedSpace takes regions that each lie inside the one before.
func nestedSpace(b *ir.Builder, regions []*ir.Region, values []*ir.Value) *Space {
	return unsplitSpace(b, regions...).splitBy(values)
}

// RegionSpace returns a space with one axis for each region. Each lies inside the one before.
func RegionSpace(b *ir.Builder, regions ...*ir.Region) *Space { return nestedSpace(b, regions, nil) }

func unsplitSpace(b *ir.Builder, regions ...*ir.Region) *Space {
	s := &Space{
		Builder: b, Dense: true, outer: regions[0],
		indices: map[*ir.Value]*Axis{}, operands: map[*ir.Value]*Axis{}, maps: map[*ir.Value]Map{},
	}
	for _, region := range regions {
		s.enter(region)
	}
	return s
}

func (s *Space) splitBy(values []*ir.Value) *Space {
	seen := map[*ir.Value]bool{}
	for _, v := range values {
		s.findSplits(v, seen)
	}
	for _, root := range s.roots {
		s.Axes = root.appendLeaves(s.Axes)
	}
	return s
}

func (s *Space) outside(v *ir.Value) bool {
	return !s.outer.Contains(v.Home()) && (s.sink == nil || !s.sink.Contains(v.Home()))
}

// invariant computes v outside the space, or returns nil.
func (s *Space) invariant(v *ir.Value) *ir.Value { return ir.Hoist(s.Builder, v, s.outside) }

// enter adds the axes along which a region is repeated.
func (s *Space) enter(region *ir.Region) {
	owner := region.Parent
	switch {
	case owner == nil:
		s.addAxis(owner, region.Params[0], nil)
	case owner.Op == ir.Loop:
		s.enterLoop(owner)
	case owner.Op == ir.Delay:
		for axis, index := range region.Params {
			s.addAxis(owner, index, owner.Args[axis])
		}
	case !owner.Op.IsParallel() || region.Role == ir.Seed || !owner.IsLaunch() && (region.Role == ir.Sink || region.Role == ir.Empty):
	case slices.Contains([]ir.Role{ir.Lift, ir.Step, ir.Combine, ir.Test}, region.Role):
		s.addAxis(owner, nil, s.Count(owner), region.Params...)
	case region.Role == ir.Less || owner.Op == ir.Least && region.Role == ir.Sink:
		s.addAxis(owner, nil, nil, region.Params...)
	case owner.Op == ir.Expand && region.Role == ir.Source:
		s.addAxis(owner, region.Params[0], owner.Extents()[0])
		s.addAxis(owner, region.Params[1], nil)
	default:
		s.addAxis(owner, region.Params[0], s.calls(region), region.Params[1:]...)
	}
}

// calls returns how many indices a region of a parallel operation is called with, or nil if the data decide that.
func (s *Space) calls(region *ir.Region) *ir.Value {
	switch op := region.Parent.Op; {
	case op == ir.FoldSegments || region.Role == ir.Offset || op == ir.Filter && region.Role != ir.Source:
		return nil
	case region.Role == ir.Total || op == ir.Fold && region.Role != ir.Source:
		return region.Parent.Extents()[0]
	}
	return s.Count(region.Parent)
}

func (s *Space) enterLoop(loop *ir.Instr) {
	counter, counted := trips.CounterOf(loop)
	if !counted || counter.Step != 1 || counter.Variable.Kind != ir.I64 {
		s.addAxis(loop, nil, nil, loop.Carried()...)
		return
	}
	var extent *ir.Value
	if counter.Strict() && counter.First().IsInt(0) {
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
	if s.mirrors != nil && s.mirrorsIndex(v) {
		s.mirrors[v] = s.roots[0]
	}
	if !v.Is(ir.Quot) && !v.Is(ir.Mod) {
		return
	}
	counts := s.indices
	if s.mirrors[v.Def.Args[0]] != nil {
		counts = s.mirrors
	}
	axis, divisor := counts[v.Def.Args[0]], s.invariant(v.Def.Args[1])
	if axis == nil || divisor == nil {
		s.findRejoined(v)
		return
	}
	if axis.divisor == nil {
		s.split(axis, divisor, isProductOfLengths(divisor) || s.alwaysRuns(v.Def))
	}
	switch {
	case axis.divisor != divisor:
	case axis.high.Extent == nil && s.mirrors[v.Def.Args[0]] != nil:
		// Counted from the end, rows that are not whole start elsewhere.
	case v.Is(ir.Quot):
		counts[v] = axis.high
	default:
		counts[v] = axis.low
	}
}

// findRejoined notes a division that takes apart what a reshape has just flattened: one axis's index from another's.
func (s *Space) findRejoined(v *ir.Value) {
	flat, divisor := v.Def.Args[0], v.Def.Args[1]
	if !flat.Is(ir.Add) {
		return
	}
	for side, product := range flat.Def.Args {
		low := s.indices[flat.Def.Args[1-side]]
		if low == nil || low.Owner.Op == ir.Loop || low.Extent != divisor || !product.Is(ir.Mul) || !slices.Contains(product.Def.Args, divisor) {
			continue
		}
		if high := s.indices[product.Def.Args[1-slices.Index(product.Def.Args, divisor)]]; high != nil && high.Extent != nil {
			s.indices[v] = map[ir.Op]*Axis{ir.Quot: high, ir.Mod: low}[v.Def.Op]
		}
	}
}

// alwaysRuns reports whether every iteration of the outermost region gets as far as in.
func (s *Space) alwaysRuns(in *ir.Instr) bool {
	at := slices.Index(s.outer.Instrs, in)
	return at >= 0 && !slices.ContainsFunc(s.outer.Instrs[:at], func(before *ir.Instr) bool { return before.Escapes() || ir.CanFault(before.All()) })
}

// mirrorsIndex reports whether v is a launch's index counted from the end, as in a scan from the right.
func (s *Space) mirrorsIndex(v *ir.Value) bool {
	root := s.roots[0]
	if v.Kind != ir.I64 || !v.Is(ir.Add) && !v.Is(ir.Sub) || root.Extent == nil {
		return false
	}
	region := s.outer
	if !region.Contains(v.Home()) {
		region = s.sink
	}
	return s.expand(v).plus(s.expand(region.Params[0]), 1).plus(s.expand(root.Extent), -1).isConstant(-1)
}

// split makes two axes of one. With natural, the divisor is not negative unless the space is empty.
func (s *Space) split(axis *Axis, divisor *ir.Value, natural bool) {
	axis.divisor = divisor
	axis.low = &Axis{Extent: divisor, Most: min(divisor.Range.High, axis.Most), Owner: axis.Owner}
	axis.high = &Axis{Most: max(axis.Most-1, 0)/max(divisor.Range.Low, 1) + 1, Owner: axis.Owner, whole: axis}
	if axis.Extent != nil && (natural || axis.Extent == divisor) {
		if axis.high.Extent = s.exactQuotient(axis.Extent, divisor); axis.high.Extent == nil && natural {
			axis.high.Extent = cmp.Or(s.otherExtents(axis.high)...)
		}
	}
	s.Dense = s.Dense && axis.high.Extent != nil
}

// otherExtents returns the extent of an axis of a map as other shapes give it. After a reshape, one value counts the elements
// of both shapes, and shows the factors of only one. A fold has results even with no elements, when the two need not agree on its rows.
func (s *Space) otherExtents(axis *Axis) (extents []*ir.Value) {
	switch {
	case axis.Owner == nil || axis.Owner.Op != ir.Map:
		return nil
	case axis.whole == nil:
		return ir.ReshapedCounts(axis.Extent, s.outer)
	}
	for _, extent := range s.otherExtents(axis.whole) {
		if quotient := s.exactQuotient(extent, axis.whole.divisor); quotient != nil {
			extents = append(extents, quotient)
		}
	}
	return extents
}

// exactQuotient returns n/divisor if n is built as a multiple of divisor, and otherwise nil.
func (s *Space) exactQuotient(n, divisor *ir.Value) *ir.Value {
	switch {
	case n == divisor:
		return s.Int(1)
	case divisor.IsConst() && divisor.Int() <= 0:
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
	var indexOf func(a *Axis, mirrored bool) *ir.Value
	indexOf = func(a *Axis, mirrored bool) *ir.Value {
		switch {
		case a.divisor != nil:
			return c.Binary(ir.Add, c.Binary(ir.Mul, indexOf(a.high, mirrored), a.divisor), indexOf(a.low, mirrored))
		case mirrored:
			return Mirror(c.Builder, point[slices.Index(s.Axes, a)], a.Extent)
		}
		return point[slices.Index(s.Axes, a)]
	}
	c.Intercept = func(in *ir.Instr) bool {
		if len(in.Results) != 1 {
			return false
		}
		axis := cmp.Or(s.indices[in.Results[0]], s.mirrors[in.Results[0]])
		if axis != nil {
			c.Bind(in.Results, []*ir.Value{indexOf(axis, s.mirrors[in.Results[0]] != nil)})
		}
		return axis != nil
	}
	for _, root := range s.roots {
		operations = append(operations, indexOf(root, false))
	}
	return operations
}

// Extents returns the extent of each axis.
func (s *Space) Extents() (extents []*ir.Value) {
	for _, axis := range s.Axes {
		extents = append(extents, axis.Extent)
	}
	return extents
}

// Mirror returns an index counted from the other end of its axis.
func Mirror(b *ir.Builder, index, extent *ir.Value) *ir.Value {
	return b.Binary(ir.Sub, b.Binary(ir.Sub, extent, b.Int(1)), index)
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

// RowAxes returns how many of the outermost axes count the rows, if the space is so many rows of n elements and its axes show that. Otherwise it returns 0.
func (s *Space) RowAxes(rows, n *ir.Value) int {
	inner, whole := s.Suffix(n)
	if !whole || !s.Dense || inner == 0 || inner == len(s.Axes) {
		return 0
	}
	if count := s.exactQuotient(s.roots[0].Extent, n); count == nil || s.exactQuotient(count, rows) != s.Int(1) {
		return 0
	}
	return len(s.Axes) - inner
}

// Product returns the number of points that these extents span.
func Product(b *ir.Builder, extents []*ir.Value) *ir.Value {
	count := b.Int(1)
	for _, extent := range extents {
		count = b.Binary(ir.Mul, count, extent)
	}
	return count
}

// DenseSpaceOf returns the space of function regions that each lie inside the one before. Only a
// division that leaves no remainder splits an axis. Any other stays an irregular function of it.
func DenseSpaceOf(b *ir.Builder, functions ...*ir.Region) *Space {
	s := SpaceOf(b, functions[0], functions[1:]...)
	var join func(a *Axis)
	join = func(a *Axis) {
		switch {
		case a.divisor == nil:
		case a.high.Extent == nil:
			a.divisor = nil
		default:
			join(a.high)
			join(a.low)
		}
	}
	kept := map[*Axis]bool{}
	var keep func(a *Axis)
	keep = func(a *Axis) {
		if kept[a] = true; a.divisor != nil {
			keep(a.high)
			keep(a.low)
		}
	}
	s.Axes, s.Dense = nil, true
	for _, root := range s.roots {
		join(root)
		keep(root)
		s.Axes, s.Dense = root.appendLeaves(s.Axes), s.Dense && root.Extent != nil
	}
	for v, axis := range s.indices {
		if !kept[axis] {
			delete(s.indices, v)
		}
	}
	return s
}
