package plan

import "github.com/gpugen/gpugen/rt/abi"

// Pieces is work that the user wrote for a block or a warp.
type Pieces struct {
	Entry    abi.EntryIndex
	PerBlock int // the pieces that a block runs at once
	// MostBlocks bounds the grid. If it is 0, the tunable size does.
	MostBlocks  int
	BlocksIndex abi.SizeIndex
}

// Launch runs n pieces.
func (p Pieces) Launch(c *abi.Call, n int) {
	most := p.MostBlocks
	if most == 0 {
		most = c.Size(p.BlocksIndex)
	}
	e := c.Entry(p.Entry)
	c.Launch(p.Entry, min(ceilDiv(max(n, 0), p.PerBlock), most), e.Threads, e.Shared, uint64(n))
}
