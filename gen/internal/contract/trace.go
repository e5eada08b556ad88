package contract

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A trace is one iteration of a site, and the code before the site, with selects in place of branches.
// Its parameters are the indices of the result's axes, then those of the depth's, and the totals.
type trace struct {
	*ir.Copier
	region *ir.Region
	// point, depth and totals are the parameters. Lengths holds the extent of each axis of the depth.
	point, depth, totals, lengths []*ir.Value
	// starts holds the first value of each loop's counter.
	starts []*ir.Value
	// seeds and next are the totals before the first iteration and after this one. If lifted is set, it replaces the first step.
	seeds, next, lifted []*ir.Value

	// mask holds for the results that reach the accumulation.
	mask   path
	guards map[*ir.Instr]guard
	checks []check
	// early counts the checks before the site.
	early int

	jumps map[*ir.Instr][]jump
	// level is the loop being traced, and innerResults the totals that the one inside it gives.
	level        *countedLoop
	innerResults []*ir.Value
	failed       bool
}

// A path lists conditions that all hold where some code runs.
type path []*ir.Value

// A guard says what makes a load or a division safe: its path, and that so many checks have passed.
type guard struct {
	path   path
	checks int
	// partial is set if the path is only what several places have in common.
	partial bool
}

// A check faults if its condition holds.
type check struct {
	fault     *ir.Instr
	condition *ir.Value
	values    []*ir.Value
}

type jump struct {
	path path
	args []*ir.Value
}

// signedIndices holds the indices of a trace. A window binds one of them to a difference.
var signedIndices = ir.Range{Low: -ir.LongestSide, High: 2 * ir.LongestSide}

// traceOf returns nil if an iteration does more than compute, load, branch and check.
func (l *Launch) traceOf(s *site) *trace {
	b := l.host.Scratch()
	t := &trace{Copier: ir.NewCopier(b), region: b.Current(), guards: map[*ir.Instr]guard{}, jumps: map[*ir.Instr][]jump{}}
	for range s.space.Axes {
		t.point = append(t.point, t.newIndex())
	}
	t.Intercept = func(in *ir.Instr) bool { return l.loadStored(t.Copier, in) }
	s.enter(t.Copier, t.point, func(instrs []*ir.Instr) { t.walk(instrs, nil) })
	t.approach(s.at, s.sum)
	if t.early = len(t.checks); t.failed {
		return nil
	} else if s.sum.Op == ir.Fold {
		t.fold(s.sum)
	} else {
		loop := loopOf(s.sum)
		t.seeds = t.Values(loop.firstTotals())
		t.addTotals(ir.Kinds(t.seeds))
		t.next = t.iteration(loop, t.mask)
	}
	if t.failed {
		return nil
	}
	return t
}

// approach traces the way from some branches to the accumulation in them.
func (t *trace) approach(branches, sum *ir.Instr) {
	for branches != sum {
		if branches.Op == ir.If {
			t.mask = t.and(t.mask, t.Value(branches.Args[0]))
		} else {
			t.jumps[branches] = []jump{}
		}
		instrs := branches.Regions[0].Instrs
		next := slices.IndexFunc(instrs, func(in *ir.Instr) bool { return in == sum || in.Contains(sum.Parent) })
		t.mask, branches = t.walk(instrs[:next], t.mask), instrs[next]
	}
	// No jump may leave the accumulation.
	clear(t.jumps)
}

func (t *trace) newIndex() *ir.Value { return ir.AddParam(t.region, t.Ranged(signedIndices)) }

func (t *trace) addTotals(kinds []ir.Kind) {
	t.failed = t.failed || slices.Contains(kinds, ir.Array)
	for _, total := range t.Params(kinds...) {
		t.totals = append(t.totals, ir.AddParam(t.region, total))
	}
}

func (t *trace) addDepth(length *ir.Value) *ir.Value {
	t.depth, t.lengths = append(t.depth, t.newIndex()), append(t.lengths, length)
	return t.depth[len(t.depth)-1]
}

// fold traces a step, and finds a seed from which any run may start.
func (t *trace) fold(fold *ir.Instr) {
	lift, step, combine, empty := fold.Region(ir.Lift), fold.Region(ir.Step), fold.Region(ir.Combine), fold.Region(ir.Empty)
	term := t.term(fold)
	// A check in these would run for other operands than in plain Go.
	t.failed = t.failed || ir.CanFault(lift.All()) || ir.CanFault(step.All()) || ir.CanFault(combine.All())
	t.addTotals(combine.Gives)
	t.next = t.call(step, slices.Concat(t.totals, term))
	first := t.call(lift, term)
	if t.seeds = t.Neutral(combine); t.seeds != nil && slices.Equal(t.next, t.call(combine, slices.Concat(t.totals, first))) {
		return
	}
	if t.seeds = t.Values(empty.Yields()); len(empty.Instrs) == 1 && slices.Equal(ir.Kinds(t.seeds), combine.Gives) &&
		slices.Equal(first, t.call(step, slices.Concat(t.seeds, term))) {
		return
	}
	t.seeds, t.lifted = t.Zeros(combine.Gives), first
}

