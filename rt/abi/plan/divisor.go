package plan

import "math/bits"

// ReciprocalShift returns the least l for which 2^l reaches d, or 0 if d is not positive.
func ReciprocalShift(d int) uint64 { return uint64(coveringShift(max(d, 1))) }

// Reciprocal returns 2^(63+l)/d + 1, the multiplier with which gg::Divisor divides by a positive d.
func Reciprocal(d int) uint64 {
	if d <= 1 {
		return 1<<63 + 1
	}
	quotient, _ := bits.Div64(1<<(ReciprocalShift(d)-1), 0, uint64(d))
	return quotient + 1
}
