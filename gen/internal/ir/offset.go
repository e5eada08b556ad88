package ir

import "iter"

// A Base is what is left of an I64 without its constant term. Values with equal bases differ by a constant.
type Base string

// SplitOffset takes the I64 v apart into a base and a constant, whose sum is v modulo 2^64.
func (b *Builder) SplitOffset(v *Value) (base Base, offset int64) {
	f := b.form(v)
	return Base(linear{terms: f.terms}.key()), f.constant
}

// Terms yields the values that the base of v sums, each with its factor.
func (b *Builder) Terms(v *Value) iter.Seq2[*Value, int64] {
	return func(yield func(*Value, int64) bool) {
		for _, t := range b.form(v).terms {
			if !yield(t.atom, t.factor) {
				return
			}
		}
	}
}
