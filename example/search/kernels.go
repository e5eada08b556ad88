package main

import "github.com/gpugen/gpugen/rt/arr"

//go:generate go tool gpugen

// A neighbour is a vector's number, from 0, and its squared Euclidean distance from a query.
type neighbour struct {
	Index    int     `json:"index"`
	Distance float32 `json:"distance"`
}

func squaredDistance(a, b arr.Vec[float32]) float32 {
	return arr.Sum(arr.ZipWith(a, b, func(x, y float32) float32 { return (x - y) * (x - y) }))
}

// nearest returns a row for each query: its k nearest vectors, the nearest first.
// The vectors stay on the device, so a call copies only the queries and the answer.
//
//gpugen:kernel resident=vectors
func nearest(vectors, queries arr.Mat[float32], k int) arr.Mat[neighbour] {
	return arr.FromRows(arr.Map(arr.Rows(queries), func(query arr.Vec[float32]) arr.Vec[neighbour] {
		all := arr.MapIndexed(arr.Rows(vectors), func(i int, v arr.Vec[float32]) neighbour { return neighbour{i, squaredDistance(query, v)} })
		return arr.TopK(all, k, func(n neighbour) float32 { return -n.Distance })
	}))
}
