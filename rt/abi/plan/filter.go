package plan

import "github.com/gpugen/gpugen/rt/abi"

// Filter is a stable filter or a partition.
type Filter struct{ Chain }

// Launch filters n elements. It launches even for none, to store the count.
func (p Filter) Launch(c *abi.Call, n int) {
	const countBytes = 8
	threads := c.Entry(p.Entry).Threads
	items := p.items(c, n)
	tiles := max(ceilDiv(n, threads*items), 1)
	scratch := chainScratch(c, tiles, countBytes)
	c.Launch(p.Entry, tiles, threads, p.tileBytes(c, items), uint64(n), uint64(items), scratch, p.ahead(c, tiles, threads*items))
}
