package plan

import "github.com/gpugen/gpugen/rt/abi"

// Transpose moves matrices through tiles. What a short side leaves of a tile goes to the other side, and then to more matrices.
type Transpose struct {
	Entry         abi.EntryIndex
	TileRowsIndex abi.SizeIndex
}

// Launch makes a batch of rows by cols matrices from one of cols by rows.
func (p Transpose) Launch(c *abi.Call, batch, rows, cols int) {
	if batch == 0 || rows == 0 || cols == 0 {
		return
	}
	e := c.Entry(p.Entry)
	tileShift := coveringShift(e.Threads * e.Items)
	rowShift := min(coveringShift(rows), coveringShift(c.Size(p.TileRowsIndex)))
	colShift := min(coveringShift(cols), tileShift-rowShift)
	rowShift = min(coveringShift(rows), tileShift-colShift)
	matrices := 1 << (tileShift - rowShift - colShift)
	blocks := ceilDiv(batch, matrices) * ceilDiv(rows, 1<<rowShift) * ceilDiv(cols, 1<<colShift)
	c.Launch(p.Entry, blocks, e.Threads, e.Shared,
		uint64(batch), uint64(rows), uint64(cols), uint64(rowShift), uint64(colShift))
}

// TransposeDirect is [Transpose] for elements too wide to tile.
type TransposeDirect struct{ Entry abi.EntryIndex }

// Launch makes a batch of rows by cols matrices from one of cols by rows.
func (p TransposeDirect) Launch(c *abi.Call, batch, rows, cols int) {
	threads := c.Entry(p.Entry).Threads
	c.Launch(p.Entry, ceilDiv(batch*rows*cols, threads), threads, 0, uint64(batch), uint64(rows), uint64(cols))
}
