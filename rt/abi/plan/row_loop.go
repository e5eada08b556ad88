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
	const ownWords, blocksEach, leastColumns = 3, 4, 16
	if rows == 0 || n == 0 {
		p.launchEmpty(c, rows, ownWords+4*2)
		return
	}
	along, across := p.Axis, 1-p.Axis
	var lengths [2]int
	lengths[across], lengths[along] = rows, n
	b, threads := newBox(lengths[:]), c.Entry(p.Entry).Threads
	capacity, share := threads*c.Size(p.ItemsIndex), ceilDiv(rows, blocksEach*c.Device().Multiprocessors)
	if along == 0 {
		share = max(share, leastColumns)
	} else {
		b.widen(along, c.Size(p.RunIndex), capacity)
	}
	b.widen(across, min(share, threads), capacity)
	if b.widen(along, capacity, capacity); b.spans[along] == n {
		b.widen(across, share, capacity)
	}
	p.launch(c, &b, ceilDiv(rows, b.spans[across]), b.layOut(), 0, b.packs(b.source(), p.Pack), uint64(ceilDiv(n, b.spans[along])))
}
