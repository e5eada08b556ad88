package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

type values = []*ir.Value

// ended unwinds the building of a block that a certain fault has ended.
type ended struct{}

func (w *weaver) stopIfEnded() {
	if w.Ended() {
		panic(ended{})
	}
}

func (w *weaver) unlessEnded(build func() values) values {
	defer func() {
		if r := recover(); r != nil && r != (ended{}) {
			panic(r)
		}
	}()
	return build()
}

// call inlines one of an operation's blocks.
func (w *weaver) call(in *ir.Instr, role ir.Role, args ...values) values {
	results := w.Inline(in.Block(role), slices.Concat(args...)...)
	w.stopIfEnded()
	return results
}

func (w *weaver) choose(cond *ir.Value, then, otherwise func() values) values {
	results := w.Choose(cond, func() values { return w.unlessEnded(then) }, func() values { return w.unlessEnded(otherwise) })
	w.stopIfEnded()
	return results
}

func (w *weaver) either(cond *ir.Value, then, otherwise func()) {
	w.choose(cond, func() values { then(); return nil }, func() values { otherwise(); return nil })
}

func (w *weaver) when(cond *ir.Value, then func()) { w.either(cond, then, func() {}) }

// leap builds a loop from one index up to another. Its body gives the next index and the next state.
func (w *weaver) leap(from, to *ir.Value, state values, body func(i *ir.Value, state values) (*ir.Value, values)) values {
	params := values{w.Ranged(ir.Lengths)}
	for _, v := range state {
		params = append(params, w.Like(v))
	}
	done := w.Open()
	w.Loop(params, append(values{from}, state...), func(loop *ir.Instr) {
		w.unlessEnded(func() values {
			w.If(w.Binary(ir.Le, to, params[0]), func() { w.Exit(done) })
			w.stopIfEnded()
			next, state := body(params[0], params[1:len(params):len(params)])
			w.Continue(loop, append(values{next}, state...)...)
			return nil
		})
	})
	return w.Close(done).MergeAll([]values{params[1:]})
}

// while builds a loop that goes on as long as its state passes the test.
func (w *weaver) while(state values, test func(state values) *ir.Value, body func(state values) values) {
	params, done := w.Params(ir.Kinds(state)...), w.Open()
	w.Loop(params, state, func(loop *ir.Instr) {
		w.unlessEnded(func() values {
			w.If(w.Unary(ir.Not, test(params)), func() { w.Exit(done) })
			w.stopIfEnded()
			w.Continue(loop, body(params)...)
			return nil
		})
	})
	w.Close(done)
}

// loop is leap in steps of one.
func (w *weaver) loop(from, to *ir.Value, state values, body func(i *ir.Value, state values) values) values {
	return w.leap(from, to, state, func(i *ir.Value, state values) (*ir.Value, values) {
		state = body(i, state)
		return w.plus(i, 1), state
	})
}

// visit is a loop with no state.
func (w *weaver) visit(from, to *ir.Value, body func(i *ir.Value)) {
	w.loop(from, to, nil, stateless(body))
}

func stateless(body func(i *ir.Value)) func(*ir.Value, values) values {
	return func(i *ir.Value, _ values) values {
		body(i)
		return nil
	}
}

func (w *weaver) add(x, y *ir.Value) *ir.Value      { return w.Binary(ir.Add, x, y) }
func (w *weaver) sub(x, y *ir.Value) *ir.Value      { return w.Binary(ir.Sub, x, y) }
func (w *weaver) mul(x, y *ir.Value) *ir.Value      { return w.Binary(ir.Mul, x, y) }
func (w *weaver) equal(x, y *ir.Value) *ir.Value    { return w.Binary(ir.Eq, x, y) }
func (w *weaver) less(x, y *ir.Value) *ir.Value     { return w.Binary(ir.Lt, x, y) }
func (w *weaver) both(x, y *ir.Value) *ir.Value     { return w.Binary(ir.And, x, y) }
func (w *weaver) plus(x *ir.Value, n int) *ir.Value { return w.add(x, w.Int(n)) }

// atLeast returns the greater of x and n.
func (w *weaver) atLeast(x *ir.Value, n int) *ir.Value { return w.Binary(ir.Max, x, w.Int(n)) }

// upTo returns from+length, or limit if that comes first. It cannot overflow.
func (w *weaver) upTo(from, length, limit *ir.Value) *ir.Value {
	return w.add(from, w.Binary(ir.Min, length, w.sub(limit, from)))
}

func (w *weaver) zeros(kinds []ir.Kind) (zeros values) {
	for _, kind := range kinds {
		zeros = append(zeros, w.Zero(kind))
	}
	return zeros
}
