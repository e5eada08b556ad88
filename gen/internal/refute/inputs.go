package refute

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// period is the number of elements after which an input repeats. So the least and the greatest of that
// many elements are those of the whole array, however long it is.
const period = 48

// A palette is a way to make up numbers. None gives NaN, an infinity, or an integer large enough to
// overflow soon, unless the code has such a constant or test: a right operator need not allow for those.
type palette int

const (
	// counting gives 1, 2, 3 and so on, which make the most readable example.
	counting  palette = iota
	digits            // 1 to 9
	ties              // 0 to 2
	signed            // -9 to 9
	fractions         // eighths from 0 to 1, and as ties for integers
	hundreds          // 0 to 1000
	wide              // of either sign and any size up to 2^20
	nearLandmark
	planted // digits, and then what the code tests for
)

// inputs makes up the kernel's arguments for one trial, as they are needed.
type inputs struct {
	random  *rand.Rand
	palette palette
	*landmarks
	// focus holds the landmarks that nearLandmark draws around, and nonNegative keeps it from negating them.
	focus       []landmark
	nonNegative bool
	// length is that of every axis of every array, and repeat the number of elements after which they repeat.
	length, repeat int64
	// iterations is how often each loop around the operator has run.
	iterations int

	count   int64
	arrays  map[int]*array
	scalars map[*ir.Value]value
	// parameters and reads are what an example may have to mention.
	parameters []*ir.Value
	reads      []read
}

type read struct {
	array *array
	index int64
}

func (s *inputs) noteRead(a *array, i int64) {
	const mostShown = 4
	if len(s.reads) < mostShown && !slices.Contains(s.reads, read{a, i}) {
		s.reads = append(s.reads, read{a, i})
	}
}

// input returns array parameter i.
func (s *inputs) input(i int, fields []ir.Kind) *array {
	if s.arrays[i] == nil {
		s.arrays[i] = s.arbitrary(fields)
		s.arrays[i].input = i
	}
	return s.arrays[i]
}

// arbitrary returns an array that may hold anything. Some fields keep to small numbers whatever the
// palette, since they may be indices, keys or flags.
func (s *inputs) arbitrary(fields []ir.Kind) *array {
	palettes := make([]palette, len(fields))
	for i, kind := range fields {
		if palettes[i] = s.palette; s.palette > ties && kind.IsInteger() && s.random.IntN(3) == 0 {
			palettes[i] = pick(s.random, digits, ties)
		}
	}
	a := newArray(fields)
	a.fill = func(i int64) {
		first := int64(uint64(i) % uint64(s.repeat))
		if a.elements[first] == nil {
			a.elements[first] = make(tuple, len(fields))
			for f, kind := range fields {
				a.elements[first][f] = s.draw(palettes[f], kind)
				if s.palette == planted {
					a.elements[first][f].origin = &cell{value: &a.elements[first][f], kind: kind}
				}
			}
		}
		a.elements[i] = a.elements[first]
	}
	return a
}

// unknown makes up a value that the machine could not compute.
func (s *inputs) unknown(v *ir.Value) value {
	if v.Kind == ir.Array {
		return value{array: s.arbitrary(v.Fields)}
	}
	return within(v, s.draw(s.palette, v.Kind))
}

// parameter makes up a scalar parameter, or the index of an element function around the operator.
// It is positive, as a modulus, a bound or a rate is, unless the code compares it with something else.
func (s *inputs) parameter(v *ir.Value) value {
	s.parameters = append(s.parameters, v)
	if _, drawn := s.scalars[v]; !drawn {
		s.scalars[v] = s.drawParameter(v)
	}
	return s.scalars[v]
}

