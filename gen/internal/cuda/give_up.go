package cuda

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// polls reports whether in is a loop of the launch that gives up once the call has faulted or been cancelled.
func polls(launch, in *ir.Instr) bool {
	// An earlier launch has computed and checked the same offsets, and this one indexes by them unchecked.
	offset := launch.Block(ir.Offset)
	return in.Op == ir.Loop && (offset == nil || !offset.Contains(in.Parent)) && trips.IsLong(in)
}

func launchPolls(launch *ir.Instr) bool {
	return ir.Any(launch.All(), func(in *ir.Instr) bool { return polls(launch, in) })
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
	const cheap = 128
	counter, counted := trips.CounterOf(loop)
	switch each := trips.Iteration(loop); {
	case !polls(f.launch, loop):
		f.countedIterations(loop, "")
	case counted && !each.Long:
		f.strips(loop, counter, each)
	case each.Likely < cheap && !each.Long && !ir.Any(loop.Blocks[0].All(), isNested):
		f.out.open("for (;;)")
		// Unrolling shares the cost of the extra counter.
		f.out.directive("#pragma unroll %d", min(floorPowerOfTwo(2*cheap/each.Likely), 8))
		f.iterations(loop, fmt.Sprintf("for (int left = %d; left > 0; left--)", iterationsBetweenPolls(each)))
		f.giveUp("")
		f.out.close("")
	default:
		// One budget serves all such loops of the function, so that a nest of short ones polls too.
		if !slices.Contains(f.storage, budgetDeclaration) {
			f.storage = append(f.storage, budgetDeclaration)
		}
		f.out.open("for (;;)")
		f.giveUp(fmt.Sprintf("budget.spend(%d) && ", each.Likely))
		f.iteration(loop)
		f.out.close("")
	}
}

var budgetDeclaration = fmt.Sprintf("Budget<%d> budget;", trips.Interval)

func isNested(in *ir.Instr) bool {
	return in.Op == ir.Loop || in.Op == ir.Barrier || in.Op.IsParallel()
}

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// iterationsBetweenPolls is a multiple of any pack's length, so that every strip starts as aligned as the first.
func iterationsBetweenPolls(each trips.Work) int {
	const longestPack = 16
	return floorPowerOfTwo(max(trips.Interval/each.Likely, longestPack))
}

// strips emits a counted loop that polls between strips of iterations. The loop's own test ends a strip.
func (f *function) strips(loop *ir.Instr, c trips.Counter, each trips.Work) {
	scratch := f.ir.Scratch()
	scratch.Pos = loop.Pos
	hoisted := ir.Hoist(scratch, c.Bound, func(v *ir.Value) bool { return !loop.Contains(v.Home()) })
	f.compute(scratch, hoisted)
	bound, stop := f.value(hoisted), "stop_"+f.value(c.Variable)

	f.out.open("for (;;)")
	f.out.line("const %v %s = strip_end<%d, %[1]v>(%[4]s, %[5]s);", c.Variable.Kind, stop, c.Step*int64(iterationsBetweenPolls(each)), f.value(c.Variable), bound)
	f.instead[c.Compare] = func() {
		operands := []string{f.value(c.Variable), stop}
		if c.Compare.Args[0] != c.Variable {
			slices.Reverse(operands)
		}
		f.define(c.Compare, c.Compare.Results[0], operands[0]+map[ir.Op]string{ir.Lt: " < ", ir.Le: " <= "}[c.Compare.Op]+operands[1])
	}
	f.instead[c.Test] = func() {
		f.locate(f.out, c.Test.Pos)
		f.out.open("if (%s)", f.value(c.Test.Args[0]))
		f.out.line("if (%s != %s && %s != %t) break;", stop, bound, f.value(c.Compare.Results[0]), c.Continues)
		f.nested(c.Test, "")
		f.out.close("")
	}
	f.countedIterations(loop, stop)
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
