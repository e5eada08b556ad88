package opt

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A nest is a launch whose element function holds parallel work of a length that the host knows.
type nest struct {
	versioner
	// sharedBytes is the most shared memory in a block.
	sharedBytes int
	// row is the element function, and inner its regular folds, scans and loop of stores.
	row   *ir.Region
	inner []*ir.Instr
	// serial are the row's other loops, which one thread must run, and only once.
	serial []*ir.Instr
	// looped are the regular folds under the row's loops and branches, which only a group on chip can share.
	looped []*ir.Instr

	rows    *ir.Value
	lengths map[*ir.Instr]*ir.Value
}

// versionNests emits several versions of each nest, and the host code that picks one by its sizes:
// a thread for each row, a sub-warp or a block with the row in registers, or whole-array passes.
func versionNests(u *Unit) {
	count := 0
	for _, launch := range u.Launches() {
		n := findNest(u, launch)
		for n != nil && n.mergeFolds(u) {
			n = findNest(u, launch)
		}
		if n == nil {
			continue
		}
		n.name = fmt.Sprint("nest", count)
		count++
		n.earlier = hostCodeBefore(launch)
		u.ReplaceInstr(launch, func(b *ir.Builder) []*ir.Value {
			n.Builder = b
			return n.versions()
		})
	}
	if count > 0 {
		simplify(u)
	}
}

func findNest(u *Unit, launch *ir.Instr) *nest {
	n := &nest{versioner: versioner{Builder: u.Scratch(), launch: launch}, sharedBytes: u.MaxSharedBytes, row: launch.Region(ir.Source), lengths: map[*ir.Instr]*ir.Value{}}
	switch launch.Op {
	case ir.ForAll:
		if n.row = launch.Region(ir.Body); launch.Inner != ir.Thread {
			return nil
		}
	case ir.FoldSegments, ir.Expand, ir.Stencil, ir.Contract, ir.Correlate:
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
	if len(n.inner) == 0 && !slices.ContainsFunc(n.looped, n.walksRow) || storesElsewhere || n.keepsState() || wantsScratch(u.Kernel, n.row, n.inner) {
		return nil
	}
	return n
}

// foldsUnder returns the regular folds in the control flow of in that use no array of one thread's own.
func (n *nest) foldsUnder(in *ir.Instr) (folds []*ir.Instr) {
	if in.Op.IsParallel() {
		return nil
	}
	private := func(v *ir.Value) bool { return v.Kind == ir.Array && !n.outside(v) && !slices.Contains(n.inner, v.Def) }
	for _, region := range in.Regions[0].HostRegions() {
		for _, op := range region.Instrs {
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
		if function := in.Region(role); function != nil {
			uniform = append(uniform, function.Uses()...)
		}
	}
	return hostCanCompute(uniform, n.outside)
}

// walksRow reports whether an inner operation reads or writes neighbouring elements of its own row.
func (n *nest) walksRow(in *ir.Instr) bool {
	function := in.Regions[0]
	return ir.Any(function.All(), func(access *ir.Instr) bool {
		if access.Op != ir.Load && access.Op != ir.Store || !n.outside(access.Args[0]) {
			return false
		}
		stride, ok := array.UnitStrideOf(n.Scratch(), function, access.Args[1])
		return ok && n.differsByRow(stride.Offset)
	})
}

// unpacksRow is walksRow for an operation that takes several steps in each element, as over the entries of an array field.
func (n *nest) unpacksRow(in *ir.Instr) bool {
	function := in.Regions[0]
	return ir.Any(function.All(), func(pick *ir.Instr) bool {
		if pick.Op != ir.Pick || !pick.Args[1].Is(ir.Load) {
			return false
		}
		index := pick.Args[1].Def.Args[1]
		for atom, factor := range n.Scratch().Terms(index) {
			if factor == 1 && atom.Is(ir.Quot) && atom.Def.Args[0] == function.Params[0] && atom.Def.Args[1].IsConst() {
				return n.differsByRow(index)
			}
		}
		return false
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

// A layout says where the elements that a nest folds or scans lie in memory.
type layout int

const (
	// scattered elements have no neighbours, or are read by many rows.
	scattered layout = iota
	// columns are neighbours from one row to the next.
	columns
	// otherAxis is for neighbours along any other axis.
	otherAxis
)

func (n *nest) layoutOfPasses() layout {
	for _, in := range n.inner {
		if in.Op == ir.ForAll {
			continue
		}
		s := array.SpaceOf(n.Scratch(), n.row, in.Region(ir.Source))
		for _, load := range in.Region(ir.Source).Instrs {
			if load.Op != ir.Load || !n.outside(load.Args[0]) {
				continue
			}
			m := s.MapOf(load.Args[1])
			switch axis := m.AdjacentAxis(); {
			case axis < 0 || m.Offset == nil || !s.IsOneToOne(m):
			case s.Axes[axis].Owner == n.launch && s.Axes[axis+1].Owner == in:
				return columns
			default:
				return otherAxis
			}
		}
	}
	return scattered
}

// readsColumns reports whether the inner operations find neighbouring elements in neighbouring rows, and never in their own.
func (n *nest) readsColumns() (found bool) {
	for _, in := range n.inner {
		s := array.SpaceOf(n.Scratch(), n.row, in.Regions[0])
		for _, load := range in.Regions[0].Instrs {
			if load.Op != ir.Load || !n.outside(load.Args[0]) {
				continue
			}
			if m := s.MapOf(load.Args[1]); m.AdjacentAxis() >= 0 && s.IsOneToOne(m) {
				if s.Axes[m.AdjacentAxis()].Owner != n.launch {
					return false
				}
				found = true
			}
		}
	}
	return found
}
