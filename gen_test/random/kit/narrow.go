package kit

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

// Noise is a stored batch of matrices of bytes that depend on their place and on salt.
func Noise(shape arr.Ix3, salt int) arr.Cube[int8] {
	return arr.Compute(arr.Generate(shape, func(at arr.Ix3) int8 { return int8(uint32(at[0]*7919+at[1]*257+at[2]+salt) * 2654435761 >> 13) }))
}

// Swapped transposes each matrix of a batch.
func Swapped[T any](xs arr.Cube[T]) arr.Cube[T] {
	swap := func(at arr.Ix3) arr.Ix3 { return arr.Ix3{at[0], at[2], at[1]} }
	return arr.Generate(swap(xs.Shape()), func(at arr.Ix3) T { return xs.At(swap(at)) })
}

// ToF16 gives whole numbers from -8 to 7, whose products add up exactly in any grouping.
func ToF16(x int8) half.F16 { return half.ToF16(float32(x >> 4)) }

// ToBF16 is [ToF16] for the other half.
func ToBF16(x int8) half.BF16 { return half.ToBF16(float32(x >> 4)) }

// ToInt8 is [ToF16] for bytes.
func ToInt8(x int8) int8 { return x }

// FromF16 widens a factor.
func FromF16(x half.F16) float32 { return x.Float32() }

// FromBF16 widens a factor.
func FromBF16(x half.BF16) float32 { return x.Float32() }

// FromInt8 widens a factor.
func FromInt8(x int8) int32 { return int32(x) }
