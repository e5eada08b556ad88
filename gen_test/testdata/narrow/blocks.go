package narrow

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

// Block holds 32 weights of four bits.
type Block struct {
	Scale   half.F16
	Nibbles [16]uint8
}

func (b Block) dot(x arr.Vec[float32]) (sum float32) {
	for j, q := range b.Nibbles {
		sum += float32(int32(q&15)-8)*x.At(j) + float32(q>>4)*x.At(j+16)
	}
	return sum * b.Scale.Float32()
}

//gpugen:kernel
func matvec(w arr.Mat[Block], x arr.Vec[float32]) arr.Vec[float32] {
	return arr.Map(arr.Rows(w), func(row arr.Vec[Block]) float32 { return arr.Sum(arr.ZipWith(row, arr.SplitUp(x, 32), Block.dot)) })
}

func (b Block) at(j int) float32 { return float32(b.Nibbles[j%16]>>(j/16*4)&15) * b.Scale.Float32() }

//gpugen:kernel
func dequantise(w arr.Mat[Block]) arr.Mat[float32] {
	return arr.Generate(arr.Ix2{w.Shape()[0], 32 * w.Shape()[1]}, func(i arr.Ix2) float32 {
		return w.At(arr.Ix2{i[0], i[1] / 32}).at(i[1] % 32)
	})
}

// matvecByWeight leaves it to the compiler to find the blocks. It uses as many columns as x has.
//
//gpugen:kernel
func matvecByWeight(w arr.Mat[Block], x []float32) arr.Vec[float32] {
	return arr.Generate(w.Shape()[0], func(row int) float32 {
		return arr.Sum(arr.Generate(len(x), func(j int) float32 { return w.At(arr.Ix2{row, j / 32}).at(j%32) * x[j] }))
	})
}

// Polynomial is a hash of some bytes, with its base to the power of their number.
type Polynomial struct{ Hash, Power uint32 }

func (p Polynomial) then(q Polynomial) Polynomial {
	return Polynomial{p.Hash*q.Power + q.Hash, p.Power * q.Power}
}

func hashOf(key [9]int8) Polynomial {
	p := Polynomial{0, 1}
	for _, b := range key {
		p = p.then(Polynomial{uint32(b), 31})
	}
	return p
}

// hashKeys has an operator that does not commute.
//
//gpugen:kernel
func hashKeys(keys arr.Vec[[9]int8]) Polynomial {
	return arr.Fold(arr.Map(keys, hashOf), Polynomial{0, 1}, Polynomial.then)
}

// Record has an array of bytes, and one of structs with padding.
type Record struct {
	Tag   bool
	Bytes [50]uint8
	Steps [10]struct {
		Bias   int8
		Factor float32
	}
}

// perRecord is no power of two, and more than a tile is wide.
const perRecord = 150

func (r Record) at(j int) float32 {
	step := r.Steps[j/15] // fault: step
	return float32(int32(r.Bytes[j/3])+int32(step.Bias)) * step.Factor
}

//gpugen:kernel
func unpack(records arr.Vec[Record], n int) arr.Vec[float32] {
	return arr.Generate(n, func(i int) float32 { return records.At(i / perRecord).at(i % perRecord) })
}

//gpugen:kernel
func lookUp(records arr.Vec[Record], places arr.Vec[int]) arr.Vec[float32] {
	return arr.ZipWith(records, places, Record.at)
}

func (r Record) shuffled() Record {
	r.Bytes[0], r.Bytes[1] = r.Bytes[r.Bytes[2]%50], r.Bytes[r.Bytes[3]%2]+r.Bytes[r.Bytes[4]%50]
	return r
}

//gpugen:kernel
func shuffle(records arr.Vec[Record]) arr.Vec[Record] { return arr.Map(records, Record.shuffled) }