// term traces the source of a fold. A sum of sums is one sum over more axes.
func (t *trace) term(fold *ir.Instr) []*ir.Value {
	source, k := fold.Region(ir.Source), t.addDepth(t.Value(fold.Args[0]))
	if last := len(source.Instrs) - 2; last >= 0 && isSum(fold) && isSum(source.Instrs[last]) && slices.Equal(source.Instrs[last].Results, source.Yields()) {
		t.Bind(source.Params, []*ir.Value{k})
		t.walk(source.Instrs[:last], t.mask)
		return t.term(source.Instrs[last])
	}
	return t.call(source, []*ir.Value{k})
}

// isSum reports whether in adds up numbers from +0.
func isSum(in *ir.Instr) bool {
	if in.Op != ir.Fold || len(in.Results) != 1 {
		return false
	}
	lift, sink := in.Region(ir.Lift), in.Region(ir.Sink)
	adds, _ := ir.FieldOps(in.Region(ir.Combine))
	if len(adds) != 1 || adds[0] == nil || adds[0].Op != ir.Add || len(lift.Instrs) != 1 || !slices.Equal(lift.Yields(), lift.Params) || sink.Yields() == nil {
		return false
	}
	sum := sink.Yields()[0]
	if sum.Kind.IsInteger() {
		return len(sink.Instrs) == 1 && sum == sink.Params[0]
	}
	return len(sink.Instrs) == 2 && sum.Is(ir.Add) && sum.Def.Args[0] == sink.Params[0] && isPositiveZero(sum.Def.Args[1])
}

func isPositiveZero(v *ir.Value) bool { return v.IsConst() && v.Kind.IsFloat() && v.Int() == 0 }

func (t *trace) call(function *ir.Region, args []*ir.Value) []*ir.Value {
	if t.failed = t.failed || function.Yields() == nil; t.failed {
		return t.Zeros(function.Gives)
	}
	t.Bind(function.Params, args)
	t.walk(function.Instrs[:len(function.Instrs)-1], t.mask)
	return t.Values(function.Yields())
}

// iteration traces the body of a loop, and returns the next totals.
func (t *trace) iteration(l *countedLoop, at path) []*ir.Value {
	body := l.loop.Regions[0].Instrs
	test := slices.Index(body, l.Test)
	start := t.Convert(ir.I64, t.Value(l.First()))
	index := t.addDepth(nil)
	t.Bind(l.totals, t.totals)
	t.Bind([]*ir.Value{l.Variable}, []*ir.Value{t.Convert(l.Variable.Kind, t.Binary(ir.Add, start, index))})
	t.walk(body[:test], at)
	length := t.Binary(ir.Sub, t.Convert(ir.I64, t.Value(l.Bound)), start)
	if !l.Strict() {
		length = t.Binary(ir.Add, length, t.Int(1))
	}
	t.lengths[len(t.lengths)-1], t.starts = length, append(t.starts, start)

	t.level, t.jumps[l.loop] = l, []jump{}
	t.walk(body[test+1:], at)
	next := t.merge(l.loop, at)
	if t.failed {
		return t.totals
	}
	next = l.Others(next)
	for field, inner := range t.innerResults {
		t.failed = t.failed || !t.passesOn(next[field], t.totals[field], inner)
	}
	return next
}

// innerLoop traces a loop that goes on with the totals of the loop around it, as one more axis of the depth.
func (t *trace) innerLoop(scope *ir.Instr, l *countedLoop, at path) {
	outer := t.level
	if outer == nil || t.innerResults != nil || !slices.Equal(t.Values(l.firstTotals()), t.totals) ||
		slices.ContainsFunc(outer.totals, func(total *ir.Value) bool { return ir.DependsOn(l.loop.Regions[0].Uses(), total) }) {
		t.failed = true
		return
	}
	// No jump may leave the inner loop.
	jumps := t.jumps
	t.jumps = map[*ir.Instr][]jump{}
	next := t.iteration(l, at)
	t.jumps, t.level, t.innerResults = jumps, outer, next
	t.Bind(scope.Results, l.results(next))
}

