package array

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A storer turns each lazy array that is left into a launch, and its reads into loads.
//
// Unless the array is wholly read, that computes elements which plain Go might never read, so the launch must not fault.
// Whoever reads an element raises its fault instead: by repeating the checks if they are cheap, or else from a note.
type storer struct {
	*ir.Copier
	notebook
	// readers holds the way to read an element of each Delay.
	readers map[*ir.Value]func(index []*ir.Value) []*ir.Value
}

func storeAll(k *ir.Kernel) {
	s := &storer{readers: map[*ir.Value]func([]*ir.Value) []*ir.Value{}, notebook: notebook{raisers: map[*ir.Instr]func(*ir.Copier) []*ir.Value{}}}
	whole := whollyRead(k)
	ir.Rebuild(k, func(c *ir.Copier, in *ir.Instr) bool {
		switch s.Copier = c; in.Op {
		case ir.Delay:
			s.readers[in.Results[0]] = s.store(in, whole[in])
		case ir.Read:
			c.Bind(in.Results, s.readers[in.Args[0]](c.Values(in.Args[1:])))
		default:
			return false
		}
		return true
	})
}

func (s *storer) store(delay *ir.Instr, whole bool) (read func(index []*ir.Value) []*ir.Value) {
	b, shape := s.Builder, s.Values(delay.Args)
	element := s.CopyFunction(delay.Regions[0])
	widen := takeWidenings(element)
	if whole && ir.CanFault(element.All()) {
		b.LocateAt(delay)
		array := b.Tabulate(Product(b, shape), element.Gives, flatSource(b, element, shape))
		array.Def.Guards = true
		return func(index []*ir.Value) []*ir.Value { return widen(b, b.Load(array, b.Flatten(index, shape[1:]))) }
	}
	liftChecks(s.Kernel, element, func(*ir.Instr, []*ir.Value) bool { return true })

	// No element of the array can be read if a check fails that is the same for all.
	common, stored := s.takeCommonChecks(element), slices.Clone(shape)
	for _, c := range common {
		stored[0] = b.Select(c.failing(ir.NewCopier(b), nil), b.Int(0), stored[0])
	}
	b.LocateAt(delay)
	var load func(index []*ir.Value, at *ir.Value) []*ir.Value
	if checks := s.checksOf(element); ir.Cost(checks.All()) > mostRepeatedChecks || ir.Any(element.All(), isFaultingOperation) {
		load = s.storeWithNotes(b, element, stored)
	} else {
		array := s.tabulate(element, stored)
		if common == nil && !ir.CanFault(element.All()) {
			array.Def.Optional = true
		}
		load = func(index []*ir.Value, at *ir.Value) []*ir.Value {
			if ir.NewCopier(b).Inline(checks, index...); b.Ended() {
				return nil
			}
			return b.Load(array, at)
		}
	}
	return func(index []*ir.Value) []*ir.Value {
		pos := b.Pos
		for _, c := range common {
			copier := ir.NewCopier(b)
			failing := c.failing(copier, nil)
			b.Pos = c.branch.Pos
			if b.If(failing, func() { c.raise(copier, nil) }); b.Ended() {
				return nil
			}
		}
		b.Pos = pos
		return widen(b, load(index, b.Flatten(index, shape[1:])))
	}
}

// mostRepeatedChecks is the cost of the dearest checks that a reader repeats.
const mostRepeatedChecks = 24

// takeCommonChecks removes the checks that the host can make for all elements at once, and returns them.
func (s *storer) takeCommonChecks(element *ir.Region) (common []check) {
	for _, in := range slices.Collect(element.All()) {
		c, ok := checkOf(in)
		if !ok || c.repeated != element {
			continue
		}
		_, hostKnows := ir.Slice(c.operands(), func(v *ir.Value) bool { return c.outside(v) && !s.MayBeOnDevice(v) },
			func(in *ir.Instr) bool { return in.Speculable() && element.Contains(in.Parent) })
		if hostKnows {
			common = append(common, c)
			in.Remove()
		}
	}
	return common
}

// checksOf returns the part of an element function that decides whether it faults.
func (s *storer) checksOf(element *ir.Region) *ir.Region {
	c := ir.NewCopier(s.Builder)
	index := c.Fresh(element.Params)
	checks := c.Function(ir.Source, index, func() []*ir.Value {
		if ir.CanFault(element.All()) {
			c.Inline(element, index...)
		}
		return nil
	})
	ir.Prune(checks)
	return checks
}

// withoutFaults returns an element function that yields zeros where the given one faults.
func (n *notebook) withoutFaults(b *ir.Builder, element *ir.Region) *ir.Region {
	if !ir.CanFault(element.All()) {
		return element
	}
	return (&noter{notebook: n, Copier: ir.NewCopier(b), width: noteWidth(element)}).quiet(element)
}

// flatSource returns the source of a launch that runs over a shape, given a function with an index for each axis.
func flatSource(b *ir.Builder, element *ir.Region, shape []*ir.Value) *ir.Region {
	count, k := Product(b, shape), b.Ranged(ir.Indices)
	k.Range.High = max(b.RangeOf(count).High, 1) - 1
	source := b.Function(ir.Source, []*ir.Value{k}, func() []*ir.Value {
		b.AssumeIndex(k, count)
		return ir.NewCopier(b).Inline(element, b.Unflatten(k, shape)...)
	})
	source.Gives = element.Gives
	return source
}
