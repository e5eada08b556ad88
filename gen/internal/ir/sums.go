package ir

import "slices"

// AddsFloats reports whether a fold's total is the plain sum of its elements, each one float.
func (in *Instr) AddsFloats() bool {
	lift := in.Block(Lift)
	return len(lift.Params) == 1 && lift.Params[0].Kind.IsFloat() && len(lift.Instrs) == 1 && slices.Equal(lift.Yields(), lift.Params) &&
		in.Block(Step).OnlyAdds() && in.Block(Combine).OnlyAdds()
}

// OnlyAdds reports whether a function block does nothing but yield the sum of its two parameters.
func (b *Block) OnlyAdds() bool {
	sum := b.Instrs[0]
	return len(b.Params) == 2 && len(b.Instrs) == 2 && sum.Op == Add && slices.Equal(b.Yields(), sum.Results) &&
		slices.Contains(sum.Args, b.Params[0]) && slices.Contains(sum.Args, b.Params[1])
}
