package trips

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A Counter is a variable that each iteration moves by Step towards Bound, which the loop does not change.
// The loop's first test leaves it, at the latest, when the variable gets there, and before it can wrap.
type Counter struct {
	Variable, Bound *ir.Value
	Step            int64
	// Compare sets the variable against the bound, only for Test. The loop goes on while its result is Continues.
	Compare, Test *ir.Instr
	Continues     bool
	// Alone says that the test has no other condition.
	Alone bool
}

// CounterOf finds the counter of a loop.
func CounterOf(loop *ir.Instr) (Counter, bool) {
	return counterOf(loop, func(c Counter) bool { return !c.meets() && !c.MayWrap() })
}

// WrappingCounterOf is [CounterOf] for a caller that will make sure that the counter does not wrap.
func WrappingCounterOf(loop *ir.Instr) (Counter, bool) {
	return counterOf(loop, func(c Counter) bool { return !c.meets() })
}

// UnitCounterOf finds a counter that moves by one, and so cannot miss its bound, though it may wrap. Its test may also be !=.
func UnitCounterOf(loop *ir.Instr) (Counter, bool) {
	return counterOf(loop, func(c Counter) bool {
		// The distance to a bound beyond a wrap is a plain difference only in 64 bits.
		return (c.Step == 1 || c.Step == -1) && (!c.meets() || c.Variable.Kind == ir.I64 || c.Variable.Kind == ir.U64)
	})
}

// First returns the value that the variable starts from.
func (c Counter) First() *ir.Value {
	loop := c.Variable.Owner.Parent
	return loop.Args[slices.Index(loop.Carried(), c.Variable)]
}

// Others takes a value for each variable of the loop, and drops the counter's.
func (c Counter) Others(values []*ir.Value) []*ir.Value {
	at := slices.Index(c.Variable.Owner.Params, c.Variable)
	return slices.Delete(slices.Clone(values), at, at+1)
}

// meets reports whether the loop ends only when the variable equals the bound.
func (c Counter) meets() bool { return c.Compare.Op == ir.Eq }

// Strict reports whether the loop ends at its bound, rather than after it.
func (c Counter) Strict() bool { return c.meets() || (c.Compare.Op == ir.Lt) == c.Continues }

func counterOf(loop *ir.Instr, suits func(Counter) bool) (Counter, bool) {
	body := loop.Regions[0]
	at := slices.IndexFunc(body.Instrs, func(in *ir.Instr) bool { return !in.Op.IsPure() })
	test := body.Instrs[at]
	if test.Op != ir.If || ir.Any(test.All(), func(in *ir.Instr) bool { return in.Target == loop }) {
		return Counter{}, false
	}
	uses := map[*ir.Value]int{}
	for _, in := range body.Instrs[:at+1] {
		for _, arg := range in.Args {
			uses[arg]++
		}
	}
	// search looks in a condition that must have the given value for the loop to go on.
	var search func(condition *ir.Value, continues bool) (Counter, bool)
	search = func(condition *ir.Value, continues bool) (Counter, bool) {
		in := condition.Def
		switch {
		case in == nil || in.Parent != body || uses[condition] > 1:
		case in.Op == ir.Not:
			return search(in.Args[0], !continues)
		case in.Op == ir.And && continues, in.Op == ir.Or && !continues:
			for _, part := range in.Args {
				if c, ok := search(part, continues); ok {
					c.Alone = false
					return c, true
				}
			}
		case (in.Op == ir.Lt || in.Op == ir.Le || in.Op == ir.Eq && !continues) && in.Args[0].Kind.IsInteger():
			for side, variable := range in.Args {
				c := Counter{Variable: variable, Bound: in.Args[1-side], Step: StepOf(loop, variable), Compare: in, Test: test, Continues: continues, Alone: true}
				if rises := (side == 0) == continues; c.Step != 0 && (c.meets() || c.Step > 0 == rises) && isInvariant(loop, c.Bound) && suits(c) {
					return c, true
				}
			}
		}
		return Counter{}, false
	}
	return search(test.Args[0], false)
}

