package layouts

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
)

// rolled faults for a shift beyond a whole turn.
//
//gpugen:kernel
func rolled(m mat, down, right int) mat {
	s := m.Shape()
	return arr.MapIndexed(m, func(i arr.Ix2, x int32) int32 {
		return x - 3*m.At(arr.Ix2{(i[0] - down + s[0]) % s[0], (i[1] - right + s[1]) % s[1]}) // fault: rolled
	})
}

//gpugen:kernel
func marked(labels vec, classes int) arr.Mat[int8] {
	return arr.Generate(arr.Ix2{labels.Len(), classes}, func(i arr.Ix2) int8 {
		if int(labels.At(i[0])) == i[1] {
			return int8(i[0])
		}
		return -1
	})
}

// stretched takes a picture with its channels innermost, and gives a wider plane for each channel.
//
//gpugen:kernel
func stretched(picture arr.Cube[int32], width int) arr.Cube[int32] {
	s := picture.Shape()
	return arr.Generate(arr.Ix3{s[2], s[0], width}, func(i arr.Ix3) int32 {
		left := i[2] * s[1] / width
		return picture.At(arr.Ix3{i[1], left, i[0]}) - 2*picture.At(arr.Ix3{i[1], min(left+1, s[1]-1), i[0]})
	})
}

// hashWindows has steps that depend on their order.
//
//gpugen:kernel
func hashWindows(x arr.Cube[int32], height, width, tall, broad int) arr.Cube[int32] {
	return arr.Generate(arr.Ix3{x.Shape()[0], height, width}, func(i arr.Ix3) (hash int32) {
		for dy := range tall {
			for dx := range broad {
				hash = 31*hash + x.At(arr.Ix3{i[0], 2*i[1] + dy, 2*i[2] + dx}) + int32(dy) // fault: window
			}
		}
		return hash
	})
}

//gpugen:kernel
func sumWindows(m mat, side int) mat {
	return arr.Generate(arr.Ix2{m.Shape()[0] / side, m.Shape()[1] / side}, func(i arr.Ix2) int32 {
		return arr.Fold(arr.Generate(arr.Ix2{side, side}, func(j arr.Ix2) int32 { return m.At(arr.Ix2{i[0]*side + j[0], i[1]*side + j[1]}) }), 7, arr.Add)
	})
}

//gpugen:kernel
func hashPlanes(x arr.Cube[int32]) vec {
	s := x.Shape()
	return arr.Generate(s[0], func(plane int) int32 {
		hash := int32(plane)
		for row := range s[1] {
			for column := range s[2] {
				hash = 31*hash + x.At(arr.Ix3{plane, row, column}) + int32(row-column)
			}
		}
		return hash
	})
}

//gpugen:kernel
func withWaves(x arr.Cube[float32]) arr.Cube[float32] {
	return arr.MapIndexed(x, func(i arr.Ix3, v float32) float32 {
		angle := float32(i[1]) * f32.Pow(0.9, float32(i[2]))
		if i[2]%2 == 0 {
			return v + f32.Sin(angle)
		}
		return v + f32.Cos(angle)
	})
}

//gpugen:kernel
func maskedQuotients(xs, ys arr.Vec[float32]) arr.Vec[float32] {
	return arr.ZipWith(xs, ys, func(x, y float32) float32 { return max(x, -1) / y })
}

// filterPlanes pads each plane with zeros, and has weights for each.
//
//gpugen:kernel
func filterPlanes(x, weights arr.Cube[int32]) arr.Cube[int32] {
	s := x.Shape()
	return arr.Generate(s, func(i arr.Ix3) (total int32) {
		for dy := range 3 {
			for dx := range 3 {
				if y, z := i[1]+dy-1, i[2]+dx-1; y >= 0 && y < s[1] && z >= 0 && z < s[2] {
					total += weights.At(arr.Ix3{i[0], dy, dx}) * x.At(arr.Ix3{i[0], y, z}) // fault: weight
				}
			}
		}
		return total
	})
}

//gpugen:kernel
func addRows(m arr.Mat[float32], ids vec, rows int) arr.Mat[float32] {
	table := arr.Replicate(arr.Ix2{rows, m.Shape()[1]}, float32(0))
	return arr.Permute(table, m, func(i arr.Ix2) (arr.Ix2, bool) { return arr.Ix2{int(ids.At(i[0])), i[1]}, true }, arr.Add)
}

// hashFlatWindows counts through both sides of a window in one loop.
//
//gpugen:kernel
func hashFlatWindows(m mat, tall, broad int) mat {
	steps := tall * broad
	return arr.Generate(arr.Ix2{m.Shape()[0] / 4, m.Shape()[1] / 4}, func(i arr.Ix2) (hash int32) {
		for j := range steps {
			hash = 31*hash + m.At(arr.Ix2{2*i[0] + j/broad, 2*i[1] + j%broad})
		}
		return hash
	})
}
