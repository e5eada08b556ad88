package narrow

import (
	"maps"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

const (
	// mostUnrolled is the most instructions that one loop may become. Much more would not fit a GPU's instruction cache.
	mostUnrolled = 4096
	// mostGrowth is the most for all the loops of a kernel.
	mostGrowth = 8 * mostUnrolled
	// mostRegisterBytes is the largest array that a thread has registers for.
	mostRegisterBytes = 512
)

// Unroll unrolls the loops with constant bounds whose counters index a local array, which can then stay in registers.
// It returns those loops.
func Unroll(k *ir.Kernel) (unrolled []*ir.Instr) {
	u := unroller{jumps: k.Body.Jumps(), needs: map[*ir.Value]loopSet{}, chosen: loopSet{}}
	users := k.Body.Users()
	for _, region := range deviceRegions(k) {
		for _, in := range region.Instrs {
			u.consider(localIndices(in, users))
		}
	}
	if len(u.chosen) == 0 {
		return nil
	}
	for in := range k.Body.All() {
		if u.chosen[in] {
			unrolled = append(unrolled, in)
		}
	}
	u.apply(k)
	return unrolled
}

// localIndices returns the indices that must all be constants for the array that in reads or makes to be in registers.
func localIndices(in *ir.Instr, users map[*ir.Value][]*ir.Instr) (indices []*ir.Value) {
	switch {
	case in.Op == ir.Pick && slices.ContainsFunc(in.Args[1:], func(option *ir.Value) bool { return !option.IsConst() }):
		return in.Args[:1]
	case in.Op != ir.Alloc || in.Level != ir.Thread || !in.Args[0].IsConst():
		return nil
	case in.Args[0].Int() > int64(mostRegisterBytes/max(ir.PackedSize(in.Results[0].Fields), 4)):
		return nil
	}
	for _, access := range users[in.Results[0]] {
		if access.Op != ir.Peek && access.Op != ir.Store {
			return nil
		}
		indices = append(indices, access.Args[1])
	}
	return indices
}

type loopSet map[*ir.Instr]bool

type unroller struct {
	jumps map[*ir.Instr][]*ir.Instr
	// needs remembers the answers of loopsFor.
	needs    map[*ir.Value]loopSet
	chosen   loopSet
	rejected []loopSet
}

// consider chooses the loops that make all of indices constants, if there are such and they are small enough.
func (u *unroller) consider(indices []*ir.Value) {
	if len(indices) == 0 {
		return
	}
	loops := maps.Clone(u.chosen)
	for _, index := range indices {
		more := u.loopsFor(index)
		if more == nil {
			return
		}
		maps.Copy(loops, more)
	}
	if len(loops) == len(u.chosen) || slices.ContainsFunc(u.rejected, func(old loopSet) bool { return maps.Equal(old, loops) }) {
		return
	}
	total := 0
	for loop := range loops {
		size := u.size(loop, loops)
		if total += size; size > mostUnrolled || total > mostGrowth {
			u.rejected = append(u.rejected, loops)
			return
		}
	}
	u.chosen = loops
}

// loopsFor returns the loops whose unrolling makes v a constant, or nil if none do.
func (u *unroller) loopsFor(v *ir.Value) loopSet {
	if loops, known := u.needs[v]; known {
		return loops
	}
	loops, seen := loopSet{}, map[*ir.Value]bool{}
	var varies func(v *ir.Value) bool
	varies = func(v *ir.Value) bool {
		if known, ok := u.needs[v]; ok {
			maps.Copy(loops, known)
			return known == nil
		}
		if v.IsConst() || seen[v] {
			return false
		}
		seen[v] = true
		if v.Def != nil {
			return !folds(v.Def) || slices.ContainsFunc(v.Def.Args, varies)
		}
		loop := v.Owner.Parent
		if loop == nil || loop.Op != ir.Loop || len(u.jumps[loop]) != 1 {
			return true
		}
		counter, counted := trips.CounterOf(loop)
		at := slices.Index(loop.Carried(), v)
		loops[loop] = true
		return !counted || slices.ContainsFunc([]*ir.Value{counter.Variable, counter.Bound, loop.Args[at], u.jumps[loop][0].Args[at]}, varies)
	}
	if varies(v) {
		loops = nil
	}
	u.needs[v] = loops
	return loops
}

// folds reports whether the builder is sure to compute in, given constants.
func folds(in *ir.Instr) bool {
	return in.Op.IsScalar() && in.Op != ir.Call && (in.Results[0].Kind.IsInteger() || in.Results[0].Kind == ir.Bool)
}

// size estimates the instructions that in becomes once loops are unrolled. Any number above mostUnrolled stands for all.
func (u *unroller) size(in *ir.Instr, loops loopSet) int {
	const tooLarge = mostUnrolled + 1
	isConstant := func(v *ir.Value) bool {
		needs := u.loopsFor(v)
		for loop := range needs {
			if !loops[loop] {
				return false
			}
		}
		return needs != nil
	}
	switch {
	case in.Op.IsParallel():
		return tooLarge
	case in.Op.IsScalar() && isConstant(in.Results[0]), (in.Op == ir.Pick || in.Op == ir.Select) && isConstant(in.Args[0]):
		return 0
	case len(in.Regions) == 0:
		return ir.Cost(in.All())
	}
	size := 0
	for _, part := range in.Regions[0].Instrs {
		size = min(size+u.size(part, loops), tooLarge)
	}
	switch {
	case loops[in]:
		return max(size, 1) * min(mostIterations(in), tooLarge)
	case in.Op == ir.Loop:
		return size + ir.LoopCost
	}
	return size
}

// mostIterations bounds a counted loop by the ranges of its first index and its bound.
func mostIterations(loop *ir.Instr) int {
	counter, _ := trips.CounterOf(loop)
	low, high := counter.First().Range, counter.Bound.Range
	if counter.Step < 0 {
		low, high = high, low
	}
	if !isNear(low.Low) || !isNear(high.High) || counter.Variable.Kind == ir.U64 && min(low.Low, high.Low) < 0 {
		return farthest
	}
	return int(min(max(high.High-low.Low, 0)/max(counter.Step, -counter.Step)+1, farthest))
}

// An iteration is the copy of a loop's body that is being built. Its Continue leaves for the next copy.
type iteration struct {
	end  *ir.Label
	next [][]*ir.Value
}

func (u *unroller) apply(k *ir.Kernel) {
	unrolling := Unrolling{}
	rewrite(k, func(c *ir.Copier, in *ir.Instr) bool { return unrolling.Copy(c, in, u.chosen[in]) })
}

// An Unrolling holds the iteration that is being built of each loop that a copier unrolls.
type Unrolling map[*ir.Instr]*iteration

// Copy is for a copier's Intercept. With unroll, in is a loop whose test the copier will find constant.
func (current Unrolling) Copy(c *ir.Copier, in *ir.Instr, unroll bool) (copied bool) {
	switch {
	case unroll:
		// Some copy has no way on to the next.
		for state := c.Values(in.Args); !c.Ended(); {
			this := &iteration{end: c.Open()}
			current[in] = this
			c.Bind(in.Carried(), state)
			c.Instrs(in.Regions[0].Instrs)
			state = c.Close(this.end).MergeAll(this.next)
		}
	case in.Op == ir.Continue && current[in.Target] != nil:
		this := current[in.Target]
		this.next = append(this.next, c.Values(in.Args))
		c.Exit(this.end)
	default:
		return false
	}
	return true
}
