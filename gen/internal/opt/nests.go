package opt

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A nest is a launch whose element function holds parallel work of a length that the host knows.
type nest struct {
	*ir.Builder
	name   string
	launch *ir.Instr
	// earlier is the host code whose values the launch can use.
	earlier []*ir.Instr
	// sharedBytes is the most shared memory in a block.
	sharedBytes int
	// row is the element function, and inner its regular folds, scans and loop of stores.
	row   *ir.Block
	inner []*ir.Instr
	// serial are the row's other loops, which one thread must run, and only once.
	serial []*ir.Instr
	// looped are the regular folds under the row's loops and branches, which only a group on chip can share.
	looped []*ir.Instr

	rows    *ir.Value
	lengths map[*ir.Instr]*ir.Value
}

// versionNests emits several versions of each nest, and the host code that picks one by its sizes:
// a thread for each row, a team or a block with the row in registers, a warp for a tile of rows, or whole-array passes.
func versionNests(u *Unit) {
	count := 0
	for _, launch := range u.Launches() {
		n := findNest(u, launch)
		if n == nil {
			continue
		}
		n.name = fmt.Sprint("nest", count)
		count++
		for at := launch; at != nil; at = at.Parent.Parent {
			n.earlier = append(n.earlier, at.Parent.Instrs[:slices.Index(at.Parent.Instrs, at)]...)
		}
		var results []*ir.Value
		u.InsertBefore(launch, func(b *ir.Builder) {
			n.Builder = b
			results = n.versions()
		})
		launch.Remove()
		for i, result := range results {
			ir.Replace(u.Body.All(), launch.Results[i], result)
		}
	}
	if count > 0 {
		simplify(u)
	}
}

func findNest(u *Unit, launch *ir.Instr) *nest {
	n := &nest{Builder: u.Scratch(), sharedBytes: u.MaxSharedBytes, launch: launch, row: launch.Block(ir.Source), lengths: map[*ir.Instr]*ir.Value{}}
	switch launch.Op {
	case ir.ForAll:
		if n.row = launch.Block(ir.Body); launch.Inner != ir.Thread {
			return nil
		}
	case ir.FoldSegments, ir.Expand, ir.Stencil:
		return nil
	}
	for _, in := range n.row.Instrs {
		if in.Op.IsParallel() && n.isRegular(in) {
			n.inner = append(n.inner, in)
		} else if ir.Cost(in.All()) >= ir.LoopCost {
			n.serial, n.looped = append(n.serial, in), append(n.looped, n.foldsUnder(in)...)
		}
	}
	// Another store would be repeated by every pass or every thread.
	storesElsewhere := ir.Any(n.row.All(), func(in *ir.Instr) bool {
		return in.Op == ir.Store && n.outside(in.Args[0]) && !slices.ContainsFunc(n.inner, func(op *ir.Instr) bool { return op.Contains(in.Parent) })
	})
	if len(n.inner) == 0 && !slices.ContainsFunc(n.looped, n.walksRow) || storesElsewhere || n.keepsState() {
		return nil
	}
	return n
}

// foldsUnder returns the regular folds in the control flow of in that use no array of one thread's own.
func (n *nest) foldsUnder(in *ir.Instr) (folds []*ir.Instr) {
	if in.Op.IsParallel() {
		return nil
	}
	private := func(v *ir.Value) bool { return v.Kind == ir.Array && !n.outside(v) && !v.Is(ir.Scan) }
	for _, block := range in.Blocks[0].HostBlocks() {
		for _, op := range block.Instrs {
			if op.Op == ir.Fold && n.isRegular(op) && !slices.ContainsFunc(op.Uses(), private) {
				folds = append(folds, op)
			}
		}
	}
	return folds
}

// passes returns every operation that threads could share.
func (n *nest) passes() []*ir.Instr { return slices.Concat(n.looped, n.inner) }

