package boundary

import (
	"context"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/f32"
	"github.com/gpugen/gpugen/rt/half"
)

const headDim = 128

type floats = arr.Vec[float32]

type weights struct {
	AttentionNorm, FeedNorm arr.Vec[float32]
	Q, K, V, Out            arr.Mat[half.BF16]
	Gate, Up, Down          arr.Mat[half.BF16]
	Epsilon                 float32
}

// A cache has a row for each position, which holds all heads.
type cache struct{ Keys, Values arr.Mat[float32] }

// decode is one llama layer for one token.
//
//gpugen:kernel
func decode(w weights, c cache, x arr.Vec[float32], pos int) (arr.Vec[float32], cache) {
	h := rmsnorm(x, w.AttentionNorm, w.Epsilon)
	c.Keys = setRow(c.Keys, pos, rotate(project(w.K, h), pos))
	c.Values = setRow(c.Values, pos, project(w.V, h))
	x = arr.ZipWith(x, project(w.Out, attend(rotate(project(w.Q, h), pos), c, pos)), arr.Add)
	h = rmsnorm(x, w.FeedNorm, w.Epsilon)
	return arr.ZipWith(x, project(w.Down, arr.ZipWith(project(w.Gate, h), project(w.Up, h), swiglu)), arr.Add), c
}

func rmsnorm(x, gain floats, epsilon float32) floats {
	scale := f32.Rsqrt(arr.Dot(x, x)/float32(x.Len()) + epsilon)
	return arr.ZipWith(x, gain, func(x, g float32) float32 { return x * scale * g })
}

func project(w arr.Mat[half.BF16], x floats) floats {
	return arr.Map(arr.Rows(arr.Map(w, half.BF16.Float32)), func(row floats) float32 { return arr.Dot(row, x) })
}

func rotate(x floats, pos int) floats {
	return arr.MapIndexed(x, func(i int, v float32) float32 {
		sin, cos := f32.Sincos(float32(pos) * f32.Pow(10000, -float32(i%headDim&^1)/headDim))
		if i%2 == 0 {
			return v*cos - x.At(i+1)*sin
		}
		return v*cos + x.At(i-1)*sin
	})
}

func setRow(m arr.Mat[float32], i int, row floats) arr.Mat[float32] {
	return arr.Update(m, arr.Ix2{i, 0}, arr.Reshape(row, arr.Ix2{1, row.Len()}))
}

// attend reads the cache up to and including pos.
func attend(q floats, c cache, pos int) floats {
	heads := arr.SplitUp(q, headDim)
	scores := arr.Generate(arr.Ix2{heads.Len(), pos + 1}, func(i arr.Ix2) float32 {
		return arr.Dot(heads.At(i[0]), arr.SplitUp(arr.Row(c.Keys, i[1]), headDim).At(i[0])) / f32.Sqrt(headDim)
	})
	shares := arr.FromRows(arr.Map(arr.Rows(scores), softmax))
	return arr.Generate(q.Len(), func(i int) float32 {
		return arr.Dot(arr.Row(shares, i/headDim), arr.Slice(arr.Col(c.Values, i), 0, pos+1))
	})
}

func softmax(row floats) floats {
	top := arr.Fold(row, f32.Inf(-1), arr.Max)
	powers := arr.Map(row, func(x float32) float32 { return f32.Exp(x - top) })
	total := arr.Sum(powers)
	return arr.Map(powers, func(x float32) float32 { return x / total })
}

func swiglu(gate, x float32) float32 { return gate / (1 + f32.Exp(-gate)) * x }

// generate feeds the layer its own output, once for each position.
func generate(ctx context.Context, s *rt.Stream, graph *rt.Graph, w *WeightsDevice, c *CacheDevice, x *rt.Vec[float32], tokens int) (err error) {
	for pos := 0; pos < tokens && err == nil; pos++ {
		err = graph.Update(ctx, func(s *rt.Stream) error { return DecodeInto(ctx, s, x, c, w, c, x, pos) })
		if err == nil {
			err = graph.Launch(ctx, s)
		}
	}
	return err
}
