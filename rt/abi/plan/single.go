package plan

import "github.com/gpugen/gpugen/rt/abi"

// Single is scalar code between parallel operations.
type Single struct{ Entry abi.EntryIndex }

// Launch runs it in one thread.
func (p Single) Launch(c *abi.Call) {
	c.Launch(p.Entry, 1, 1, 0)
}