// keepsState reports whether the row has an array of its own that takes a loop to fill or to read.
// Any version but one thread to a row would repeat that loop for each element.
func (n *nest) keepsState() bool {
	owns := func(in *ir.Instr) bool {
		return !in.Op.IsPure() && !slices.Contains(n.inner, in) && slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v.Kind == ir.Array })
	}
	peeks := ir.Any(n.row.All(), func(in *ir.Instr) bool { return in.Op == ir.Peek && in.Args[0].Home() == n.row })
	return slices.ContainsFunc(n.row.Instrs, owns) && (peeks || len(n.serial) > 0)
}

func (n *nest) outside(v *ir.Value) bool { return !n.row.Contains(v.Home()) }

// isRegular reports whether the operation's length and operators are the same for every row.
func (n *nest) isRegular(in *ir.Instr) bool {
	uniform := slices.Clone(in.Args)
	for _, role := range []ir.Role{ir.Lift, ir.Step, ir.Combine} {
		if function := in.Block(role); function != nil {
			uniform = append(uniform, function.Uses()...)
		}
	}
	_, ok := ir.Slice(uniform, n.outside, func(in *ir.Instr) bool { return in.Op.IsPure() && in.Op != ir.Load && in.Op != ir.Pick })
	return ok
}

func (n *nest) threshold(name string, def, most int) *ir.Value {
	return n.Size(ir.TunableSize{Name: n.name + "." + name, Default: def, Max: most})
}

// versions builds every version and returns the launch's results.
func (n *nest) versions() []*ir.Value {
	n.rows = n.Count(n.launch)
	longest := n.Int(0)
	for _, in := range n.passes() {
		n.lengths[in] = n.Binary(ir.Max, ir.Hoist(n.Builder, in.Args[0], n.outside), n.Int(0))
		longest = n.Binary(ir.Max, longest, n.lengths[in])
	}
	if len(n.inner) == 1 && n.inner[0].Op == ir.ForAll && ir.Cost(n.row.All())-ir.Cost(n.inner[0].All()) < ir.LoopCost {
		return n.split()
	}
	if height := n.tileHeight(); height > 0 {
		suits := n.Binary(ir.And, n.suitsTiles(), n.Unary(ir.Not, n.tooManyRows()))
		return n.Choose(suits, func() []*ir.Value { return n.inTiles(height) }, func() []*ir.Value { return n.rowByRow(longest) })
	}
	return n.rowByRow(longest)
}

func (n *nest) perThread() []*ir.Value {
	c := ir.NewCopier(n.Builder)
	c.Pos = n.launch.Pos
	c.Instr(n.launch)
	return c.Values(n.launch.Results)
}

// byRows returns the launch's results, given a way to run the rows and pass their values to a sink, which may be nil.
func (n *nest) byRows(run func(outputs []*ir.Value, sink *ir.Block) []*ir.Value) []*ir.Value {
	if n.launch.Op == ir.ForAll || n.launch.Op == ir.Map {
		return run(n.launch.Outputs(), n.launch.Block(ir.Sink))
	}
	// Any other operation combines rows, so it reads their values from memory.
	out := n.Alloc(ir.Grid, n.row.Gives, n.rows)
	values := run([]*ir.Value{out}, n.StoringSink(ir.Sink, out))[0]
	values.Def.Guards = ir.CanFault(n.row.All())
	row := n.Ranged(ir.Indices)
	source := n.Function(ir.Source, []*ir.Value{row}, func() []*ir.Value { return n.Load(values, row) })
	results := n.perThread()
	n.Current().Last().SetBlock(source)
	return results
}

// rowByRow builds the versions that do not group rows.
func (n *nest) rowByRow(longest *ir.Value) []*ir.Value {
	chip := n.planChip()
	if chip == nil && len(n.inner) == 0 {
		return n.perThread()
	}
	suitsThreads := n.Binary(ir.Or, n.suitsThreads(longest), n.tooManyRows())
	if chip == nil {
		return n.Choose(n.Binary(ir.Or, suitsThreads, n.cannotSplit()), n.perThread, n.split)
	}
	inWarp, inBlock := chip.fits(ir.Warp), chip.fits(ir.BlockLevel)
	nothingElse := n.Binary(ir.And, n.cannotSplit(), n.Unary(ir.Not, n.Binary(ir.Or, inWarp, inBlock)))
	return n.Choose(n.Binary(ir.Or, suitsThreads, nothingElse), n.perThread, func() []*ir.Value {
		return n.Choose(inWarp, chip.version(ir.Warp), func() []*ir.Value {
			if len(n.inner) == 0 {
				return chip.version(ir.BlockLevel)()
			}
			return n.Choose(inBlock, chip.version(ir.BlockLevel), n.split)
		})
	})
}

