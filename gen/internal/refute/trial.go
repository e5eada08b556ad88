package refute

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A trial tries the laws on three operands, which are the results of three neighbouring runs of elements.
type trial struct {
	*search
	round round
	// elements are those of the runs, in order, unless the runs are long repeats.
	elements []tuple
	seed     tuple
	// first is where planted elements start.
	first int64
	// reached is set once there are enough elements to try a law on.
	reached bool
}

func (t *trial) run(in inputs) *Example {
	sizes := t.chooseSizes(&in)
	count := sizes[0] + sizes[1] + sizes[2]
	n := t.chooseLength(in, count)
	if in.palette == planted {
		if t.first = t.plant(min(count, n)); t.first+count > n && t.first > 0 {
			n = t.chooseLength(in, t.first+count)
		}
	}
	for _, assumed := range t.Assumptions {
		holds := true
		if !t.lenient && concludes(func() { holds = t.get(assumed.Cond).isTrue() == assumed.Truth }) && !holds {
			return nil
		}
	}
	// The operator may compare an element with a number that it captures, so both are rounded alike.
	for _, v := range t.captured {
		concludes(func() { t.set(v, tuple{t.get(v)}.stored([]ir.Kind{v.Kind})[0]) })
	}
	if t.round.longest == repeated {
		return t.tryRepeats(sizes, n)
	}
	wanted := min(count, n)
	if t.Slotted {
		t.drawFromOneSlot(wanted, n)
	} else {
		t.drawNeighbours(wanted, n)
	}
	if len(t.elements) < 2 {
		return nil
	}
	t.reached = true
	// Where elements are short, the first run is the one that may be empty.
	rest := t.elements
	var runs [3][]tuple
	for i := 2; i >= 0; i-- {
		at := max(len(rest)-int(sizes[i]), min(i, len(rest)-1))
		if i == 0 {
			at = 0
		}
		rest, runs[i] = rest[:at], rest[at:]
	}
	if t.Step != nil {
		return t.tryAccumulation(t.total(runs[0]), t.total(runs[1]), t.total(runs[2]), runs[2][0])
	}
	return t.tryOperator(t.total(runs[0]), t.total(runs[1]), t.total(runs[2]))
}

func (t *trial) chooseSizes(in *inputs) (sizes [3]int64) {
	const longestRepeat = 1 << 22
	longest := t.round.longest
	in.nonNegative, in.iterations = in.random.IntN(2) == 0, in.random.IntN(pick(in.random, 3, 3, 12))
	if longest == repeated {
		in.repeat, longest = in.between(1, 3), 1<<in.between(4, 16)
		in.palette = pick(in.random, digits, ties, signed)
		if len(in.focus) > 0 && math.Abs(in.focus[0].near) > 4 && math.Abs(in.focus[0].near) <= longestRepeat {
			longest = 2 * int64(math.Abs(in.focus[0].near))
		}
	}
	for i := range sizes {
		sizes[i] = in.between(1, longest)
	}
	return sizes
}

// chooseLength starts the machine on the shortest inputs that give a row of wanted elements, and returns the row's length.
func (t *trial) chooseLength(in inputs, wanted int64) (n int64) {
	for _, in.length = range []int64{12, period, 1 << 12, 1 << 24} {
		fresh := in
		fresh.arrays, fresh.scalars, n = map[int]*array{}, map[*ir.Value]value{}, 0
		t.start(&fresh)
		concludes(func() { n = t.get(t.Length).bits })
		if n >= min(wanted, t.Longest) {
			return n
		}
	}
	if t.lenient {
		return min(wanted, t.Longest)
	}
	return n
}

func (t *trial) source(k int64) tuple { return t.call(t.Source, index(k)).stored(t.Source.Gives) }

// drawNeighbours takes count neighbours from a row of n elements: mostly the first, or those at a landmark.
func (t *trial) drawNeighbours(count, n int64) {
	start := min(t.first, n-count)
	if t.palette != counting && t.palette != planted && count > 0 {
		start = pick(t.random, 0, 0, t.between(0, 9))
		if t.palette == nearLandmark && t.random.IntN(8) == 0 {
			start = t.focus[0].whole - t.between(0, count)
		}
		start = max(min(start, n-count), 0)
		if row := t.between(0, 2); (row+1)*n <= t.get(t.Count).bits {
			start += row * n
		}
	}
	for k := range count {
		t.elements = append(t.elements, t.source(start+k))
	}
	if t.Seed != nil {
		t.seed = t.call(t.Seed).stored(t.Seed.Gives)
	}
}

