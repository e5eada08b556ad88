package plan

import "github.com/gpugen/gpugen/rt/abi"

// Correlate slides windows along lines. A block takes a Stretch of each of so many Lines.
type Correlate struct {
	Entry          abi.EntryIndex
	Lines, Stretch int
}

// Launch computes length results of each line of each of a batch, in passes over a window of the given width. No extent is 0.
func (p Correlate) Launch(c *abi.Call, batch, lines, length, passes, width int) {
	e := c.Entry(p.Entry)
	blocks := batch * ceilDiv(lines, p.Lines) * ceilDiv(length, p.Stretch)
	c.Launch(p.Entry, blocks, e.Threads, e.Shared, uint64(lines), uint64(length), uint64(passes), uint64(width))
}