// suitsThreads returns the condition under which one thread to each row is fastest.
func (n *nest) suitsThreads(longest *ir.Value) *ir.Value {
	// Threads that walk along their own rows read memory far apart, however many there are.
	short, many := 32, 1<<13
	if slices.ContainsFunc(n.passes(), n.walksRow) {
		short, many = 3, math.MaxInt32
	} else if slices.ContainsFunc(n.inner, func(in *ir.Instr) bool { return in.Op == ir.Scan && restarts(n.Kernel, in) }) {
		many = math.MaxInt32
	}
	return n.Binary(ir.Or,
		n.Binary(ir.Lt, longest, n.threshold("thread_length", short+1, math.MaxInt32)),
		n.Binary(ir.Le, n.threshold("thread_rows", many, math.MaxInt32), n.rows))
}

// cannotSplit returns the condition under which whole-array passes have nothing to do, or need too much memory.
func (n *nest) cannotSplit() *ir.Value {
	cannot := n.Boolean(len(n.inner) == 0)
	for _, in := range n.inner {
		if in.Op == ir.Scan {
			// The split version stores the scan of every row.
			each := n.Binary(ir.Div, n.room(), n.Binary(ir.Max, n.rows, n.Int(1)))
			cannot = n.Binary(ir.Or, cannot, n.Binary(ir.Lt, each, n.lengths[in]))
		}
	}
	return cannot
}

// tooManyRows returns the condition under which a value for each row needs too much memory, as in a fold over all pairs.
func (n *nest) tooManyRows() *ir.Value {
	if n.launch.Op == ir.ForAll || n.launch.Op == ir.Map {
		return n.Boolean(false)
	}
	return n.Binary(ir.Lt, n.room(), n.rows)
}

// room returns how many elements a version may store: twice the largest array that exists anyway, and some to spare.
func (n *nest) room() *ir.Value {
	largest, inputs := n.Int(0), map[int]*ir.Value{}
	for _, in := range n.earlier {
		switch in.Op {
		case ir.Alloc:
			largest = n.Binary(ir.Max, largest, in.Args[0])
		case ir.Dim:
			inputs[in.Index] = n.Binary(ir.Mul, cmp.Or(inputs[in.Index], n.Int(1)), in.Results[0])
		}
	}
	for _, index := range slices.Sorted(maps.Keys(inputs)) {
		largest = n.Binary(ir.Max, largest, inputs[index])
	}
	const spare = 1 << 24
	return n.Binary(ir.Add, n.Binary(ir.Add, largest, largest), n.threshold("spare_elements", spare, spare))
}

// walksRow reports whether an inner operation reads or writes neighbouring elements of its own row.
func (n *nest) walksRow(in *ir.Instr) bool {
	function := in.Blocks[0]
	return ir.Any(function.All(), func(access *ir.Instr) bool {
		if access.Op != ir.Load && access.Op != ir.Store || !n.outside(access.Args[0]) {
			return false
		}
		stream, ok := ir.StreamOf(n.Scratch(), function, access.Args[1])
		return ok && n.differsByRow(stream.Offset)
	})
}

// differsByRow reports whether v depends on the row other than through a quotient, which neighbouring rows share.
func (n *nest) differsByRow(v *ir.Value) bool {
	row := n.row.Params[0]
	_, shared := ir.Slice([]*ir.Value{v}, func(v *ir.Value) bool {
		return v.Is(ir.Quot) && v.Def.Args[0] == row || v.Def == nil && v != row
	}, func(*ir.Instr) bool { return true })
	return !shared
}