func (s *inputs) drawParameter(v *ir.Value) value {
	var x value
	switch marks := s.compared[v]; {
	case v.Kind == ir.Bool:
		return s.draw(digits, v.Kind)
	case len(marks) > 0 && s.random.IntN(2) == 0:
		mark, offset := pick(s.random, marks...), pick[int64](s.random, 0, 0, 1, -1)
		x = number(v.Kind, mark.whole+offset, mark.near+float64(offset))
	case v.Kind == ir.I64 && v.Range.Low == 0:
		x = number(v.Kind, s.between(0, 11), 0)
	case s.palette == counting:
		x = number(v.Kind, 2, 0.5)
	case s.palette >= hundreds && s.random.IntN(2) == 0:
		n := s.between(1, 1000)
		x = number(v.Kind, n, float64(n))
	default:
		n := s.between(1, 9)
		x = number(v.Kind, n, float64(n)/pick(s.random, 1.0, 8))
	}
	return within(v, x)
}

// within moves an integer into the range that v is known to have.
func within(v *ir.Value, x value) value {
	if v.Kind.IsInteger() {
		x.bits = min(max(x.bits, v.Range.Low), v.Range.High)
	}
	return x
}

// number returns whole, or the nearest that fits, for an integer kind, and near for any other.
func number(kind ir.Kind, whole int64, near float64) value {
	v := value{drawn: true}
	switch {
	case kind == ir.U64 && near >= math.MaxInt64:
		v.bits = whole
	case kind.IsInteger() && !kind.IsSigned() && whole < 0:
		v.bits = min(max(-whole, 0), kind.Range().High)
	case kind.IsInteger():
		v.bits = min(max(whole, kind.Range().Low), kind.Range().High)
	default:
		v.re = exactly(roundTo(floatBits(kind), near))
	}
	if kind.IsComplex() {
		v.im = zero
	}
	return v
}

func (s *inputs) draw(p palette, kind ir.Kind) value {
	switch {
	case kind == ir.Bool:
		return boolean(s.random.IntN(2) == 0)
	case kind.IsComplex():
		return value{re: s.draw(p, kind.Part()).re, im: s.draw(p, kind.Part()).re, drawn: true}
	}
	var n int64
	switch p {
	case counting:
		n = s.count%9 + 1
		s.count++
	case digits, planted:
		n = s.between(1, 9)
	case ties:
		n = s.between(0, 2)
	case signed:
		n = s.between(-9, 9)
	case fractions:
		return number(kind, s.between(0, 2), float64(s.between(0, 8))/8)
	case hundreds:
		n = s.between(0, min(1000, kind.Range().High))
	case wide:
		size := min(int64(1)<<s.between(1, 20), kind.Range().High)
		n = s.between(-size, size)
	case nearLandmark:
		return s.drawNear(pick(s.random, s.focus...), kind)
	}
	return number(kind, n, float64(n))
}

// drawNear gives the landmark, its neighbours, parts that add or multiply up to it, and small numbers to step over it.
func (s *inputs) drawNear(mark landmark, kind ir.Kind) value {
	whole, near := mark.whole, mark.near
	switch choice := s.random.IntN(10); {
	case choice < 3:
		whole = s.between(0, 3)
		near = float64(whole) * min(math.Abs(near)/2, 1)
	case choice < 5 || mark.sentinel:
		return number(kind, whole, near)
	case choice < 6:
		// A neighbour past the end of 64 bits would wrap round.
		if offset := pick[int64](s.random, 1, -1); whole+offset > whole == (offset > 0) {
			whole, near = whole+offset, near+float64(offset)*min(math.Abs(near)/4, 1)
		}
	case choice < 9:
		parts := pick[int64](s.random, 2, 2, 3, 4)
		whole, near = whole/parts+s.between(0, 1), near/float64(parts)
	default:
		near = math.Sqrt(math.Abs(near))
		whole = int64(near) + 1
	}
	if !s.nonNegative && s.random.IntN(3) == 0 {
		whole, near = -whole, -near
	}
	return number(kind, whole, near)
}

func (s *inputs) between(low, high int64) int64 { return low + s.random.Int64N(high-low+1) }

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }
