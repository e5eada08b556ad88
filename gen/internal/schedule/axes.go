package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// OrderAxes makes neighbouring threads of a launch touch neighbouring elements, whichever axis those lie along.
// It returns what it did, for the user, or "" if the order is good as it is.
func OrderAxes(k *ir.Kernel, launch *ir.Instr) (remark string) {
	choose := map[ir.Op]func(*reordering) rewrite{ir.Map: (*reordering).ofMap, ir.Fold: (*reordering).ofFold, ir.Scan: (*reordering).ofScan}[launch.Op]
	if choose == nil || choose(newReordering(k.Scratch(), launch)) == nil {
		return ""
	}
	var r *reordering
	k.InsertBefore(launch, func(b *ir.Builder) {
		r = newReordering(b, launch)
		rewrite := choose(r)
		if launch.Region(ir.Setup) != nil {
			// The access maps have computed on the host even what follows from that region. A new builder shares none of their code.
			r.Builder = ir.NewBuilder(k, b.Current())
			r.LocateAt(launch)
		}
		remark = rewrite()
	})
	if r.versioned != nil {
		launch.ReplaceBy(r.versioned)
	}
	return remark
}

// A rewrite changes a launch, and says how.
type rewrite func() (remark string)

// A reordering holds the loads of a launch's source, by the axis along which they find neighbours.
type reordering struct {
	*array.Space
	launch *ir.Instr
	source *ir.Region
	// storing lists the axes as the array that is stored has them, and otherwise in their own order.
	storing []int
	loads   [][]*ir.Instr
	// adjacent is the axis, other than the innermost of storing, along which the most bytes are neighbours, or -1.
	adjacent int
	// versioned holds the results of a branch that takes the launch's place.
	versioned []*ir.Value
}

func newReordering(b *ir.Builder, launch *ir.Instr) *reordering {
	source := launch.Region(ir.Source)
	r := &reordering{Space: array.LaunchSpace(b, launch), launch: launch, source: source, adjacent: -1}
	if launch.Op == ir.Fold && !r.Dense {
		// A division that may leave a rest, as of the row by a group's size, still lets the fold run along its rows or across them.
		r.Space = array.RowSpace(b, source, launch.Extents()[1])
	}
	r.storing, r.loads = span(0, len(r.Axes)), make([][]*ir.Instr, len(r.Axes))
	if launch.Op != ir.Fold {
		for _, store := range slices.Backward(slices.Concat(source.Instrs, launch.Region(ir.Sink).Instrs)) {
			if r.storesShared(store) && r.Covers(r.MapOf(store.Args[1])) {
				r.storing = r.MemoryOrder(r.MapOf(store.Args[1]))
			}
		}
	}
	for _, load := range loadsOutsideLoops(source) {
		// A load that moves along one axis alone finds its elements in the cache.
		m := r.MapOf(load.Args[1])
		if axis := m.AdjacentAxis(); axis >= 0 && len(m.Axes()) > 1 && !m.Ignores(r.inner()) {
			r.loads[axis] = append(r.loads[axis], load)
		}
	}
	for axis := range r.Axes {
		if axis != r.inner() && r.bytes(axis) > 0 && (r.adjacent < 0 || r.bytes(axis) > r.bytes(r.adjacent)) {
			r.adjacent = axis
		}
	}
	return r
}

// storesShared reports whether in stores to an array that is not a thread's own.
func (r *reordering) storesShared(in *ir.Instr) bool {
	return in.Op == ir.Store && !r.launch.Contains(in.Args[0].Home())
}

// mainLoad returns the map of a load along whose axis the most bytes are neighbours, if there is one.
func (r *reordering) mainLoad() (m array.Map, ok bool) {
	axis := r.inner()
	if r.adjacent >= 0 && r.bytes(r.adjacent) >= r.bytes(axis) {
		axis = r.adjacent
	}
	if len(r.loads[axis]) == 0 {
		return m, false
	}
	return r.widestMap(r.loads[axis]), true
}

// widestMap returns the map of the first of the loads that move along the most axes.
func (r *reordering) widestMap(loads []*ir.Instr) array.Map {
	moves := func(load *ir.Instr) int { return len(r.MapOf(load.Args[1]).Axes()) }
	return r.MapOf(slices.MaxFunc(loads, func(a, b *ir.Instr) int { return moves(a) - moves(b) }).Args[1])
}

func loadsOutsideLoops(region *ir.Region) (loads []*ir.Instr) {
	for _, in := range region.Instrs {
		switch in.Op {
		case ir.Load:
			loads = append(loads, in)
		case ir.If, ir.Scope:
			loads = append(loads, loadsOutsideLoops(in.Regions[0])...)
		}
	}
	return loads
}

func (r *reordering) inner() int { return r.storing[len(r.storing)-1] }

func (r *reordering) bytes(axis int) (bytes int) {
	for _, load := range r.loads[axis] {
		bytes += ir.PackedSize(load.Args[0].Fields)
	}
	return bytes
}

// span returns the axes from one up to another.
func span(from, to int) (axes []int) {
	for axis := from; axis < to; axis++ {
		axes = append(axes, axis)
	}
	return axes
}

// endingWith moves some of axes to the end, in the order given.
func endingWith(axes []int, end ...int) []int {
	return append(slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return slices.Contains(end, axis) }), end...)
}

func (r *reordering) extents(axes []int) (extents []*ir.Value) {
	for _, axis := range axes {
		extents = append(extents, r.Axes[axis].Extent)
	}
	return extents
}

// locate sets the indices of some axes in point, given how many of their elements come before it in that order.
func (r *reordering) locate(point []*ir.Value, axes []int, k *ir.Value) []*ir.Value {
	var lengths []*ir.Value
	for _, axis := range axes {
		lengths = append(lengths, r.Axes[axis].Length())
	}
	if len(axes) > 0 {
		for i, index := range r.Unflatten(k, lengths) {
			point[axes[i]] = index
		}
	}
	return point
}

func (r *reordering) newPoint() []*ir.Value { return make([]*ir.Value, len(r.Axes)) }

// function builds a region of the launch that takes an index and values of these kinds.
func (r *reordering) function(role ir.Role, takes, gives []ir.Kind, body func(c *ir.Copier, k *ir.Value, x []*ir.Value) []*ir.Value) *ir.Region {
	defer r.At(r.launch.Pos)()
	params := append([]*ir.Value{r.Ranged(ir.Indices)}, r.Params(takes...)...)
	function := r.Function(role, params, func() []*ir.Value { return body(ir.NewCopier(r.Builder), params[0], params[1:]) })
	function.Gives = gives
	return function
}

// walking copies a source or a sink, so that its index counts along the axes in an order. Those in mirrored count from their ends.
func (r *reordering) walking(function *ir.Region, order []int, mirrored ...int) *ir.Region {
	return r.function(function.Role, ir.Kinds(function.Params[1:]), function.Gives, func(c *ir.Copier, k *ir.Value, x []*ir.Value) []*ir.Value {
		return c.Inline(function, append(r.Bind(c, r.mirror(r.locate(r.newPoint(), order, k), mirrored)), x...)...)
	})
}

func (r *reordering) mirror(point []*ir.Value, axes []int) []*ir.Value {
	for _, axis := range axes {
		if point[axis] != nil {
			point[axis] = array.Mirror(r.Builder, point[axis], r.Axes[axis].Extent)
		}
	}
	return point
}
