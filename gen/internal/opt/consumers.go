package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// fuseConsumers runs a map inside the sink of the operation whose result it reads, element by element.
func fuseConsumers(u *Unit) {
	rewriteUntilSteady(u, func() bool {
		users := u.Body.Users()
		return slices.ContainsFunc(u.Launches(), func(consumer *ir.Instr) bool {
			return consumer.Op == ir.Map && slices.ContainsFunc(consumer.Uses(), func(array *ir.Value) bool {
				shared := slices.ContainsFunc(users[array], func(user *ir.Instr) bool { return !consumer.Contains(user.Parent) })
				return (!shared || consumer.IsSingle()) && canConsume(u, consumer, array) &&
					bringTogether(array.Def, consumer) && consume(u, consumer, array, shared)
			})
		})
	})
}

// fuseSingles merges single-thread launches into the launch before them.
func fuseSingles(u *Unit) {
	fuseSiblingFolds(u)
	fuseConsumers(u)
	fuseSiblings(u)
	fuseConsumers(u)
}

func canConsume(u *Unit, consumer *ir.Instr, array *ir.Value) bool {
	producer := array.Def
	if producer == nil || !producer.IsLaunch() || producer.Parent != consumer.Parent || consumer.Region(ir.Setup) != nil || storesUnfrozen(consumer) && consumer.IsSingle() {
		return false
	}
	// A Map's result was stored on purpose, and the others have no sink that sees each element once.
	output := array.Output()
	isCount := producer.Op == ir.Filter && consumer.IsSingle() && slices.Contains(producer.Region(ir.Total).Uses(), output)
	if producer.Op == ir.Map && !producer.IsSingle() || producer.Op == ir.Permute || producer.Op == ir.Filter && !isCount {
		return false
	}
	if storesInBranch(producer) || consumer.IsBounded() {
		return false
	}
	source := consumer.Region(ir.Source)
	if !output.Is(ir.Alloc) || output.Def.Args[0] != consumer.Extents()[0] || !consumer.IsSingle() && ir.Cost(source.All()) >= ir.LoopCost {
		return false
	}
	if wantsScratch(u.Kernel, source, nil) {
		return false
	}
	readsOther := slices.ContainsFunc(consumer.Uses(), func(v *ir.Value) bool { return v.Def == producer && v != array })
	// Only merged siblings store all their results in one place.
	storesTogether := producer.Op == ir.Fold || producer.IsSingle()
	return (!readsOther || storesTogether) &&
		!ir.Any(consumer.All(), func(in *ir.Instr) bool {
			return slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return v.Def == producer }) && !readsOwnElement(consumer, in)
		})
}

// storesInBranch reports whether a launch has a sink with no one place at which its element is known.
func storesInBranch(launch *ir.Instr) bool {
	return ir.Any(launch.All(), func(in *ir.Instr) bool {
		return in.Op == ir.Store && in.Parent.Parent != launch && slices.Contains(launch.Outputs(), in.Args[0])
	})
}

func readsOwnElement(consumer, in *ir.Instr) bool {
	return in.Op == ir.Load && consumer.IsOwnIndex(consumer.Region(ir.Source), in.Args[1])
}

// consume makes the producer of array store what consumer would. The two are neighbours.
// An array that is shared with other readers is still stored.
func consume(u *Unit, consumer *ir.Instr, array *ir.Value, shared bool) bool {
	producer := array.Def
	if producer.IsSingle() && producer.Guards {
		runInSink(u, producer)
	}
	output := array.Output()
	resultOf := map[*ir.Value]*ir.Value{}
	for i, result := range producer.Results {
		resultOf[producer.Args[i]] = result
	}
	for _, sink := range producer.Regions {
		if slices.Contains(sink.Uses(), output) {
			producer.SetRegion(consumingSink(u.Scratch(), sink, consumer, output, resultOf, shared))
		}
	}
	takeOver(u, consumer, array, shared)
	return true
}

// takeOver gives the producer of array the results of a consumer whose work it now does.
func takeOver(u *Unit, consumer *ir.Instr, array *ir.Value, shared bool) {
	producer := array.Def
	producer.Guards = producer.Guards || consumer.Guards
	if !shared {
		dropOutput(producer, slices.Index(producer.Results, array))
	}
	absorb(producer, consumer)
	if !consumer.IsSingle() {
		u.remark(consumer.Pos, "this map runs inside the %v that it reads", producer.Op)
	}
}

func consumingSink(b *ir.Builder, sink *ir.Region, consumer *ir.Instr, output *ir.Value, resultOf map[*ir.Value]*ir.Value, shared bool) *ir.Region {
	c := ir.NewCopier(b)
	stored := map[*ir.Value][]*ir.Value{}
	var index *ir.Value
	c.Intercept = func(in *ir.Instr) bool {
		switch {
		case in.Op == ir.Store && resultOf[in.Args[0]] != nil:
			stored[resultOf[in.Args[0]]] = c.Values(in.Args[2:])
			if in.Args[0] == output {
				index = c.Value(in.Args[1])
			}
			return in.Args[0] == output && !shared
		case in.Op == ir.Load && stored[in.Args[0]] != nil:
			c.Bind(in.Results, stored[in.Args[0]])
			return true
		case in.Op == ir.Load && sink.Role == ir.Empty && in.Args[0].Def == sink.Parent:
			// That total is of a sibling with no seed, so the call has faulted before it could get here.
			c.Bind(in.Results, c.Zeros(in.Args[0].Fields))
			return true
		}
		return false
	}
	b.Pos = consumer.Pos
	params := c.Fresh(sink.Params)
	return b.Function(sink.Role, params, func() []*ir.Value {
		if c.Inline(sink, params...); b.Ended() {
			return nil
		}
		if values := c.Inline(consumer.Region(ir.Source), index); !b.Ended() {
			c.Inline(consumer.Region(ir.Sink), append([]*ir.Value{index}, values...)...)
		}
		return nil
	})
}
