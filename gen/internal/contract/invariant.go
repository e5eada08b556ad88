package contract

import (
	"cmp"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// An Invariant is a fold, a loop, a selection or a maths function that ignores some axes of its launch, as the norms in a cosine
// similarity do, or a row's sum in each of its elements. A launch of its own can compute each once, into a table.
type Invariant struct {
	*route
	k *ir.Kernel
	// kept are the axes of the table, and compute the code for one of its elements.
	kept    []int
	compute []*ir.Instr
	// If guards let only some points of the other axes reach the goal, an earlier launch runs reach
	// along the searched axes. So the table raises no fault, and does no work, that plain Go would not.
	searched []int
	reach    []*ir.Instr
}

// InvariantIn returns a fold or loop in a launch that is worth a table, or nil.
func InvariantIn(k *ir.Kernel, launch *ir.Instr) *Invariant {
	return firstInvariant(k, launch, accumulates)
}

// InvariantSelectionIn is [InvariantIn] for one element of a sort, such as a median.
func InvariantSelectionIn(k *ir.Kernel, launch *ir.Instr) *Invariant {
	return firstInvariant(k, launch, func(in *ir.Instr) bool {
		// A sort that can fault would have to stay.
		return in.Op == ir.Load && in.Args[0].Is(ir.Order) && !ir.CanFault(in.Args[0].Def.All())
	})
}

// InvariantCallIn is [InvariantIn] for a maths function in a map, with what leads up to it. Its table is modest.
func InvariantCallIn(k *ir.Kernel, launch *ir.Instr) *Invariant {
	// Less is hidden behind the map's loads and stores.
	const leastCost = 56
	if launch.Op != ir.Map || launch.IsSingle() {
		return nil
	}
	// The last call takes those that it uses into its table.
	for _, in := range slices.Backward(routable(launch.Region(ir.Source))) {
		if in.Op != ir.Call {
			continue
		}
		v := &Invariant{route: routeTo(launch, in), k: k}
		if len(v.repeated) > 1 || !v.plan() || v.reach != nil || len(v.kept) == 0 {
			continue
		}
		arithmetic := slices.DeleteFunc(slices.Clone(v.compute), func(in *ir.Instr) bool { return !in.Op.IsScalar() || !in.Results[0].Kind.IsFloat() })
		if ir.Cost(slices.Values(arithmetic)) >= leastCost && !slices.ContainsFunc(v.compute, func(in *ir.Instr) bool { return ir.Cost(in.All()) >= ir.LoopCost }) {
			return v
		}
	}
	return nil
}

// firstInvariant prefers a modest table, so that every version of the launch has those.
func firstInvariant(k *ir.Kernel, launch *ir.Instr, isGoal func(*ir.Instr) bool) (large *Invariant) {
	element := elementOf(launch)
	if element == nil {
		return nil
	}
	instrs := routable(element)
	if test := launch.Region(ir.Test); test != nil && len(test.Params) > 0 {
		instrs = append(instrs, routable(test)...)
	}
	for _, in := range instrs {
		if !isGoal(in) || in.Escapes() {
			continue
		}
		if v := (&Invariant{route: routeTo(launch, in), k: k}); v.plan() {
			if v.IsModest() {
				return v
			}
			large = cmp.Or(large, v)
		}
	}
	return large
}

// plan decides how to compute the table, and reports whether that is possible and pays.
func (v *Invariant) plan() (ok bool) {
	if v.space = array.DenseSpaceOf(v.k.Scratch(), v.repeated...); !v.space.Dense {
		return false
	}
	v.kept = v.axesOf(v.goal)
	// A filter's test has no index at which to read a table.
	inTest := v.repeated[0].Role == ir.Test
	if !v.repeatsOften() || inTest && slices.Contains(v.kept, 0) || slices.ContainsFunc(v.kept, v.isUnderGuard) {
		return false
	}
	stops := func(in *ir.Instr) bool { return in != v.goal && (v.isGuard(in) || v.isCheck(in)) }
	moving := slices.DeleteFunc(slices.Clone(v.steps), func(in *ir.Instr) bool { return !v.isGuard(in) || v.others(v.axesOf(in)) == nil })
	v.compute, ok = v.slice(func(in *ir.Instr) bool { return in == v.goal || stops(in) && !slices.Contains(moving, in) })
	if len(moving) == 0 || ok && v.mayIgnore(moving) {
		return ok
	}
	v.searched = v.others(v.axesOf(moving...))
	if v.compute, ok = v.slice(func(in *ir.Instr) bool { return in == v.goal }); !ok || slices.ContainsFunc(v.searched, v.isUnderGuard) {
		return false
	}
	v.reach, ok = v.slice(stops)
	return ok
}

// others returns those of axes that the table lacks.
func (v *Invariant) others(axes []int) (others []int) {
	for _, axis := range axes {
		if !slices.Contains(v.kept, axis) {
			others = append(others, axis)
		}
	}
	return others
}

// fewRepeats is the most times that a goal may as well be repeated.
const fewRepeats = 4

// repeatsOften reports whether the axes that the goal ignores are worth a launch: they may be long, and the goal may be.
func (v *Invariant) repeatsOften() bool {
	times := 1.0
	for _, axis := range v.others(indicesOf(v.space.Axes)) {
		times *= float64(v.space.Axes[axis].Most)
	}
	// A short goal is not worth a second launch or a second version, and may vanish when its loop unrolls.
	const short = 32
	plain := v.IsModest() && !slices.ContainsFunc(v.steps, func(in *ir.Instr) bool { return v.isGuard(in) || v.holds(in) && in.Op == ir.Loop })
	switch {
	case times <= fewRepeats:
		return false
	case v.goal.Op == ir.Call:
		return true
	case v.goal.Op == ir.Load:
		return v.goal.Args[0].Def.Args[0].Range.High > short
	case v.goal.Op == ir.Fold:
		return v.goal.Args[0].Range.High > short || plain && v.goal.Args[0].Range.High > fewRepeats
	}
	return plain || loopOf(v.goal).Bound.Range.High > short
}

// mayIgnore reports whether the goal may run where some guards would have turned away. Then it stands in no branch, and all threads can share it.
//
// That is safe if it cannot fault and the guards only test floats, since no check was dropped on their word. It is cheap if it only walks through an array.
func (v *Invariant) mayIgnore(guards []*ir.Instr) bool {
	if v.goal.Op != ir.Fold || slices.ContainsFunc(guards, func(in *ir.Instr) bool { return in.Op != ir.If || !testsNoInteger(in.Args[0]) }) {
		return false
	}
	guarded := v.steps[slices.Index(v.steps, guards[0]):]
	if slices.ContainsFunc(v.compute, func(in *ir.Instr) bool {
		// An earlier table holds zeros where the guards turn away, which may be no index.
		return slices.Contains(guarded, in) && (!in.Op.IsPure() || in.Op == ir.Load && slices.ContainsFunc(ir.Kinds(in.Results), ir.Kind.IsInteger))
	}) {
		return false
	}
	source := v.goal.Region(ir.Source)
	if ir.CanFault(v.goal.All()) || slices.ContainsFunc(v.goal.Regions, func(region *ir.Region) bool { return ir.Cost(region.All()) >= ir.LoopCost }) {
		return false
	}
	own := array.SpaceOf(v.k.Scratch(), source)
	return slices.ContainsFunc(source.Instrs, func(load *ir.Instr) bool {
		return load.Op == ir.Load && own.IsOneToOne(own.MapOf(load.Args[1])) && own.MapOf(load.Args[1]).Offset != nil && slices.Equal(v.axesOf(load), v.kept)
	})
}

func testsNoInteger(cond *ir.Value) bool {
	if cond.Is(ir.Not) || cond.Is(ir.And) || cond.Is(ir.Or) {
		return !slices.ContainsFunc(cond.Def.Args, func(part *ir.Value) bool { return !testsNoInteger(part) })
	}
	return cond.Is(ir.Load) || cond.Def != nil && cond.Def.Op.IsScalar() && cond.Def.Args[0].Kind.IsFloat()
}

// IsModest reports whether the table is surely no larger than an array that exists.
func (v *Invariant) IsModest() bool {
	if len(v.kept) == 0 || len(v.kept) == 1 && v.space.Axes[v.kept[0]].Most <= ir.StoredLengths.High {
		return true
	}
	return v.launch.Op == ir.Map && v.space.Axes[v.kept[len(v.kept)-1]].Owner == v.launch
}

// Pays returns the condition, before the launch, under which the table has at most room elements and each is read often.
func (v *Invariant) Pays(b *ir.Builder, room *ir.Value) *ir.Value {
	extents, often := v.extents(b), b.Int(fewRepeats+1)
	times := b.Int(1)
	for _, axis := range v.others(indicesOf(extents)) {
		times = b.Binary(ir.Min, b.Binary(ir.Mul, times, b.Binary(ir.Min, extents[axis], often)), often)
	}
	return b.Binary(ir.And, b.Binary(ir.Le, often, times), b.Binary(ir.Le, array.Product(b, pick(extents, v.kept)), room))
}

// extents makes the space anew with b, so that the kernel can use its values.
func (v *Invariant) extents(b *ir.Builder) []*ir.Value {
	v.space = array.DenseSpaceOf(b, v.repeated...)
	return v.space.Extents()
}

// Store puts a load in place of the goal, and returns the launches that it adds.
func (v *Invariant) Store() (launches []*ir.Instr) {
	var table *ir.Value
	var extents []*ir.Value
	v.k.InsertBefore(v.launch, func(b *ir.Builder) {
		extents = v.extents(b)
		// The maps compute on the host what all points share, such as the goal's length, and later passes look for it there.
		v.axesOf(v.goal)
		var reached *ir.Value
		if v.reach != nil {
			reached = v.tabulate(b, extents, []ir.Kind{ir.Bool}, func(_ *ir.Value, point []*ir.Value) []*ir.Value { return v.isReached(b, extents, point) })
			launches = append(launches, reached.Def)
		}
		gives := ir.Kinds(v.goal.Results)
		table = v.tabulate(b, extents, gives, func(index *ir.Value, point []*ir.Value) []*ir.Value {
			compute := func() []*ir.Value {
				return v.follow(b, point, v.compute, gives, func(c *ir.Copier) []*ir.Value { return c.Values(v.goal.Results) })
			}
			if reached == nil {
				return compute()
			}
			return b.Choose(b.Load(reached, index)[0], compute, func() []*ir.Value { return b.Zeros(gives) })
		})
	})
	v.k.ReplaceInstr(v.goal, func(b *ir.Builder) []*ir.Value {
		var point []*ir.Value
		for level, region := range v.repeated {
			own := slices.DeleteFunc(indicesOf(extents), func(axis int) bool { return v.space.Axes[axis].Owner != region.Parent })
			if region.Role == ir.Test {
				point = append(point, b.Int(0))
			} else {
				point = append(point, b.Unflatten(v.indices[level], pick(extents, own))...)
			}
		}
		return b.Load(table, b.Flatten(append([]*ir.Value{b.Int(0)}, pick(point, v.kept)...), pick(extents, v.kept)))
	})
	return append(launches, table.Def)
}

// tabulate appends a launch over the kept axes. Element gets its index, and the point that has index 0 on the other axes.
func (v *Invariant) tabulate(b *ir.Builder, extents []*ir.Value, gives []ir.Kind, element func(index *ir.Value, point []*ir.Value) []*ir.Value) *ir.Value {
	runs := b.Boolean(true)
	for _, extent := range extents {
		runs = b.Binary(ir.And, runs, b.Binary(ir.Lt, b.Int(0), extent))
	}
	// The count stays a product, so that later passes see the table's axes.
	shape := append(pick(extents, v.kept), b.Int(1))
	shape[0] = b.Select(runs, shape[0], b.Int(0))
	count, index := array.Product(b, shape), b.Ranged(ir.Indices)
	source := b.Function(ir.Source, []*ir.Value{index}, func() []*ir.Value {
		return element(index, moved(b, slices.Repeat([]*ir.Value{b.Int(0)}, len(extents)), v.kept, extents, index))
	})
	source.Gives = gives
	b.LocateAt(v.goal)
	table := b.Tabulate(count, gives, source)
	table.Def.Guards = ir.CanFault(source.All())
	return table
}

// isReached appends the fold that says whether any point along the searched axes reaches the goal.
func (v *Invariant) isReached(b *ir.Builder, extents, point []*ir.Value) []*ir.Value {
	flag, index := []ir.Kind{ir.Bool}, b.Ranged(ir.Indices)
	source := b.Function(ir.Source, []*ir.Value{index}, func() []*ir.Value {
		return v.follow(b, moved(b, point, v.searched, extents, index), v.reach, flag, func(*ir.Copier) []*ir.Value { return []*ir.Value{b.Boolean(true)} })
	})
	source.Gives = flag
	fold := &ir.Instr{Op: ir.Fold, Args: []*ir.Value{array.Product(b, pick(extents, v.searched))}, Results: b.Params(flag...), Regions: []*ir.Region{source}}
	for _, role := range []ir.Role{ir.Lift, ir.Step, ir.Combine, ir.Sink} {
		flags := b.Params(flag...)
		if role == ir.Step || role == ir.Combine {
			flags = b.Params(ir.Bool, ir.Bool)
		}
		fold.Regions = append(fold.Regions, b.Function(role, flags, func() []*ir.Value { return []*ir.Value{b.Binary(ir.Or, flags[0], flags[len(flags)-1])} }))
	}
	fold.Regions = append(fold.Regions, b.Function(ir.Empty, nil, func() []*ir.Value { return b.Zeros(flag) }))
	b.LocateAt(v.goal)
	return b.Append(fold).Results
}

// moved returns a point whose indices on some axes are those that a row-major index counts.
func moved(b *ir.Builder, point []*ir.Value, axes []int, extents []*ir.Value, index *ir.Value) []*ir.Value {
	point = slices.Clone(point)
	if len(axes) > 0 {
		for i, at := range b.Unflatten(index, pick(extents, axes)) {
			point[axes[i]] = at
		}
	}
	return point
}

func indicesOf[T any](values []T) (indices []int) {
	for i := range values {
		indices = append(indices, i)
	}
	return indices
}

func pick(values []*ir.Value, indices []int) (picked []*ir.Value) {
	for _, i := range indices {
		picked = append(picked, values[i])
	}
	return picked
}
