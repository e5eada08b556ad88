package opt

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// tileHeight returns how many rows a warp should fold at once, or 0 unless all rows fold the same elements, as in
// an N-body step. One load then serves the whole tile, where a thread for each row would load for every pair.
func (n *nest) tileHeight() int {
	if n.launch.Op == ir.ForAll || len(n.inner) != 1 || n.inner[0].Op != ir.Fold || len(n.serial) > 0 || !n.readsCommonElements(n.inner[0]) {
		return 0
	}
	fold := n.inner[0]
	source, combine := fold.Block(ir.Source), fold.Block(ir.Combine)
	// Lanes take elements in turn.
	if !n.Commutes(combine) {
		return 0
	}
	held := ir.PackedSize(combine.Gives)
	for _, v := range source.Uses() {
		if v.Kind == ir.Array && !n.outside(v) {
			return 0
		} else if !n.outside(v) {
			held += v.Kind.Size()
		}
	}
	const mostHeld, mostCost = 256, 256
	cost := ir.Cost(source.All()) + ir.Cost(fold.Block(ir.Step).All())
	for _, height := range []int{4, 2} {
		if height*held <= mostHeld && height*cost <= mostCost {
			return height
		}
	}
	return 0
}

// readsCommonElements reports whether fold walks along memory, and at the same places for every row.
func (n *nest) readsCommonElements(fold *ir.Instr) bool {
	source, walks := fold.Block(ir.Source), false
	for in := range source.All() {
		if in.Op != ir.Load || !ir.DependsOn(in.Args, source.Params[0]) {
			continue
		}
		if ir.DependsOn(in.Args, n.row.Params[0]) {
			return false
		}
		_, streams := array.UnitStrideOf(n.Scratch(), source, in.Args[1])
		walks = walks || streams
	}
	return walks
}

// suitsTiles returns the condition for tiles: enough of them to use the device, and rows that outweigh the final shuffles.
func (n *nest) suitsTiles() *ir.Value {
	return n.Binary(ir.And,
		n.Binary(ir.Le, n.threshold("tile_rows", 1024, math.MaxInt32), n.rows),
		n.Binary(ir.Le, n.threshold("tile_length", 1024, math.MaxInt32), n.lengths[n.inner[0]]))
}

// A tile has a copier for each of its rows. They build side by side, so the builder shares what no row changes.
type tile []*ir.Copier

// inTiles builds the version in which each warp folds height rows in one pass.
func (n *nest) inTiles(height int) []*ir.Value {
	return n.byRows(func(outputs []*ir.Value, sink *ir.Block) []*ir.Value {
		index := n.Ranged(ir.Indices)
		body := n.Function(ir.Body, []*ir.Value{index}, func() []*ir.Value {
			n.runTile(n.newTile(height), n.Binary(ir.Mul, index, n.Int(height)), sink)
			return nil
		})
		n.LocateAt(n.launch)
		tiles := n.Binary(ir.Div, n.Binary(ir.Add, n.rows, n.Int(height-1)), n.Int(height))
		return n.Launch(ir.ForAll, ir.Attrs{Inner: ir.Warp, Guards: n.launch.Guards}, outputs, []*ir.Value{tiles}, body)
	})
}

func (n *nest) newTile(height int) (t tile) {
	for range height {
		t = append(t, ir.NewCopier(n.Builder))
	}
	return t
}

func (n *nest) runTile(t tile, first *ir.Value, sink *ir.Block) {
	fold := n.inner[0]
	at := slices.Index(n.row.Instrs, fold)
	for i, c := range t {
		// The last tile repeats the last row, and stores the same value again.
		row := n.Binary(ir.Min, n.Binary(ir.Add, first, n.Int(i)), n.Binary(ir.Sub, n.rows, n.Int(1)))
		c.Bind(n.row.Params, []*ir.Value{row})
		if c.Instrs(n.row.Instrs[:at]); n.Ended() {
			return
		}
	}
	shared := &ir.Instr{Op: ir.Fold, Pos: fold.Pos, Attrs: fold.Attrs, Args: []*ir.Value{n.lengths[fold]}}
	shared.Level = ir.Warp
	for _, function := range fold.Blocks {
		shared.Blocks = append(shared.Blocks, sideBySide(t, slices.Repeat([]*ir.Block{function}, len(t))))
	}
	for _, c := range t {
		shared.Results = append(shared.Results, c.Fresh(fold.Results)...)
	}
	n.Append(shared)
	for _, c := range t {
		if c.Instrs(n.row.Instrs[at+1 : len(n.row.Instrs)-1]); n.Ended() {
			return
		}
		if last := n.row.Last(); last.Op != ir.Yield {
			c.Instr(last)
			return
		}
		c.Inline(sink, c.Values(slices.Concat(n.row.Params, n.row.Yields()))...)
	}
}
