package opt

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A chipPlan describes the versions of a nest in which a warp or a block keeps each row.
type chipPlan struct {
	*nest
	// kept are the lengths of the passes that run over registers.
	kept []*ir.Value
	// spilled are the scans whose results some thread reads that does not hold them.
	spilled []*ir.Instr
	scans   bool
	// flat are the divisions of an element's index among all the rows. These versions keep that index below 2^31, where dividing is cheap.
	flat []*ir.Instr
	// items is how many elements a thread keeps, and threads the largest block.
	items, threads int
}

// planChip returns nil if keeping the row gains nothing, or its elements are too wide.
func (n *nest) planChip() *chipPlan {
	const mostBytes, mostThreads = 32, 1024
	c := &chipPlan{nest: n, items: 16, threads: mostThreads}
	scans := slices.DeleteFunc(slices.Clone(n.inner), func(in *ir.Instr) bool { return in.Op != ir.Scan })
	for _, scan := range scans {
		if !slices.Contains(c.kept, n.lengths[scan]) {
			c.kept = append(c.kept, n.lengths[scan])
		}
	}
	if c.scans = len(scans) > 0; !c.scans {
		length, walks := n.mostWalked()
		if walks < 2 {
			return nil
		}
		c.kept = []*ir.Value{length}
		c.flat = n.flatDivisions()
	}

	scratch, spillBytes := 0, 0
	for _, in := range n.passes() {
		function := in.Regions[0]
		if c.keeps(in) && (in.Op == ir.Scan || n.walksRow(in)) {
			if bytes := ir.PackedSize(function.Gives); bytes > mostBytes {
				return nil
			} else if bytes > 4 {
				c.items = 8
			}
		}
		if len(scans) > 1 || ir.Cost(function.All()) >= ir.LoopCost {
			c.items = 8
		}
		if in.Op != ir.ForAll {
			scratch = max(scratch, scratchBytes(in, mostThreads))
		}
		if in.Op == ir.Scan && c.readElsewhere(in) {
			c.spilled, spillBytes = append(c.spilled, in), spillBytes+ir.PackedSize(function.Gives)
		}
	}
	if spillBytes > 0 {
		c.threads = min((n.sharedBytes-scratch)/(c.items*spillBytes)/warpSize*warpSize, mostThreads)
	}
	if scratch > n.sharedBytes || c.threads <= 0 {
		return nil
	}
	return c
}

func (n *nest) flatDivisions() (divisions []*ir.Instr) {
	for _, pass := range n.inner {
		s := array.RegionSpace(n.Scratch(), n.row, pass.Regions[0])
		for in := range pass.Regions[0].All() {
			if in.Op != ir.Quot && in.Op != ir.Mod || in.Args[0].Kind != ir.I64 || len(s.Axes) != 2 {
				continue
			}
			if m := s.MapOf(in.Args[0]); m.Offset != nil && m.Offset.IsInt(0) && m.IsUnit(1) && s.Continues(m, 0) {
				divisions = append(divisions, in)
			}
		}
	}
	return divisions
}

// mostWalked returns the length of the rows that are walked most often, and how often.
func (n *nest) mostWalked() (length *ir.Value, most int) {
	walks := map[*ir.Value]int{}
	for _, in := range n.passes() {
		if !n.walksRow(in) {
			continue
		}
		// A loop or a branch, with a fold in it or not, would otherwise take a thread for each row.
		if walks[n.lengths[in]]++; len(n.serial) > 0 {
			walks[n.lengths[in]]++
		}
		if walks[n.lengths[in]] >= most {
			length, most = n.lengths[in], walks[n.lengths[in]]
		}
	}
	return length, most
}

func (c *chipPlan) keeps(pass *ir.Instr) bool { return slices.Contains(c.kept, c.lengths[pass]) }

// readElsewhere reports whether a scan's result is read by any but a pass of its own length, at its own index.
func (c *chipPlan) readElsewhere(scan *ir.Instr) bool {
	return ir.Any(c.row.All(), func(in *ir.Instr) bool {
		return in.Op == ir.Load && in.Args[0] == scan.Results[0] && c.lengths[ir.IndexedPass(in)] != c.lengths[scan]
	})
}

// longest returns the length that the group must suit. It counts walks that are not kept, which a smaller group would crawl through.
func (c *chipPlan) longest() *ir.Value {
	longest := c.kept[0]
	for _, in := range c.passes() {
		if c.keeps(in) || c.walksRow(in) {
			longest = c.Binary(ir.Max, longest, c.lengths[in])
		}
	}
	return longest
}

