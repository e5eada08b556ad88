// Package trips says which loops may run for long, and so must poll for the end of their call.
//
// Work is counted in instructions, as by [ir.Cost]. Start reading at [IsLong].
package trips

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

const (
	// Interval is the work that a thread should do between two polls.
	Interval = 1 << 15
	// mostBrief is the most work of a loop that never polls.
	mostBrief = 1 << 20
	// unknownWork is the guess for a loop whose iterations only the run knows. A lower one polls
	// later around long inner loops, and a higher one more often around short ones.
	unknownWork = Interval / 256
)

// Work describes what a thread does in some code.
type Work struct {
	// Likely is an estimate. Most is the most that passes with no poll.
	Likely, Most int
	// Long says that the code has a loop, or an operation of a group, that may run for long.
	Long bool
}

var longWork = Work{Likely: unknownWork, Most: Interval, Long: true}

// IsLong reports whether in is a loop, or an operation of a group of threads, that may run for long.
func IsLong(in *ir.Instr) bool {
	if in.Op != ir.Loop && (!in.Op.IsParallel() || in.IsLaunch()) {
		return false
	}
	_, brief := repeated(in, Iteration(in))
	return !brief
}

// Iteration returns the work of running each of in's regions once.
func Iteration(in *ir.Instr) Work {
	total := Work{Likely: 1, Most: 1}
	for _, region := range in.Regions {
		for _, part := range region.Instrs {
			w := workOf(part)
			total = Work{min(total.Likely+w.Likely, mostBrief), min(total.Most+w.Most, mostBrief+1), total.Long || w.Long}
		}
	}
	return total
}

func workOf(in *ir.Instr) Work {
	switch {
	case in.Op == ir.Strip:
		return longWork
	case len(in.Regions) == 0:
		cost := ir.Cost(in.All())
		return Work{Likely: cost, Most: cost}
	case in.Op != ir.Loop && !in.Op.IsParallel():
		return Iteration(in)
	}
	if w, brief := repeated(in, Iteration(in)); brief {
		return w
	}
	return longWork
}

// repeated returns the work of all iterations, if it is known to be little.
func repeated(in *ir.Instr, each Work) (_ Work, brief bool) {
	const fewestThreads = 32
	var count uint64
	if in.Op != ir.Loop {
		if count = uint64(in.Items); count == 0 {
			count = uint64(max(in.Args[0].Range.High, 0))/fewestThreads + 1
		}
	} else {
		count = mostIterations(in)
	}
	if count > uint64(mostBrief/each.Most) {
		return Work{}, false
	}
	return Work{int(count) * each.Likely, int(count) * each.Most, each.Long}, true
}

// mostIterations bounds a loop by its counter, by the range of any variable that every iteration moves, or as a binary search.
func mostIterations(loop *ir.Instr) uint64 {
	most := uint64(math.MaxUint64)
	if c, ok := CounterOf(loop); ok {
		most = c.mostIterations(loop)
	} else if bisects(loop) {
		most = 64
	}
	for _, v := range loop.Carried() {
		// A variable that can take every value of its type may wrap round.
		if v.Kind == ir.I64 && v.Range.Low >= 0 && StepOf(loop, v) != 0 {
			most = min(most, uint64(v.Range.High-v.Range.Low)+1)
		}
	}
	return most
}

// WalksArray reports whether every iteration of a loop reaches a further element of an array, so that memory bounds its count.
func WalksArray(loop *ir.Instr) bool {
	c, ok := CounterOf(loop)
	if !ok {
		return false
	}
	var follows func(index *ir.Value) bool
	follows = func(index *ir.Value) bool {
		if !index.Is(ir.Add) && !index.Is(ir.Sub) {
			return index == c.Variable
		}
		x, y := index.Def.Args[0], index.Def.Args[1]
		return follows(x) && isInvariant(loop, y) || follows(y) && isInvariant(loop, x)
	}
	for _, in := range loop.Regions[0].Instrs {
		if (in.Op.ReadsArray() || in.Op == ir.Peek || in.Op == ir.Store) && len(in.Args[0].Fields) > 0 && follows(in.Args[1]) {
			return true
		}
		if ir.Any(in.All(), func(jump *ir.Instr) bool { return jump.Target == loop }) {
			break
		}
	}
	return false
}
