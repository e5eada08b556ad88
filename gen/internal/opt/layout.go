package opt

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/analysis"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

const warpSize = 32

// layOutPieces decides, for each launch whose turns a warp or a block runs, the block size, which
// forced arrays stay in registers, where the others lie in shared memory, and where the barriers go.
func layOutPieces(u *Unit) {
	for _, launch := range u.Launches() {
		if launch.Op != ir.ForAll && launch.Op != ir.Nest {
			continue
		}
		body := launch.Block(ir.Body)
		if launch.Op == ir.ForAll {
			launch.Threads = blockSize(u, launch)
			keepInRegisters(body, launch.Threads)
		}
		placeBarriers(body)
		launch.Shared = layOut(body, launch.Threads)
		if launch.Shared > u.MaxSharedBytes {
			u.Refusals = append(u.Refusals, tooMuchShared(u, launch))
		}
	}
}

func tooMuchShared(u *Unit, launch *ir.Instr) analysis.Diagnostic {
	largest, most := launch, 0
	for in := range launch.All() {
		if in.Op == ir.Alloc && in.Level != ir.Thread && arrayBytes(in) > most {
			largest, most = in, arrayBytes(in)
		}
	}
	return analysis.Diagnostic{
		Pos: largest.Pos, Code: analysis.CodeSharedMemory,
		Cause: fmt.Sprintf("kernel %s needs %d bytes of shared memory at once, but a block has %d", u.Name, launch.Shared, u.MaxSharedBytes),
		Fix:   "force shorter pieces or narrower elements, or raise the limit to what your GPUs have",
	}
}

// blockSize gives the widest loop a thread for each turn, within reason.
func blockSize(u *Unit, launch *ir.Instr) int {
	const usual = 256
	if launch.Inner == ir.Warp {
		return warpSize
	}
	wanted := int64(1)
	for in := range launch.Block(ir.Body).All() {
		if in.Op.IsParallel() && in.Level == ir.BlockLevel {
			turns := min(in.Args[0].Range.High, usual)
			if in.Inner == ir.Warp {
				turns *= warpSize
			}
			wanted = max(wanted, min(turns, usual))
		}
	}
	if u.BlockSize != 0 {
		wanted = int64(u.BlockSize)
	}
	return min(ir.AlignUp(int(wanted), warpSize), max(u.MaxBlockSize/warpSize, 1)*warpSize)
}

func groupSize(level ir.Level, threads int) int {
	if level == ir.Warp {
		return warpSize
	}
	return threads
}

// keepInRegisters finds the forced arrays that each thread writes and reads only at its own index.
func keepInRegisters(body *ir.Block, threads int) {
	const mostSlots = 16
	users := body.Users()
	for alloc := range body.All() {
		if alloc.Op != ir.Alloc || alloc.Level == ir.Thread {
			continue
		}
		loops, private := loopsAtOwnIndex(alloc.Results[0], alloc.Level, users)
		size := groupSize(alloc.Level, threads)
		slotsFor := func(count *ir.Value) int { return (int(min(count.Range.High, 1<<30)) + size - 1) / size }
		if !private || slotsFor(alloc.Args[0]) > mostSlots || slices.ContainsFunc(loops, func(in *ir.Instr) bool { return slotsFor(in.Args[0]) > mostSlots }) {
			continue
		}
		alloc.Slots = max(slotsFor(alloc.Args[0]), 1)
		for _, loop := range loops {
			loop.Slots = max(slotsFor(loop.Args[0]), 1)
			alloc.Slots = max(alloc.Slots, loop.Slots)
		}
	}
}

// loopsAtOwnIndex returns the loops that use array, and whether each does so only at its own index.
func loopsAtOwnIndex(array *ir.Value, level ir.Level, users map[*ir.Value][]*ir.Instr) (loops []*ir.Instr, private bool) {
	for _, user := range users[array] {
		if user.Op == ir.Seal {
			more, ok := loopsAtOwnIndex(user.Results[0], level, users)
			if loops = append(loops, more...); ok {
				continue
			}
		}
		if user.Op != ir.Load && user.Op != ir.Store || user.Args[1].Owner == nil {
			return nil, false
		}
		loop := user.Args[1].Owner.Parent
		if loop == nil || loop.Op != ir.ForAll || loop.Level != level || loop.Inner != ir.Thread {
			return nil, false
		}
		loops = append(loops, loop)
	}
	return loops, true
}

func inSharedMemory(in *ir.Instr) bool {
	return in.Level != ir.Thread && !(in.Op == ir.Alloc && in.Slots > 0 || in.Op == ir.Seal && in.Args[0].Is(ir.Alloc) && in.Args[0].Def.Slots > 0)
}

// placeBarriers separates the writes to each shared array from its reads, and one turn of a loop from the next.
func placeBarriers(block *ir.Block) {
	var instrs []*ir.Instr
	// settled says that no thread has touched memory since the last barrier.
	settled := false
	for _, in := range block.Instrs {
		level := ir.Thread
		switch {
		case (in.Op == ir.Seal || in.Op == ir.Reopen) && inSharedMemory(in):
			level = in.Level
		case in.Op == ir.Continue:
			level = sharingLevel(in.Target)
		}
		if level != ir.Thread && !settled {
			instrs, settled = append(instrs, &ir.Instr{Op: ir.Barrier, Pos: in.Pos, Attrs: ir.Attrs{Level: level}}), true
		}
		for _, inner := range in.Blocks {
			placeBarriers(inner)
		}
		instrs = append(instrs, in)
		settled = settled && len(in.Blocks) == 0 && in.Op != ir.Load && in.Op != ir.Store
	}
	block.SetInstrs(instrs)
}

// sharingLevel returns the widest group that allocates shared memory in loop, or Thread.
func sharingLevel(loop *ir.Instr) ir.Level {
	level := ir.Thread
	for in := range loop.All() {
		if in.Op == ir.Alloc && inSharedMemory(in) {
			level = max(level, in.Level)
			for outer := in.Parent.Parent; outer != loop; outer = outer.Parent.Parent {
				level = max(level, outer.Level)
			}
		}
	}
	return level
}