// passesOn reports whether an outer loop's next total is the inner loop's, or unchanged where that is skipped.
func (t *trace) passesOn(next, total, inner *ir.Value) bool {
	if next == total || next == inner {
		return ir.DependsOn([]*ir.Value{inner}, total)
	}
	return next.Is(ir.Select) && !t.usesTotals(next.Def.Args[0]) && t.passesOn(next.Def.Args[1], total, inner) && t.passesOn(next.Def.Args[2], total, inner)
}

func (t *trace) usesTotals(values ...*ir.Value) bool {
	return slices.ContainsFunc(t.totals, func(total *ir.Value) bool { return ir.DependsOn(values, total) })
}

// walk traces instructions that run on a path, and returns the path that gets past them.
func (t *trace) walk(instrs []*ir.Instr, at path) path {
	for _, in := range instrs {
		if t.LocateAt(in); t.failed || t.Intercept(in) {
			continue
		}
		switch {
		case givesArray(in):
			t.failed = true
		case in.Op == ir.Quot || in.Op == ir.Mod:
			// The result must lie in its range even off the path, since checks of later loads are proved from that.
			args := t.Values(in.Args)
			t.Bind(in.Results, []*ir.Value{t.Binary(in.Op, t.Binary(ir.Max, args[0], t.Int(0)), t.Binary(ir.Max, args[1], t.Int(1)))})
		case in.Op.IsPure():
			t.Instr(in)
			t.protect(in, at)
		case in.Op == ir.Fault:
			t.checks = append(t.checks, check{in, t.all(at), t.Values(in.Args)})
		case in.Op == ir.If:
			condition := t.Value(in.Args[0])
			if t.walk(in.Regions[0].Instrs, t.and(at, condition)); in.Escapes() {
				at = t.and(at, t.Unary(ir.Not, condition))
			}
		case in.Target != nil && t.jumps[in.Target] != nil:
			t.jumps[in.Target] = append(t.jumps[in.Target], jump{at, t.Values(in.Args)})
		case loopOf(in) != nil:
			t.innerLoop(in, loopOf(in), at)
		case in.Op == ir.Scope:
			t.jumps[in] = []jump{}
			t.walk(in.Regions[0].Instrs, at)
			if t.Bind(in.Results, t.merge(in, at)); in.Escapes() {
				reached := t.Boolean(false)
				for _, j := range t.jumps[in] {
					reached = t.Binary(ir.Or, reached, t.all(j.path[len(at):]))
				}
				at = t.and(at, reached)
			}
		default:
			t.failed = true
		}
	}
	return at
}

// protect notes the guard of the copy of in, if it needs one.
func (t *trace) protect(in *ir.Instr, at path) {
	if in.Speculable() || len(in.Results) == 0 {
		return
	}
	copied := t.Value(in.Results[0]).Def
	if copied == nil || copied.Parent != t.region || copied.Speculable() {
		return
	}
	own := guard{path: at, checks: len(t.checks)}
	other, shared := t.guards[copied]
	common := slices.DeleteFunc(slices.Clone(at), func(condition *ir.Value) bool { return !slices.Contains(other.path, condition) })
	switch {
	case !shared:
		t.guards[copied] = own
	case len(common) < len(other.path):
		t.guards[copied] = guard{common, own.checks, other.partial || len(common) < len(at)}
	}
}

// and extends a path, by each part of a conjunction on its own.
func (t *trace) and(at path, condition *ir.Value) path {
	switch {
	case condition.Is(ir.And) && condition.Home() == t.region:
		return t.and(t.and(at, condition.Def.Args[0]), condition.Def.Args[1])
	case condition.Is(ir.Not) && condition.Def.Args[0].Is(ir.Or) && condition.Def.Args[0].Home() == t.region:
		either := condition.Def.Args[0].Def.Args
		return t.and(t.and(at, t.Unary(ir.Not, either[0])), t.Unary(ir.Not, either[1]))
	case slices.Contains(at, condition):
		return at
	}
	return append(slices.Clip(at), condition)
}

func (t *trace) all(conditions path) *ir.Value {
	all := t.Boolean(true)
	for _, condition := range conditions {
		all = t.Binary(ir.And, all, condition)
	}
	return all
}

// merge selects among the arguments of the jumps to a target that was entered on a path.
func (t *trace) merge(target *ir.Instr, entered path) (merged []*ir.Value) {
	jumps := t.jumps[target]
	if t.failed = t.failed || len(jumps) == 0; t.failed {
		return nil
	}
	merged = slices.Clone(jumps[len(jumps)-1].args)
	for _, j := range slices.Backward(jumps[:len(jumps)-1]) {
		for i, v := range j.args {
			merged[i] = t.Select(t.all(j.path[len(entered):]), v, merged[i])
		}
	}
	return merged
}
