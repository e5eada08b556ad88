package host

import "github.com/gpugen/gpugen/rt/abi"

// FoldSegments folds each segment of an array of at most bound elements.
//
// Its entries are chunks and join, its sizes one_block and waves, and its facts the bytes of a seam
// and 1 if the operator rounds.
func FoldSegments(c *abi.Call, op Op, segments, bound int) {
	if segments == 0 {
		return
	}
	entry := c.Entry(op.Entry)
	blocks := 1
	if oneBlock := c.Size(op.Size); bound > oneBlock-segments {
		// A segment's end is about as much work as an element. Summing tiles cannot overflow.
		tile := entry.Threads * entry.Items
		blocks = streamingBlocks(c, op.Entry, ceilDiv(bound, tile)+ceilDiv(segments, tile), c.Size(op.Size+1))
	}
	if op.Facts[1] == 1 {
		blocks = greater(blocks, accurateBlocks(ceilDiv(bound, entry.Threads*entry.Items), 1))
	}
	seams := c.Scratch(blocks * entry.Threads / 32 * op.Facts[0])
	c.Launch(op.Entry, blocks, entry.Threads, 0, uint64(segments), seams)
	if blocks > 1 {
		c.Launch(op.Entry+1, blocks, entry.Threads, 0, uint64(segments), seams)
	}
}
