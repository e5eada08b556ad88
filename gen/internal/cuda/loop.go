package cuda

import (
	"cmp"
	"fmt"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/schedule"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// loop emits a loop whose variables are declared.
func (f *function) loop(loop *ir.Instr) {
	s := f.schedule.Loop(loop)
	if s.Spends > 0 {
		f.budgetedLoop(loop, s)
		return
	}
	if s.Strip == 0 {
		f.plainLoop(loop, s, "", f.flow.next)
		return
	}
	scratch := f.ir.Scratch()
	scratch.Pos = loop.Pos
	bound := ir.Hoist(scratch, s.Bound, func(v *ir.Value) bool { return !loop.Contains(v.Home()) })
	f.compute(scratch, bound)
	strip := fmt.Sprintf("<%d, %v>(%s, %s)", s.Strip, s.Variable.Kind, f.value(s.Variable), f.value(bound))
	if s.ShortCopy {
		f.out.open("if (__builtin_expect(is_last_strip%s, true))", strip)
		if !s.Alone {
			// If both copies left by one path, the compiler would peel an iteration of this one, and make its tests wait for each other.
			f.instead[s.Test] = func() { f.leave(s.Test, `asm volatile("");`) }
		}
		f.plainLoop(loop, s, "", nil)
		delete(f.instead, s.Test)
		f.out.close("")
	}
	f.strips(loop, s, "strip_end"+strip, f.value(bound))
}

// budgetedLoop emits a loop that counts its work. One budget serves all such loops of a function, so that a nest of short ones polls too.
//
// The poll stands in an outer loop. The assembler takes a loop that polls for one that may wait for another lane, and at
// each iteration lets the lanes that have left it go on alone.
func (f *function) budgetedLoop(loop *ir.Instr, s schedule.Loop) {
	f.declareOnce(fmt.Sprintf("Budget<%d> budget;", trips.Interval))
	f.out.open(endless)
	f.out.directive("#pragma unroll 1")
	f.out.open("do")
	if s.Unroll > 1 {
		f.out.directive("#pragma unroll")
		f.iterations(loop, fmt.Sprintf("for (int copy = 0; copy < %d; copy++)", s.Unroll), nil)
	} else {
		f.labelled(loop, flow{next: loop})
	}
	f.out.close(fmt.Sprintf(" while (!budget.spend(%d));", s.Spends))
	f.giveUp("")
	f.out.close("")
}

// strips emits a counted loop that polls between strips of iterations. The loop's own test ends a strip.
func (f *function) strips(loop *ir.Instr, c schedule.Loop, stripEnd, bound string) {
	stop := "stop_" + f.value(c.Variable)
	f.out.open(endless)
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
		f.leave(c.Test, fmt.Sprintf("if (%s) break;", stripEnds))
	}
	f.plainLoop(loop, c, stop, nil)
	delete(f.instead, c.Compare)
	delete(f.instead, c.Test)
	f.giveUp("")
	f.out.close("")
}

// leave emits the test that ends a loop, with one more statement first on the way out.
func (f *function) leave(test *ir.Instr, statement string) {
	f.out.open("%s", f.test(test))
	f.out.line("%s", statement)
	f.region(test.Regions[0].Instrs, flow{})
	f.out.close("")
}

// plainLoop emits a loop that runs until its own test ends it. Unless stop is empty, that test is against stop.
func (f *function) plainLoop(loop *ir.Instr, s schedule.Loop, stop string, after *ir.Instr) {
	if s.Vector != nil {
		f.vectorLoop(loop, s, cmp.Or(stop, f.value(s.Bound)))
	}
	if s.Unroll > 1 {
		f.out.directive("#pragma unroll %d", s.Unroll)
	}
	f.iterations(loop, endless, after)
}

// iterations emits a loop's body under the head of a C++ loop. Leaving that reaches after, which may be nil.
func (f *function) iterations(loop *ir.Instr, head string, after *ir.Instr) {
	f.out.open("%s", head)
	f.labelled(loop, flow{loop, loop, after})
	f.out.close("")
}

// vectorLoop emits the copy of a loop that loads for several iterations at once. The loop itself takes what is left.
func (f *function) vectorLoop(loop *ir.Instr, l schedule.Loop, limit string) {
	counter := f.value(l.Variable)
	conditions := []string{counter + " < " + limit}
	for _, s := range l.Vector.Streams {
		for _, plane := range s.Planes {
			conditions = append(conditions, fmt.Sprintf("starts_vector(%s, %s + %s)", f.parts(s.Array())[plane], f.value(s.Offset), counter))
		}
	}
	f.out.open("if (%s)", all(conditions))
	for _, s := range l.Vector.Streams {
		for _, plane := range s.Planes {
			f.statement(s.Access, "const %v* next_%s = %s + %s + %s;",
				s.Array().Fields[plane], f.field(s, plane), f.parts(s.Array())[plane], f.value(s.Offset), counter)
		}
	}
	f.out.directive("#pragma unroll %d", l.Vector.Unroll)
	f.out.open("for (int vectors = lesser<u64>((u64(%s) - u64(%s)) / %d, 1 << 30); vectors > 0; vectors--)", limit, counter, l.Vector.Length)
	test := f.instead[l.Test]
	f.instead[l.Test] = func() {}
	for _, s := range l.Vector.Streams {
		for _, plane := range s.Planes {
			f.statement(s.Access, "const auto vector_%s = load_vector<%d>(next_%[1]s);", f.field(s, plane), l.Vector.Length)
			f.out.line("next_%s += %d;", f.field(s, plane), l.Vector.Length)
			f.bound[s.Access.Results[plane]] = []string{"vector_" + f.field(s, plane) + ".at[place]"}
		}
		f.instead[s.Access] = func() {}
	}
	f.out.directive("#pragma unroll")
	f.iterations(loop, fmt.Sprintf("for (int place = 0; place < %d; place++)", l.Vector.Length), nil)
	f.out.close("")
	f.out.close("")

	f.instead[l.Test] = test
	for _, s := range l.Vector.Streams {
		delete(f.instead, s.Access)
		for _, result := range s.Access.Results {
			delete(f.bound, result)
		}
	}
}
