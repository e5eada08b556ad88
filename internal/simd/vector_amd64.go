//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func detect() extension {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return plain
	case cpu.X86.HasAVX512F:
		return avx512
	}
	return avx2
}

func vectorSum[T Float](xs []T) T {
	if sizeOf[T]() == 4 {
		return T(sum32(start(xs), len(xs)))
	}
	return T(sum64(start(xs), len(xs)))
}

func vectorDot[T Float](xs, ys []T) T {
	if sizeOf[T]() == 4 {
		return T(dot32(start(xs), start(ys), len(xs)))
	}
	return T(dot64(start(xs), start(ys), len(xs)))
}

func vectorAddScaled[T Float](totals, xs []T, factor T) {
	if sizeOf[T]() == 4 {
		addScaled32(start(totals), start(xs), len(totals), float32(factor))
	} else {
		addScaled64(start(totals), start(xs), len(totals), float64(factor))
	}
}

func vectorPatch[T Float](totals []T, stride int, left, right []T, depth int, chained bool) {
	switch single := sizeOf[T]() == 4; {
	case widest == avx512 && single:
		patch32AVX512(start(totals), stride, start(left), start(right), depth, chained)
	case widest == avx512:
		patch64AVX512(start(totals), stride, start(left), start(right), depth, chained)
	case single:
		patch32AVX2(start(totals), stride, start(left), start(right), depth, chained)
	default:
		patch64AVX2(start(totals), stride, start(left), start(right), depth, chained)
	}
}