// StepOf returns the small constant that every iteration adds to a variable of the loop, or 0.
func StepOf(loop *ir.Instr, variable *ir.Value) (step int64) {
	const most = 1 << 10
	at := slices.Index(loop.Carried(), variable)
	if at < 0 {
		return 0
	}
	for jump := range loop.All() {
		if jump.Target != loop {
			continue
		}
		next := jump.Args[at]
		if !next.Is(ir.Add) && !next.Is(ir.Sub) || next.Def.Args[0] != variable || !next.Def.Args[1].IsConst() {
			return 0
		}
		added := next.Def.Args[1].Int()
		if next.Is(ir.Sub) {
			added = -added
		}
		if added == 0 || added < -most || added > most || step != 0 && added != step {
			return 0
		}
		step = added
	}
	return step
}

func isInvariant(loop *ir.Instr, v *ir.Value) bool {
	_, ok := ir.Slice([]*ir.Value{v}, func(v *ir.Value) bool { return !loop.Contains(v.Home()) }, (*ir.Instr).Speculable)
	return ok
}

// MayWrap reports whether a step from the last value that passes the test can overflow.
func (c Counter) MayWrap() bool {
	overshoot := max(c.Step, -c.Step)
	if c.Strict() {
		overshoot--
	}
	bound, whole := c.Bound.Range, c.Bound.Kind.Range()
	if c.Bound.Kind == ir.U64 {
		whole.Low = 0
	}
	switch {
	case overshoot == 0:
		return false
	case bound.Low < whole.Low:
		return true
	case c.Step > 0:
		return bound.High > whole.High-overshoot
	}
	return bound.Low < whole.Low+overshoot
}

// mostIterations bounds how often the loop's test is passed.
func (c Counter) mostIterations(loop *ir.Instr) uint64 {
	low, high := c.First(), c.Bound
	if c.Step < 0 {
		low, high = high, low
	}
	distance := mostDistance(low, high)
	if limit, ok := testedLimit(loop, high); ok && low.Range.Low >= 0 {
		distance = min(distance, uint64(max(limit, 0)))
	}
	return min(distance/uint64(max(c.Step, -c.Step)), math.MaxUint64-1) + 1
}

// testedLimit returns a constant that v does not exceed, by the condition of a branch around in.
func testedLimit(in *ir.Instr, v *ir.Value) (limit int64, ok bool) {
	for in = in.Parent.Parent; in != nil && v.Kind.IsSigned(); in = in.Parent.Parent {
		if in.Op != ir.If {
			continue
		}
		condition, side := in.Args[0], 0
		if condition.Is(ir.Not) {
			condition, side = condition.Def.Args[0], 1
		}
		if (condition.Is(ir.Lt) || condition.Is(ir.Le)) && condition.Def.Args[side] == v && condition.Def.Args[1-side].IsConst() {
			return condition.Def.Args[1-side].Int(), true
		}
	}
	return 0, false
}

// mostDistance bounds high - low where that is positive.
func mostDistance(low, high *ir.Value) uint64 {
	distance := uint64(math.MaxUint64)
	if low.Kind != ir.U64 || low.Range.Low >= 0 && high.Range.Low >= 0 {
		distance = uint64(max(high.Range.High, low.Range.Low) - low.Range.Low)
	}
	switch {
	case high.Is(ir.Min):
		return min(distance, mostDistance(low, high.Def.Args[0]), mostDistance(low, high.Def.Args[1]))
	case high.Is(ir.Add) && slices.Contains(high.Def.Args, low):
		// A length that is not negative wraps only to below low.
		length := high.Def.Args[1-slices.Index(high.Def.Args, low)]
		if length.Range.Low >= 0 || low.Range.Low >= 0 && low.Kind != ir.U64 {
			return min(distance, uint64(max(length.Range.High, 0)))
		}
	}
	return distance
}