// drawFromOneSlot takes up to count of n elements that go to one slot.
func (t *trial) drawFromOneSlot(count, n int64) {
	groups, fullest := map[int64][]tuple{}, int64(-1)
	for k := int64(0); k < min(n, period) && int64(len(groups[fullest])) < count; k++ {
		var x tuple
		if !concludes(func() { x = t.source(k) }) || x[0].bits < 0 {
			continue
		}
		slot := x[0].bits
		if t.lenient && fullest >= 0 {
			// Elements that are far apart may still meet.
			slot = fullest
		}
		if groups[slot] = append(groups[slot], x[1:]); len(groups[slot]) > len(groups[fullest]) {
			fullest = slot
		}
	}
	if t.elements = groups[fullest]; fullest >= 0 && t.Seed != nil {
		t.seed = t.call(t.Seed, index(fullest)).stored(t.Seed.Gives)
	}
}

// tryRepeats finds what shows only in long runs, such as a count that passes a bound. It takes an input
// that repeats, and computes each run by doubling.
func (t *trial) tryRepeats(sizes [3]int64, n int64) *Example {
	cycles := n / t.repeat
	if t.Slotted || cycles < 3 {
		return nil
	}
	var cycle []tuple
	for k := range t.repeat {
		cycle = append(cycle, t.source(k))
		for _, later := range []int64{1, cycles - 1} {
			if differ(t.Source.Gives, cycle[k], t.source(later*t.repeat+k)) {
				return nil
			}
		}
	}
	if t.Step != nil {
		t.seed = t.call(t.Seed).stored(t.Seed.Gives)
	}
	var operands [3]tuple
	powers := []tuple{t.total(cycle)}
	for i, size := range sizes {
		for bit, count := 0, max(min(size/t.repeat, cycles/3), 1); count > 0; bit, count = bit+1, count/2 {
			if bit == len(powers) {
				powers = append(powers, t.combine(powers[bit-1], powers[bit-1]))
			}
			if count%2 == 1 && operands[i] == nil {
				operands[i] = powers[bit]
			} else if count%2 == 1 {
				operands[i] = t.combine(operands[i], powers[bit])
			}
		}
	}
	if t.Step != nil {
		return t.tryAccumulation(operands[0], operands[1], operands[2], cycle[0])
	}
	return t.tryOperator(operands[0], operands[1], operands[2])
}

// total combines a run from left to right. It returns nil for no elements.
func (t *trial) total(run []tuple) (total tuple) {
	for _, x := range run {
		total = t.extend(total, x)
	}
	return total
}

// extend adds an element to the total of a run, which may be empty.
func (t *trial) extend(total, x tuple) tuple {
	switch {
	case t.Step != nil && total == nil:
		return t.stepOn(t.seed, x)
	case t.Step != nil:
		return t.stepOn(total, x)
	case total == nil:
		return x
	}
	return t.combine(total, x)
}

func (t *trial) combine(a, b tuple) tuple {
	t.inOperator = true
	defer func() { t.inOperator = false }()
	return t.call(t.Combine, a, b)
}

func (t *trial) stepOn(a, x tuple) tuple {
	t.inOperator = true
	defer func() { t.inOperator = false }()
	return t.call(t.Step, a, x)
}

// blamesOverflow reports whether an integer overflow excuses a broken law. It does not on a few
// digits, where wrapping must be the operator's purpose. Near the operator's own constants, it does only
// if a plain loop over the elements overflows too: a sum that is capped at 1<<30 must not wrap when two capped sums meet.
func (t *trial) blamesOverflow() bool {
	switch {
	case !t.overflowed || t.round.longest == 1 && t.palette <= fractions:
		return false
	case t.palette != nearLandmark:
		return true
	}
	operands := t.elements
	if t.seed != nil && t.Step == nil {
		operands = slices.Concat([]tuple{t.seed}, t.elements)
		if t.SeedLast {
			operands = slices.Concat(t.elements, []tuple{t.seed})
		}
	}
	for start := range operands {
		var total tuple
		for _, x := range operands[start:] {
			if total = t.extend(total, x); slices.ContainsFunc(total, func(v value) bool { return v.wrapped }) {
				return true
			}
		}
	}
	return false
}
