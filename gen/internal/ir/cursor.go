package ir

// Cursor reads an inclusive scan inside one thread, without storing it. It keeps the last result,
// so reading in rising order costs one step for each element; reading an earlier one starts again.
type Cursor struct {
	// State is a thread's array of one element: how many elements are combined, then the result.
	State *Value
	// Memo, if set, is a thread's array in which the first Room results are kept.
	Memo, Room *Value

	Source  func(j *Value) []*Value
	Combine func(left, right []*Value) []*Value
}

// CursorState returns the state of a new cursor over elements with these fields.
func (b *Builder) CursorState(fields []Kind) *Value {
	state := b.Alloc(Thread, append([]Kind{I64}, fields...), b.Int(1))
	var zeros []*Value
	for _, kind := range state.Fields {
		zeros = append(zeros, b.Zero(kind))
	}
	b.Store(state, b.Int(0), zeros)
	return state
}

// ScanAt returns result j of the scan.
func (b *Builder) ScanAt(c Cursor, j *Value) []*Value {
	if c.Memo == nil {
		return b.advance(c, j)
	}
	kept := b.Binary(Min, b.Peek(c.State, b.Int(0))[0], c.Room)
	return b.Choose(b.Binary(Lt, j, kept), func() []*Value { return b.Peek(c.Memo, j) }, func() []*Value { return b.advance(c, j) })
}

func (b *Builder) advance(c Cursor, j *Value) []*Value {
	zero, count := b.Int(0), b.Binary(Add, j, b.Int(1))
	state := b.Peek(c.State, zero)
	start := b.Select(b.Binary(Lt, count, state[0]), zero, state[0])
	total := b.Repeat(b.Binary(Sub, count, start), state[1:], func(step *Value, total []*Value) []*Value {
		at := b.Binary(Add, start, step)
		b.AssumeIndex(at, count)
		x := c.Source(at)
		if b.Ended() {
			return nil
		}
		total = b.Choose(b.Binary(Eq, at, zero), func() []*Value { return x }, func() []*Value { return c.Combine(total, x) })
		if c.Memo != nil && !b.Ended() {
			b.Choose(b.Binary(Lt, at, c.Room), func() []*Value {
				b.Store(c.Memo, at, total)
				return nil
			}, func() []*Value { return nil })
		}
		return total
	})
	if !b.Ended() {
		b.Store(c.State, zero, append([]*Value{count}, total...))
	}
	return total
}
