package plan

import "github.com/gpugen/gpugen/rt/abi"

// RowLoop runs a loop along each row. A block takes so few rows that every multiprocessor has several blocks.
type RowLoop struct {
	Boxes
	RunIndex abi.SizeIndex // the fewest neighbouring elements of a row that a box should read
	Axis     int           // of the source, along which rows run
}

// Launch runs along each of rows rows of n elements.
func (p RowLoop) Launch(c *abi.Call, rows, n int) {
	const ownWords, blocksEach, sector = 3, 2, 8
	if rows == 0 || n == 0 {
		p.launchEmpty(c, rows, ownWords+2*axisWords)
		return
	}
	along, across := p.Axis, 1-p.Axis
	var lengths [2]int
	lengths[across], lengths[along] = rows, n
	b, threads := newBox(lengths[:]), c.Entry(p.Entry).Threads
	capacity, share := max(threads-warpSize, warpSize)*c.Size(p.ItemsIndex), ceilDiv(rows, blocksEach*c.Device().Multiprocessors)
	if share > sector {
		// A span is rounded down to whole sectors, which could make more blocks than run at once.
		share = ceilDiv(share, sector) * sector
	}
	// The second box must fit where a block has little shared memory. Padding takes up to an eighth.
	capacity = min(capacity, c.Device().MaxSharedPerBlock/p.ValueBytes/2*7/8)
	if along == 0 {
		share = max(share, sector)
	} else {
		b.widen(along, c.Size(p.RunIndex), capacity)
	}
	b.widen(across, min(share, threads), capacity)
	if b.widen(along, capacity, capacity); b.spans[along] == n {
		b.widen(across, share, capacity)
	}
	boxes := ceilDiv(n, b.spans[along])
	p.launch(c, &b, ceilDiv(rows, b.spans[across]), min(boxes, 2)*b.layOut(), 0, b.allowsVectors(b.source(), p.Vector), uint64(boxes))
}
