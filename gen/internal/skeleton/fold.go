package skeleton

import (
	"fmt"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/rt/abi/plan"
)

// foldTile is what one lane of a fold reads at once: runs of vector neighbouring elements.
type foldTile struct {
	vector, runs int
	// serial puts a lane's runs side by side, and reads them one after another.
	serial bool
}

func (t foldTile) items() int { return t.vector * t.runs }

// stripedTile keeps about 64 bytes a thread in flight, in at most limit elements.
func stripedTile(s Spec, limit int) foldTile {
	const bytesPerThread = 64
	read := total(s.Reads)
	if read == 0 {
		// The source gathers or computes, and is taken for one plane of items.
		read = max(s.Item, 4)
	}
	limit = min(limit, itemBudget(s, read+s.Cached))
	vector := min(vectorItems(s.Reads), limit)
	switch {
	case len(s.Reads) == 0 && s.Commutes:
		// With no vectors to read, neighbouring lanes do best on neighbouring elements.
		vector = 1
	case len(s.Reads) == 0 || s.Commutes:
		// Longer runs would be slow to read from a view that is not aligned.
		vector = min(vector, 4)
	}
	return foldTile{vector: vector, runs: clamp(FloorPow2(bytesPerThread/read)/vector, 1, limit/vector)}
}

func chooseFoldTile(s Spec) foldTile {
	tile := stripedTile(s, 32)
	if s.Commutes {
		return tile
	}
	// An accumulator much wider than its items, such as a top-k, costs more to merge than to extend.
	if s.Value > 16 && s.Value >= 4*s.Item && s.Cost < ir.LoopCost {
		return foldTile{vector: tile.vector, runs: max(64/tile.vector, 1), serial: true}
	}
	// Each run is followed by a fold across the warp, whose cost grows with the value.
	if s.Value > max(total(s.Reads), 4) && tile.vector < 8 && tile.runs > 1 {
		return foldTile{vector: 2 * tile.vector, runs: tile.runs / 2}
	}
	return tile
}

// foldThreads prefers large blocks for a light fold of one row, since they leave fewer totals to
// the last block. They also leave each thread fewer registers.
func foldThreads(s Spec) int {
	if s.OneRow && s.Value <= 16 && s.Cost <= 64 {
		return wholeWarps(s.Block, 512)
	}
	return wholeWarps(s.Block, 256)
}

// arrivalFlagBytes is the shared memory of gg::arrives_last, with its padding.
const arrivalFlagBytes = 16

// foldRoom is how many totals a block of a fold can hold in shared memory.
func foldRoom(s Spec) int { return (staticShared - arrivalFlagBytes) / max(s.Value, 1) }

// Fold plans the fold of a whole array, or of each of its rows.
func Fold(s Spec) (Plan, error) {
	warps := min(foldThreads(s)/32, foldRoom(s))
	if warps == 0 {
		return Plan{}, tooWide("a fold", s.Value, s.Value+arrivalFlagBytes)
	}
	threads, tile := 32*warps, chooseFoldTile(s)
	blockTile := threads * tile.items()

	// A second block costs about as much time as reading a few more tiles.
	oneBlock := 4 * blockTile
	if s.Cost >= ir.LoopCost || tile.serial {
		oneBlock = blockTile
	}
	p := Plan{
		Header: "fold.cuh",
		Entries: []Entry{{
			Version: "blocks",
			Func:    fmt.Sprintf("gg::fold_blocks<%d, %d, %d, %t>", threads, tile.vector, tile.runs, tile.serial),
			Words:   5,
			Threads: threads,
			Items:   tile.items(),
		}},
		Sizes: []Size{
			{Name: "one_block", Default: oneBlock, Min: 0, Max: 1 << 30},
			{Name: "waves", Default: 2, Min: 1, Max: 64},
		},
	}
	planner := plan.Fold{ValueBytes: max(s.Value, 1), Commutes: s.Commutes, Rounds: s.Rounds}
	if !s.OneRow {
		planner.SubwarpRows = addFoldSubwarps(&p, s, tile, threads)
	}
	if planner.Narrows = !s.OneRow && s.Block == 0; planner.Narrows {
		p.Sizes = append(p.Sizes, Size{Name: "row_tiles", Default: 8, Min: 1, Max: 64})
	}
	p.Planner = planner
	return p, nil
}

// addFoldSubwarps adds the version for short rows, and returns how many a sub-warp takes at once.
func addFoldSubwarps(p *Plan, s Spec, tile foldTile, threads int) int {
	rows := min(tile.runs, 4, FloorPow2(64/max(s.Value, 1)))
	laneItems := tile.vector
	if tile.serial {
		rows, laneItems = 1, tile.items()
	}
	p.Entries = append(p.Entries, Entry{
		Version: "subwarps",
		Func:    fmt.Sprintf("gg::fold_subwarps<%d, %d, %t>", tile.vector, rows, tile.serial),
		Words:   3,
		Threads: threads,
		Items:   tile.vector * rows,
	})
	p.Sizes = append(p.Sizes,
		Size{Name: "team_row", Default: threads*tile.items() - 1, Min: 0, Max: 1 << 20},
		Size{Name: "lane_items", Default: laneItems, Min: 1, Max: 1 << 20},
	)
	return rows
}
