package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// polls reports whether in is a loop, or an operation of a group, that gives up once the call has faulted or been cancelled.
func polls(launch, in *ir.Instr) bool {
	// An earlier launch has computed and checked the same offsets, and this one indexes by them unchecked.
	offset := launch.Block(ir.Offset)
	return (offset == nil || !offset.Contains(in.Parent)) && trips.IsLong(in)
}

func (e *emitter) launchPolls(launch *ir.Instr) bool {
	return e.walksUnbounded(launch) || isDeep(launch) || ir.Any(launch.All(), func(in *ir.Instr) bool { return polls(launch, in) })
}

// walksUnbounded reports whether a launch combines more elements than any memory need hold, such as samples or all pairs.
func (e *emitter) walksUnbounded(launch *ir.Instr) bool {
	const few = 1 << 32
	if launch.Op == ir.RowLoop {
		// One thread takes seconds for a row that memory can hold.
		return true
	}
	if launch.Op != ir.Fold && launch.Op != ir.Permute || launch.Block(ir.Combine) == nil || e.ir.Scratch().Count(launch).Range.High <= few {
		return false
	}
	source := launch.Block(ir.Source)
	space := array.SpaceOf(e.ir.Scratch(), source)
	return !ir.Any(source.All(), func(in *ir.Instr) bool {
		if !in.Op.ReadsArray() && in.Op != ir.Aligned || in.Parent != source {
			return false
		}
		_, walks := array.UnitStrideOf(e.ir.Scratch(), source, in.Args[1])
		return walks || isPermutation(space.MapOf(in.Args[1]))
	})
}

// isPermutation reports whether an index moves along every axis by a stride of its own, as in a
// transpose. A broadcast ignores an axis, and a window has one stride for two.
func isPermutation(m array.Map) bool {
	for axis, stride := range m.Strides {
		if stride == nil || m.Ignores(axis) || slices.Contains(m.Strides[:axis], stride) {
			return false
		}
	}
	return true
}

// pace asks the skeleton to poll as it walks.
func (p *program) pace() {
	const likelyItems = 8
	tiles := skeleton.FloorPow2(max(trips.Interval/(likelyItems*trips.Iteration(p.launch).Likely), 1))
	p.types.line("static constexpr u32 tiles_between_polls = %d;", tiles)
}

// pollBefore emits a poll before an operation of a group, where its size makes that cheap.
func (f *function) pollBefore(in *ir.Instr) {
	if polls(f.launch, in) {
		f.giveUp(fmt.Sprintf("%s >= i64(group.size()) * %d && ", f.value(in.Args[0]), max(trips.Interval/trips.Iteration(in).Likely, 1)))
	}
}

// runsFirst reports whether no launch that could have given up comes before the program's.
func (p *program) runsFirst() bool {
	return p.launch.Op != ir.Sort && p.launch.Parent == p.ir.Body && p.launch == p.ir.Launches()[0]
}

// reliesOnCount returns the condition under which an entry point places its elements by what an earlier
// launch counted, or "". Giving up would break those counts, and the same work has ended once already.
func (p *program) reliesOnCount(version string) string {
	switch {
	case !p.polls:
	case p.launch.Op == ir.Sort && version == "pass":
		const scratch = "x2"
		return scratch + " != 0"
	case p.launch.Op == ir.Filter:
		var roomy []string
		for _, output := range p.launch.Outputs()[1:] {
			const elements = "x0"
			roomy = append(roomy, p.word(output, Length)+" >= "+elements)
		}
		return "!(" + all(roomy) + ")"
	}
	return ""
}

