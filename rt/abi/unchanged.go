package abi

import "math/bits"

// The names in this file let generated code assert, at compile time, what it was generated from.
// They appear only under unsafe.Sizeof, so nothing evaluates them.

// Checks lists expressions that must compile.
type Checks []any

// An Assert compiles only if its condition holds, since constant keys must differ: Assert{false: 0, rate == 2: 0}.
type Assert map[bool]int

// Narrow says that int has 32 bits. Sizes then differ, but only the user's own function runs.
const Narrow = bits.UintSize == 32

// Pointer gives a *T, which converts only to a pointer to the same underlying type.
func Pointer[T any]() *T { return nil }

// TypeOf is [Pointer] for the type of a value.
func TypeOf[T any](T) *T { return nil }
