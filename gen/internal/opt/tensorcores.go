package opt

import (
	"fmt"
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/tensor"
	"github.com/gpugen/gpugen/rt/abi/plan"
)

// useTensorCores gives each contraction that they can run a version for them, and the host code that picks it.
func useTensorCores(u *Unit) {
	count := 0
	for _, launch := range u.Launches() {
		product := tensor.Match(launch)
		if product == nil {
			continue
		}
		v := tensorVersion{&nest{name: fmt.Sprint("tensor", count), launch: launch, earlier: hostCodeBefore(launch)}, product}
		count++
		var results []*ir.Value
		u.InsertBefore(launch, func(b *ir.Builder) {
			v.Builder = b
			left, right := product.Operand(b, ir.Left), product.Operand(b, ir.Right)
			results = b.Choose(v.suits(left, right), func() []*ir.Value { return product.Build(b, left, right) }, v.perThread)
		})
		launch.Remove()
		for i, result := range results {
			ir.Replace(u.Body.All(), launch.Results[i], result)
		}
		u.remark(launch.Pos, "this sum of products of %v runs on tensor cores, where the GPU has them and the matrices are large enough", product.Factor)
	}
	if count > 0 {
		simplify(u)
	}
}

type tensorVersion struct {
	*nest
	*tensor.Product
}

// suits returns the condition under which tensor cores are there, are faster, and need little memory.
func (v tensorVersion) suits(left, right *tensor.Operand) *ir.Value {
	suits := v.Produce(ir.HasTensorCores, ir.Attrs{}, v.NewValue(ir.Bool))
	require := func(low, high *ir.Value) { suits = v.Binary(ir.And, suits, v.Binary(ir.Le, low, high)) }
	batch, depth := v.launch.Extents()[0], v.Depth(v.Builder)
	per := func(room, n *ir.Value) *ir.Value { return v.Binary(ir.Div, room, v.Binary(ir.Max, n, v.Int(1))) }

	// Smaller matrices would leave nearly all of a tile empty.
	require(v.threshold("sides", 48, math.MaxInt32), v.Binary(ir.Add, left.Side, right.Side))
	require(v.threshold("depth", 16, math.MaxInt32), depth)
	require(depth, v.Int(ir.LongestSide))

	// Any operand may be copied to align it, and a sliding window is far larger than its array.
	room := v.room()
	require(v.Binary(ir.Mul, batch, v.Binary(ir.Max, left.Side, right.Side)), per(room, depth))

	// To store an operand costs as much as to use it in that many plain products.
	reuse := 48
	if v.Factor == ir.FactorI8 {
		reuse = 16
	} else {
		// Each part of a deep float sum has room for every result.
		parts := v.Binary(ir.Div, v.Binary(ir.Sub, depth, v.Int(1)), v.Int(plan.LongestFloatPart))
		results := v.Select(v.Binary(ir.Lt, v.Int(0), parts), v.Binary(ir.Mul, left.Side, right.Side), v.Int(0))
		require(results, per(v.Binary(ir.Min, room, v.Int(math.MaxInt32)), v.Binary(ir.Mul, batch, parts)))
	}
	if !left.InPlace {
		require(v.threshold("reuse", reuse, math.MaxInt32), right.Side)
	}
	if !right.InPlace {
		require(v.threshold("reuse", reuse, math.MaxInt32), left.Side)
	}
	return suits
}
