package idioms

import (
	"iter"
	"slices"

	"github.com/gpugen/gpugen/rt/arr"
)

// collatz counts its steps after the loop's body has left, too.
func collatz(n int, steps *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for x := n; x > 1; *steps++ {
			if !yield(x) {
				*steps += 1000
				return
			}
			if x%2 == 0 {
				x /= 2
			} else {
				x = 3*x + 1
			}
		}
	}
}

func odd(numbers iter.Seq[int]) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		count := 0
		for x := range numbers {
			if x%2 == 1 {
				if count++; !yield(count, x) {
					break
				}
			}
		}
	}
}

// patient stops calling yield, but finishes its loop.
func patient(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		goOn := true
		for i := range n {
			goOn = goOn && yield(i)
		}
	}
}

func search(n int, steps *int) (int, bool) {
	total := 0
outer:
	for k, x := range odd(collatz(n, steps)) {
		for i := range patient(x % 7) {
			switch total += i * k; {
			case total%11 == 3:
				continue outer
			case total%13 == 5:
				break outer
			case total%17 == 7:
				return x, true
			case i == 4:
				continue
			}
			if total%5 == 1 {
				break
			}
			total++
		}
	}
	return total, false
}

func lastAbove(xs []int, bound int) (at int) {
	for i, x := range slices.Backward(xs) {
		if at = i; x > bound {
			return
		}
	}
	return -1
}

func iterate(n int) [4]int {
	var steps int
	x, found := search(n, &steps)
	if found {
		x = -x
	}
	residues, count := [...]int{n % 7, n % 5, n % 3}, 0
	for range slices.Values(residues[n%3:]) {
		count++
	}
	return [4]int{x, steps, lastAbove(residues[:], 2), count}
}

//gpugen:kernel
func iterations(ns arr.Vec[int]) arr.Vec[[4]int] { return arr.Map(ns, iterate) }

//gpugen:kernel
func deaf(n int) (sum int) {
	for x := range func(yield func(int) bool) { yield(1); yield(2) } { // fault: deaf
		if sum += x; sum == n {
			break
		}
	}
	return sum
}
