package array

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// sortsLongRows reports whether an element function sorts more than a thread should.
func sortsLongRows(element *ir.Block) bool {
	return ir.Any(element.All(), func(in *ir.Instr) bool { return in.Op == ir.Order && in.Args[0].Range.High > short })
}

// isInOneThread reports whether a read stands where no earlier launch could do its work, as in a loop or an operator.
func isInOneThread(read *ir.Instr) bool {
	for block := read.Parent; ; block = block.Parent.Parent {
		switch owner := block.Parent; {
		case owner.Op == ir.If || owner.Op == ir.Scope:
		case !block.RunsForEachIndex():
			return true
		case owner.IsLaunch() || owner.Op == ir.Delay:
			return false
		}
	}
}

func faultsOnlyInItems(in *ir.Instr) bool {
	less := in.Block(ir.Less)
	return in.Op == ir.Order && (less == nil || !ir.CanFault(less.All()))
}

// order has a fold look for the first note among the items. They can then be sorted without theirs.
func (n *noter) order(in *ir.Instr) {
	source := in.Block(ir.Source)
	nothing := func(role ir.Role, takes ...ir.Kind) *ir.Block {
		return n.Function(role, n.Params(takes...), func() []*ir.Value { return nil })
	}
	n.fold(&ir.Instr{Op: ir.Fold, Pos: in.Pos, Caller: in.Caller, Args: in.Args[:1], Blocks: []*ir.Block{
		source, nothing(ir.Lift, source.Gives...), nothing(ir.Step, source.Gives...), nothing(ir.Combine), nothing(ir.Sink), nothing(ir.Empty),
	}})
	if n.Ended() {
		return
	}
	order := &ir.Instr{Op: ir.Order, Pos: in.Pos, Caller: in.Caller, Attrs: in.Attrs, Args: n.Values(in.Args)}
	for _, function := range in.Blocks {
		if function != source {
			order.Blocks = append(order.Blocks, n.CopyFunction(function))
			continue
		}
		noting := n.function(source, nil)
		noting.Gives, noting.Last().Args = source.Gives, slices.Clone(noting.Yields()[n.width:])
		order.Blocks = append(order.Blocks, noting)
	}
	order.Results = n.Fresh(in.Results)
	n.Append(order)
}