// fits returns the condition for a group of level to keep each row.
func (c *chipPlan) fits(level ir.Level) *ir.Value {
	name, most := "warp_length", warpSize*c.items
	if level == ir.BlockLevel {
		name, most = "block_length", c.threads*c.items
	}
	best := most
	if level == ir.BlockLevel && !c.scans {
		// The block takes a longer row in stretches. That pays while the rows of all blocks fit the cache.
		if most *= 16; !slices.ContainsFunc(c.inner, c.dividesIndex) {
			best *= 4
		}
	}
	if level == ir.BlockLevel && len(c.inner) > 0 && slices.ContainsFunc(c.serial, c.readsAlone) {
		// Every warp of the block would repeat that loop, which whole-array passes run once.
		best = 0
	}
	fits := c.Binary(ir.Lt, c.longest(), c.threshold(name, best+1, most+1))
	for _, pass := range c.inner {
		if slices.ContainsFunc(c.flat, func(in *ir.Instr) bool { return pass.Contains(in.Parent) }) {
			mostRows := c.Binary(ir.Div, c.Int(math.MaxInt32), c.Binary(ir.Max, c.lengths[pass], c.Int(1)))
			fits = c.Binary(ir.And, fits, c.Binary(ir.Le, c.rows, mostRows))
		}
	}
	for _, length := range c.kept {
		// Threads without an element of their own repeat one, so there must be one.
		fits = c.Binary(ir.And, fits, c.Binary(ir.Lt, c.Int(0), length))
	}
	return fits
}

// dividesIndex reports whether a pass divides in 64 bits for each element. Whole-array passes do so once for each vector.
func (c *chipPlan) dividesIndex(pass *ir.Instr) bool {
	index := pass.Regions[0].Params[0]
	return ir.Any(pass.All(), func(in *ir.Instr) bool {
		if in.Op != ir.Quot && in.Op != ir.Mod || slices.Contains(c.flat, in) {
			return false
		}
		_, ignoresIndex := ir.Slice(in.Args[:1], func(v *ir.Value) bool {
			return v != index && (v.Def == nil || !pass.Contains(v.Home()) || slices.Contains(c.flat, v.Def))
		}, func(*ir.Instr) bool { return true })
		return !ignoresIndex
	})
}

// readsAlone reports whether a serial instruction loops over memory with no fold for threads to share.
func (c *chipPlan) readsAlone(serial *ir.Instr) bool {
	return len(c.foldsUnder(serial)) == 0 && ir.Any(serial.All(), func(in *ir.Instr) bool { return in.Op == ir.Load })
}

// version returns what builds the version in which the threads of level share each row's passes.
// All of them run the rest of the row, its loops included, and get the same values.
func (c *chipPlan) version(level ir.Level) func() []*ir.Value {
	return func() []*ir.Value {
		return c.byRows(func(outputs []*ir.Value, sink *ir.Region) []*ir.Value { return c.runRows(level, outputs, sink) })
	}
}

func (c *chipPlan) runRows(level ir.Level, outputs []*ir.Value, sink *ir.Region) []*ir.Value {
	copier := ir.NewCopier(c.Builder)
	copier.Intercept = func(in *ir.Instr) bool {
		if slices.Contains(c.flat, in) {
			narrow := c.Binary(ir.And, copier.Value(in.Args[0]), c.Int(math.MaxInt32))
			copier.Bind(in.Results, []*ir.Value{c.Binary(in.Op, narrow, copier.Value(in.Args[1]))})
			return true
		}
		length := c.lengths[in]
		if length == nil {
			return false
		}
		copier.Instr(in)
		copied := copier.Current().Last()
		copied.Level, copied.Args, copied.Spilled = level, []*ir.Value{length}, slices.Contains(c.spilled, in)
		if c.keeps(in) {
			copied.Items = c.items
		}
		return true
	}
	row := copier.Fresh(c.row.Params)
	body := c.Function(ir.Body, row, func() []*ir.Value {
		if values := copier.Inline(c.row, row...); sink != nil && !c.Ended() {
			copier.Inline(sink, append(row[:1:1], values...)...)
		}
		return nil
	})
	c.LocateAt(c.launch)
	attrs := ir.Attrs{Inner: level, Items: c.items, Threads: c.threads, Guards: c.launch.Guards}
	return c.Launch(ir.Nest, attrs, outputs, []*ir.Value{c.rows, c.longest()}, body)
}