// loop emits a loop whose variables are declared. Only a long one polls, and never at each iteration of cheap work.
func (f *function) loop(loop *ir.Instr) {
	if !polls(f.launch, loop) {
		f.plainLoop(loop, "", f.flow.next)
		return
	}
	each := trips.Iteration(loop)
	c, counted := trips.CounterOf(loop)
	if !counted || each.Long {
		f.budgetedLoop(loop, each)
		return
	}
	scratch := f.ir.Scratch()
	scratch.Pos = loop.Pos
	bound := ir.Hoist(scratch, c.Bound, func(v *ir.Value) bool { return !loop.Contains(v.Home()) })
	f.compute(scratch, bound)
	// A multiple of any pack's length, so that every strip starts as aligned as the first.
	const longestPack = 16
	reach := c.Step * int64(skeleton.FloorPow2(max(trips.Interval/each.Likely, longestPack)))
	strip := fmt.Sprintf("<%d, %v>(%s, %s)", reach, c.Variable.Kind, f.value(c.Variable), f.value(bound))

	// Most runs fit in one strip. A cheap loop would feel the outer one, so it has a copy for them.
	const cheap = 64
	if each.Likely <= cheap {
		f.out.open("if (__builtin_expect(is_last_strip%s, true))", strip)
		f.plainLoop(loop, "", nil)
		f.out.close("")
	}
	f.strips(loop, c, "strip_end"+strip, f.value(bound))
}

// budgetedLoop emits a loop that counts its work. One budget serves all such loops of a function, so
// that a nest of short ones polls too. Cheap iterations share the cost of counting.
func (f *function) budgetedLoop(loop *ir.Instr, each trips.Work) {
	const workPerCount, mostUnrolled = 256, 8
	if budget := fmt.Sprintf("Budget<%d> budget;", trips.Interval); !slices.Contains(f.storage, budget) {
		f.storage = append(f.storage, budget)
	}
	unrolled := 1
	if !ir.Any(loop.Blocks[0].All(), func(in *ir.Instr) bool { return in.Op == ir.Loop || in.Op.IsParallel() }) {
		unrolled = skeleton.FloorPow2(min(max(workPerCount/each.Likely, 1), mostUnrolled))
	}
	f.out.open("for (;;)")
	if unrolled > 1 {
		f.out.directive("#pragma unroll")
		f.iterations(loop, fmt.Sprintf("for (int copy = 0; copy < %d; copy++)", unrolled), nil)
	} else {
		f.labelled(loop, flow{loop, nil, f.flow.next})
	}
	f.giveUp(fmt.Sprintf("budget.spend(%d) && ", unrolled*each.Likely))
	f.out.close("")
}

// strips emits a counted loop that polls between strips of iterations. The loop's own test ends a strip.
func (f *function) strips(loop *ir.Instr, c trips.Counter, stripEnd, bound string) {
	stop := "stop_" + f.value(c.Variable)
	f.out.open("for (;;)")
	f.out.line("const %v %s = %s;", c.Variable.Kind, stop, stripEnd)
	f.instead[c.Compare] = func() {
		x, y := f.term(c.Variable), primaryOf(c.Variable.Kind, stop)
		if c.Compare.Args[0] != c.Variable {
			x, y = y, x
		}
		f.evaluate(c.Compare, c.Compare.Results[0], binary(ir.Bool, c.Compare.Op, x, y))
	}
	f.instead[c.Test] = func() {
		stripEnds := stop + " != " + bound
		if !c.Alone {
			stripEnds += fmt.Sprintf(" && %s != %t", f.value(c.Compare.Results[0]), c.Continues)
		}
		f.out.open("%s", f.test(c.Test))
		f.out.line("if (%s) break;", stripEnds)
		f.region(c.Test.Blocks[0].Instrs, flow{})
		f.out.close("")
	}
	f.plainLoop(loop, stop, nil)
	delete(f.instead, c.Compare)
	delete(f.instead, c.Test)
	f.giveUp("")
	f.out.close("")
}

// giveUp emits a poll, behind a condition that ends in && or is empty.
func (f *function) giveUp(condition string) {
	args := []string{"poller"}
	if f.together {
		args = append(args, "group")
	}
	f.out.open("if (%sgive_up(%s))", condition, list(args))
	f.abandon()
	f.out.close("")
}
