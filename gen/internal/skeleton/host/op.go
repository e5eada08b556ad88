// Package host plans, at run time, the launches of each skeleton.
//
// Nothing imports it but tests: the generator copies the declarations that a package needs into
// that package's generated file. So it has no methods and no variables, and it avoids the builtins
// min and max, which the user's package may declare anew.
package host

import (
	"math/bits"

	"github.com/gpugen/gpugen/rt/abi"
)

// Op locates one operation's entry points and sizes in its kernel's tables.
type Op struct {
	Entry, Size int
	Facts       []int
}

// counters is how many 32-bit words Call.Counters gives.
const counters = 1024

// zeroWords returns the address of count 32-bit words that are zero. A launch must leave them so.
func zeroWords(c *abi.Call, count int) uint64 {
	if count <= counters {
		return c.Counters()
	}
	address := c.Scratch(4 * count)
	c.Zero(address, 4*count)
	return address
}

// longestRun is the most values that a thread may combine one after another, if the operator rounds.
const longestRun = 256

func lesser(a, b int) int {
	if b < a {
		return b
	}
	return a
}

func greater(a, b int) int {
	if a < b {
		return b
	}
	return a
}

func ceilDiv(a, b int) int {
	if a == 0 {
		return 0
	}
	return (a-1)/b + 1
}

// coveringShift is the least s for which 1<<s is at least n, which is positive.
func coveringShift(n int) int {
	return bits.Len(uint(n - 1))
}
