package kernels

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

// Q8 is a block of 32 weights, as GGUF's Q8_0.
type Q8 struct {
	Scale half.F16
	Q     [32]int8
}

// Q4 is a block of 32 weights, as GGUF's Q4_0.
type Q4 struct {
	Scale half.F16
	Q     [16]uint8
}

// Q6 is a block of 256 weights, shaped like GGUF's Q6_K.
type Q6 struct {
	Low    [128]uint8
	High   [64]uint8
	Scales [16]int8
	Scale  half.F16
}

// Dot multiplies the block's weights by 32 numbers.
func (b Q8) Dot(x arr.Vec[float32]) (sum float32) {
	for j, q := range b.Q {
		sum += float32(q) * x.At(j)
	}
	return sum * b.Scale.Float32()
}

// Dot multiplies the block's weights by 32 numbers.
func (b Q4) Dot(x arr.Vec[float32]) (sum float32) {
	for j, q := range b.Q {
		sum += float32(int32(q&15)-8)*x.At(j) + float32(int32(q>>4)-8)*x.At(j+16)
	}
	return sum * b.Scale.Float32()
}

// At returns one weight.
func (b Q6) At(j int) float32 {
	q := b.Low[j/2]>>(j%2*4)&15 | b.High[j/4]>>(j%4*2)&3<<4
	return b.Scale.Float32() * float32(b.Scales[j/16]) * float32(int32(q)-32)
}

func timesVector[B any](w arr.Mat[B], x arr.Vec[float32], dot func(B, arr.Vec[float32]) float32) arr.Vec[float32] {
	return arr.Map(arr.Rows(w), func(row arr.Vec[B]) float32 { return arr.Sum(arr.ZipWith(row, arr.SplitUp(x, 32), dot)) })
}

//gpugen:kernel
func matVecQ8(w arr.Mat[Q8], x arr.Vec[float32]) arr.Vec[float32] { return timesVector(w, x, Q8.Dot) }

//gpugen:kernel
func matVecQ4(w arr.Mat[Q4], x arr.Vec[float32]) arr.Vec[float32] { return timesVector(w, x, Q4.Dot) }

//gpugen:kernel
func dequantiseQ6(blocks arr.Vec[Q6]) arr.Vec[float32] {
	return arr.Generate(256*blocks.Len(), func(i int) float32 { return blocks.At(i / 256).At(i % 256) })
}

//gpugen:kernel
func matVecBF16(w arr.Mat[half.BF16], x arr.Vec[float32]) arr.Vec[float32] {
	return arr.Map(arr.Rows(arr.Map(w, half.BF16.Float32)), func(row arr.Vec[float32]) float32 { return arr.Dot(row, x) })
}

//gpugen:kernel
func matVecF16(w arr.Mat[half.F16], x arr.Vec[float32]) arr.Vec[float32] {
	return arr.Map(arr.Rows(arr.Map(w, half.F16.Float32)), func(row arr.Vec[float32]) float32 { return arr.Dot(row, x) })
}

// Sixteenth is a multiple of 1/16 in [0, 1), which every format holds exactly.
func Sixteenth(i int) float32 { return float32(Hash(i, 0)>>28) / 16 }

// Q8At is block i of the input.
func Q8At(i int) (b Q8) {
	for j := range b.Q {
		b.Q[j] = int8(Hash(8*i+j/4, 1) >> (j % 4 * 8))
	}
	b.Scale = half.ToF16(Unit(i, 0))
	return b
}

// Q4At is block i of the input.
func Q4At(i int) (b Q4) {
	for j := range b.Q {
		b.Q[j] = uint8(Hash(4*i+j/4, 1) >> (j % 4 * 8))
	}
	b.Scale = half.ToF16(Unit(i, 0))
	return b
}

// Q6At is block i of the input.
func Q6At(i int) (b Q6) {
	low, high := Hash(i, 1), Hash(i, 2)
	for j := range b.Low {
		b.Low[j] = uint8(low * uint32(j) >> 24)
	}
	for j := range b.High {
		b.High[j], b.Scales[j/4] = uint8(high*uint32(j)>>24), int8(high>>(j/4))
	}
	b.Scale = half.ToF16(Unit(i, 0))
	return b
}

//gpugen:kernel
func q8s(n int) arr.Vec[Q8] { return arr.Generate(n, Q8At) }

//gpugen:kernel
func q4s(n int) arr.Vec[Q4] { return arr.Generate(n, Q4At) }

//gpugen:kernel
func q6s(n int) arr.Vec[Q6] { return arr.Generate(n, Q6At) }

//gpugen:kernel
func sixteenthsBF16(n int) arr.Vec[half.BF16] {
	return arr.Generate(n, func(i int) half.BF16 { return half.ToBF16(Sixteenth(i)) })
}

//gpugen:kernel
func sixteenthsF16(n int) arr.Vec[half.F16] {
	return arr.Generate(n, func(i int) half.F16 { return half.ToF16(Sixteenth(i)) })
}
