// Package arr is the vocabulary that gpugen kernels are written in.
//
// Everything here runs as plain Go, and that run defines what a kernel means. Start at [Pull].
//
// A pull array is a shape and a function from index to element. Most functions here only build
// such a function, so they are lazy and cost no memory; on a device they fuse into whatever reads
// them. Folds, scans, stencils, [Rolling], [Permute], [Filter], [Sort], [Expand], [FromRows],
// [Force] and [Compute] store their result.
//
// [ReduceByKey], [ReduceFunc], [Unique], [Runs] and [Join] work by key, and store their results too.
//
// An operator given to a fold or a scan must be associative. It need not commute, and a seed need
// not be neutral. Misuse, such as an index out of range or a zip of unequal shapes, panics in plain
// Go; a generated wrapper returns it as an error.
//
// The body of a loop is seldom associative. For a count or a sum, use [Map] and then [Fold], or
// [Accumulate]; for a moving average, use [Recurrence].
package arr

// version changes whenever the generator and this package must change together.
const version = 1

var _ = version // The generator reads it from source.
