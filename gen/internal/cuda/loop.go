package cuda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// plainLoop emits a loop that runs until its own test ends it. Unless stop is empty, that test is against stop.
func (f *function) plainLoop(loop *ir.Instr, stop string, after *ir.Instr) {
	if l, ok := f.streamingLoop(loop); ok {
		f.packedTurns(l, cmp.Or(stop, f.value(l.limit)))
	}
	if f.readsSharedRows(loop) {
		f.out.directive("#pragma unroll 2")
	}
	f.iterations(loop, "for (;;)", after)
}

// readsSharedRows reports whether a loop of fixed length walks along rows in shared memory, and is too long for
// NVRTC to unroll unasked. Two iterations can share each such load, and more would run out of registers.
func (e *emitter) readsSharedRows(loop *ir.Instr) bool {
	const leastCost, mostCost = 128, 512
	l, counted := asCounted(loop)
	cost := ir.Cost(loop.Blocks[0].All())
	return counted && l.limit.IsConst() && leastCost <= cost && cost <= mostCost && slices.ContainsFunc(l.rest, func(in *ir.Instr) bool {
		return in.Op == ir.Load && in.Args[0].Is(ir.Seal) && in.Args[0].Def.Level != ir.Thread && e.offsetFrom(in.Args[1], l.counter) != nil
	})
}

// iterations emits a loop's body under the head of a C++ loop. Leaving that reaches after, which may be nil.
func (f *function) iterations(loop *ir.Instr, head string, after *ir.Instr) {
	f.out.open("%s", head)
	f.labelled(loop, flow{loop, loop, after})
	f.out.close("")
}

// A countedLoop first tests a counter, which each turn raises by one, against a limit from outside.
type countedLoop struct {
	loop, test     *ir.Instr
	counter, limit *ir.Value
	// rest follows the test.
	rest []*ir.Instr
}

func asCounted(loop *ir.Instr) (l countedLoop, ok bool) {
	body := loop.Blocks[0]
	at := slices.IndexFunc(body.Instrs, func(in *ir.Instr) bool { return !in.Op.IsPure() })
	test := body.Instrs[at]
	if test.Op != ir.If || !test.Args[0].Is(ir.Not) || !test.Args[0].Def.Args[0].Is(ir.Lt) {
		return l, false
	}
	compared := test.Args[0].Def.Args[0].Def.Args
	l = countedLoop{loop: loop, test: test, counter: compared[0], limit: compared[1], rest: body.Instrs[at+1:]}
	return l, !body.Contains(l.limit.Home()) && countsUp(loop, l.counter)
}

// A streamingLoop runs inside one thread, and loads the next element of some arrays at each turn.
type streamingLoop struct {
	countedLoop
	streams []stream
}

func (f *function) streamingLoop(loop *ir.Instr) (l streamingLoop, ok bool) {
	const mostCost, mostPlanes = 64, 8
	body := loop.Blocks[0]
	if l.countedLoop, ok = asCounted(loop); !ok || l.counter.Kind != ir.I64 || ir.Cost(body.All()) > mostCost {
		return l, false
	}
	// Only the test guards these loads, so they are safe for every count below the limit.
	for _, in := range l.rest {
		if in.Escapes() || ir.CanFault(in.All()) {
			break
		}
		if in.Op != ir.Load || !f.fromHost(in.Args[0]) {
			continue
		}
		if offset := f.offsetFrom(in.Args[1], l.counter); offset != nil && !body.Contains(offset.Home()) {
			l.streams = append(l.streams, stream{UnitStride: array.UnitStride{Offset: offset}, access: in, planes: f.usedPlanes(in)})
		}
	}
	planes := planesOf(l.streams)
	return l, len(planes) > 0 && len(planes) <= mostPlanes && slices.Max(planes) < 16
}

// countsUp reports whether counter is a variable of the loop that each turn raises by one.
func countsUp(loop *ir.Instr, counter *ir.Value) bool {
	at := slices.Index(loop.Carried(), counter)
	return at >= 0 && !ir.Any(loop.All(), func(in *ir.Instr) bool {
		if in.Target != loop {
			return false
		}
		next := in.Args[at]
		return !next.Is(ir.Add) || next.Def.Args[0] != counter || !next.Def.Args[1].IsInt(1)
	})
}

// offsetFrom returns the x for which index is counter + x, or nil.
func (e *emitter) offsetFrom(index, counter *ir.Value) *ir.Value {
	if index == counter {
		return e.ir.Int(0)
	}
	if !index.Is(ir.Add) || !slices.Contains(index.Def.Args, counter) {
		return nil
	}
	return index.Def.Args[1-slices.Index(index.Def.Args, counter)]
}

// packedTurns emits a copy of the loop that loads a pack for several turns at once. The loop itself takes what is left.
func (f *function) packedTurns(l streamingLoop, limit string) {
	const mostTurns, unrolledTurns, packBytes = 8, 16, 16
	f.loopsOverPacks = true
	turns := min(packBytes/slices.Max(planesOf(l.streams)), mostTurns)
	counter := f.value(l.counter)
	conditions := []string{counter + " < " + limit}
	for _, s := range l.streams {
		for _, plane := range s.planes {
			conditions = append(conditions, fmt.Sprintf("starts_pack(%s, %s + %s)", f.parts(s.array())[plane], f.value(s.Offset), counter))
		}
	}
	f.out.open("if (%s)", all(conditions))
	for _, s := range l.streams {
		for _, plane := range s.planes {
			f.statement(s.access, "const %v* next_%s = %s + %s + %s;",
				s.array().Fields[plane], s.field(plane), f.parts(s.array())[plane], f.value(s.Offset), counter)
		}
	}
	f.out.directive("#pragma unroll %d", unrolledTurns/turns)
	f.out.open("for (int packs = lesser<u64>((u64(%s) - u64(%s)) / %d, 1 << 30); packs > 0; packs--)", limit, counter, turns)
	test := f.instead[l.test]
	f.instead[l.test] = func() {}
	for _, s := range l.streams {
		for _, plane := range s.planes {
			f.statement(s.access, "const auto pack_%s = load_pack<%d>(next_%[1]s);", s.field(plane), turns)
			f.out.line("next_%s += %d;", s.field(plane), turns)
			f.bound[s.access.Results[plane]] = []string{"pack_" + s.field(plane) + ".at[place]"}
		}
		f.instead[s.access] = func() {}
	}
	f.out.directive("#pragma unroll")
	f.iterations(l.loop, fmt.Sprintf("for (int place = 0; place < %d; place++)", turns), nil)
	f.out.close("")
	f.out.close("")

	f.instead[l.test] = test
	for _, s := range l.streams {
		delete(f.instead, s.access)
		for _, result := range s.access.Results {
			delete(f.bound, result)
		}
	}
}
