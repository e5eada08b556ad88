package schedule

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// ofMap makes a map run through its axes as it stores them. If it reads them in another order, it becomes a transpose.
func (r *reordering) ofMap() rewrite {
	sink := r.launch.Region(ir.Sink)
	if !r.Dense || len(r.Axes) == 1 {
		return nil
	}
	if ir.Any(sink.All(), r.storesShared) && !ir.Any(r.source.All(), r.storesShared) {
		if rewrite := r.ofPermutation(); rewrite != nil {
			return rewrite
		}
	}
	if slices.IsSorted(r.storing) {
		return nil
	}
	return func() string {
		r.launch.SetRegion(r.walking(r.source, r.storing))
		r.launch.SetRegion(r.walking(sink, r.storing))
		return "this map takes its elements in the order in which it stores them"
	}
}

func (r *reordering) ofPermutation() rewrite {
	const widest = 128
	if r.adjacent < 0 {
		return r.ofShortRuns()
	}
	across, mixed := r.loads[r.adjacent], r.bytes(r.inner()) > 0
	steps, apart := r.loadsApart(across)
	reading := endingWith(r.MemoryOrder(r.widestMap(across)), r.adjacent)
	layout, fits := newLayout(reading, r.storing, -1)
	if !fits || mixed && !apart && r.bytes(r.inner()) > r.bytes(r.adjacent) || ir.StructSize(r.source.Gives) > widest {
		return nil
	}
	if !mixed || !apart || r.bytes(r.adjacent) > widest {
		across = nil
	}
	if channels := r.Axes[r.adjacent].Extent; !mixed && len(r.launch.Results) > 0 && (r.resamples() || r.widensBytes()) {
		return func() string {
			// So few neighbours share a sector anyway, and a plain map shares the work on its coordinates.
			const fewChannels = 4
			r.transposeUnless(r.Binary(ir.Le, channels, r.Size(ir.TunableSize{Name: "axes.few_channels", Default: fewChannels, Max: math.MaxInt32})), layout)
			return "this map reads along another axis than it stores, so it goes through tiles in shared memory unless that axis is short"
		}
	}
	return func() string {
		r.transpose(layout, across, steps)
		return "this map reads along another axis than it stores, so it goes through tiles in shared memory"
	}
}

// ofShortRuns is for a map that keeps its innermost axes and permutes the others. It needs tiles only if those axes are short.
func (r *reordering) ofShortRuns() rewrite {
	const longBytes = 128
	m, ok := r.mainLoad()
	if !ok || !r.Covers(m) || len(r.launch.Results) == 0 || !slices.IsSorted(r.storing) || !SuitsBoxes(r.launch) ||
		slices.ContainsFunc(r.loads[r.inner()], func(load *ir.Instr) bool {
			other := r.MapOf(load.Args[1])
			return r.Covers(other) && !slices.Equal(r.MemoryOrder(other), r.MemoryOrder(m))
		}) {
		return nil
	}
	layout, fits := newLayout(r.MemoryOrder(m), r.storing, -1)
	if !fits || len(layout.axes) == 1 || !m.IsUnit(r.inner()) {
		return nil
	}
	run, size := array.Product(r.Builder, r.extents(layout.axes[len(layout.axes)-1])), ir.PackedSize(r.loads[r.inner()][0].Args[0].Fields)
	if run.Range.Low >= int64(longBytes/size) {
		return nil
	}
	return func() string {
		isLong := r.Boolean(false)
		if !run.IsConst() {
			isLong = r.Binary(ir.Le, r.Size(ir.TunableSize{Name: "axes.long_run", Default: longBytes, Max: math.MaxInt32}), r.Binary(ir.Mul, run, r.Int(size)))
		}
		r.transposeUnless(isLong, layout)
		return "this map permutes its outer axes, so it goes through tiles in shared memory if the inner ones are short"
	}
}

// resamples reports whether the map reads several elements, at places that follow its innermost axis by no fixed step.
func (r *reordering) resamples() bool {
	loads := r.loads[r.adjacent]
	return len(loads) > 1 && !slices.ContainsFunc(loads, func(load *ir.Instr) bool { return r.MapOf(load.Args[1]).Strides[r.inner()] != nil })
}

// widensBytes reports whether the map stores at least four bytes for the one that it reads, and so can afford to read a picture once for each channel.
func (r *reordering) widensBytes() bool {
	return r.bytes(r.adjacent) == 1 && ir.PackedSize(r.source.Gives) >= 4
}

// transposeUnless leaves the map as it is where plain holds.
func (r *reordering) transposeUnless(plain *ir.Value, l layout) {
	copied := func() []*ir.Value { return r.Duplicate(r.launch) }
	r.versioned = r.Choose(plain, copied, func() []*ir.Value {
		r.transpose(l, nil, nil)
		return copied()
	})
}

// transpose makes the map one. If across is set, only those loads go through the tiles, by the given steps, and the sink does the rest.
func (r *reordering) transpose(l layout, across, steps []*ir.Instr) {
	reading, storing, mixed := slices.Concat(l.axes...), r.storing, across != nil
	tiled := r.source.Gives
	var loaded []*ir.Value
	if mixed {
		users := r.source.Users()
		for _, load := range across {
			loaded = append(loaded, slices.DeleteFunc(slices.Clone(load.Results), func(v *ir.Value) bool { return users[v] == nil })...)
		}
		tiled = ir.Kinds(loaded)
	}
	source := r.function(ir.Source, nil, tiled, func(c *ir.Copier, k *ir.Value, _ []*ir.Value) []*ir.Value {
		own := r.Bind(c, r.locate(r.newPoint(), reading, k))
		if !mixed {
			return c.Inline(r.source, own...)
		}
		c.Bind(r.source.Params, own)
		c.Instrs(steps)
		return c.Values(loaded)
	})
	sink := r.function(ir.Sink, tiled, nil, func(c *ir.Copier, k *ir.Value, x []*ir.Value) []*ir.Value {
		own := r.Bind(c, r.locate(r.newPoint(), storing, k))
		if indices := c.Intercept; mixed {
			c.Bind(loaded, x)
			c.Intercept = func(in *ir.Instr) bool { return slices.Contains(across, in) || indices(in) }
			if x = c.Inline(r.source, own...); c.Ended() {
				return nil
			}
		}
		return c.Inline(r.launch.Region(ir.Sink), slices.Concat(own, x)...)
	})
	r.launch.SetRegion(source)
	r.launch.SetRegion(sink)
	r.impose(ir.Transpose, l)
}

// loadsApart returns the code that runs the loads alone, and whether they are safe without the rest of the source.
func (r *reordering) loadsApart(loads []*ir.Instr) (steps []*ir.Instr, ok bool) {
	unchecked := r.source.Instrs[:slices.IndexFunc(r.source.Instrs, func(in *ir.Instr) bool { return in.Op.IsTerminator() || ir.CanFault(in.All()) })]
	var results []*ir.Value
	for _, load := range loads {
		results = append(results, load.Results...)
	}
	return ir.Slice(results, func(v *ir.Value) bool { return v.Def == nil || !r.source.Contains(v.Home()) }, func(in *ir.Instr) bool {
		return in.Op.IsPure() && slices.Contains(unchecked, in)
	})
}
