package abi

import "cmp"

// The functions in this file stand in the innermost loops. Each is so small that the compiler
// inlines it even into a huge function, which a test checks.

// Select returns x if the condition holds, and otherwise y.
func Select[T any](condition bool, x, y T) T {
	if condition {
		return x
	}
	return y
}

// Cut returns the n elements that a loop visits, so that it needs no bounds checks. If n is 0, from may be anything.
func Cut[E any](data []E, from, n int64) []E {
	if n == 0 {
		from = 0
	}
	return data[from:][:n]
}

// Check panics with a [Fault] unless ok holds.
func Check(ok bool, site int, x, y int64) {
	if !ok {
		panic(failedCheck{site, x, y, 0})
	}
}

// Check3 is Check for a message with three values.
func Check3(ok bool, site int, x, y, z int64) {
	if !ok {
		panic(failedCheck{site, x, y, z})
	}
}

// LeaveIf ends a body or a task whose call has failed, as [Call.Failed], [Call.Stopped] or [Call.TaskFailed] tells.
func LeaveIf(failed bool) {
	if failed {
		panic(errLeft)
	}
}

// Min is the builtin min, for a package that declares that name anew.
func Min[T cmp.Ordered](x, y T) T { return min(x, y) }

// Max is the builtin max, for a package that declares that name anew.
func Max[T cmp.Ordered](x, y T) T { return max(x, y) }
