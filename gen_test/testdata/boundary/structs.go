// Package boundary tests what crosses a kernel's boundary: structs of arrays, resident parameters, kernels
// from libraries, and graphs whose scalars change.
package boundary

import "github.com/gpugen/gpugen/rt/arr"

type (
	vec = arr.Vec[int32]
	mat = arr.Mat[int32]
)

type layer struct {
	W     mat
	_     int8
	Bias  vec
	Scale int32
}

type model struct {
	Layers [3]layer
	offset struct {
		Of    vec
		Range [2]int32
	}
}

func (l layer) apply(x vec) vec {
	return arr.ZipWith(arr.Rows(l.W), l.Bias, func(row vec, b int32) int32 { return l.Scale*arr.Dot(row, x) + b })
}

// forward picks its layers at run time.
//
//gpugen:kernel
func forward(m model, x vec, depth int) vec {
	for i := range depth {
		x = arr.Compute(m.Layers[i].apply(x))
	}
	return arr.ZipWith(x, m.offset.Of, func(x, y int32) int32 { return min(max(x+y, m.offset.Range[0]), m.offset.Range[1]) })
}

// A journal holds Len entries.
type journal struct {
	Entries vec
	Len     int
	Last    arr.Pair[bool, float32]
}

// write computes its scalar fields without reading an element.
//
//gpugen:kernel
func write(j journal, entries vec) journal {
	j.Entries = arr.Update(j.Entries, j.Len, entries)
	j.Len += entries.Len()
	j.Last = arr.Pair[bool, float32]{First: j.Len == j.Entries.Len(), Second: float32(entries.Len()) / 2}
	return j
}

type summary struct {
	Total    int32
	First    int32
	Positive vec
	Doubled  arr.Push[arr.Grid, int32]
}

// summarise has fields from the device, one whose size depends on the data, and parameters that it returns.
//
//gpugen:kernel
func summarise(both [2]vec) (summary, int32, [2]vec) {
	xs := both[0]
	return summary{
		Total:    arr.Sum(xs),
		First:    xs.At(0),
		Positive: arr.Filter(xs, func(x int32) bool { return x > 0 }),
		Doubled:  arr.ToPush[arr.Grid](arr.Map(xs, func(x int32) int32 { return 2 * x })),
	}, xs.At(0), [2]vec{both[1], both[0]}
}

// patch updates one resident array, and returns another as it is.
//
//gpugen:kernel resident=j,other
func patch(j journal, entries, other vec) (vec, vec) {
	return arr.Update(j.Entries, j.Len, entries), other
}

type page struct{ Entries vec }

// writeAll updates each page in turn, in a loop that is not unrolled. From skip on, it drops the result.
//
//gpugen:kernel
func writeAll(pages [3]page, entry vec, skip int) [3]page {
	for i := range pages {
		if written := arr.Update(pages[i].Entries, i, entry); i < skip {
			pages[i].Entries = written
		}
	}
	return pages
}
