package kernels

import (
	"image/color"
	"math"

	"github.com/gpugen/gpugen/rt/arr"
)

type (
	matrix = arr.Mat[float32]
	images = arr.Pull[arr.Ix4, float32]
)

//gpugen:kernel
func productOfFolds(a, b matrix) matrix {
	return arr.Generate(arr.Ix2{a.Shape()[0], b.Shape()[1]}, func(i arr.Ix2) float32 {
		return arr.Fold(arr.ZipWith(arr.Row(a, i[0]), arr.Col(b, i[1]), arr.Mul), 0, arr.Add)
	})
}

//gpugen:kernel
func productOfLoops(a, b matrix) matrix {
	return arr.Generate(arr.Ix2{a.Shape()[0], b.Shape()[1]}, func(i arr.Ix2) (sum float32) {
		for k := range a.Shape()[1] {
			sum += a.At(arr.Ix2{i[0], k}) * b.At(arr.Ix2{k, i[1]})
		}
		return sum
	})
}

//gpugen:kernel
func productOfCube(a, b matrix) matrix {
	return arr.FoldInner(arr.Generate(arr.Ix3{a.Shape()[0], b.Shape()[1], a.Shape()[1]}, func(i arr.Ix3) float32 {
		return a.At(arr.Ix2{i[0], i[2]}) * b.At(arr.Ix2{i[2], i[1]})
	}), 0, arr.Add)
}

//gpugen:kernel
func productOfRows(a, b matrix) matrix {
	return arr.FromRows(arr.Map(arr.Rows(a), func(row arr.Vec[float32]) arr.Vec[float32] {
		return arr.Map(arr.Cols(b), func(col arr.Vec[float32]) float32 { return arr.Dot(row, col) })
	}))
}

//gpugen:kernel
func productWithTranspose(a, b matrix) matrix { return arr.MatMul(a, arr.Transpose(b)) }

//gpugen:kernel
func batchOfProducts(a, b arr.Cube[float32]) arr.Cube[float32] {
	return arr.Generate(arr.Ix3{a.Shape()[0], a.Shape()[1], b.Shape()[2]}, func(i arr.Ix3) float32 {
		return arr.Dot(arr.Row(arr.Plane(a, i[0]), i[1]), arr.Col(arr.Plane(b, i[0]), i[2]))
	})
}

//gpugen:kernel
func minPlus(a, b matrix) matrix {
	return arr.Generate(arr.Ix2{a.Shape()[0], b.Shape()[1]}, func(i arr.Ix2) float32 {
		return arr.Fold(arr.ZipWith(arr.Row(a, i[0]), arr.Col(b, i[1]), arr.Add), float32(math.Inf(1)), arr.Min)
	})
}

//gpugen:kernel
func squaredDistances(a, b matrix) matrix {
	return arr.Generate(arr.Ix2{a.Shape()[0], b.Shape()[0]}, func(i arr.Ix2) float32 {
		return arr.Sum(arr.ZipWith(arr.Row(a, i[0]), arr.Row(b, i[1]), func(x, y float32) float32 { return (x - y) * (x - y) }))
	})
}

//gpugen:kernel
func convolution(x, w images) images {
	s := x.Shape()
	return arr.Generate(arr.Ix4{s[0], w.Shape()[0], s[2], s[3]}, func(o arr.Ix4) (sum float32) {
		for c := range s[1] {
			for dy := range 3 {
				for dx := range 3 {
					if y, z := o[2]+dy-1, o[3]+dx-1; y >= 0 && y < s[2] && z >= 0 && z < s[3] {
						sum += x.At(arr.Ix4{o[0], c, y, z}) * w.At(arr.Ix4{o[1], c, dy, dx})
					}
				}
			}
		}
		return sum
	})
}

func blurAlong(picture arr.Mat[color.RGBA], weights arr.Vec[float32], dy, dx int) arr.Mat[color.RGBA] {
	radius := weights.Len() / 2
	return arr.Generate(picture.Shape(), func(at arr.Ix2) color.RGBA {
		var r, g, b, a float32
		for d := range weights.Len() {
			p, w := arr.Clamp(picture, arr.Ix2{at[0] + (d-radius)*dy, at[1] + (d-radius)*dx}), weights.At(d)
			r, g, b, a = r+w*float32(p.R), g+w*float32(p.G), b+w*float32(p.B), a+w*float32(p.A)
		}
		return color.RGBA{uint8(r + 0.5), uint8(g + 0.5), uint8(b + 0.5), uint8(a + 0.5)}
	})
}

//gpugen:kernel
func separableBlur(picture arr.Mat[color.RGBA], weights arr.Vec[float32]) arr.Mat[color.RGBA] {
	return blurAlong(blurAlong(picture, weights, 0, 1), weights, 1, 0)
}

// PixelAt has uniform channels.
func PixelAt(i int) color.RGBA {
	return color.RGBA{uint8(Hash(i, 0)), uint8(Hash(i, 1)), uint8(Hash(i, 2)), uint8(Hash(i, 3))}
}

//gpugen:kernel
func pixelMat(rows, cols int) arr.Mat[color.RGBA] {
	return arr.Generate(arr.Ix2{rows, cols}, func(at arr.Ix2) color.RGBA { return PixelAt(at[0]*cols + at[1]) })
}

//gpugen:kernel
func unitImages(count, channels, rows, cols int) images {
	return arr.Generate(arr.Ix4{count, channels, rows, cols}, func(at arr.Ix4) float32 {
		return Unit(((at[0]*channels+at[1])*rows+at[2])*cols+at[3], 0)
	})
}
