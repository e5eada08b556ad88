package abi

// runLength is ir.RunLength: the most operands that an operator that rounds may combine one after another.
const runLength = 256

// A cascade combines the totals of consecutive runs as a binary tree, for many columns side by side.
type cascade[T any] struct {
	// prepend sets each of right to its combination with the same of left.
	prepend func(left, right []T)
	// levels[l] holds the totals of 2^l runs, if bit l of runs is set.
	levels [][]T
	runs   uint64
}

// columnwise returns the prepend of an operator.
func columnwise[T any](combine func(a, b T) T) func(left, right []T) {
	return func(left, right []T) {
		for i, x := range right {
			right[i] = combine(left[i], x)
		}
	}
}

// add takes the totals of a run that is not the last, and overwrites them.
func (c *cascade[T]) add(totals []T) {
	level := 0
	for ; c.runs>>level&1 == 1; level++ {
		c.prepend(c.levels[level], totals)
	}
	if level == len(c.levels) {
		c.levels = append(c.levels, nil)
	}
	c.levels[level] = append(c.levels[level][:0], totals...)
	c.runs++
}

// total combines the runs so far with the totals of the next, in place of the latter.
func (c *cascade[T]) total(totals []T) {
	for level, earlier := range c.levels {
		if c.runs>>level&1 == 1 {
			c.prepend(earlier, totals)
		}
	}
}

// enter is add or, for the last run, total. The cascade is then empty again.
func (c *cascade[T]) enter(totals []T, last bool) {
	if !last {
		c.add(totals)
		return
	}
	c.total(totals)
	c.runs = 0
}
