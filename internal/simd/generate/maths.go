package main

// The polynomials are least-squares fits at Chebyshev nodes, weighted by their effect on the result's relative error.

const (
	signBit, infinity, notANumber = 1 << 31, 0x7f800000, 0x7fc00000
	fractionBits, exponentBias    = 23, 127
	// ln2High has so few bits that its product with an exponent is exact.
	ln2High, ln2Low = 0.693359375, -2.12194440e-4
)

func (f *formula) neg(x value) value { return floatOf(f.xor(bitsOf(x), f.word(signBit))) }
func (f *formula) abs(x value) value { return floatOf(f.and(bitsOf(x), f.word(signBit-1))) }

// withSign takes a magnitude that is not negative.
func (f *formula) withSign(magnitude, x value) value {
	return floatOf(f.or(bitsOf(magnitude), f.and(bitsOf(x), f.word(signBit))))
}

// min is Go's. Of the two orders of the operands, one passes on a NaN, or a negative zero.
func (f *formula) min(x, y value) value {
	return floatOf(f.or(bitsOf(f.lesser(x, y)), bitsOf(f.lesser(y, x))))
}

func (f *formula) max(x, y value) value { return f.neg(f.min(f.neg(x), f.neg(y))) }

// exp writes x as n*ln(2) + r. It applies 2^n in two halves, since the result may overflow or be subnormal.
func (f *formula) exp(x value) value {
	// Adding this rounds to a whole number, and leaves that in the low bits.
	const rounder, rounderBits = 3 << 22, 0x4b400000
	x = f.greater(f.number(-104), f.lesser(f.number(89), x))
	shifted := f.add(f.mul(x, f.number(1.44269504)), f.number(rounder))
	n := f.sub(shifted, f.number(rounder))
	r := f.sub(f.sub(x, f.mul(n, f.number(ln2High))), f.mul(n, f.number(ln2Low)))
	rest := f.mul(f.mul(r, r), f.polynomial(r, 0.499999881, 0.166665182, 0.0416696519, 0.00836895127, 0.00137450406))
	exponents := f.subWords(bitsOf(shifted), f.word(rounderBits-2*exponentBias))
	half := f.shiftRight(exponents, 1)
	first, second := floatOf(f.shiftLeft(half, fractionBits)), floatOf(f.shiftLeft(f.subWords(exponents, half), fractionBits))
	// A product that underflows is slow, and a masked softmax has many.
	second = f.pick(f.less(x, f.number(-103.99)), f.number(0), second)
	return f.mul(f.mul(f.add(f.add(rest, r), f.number(1)), first), second)
}

// log writes x as 2^n * (1+m), where 1+m lies around 1. That logarithm is 2*atanh(s), with s = m/(2+m).
func (f *formula) log(x value) value {
	const rootOfHalf = 0x3f3504f3
	subnormal := f.less(x, f.number(0x1p-126))
	bits := f.subWords(bitsOf(f.pick(subnormal, f.mul(x, f.number(1<<fractionBits)), x)), f.word(rootOfHalf))
	n := f.sub(f.convert(f.shiftRight(bits, fractionBits)), f.pick(subnormal, f.number(fractionBits), f.number(0)))
	m := f.sub(floatOf(f.addWords(f.and(bits, f.word(1<<fractionBits-1)), f.word(rootOfHalf))), f.number(1))
	s, halfSquare := f.div(m, f.add(m, f.number(2))), f.mul(f.mul(m, m), f.number(0.5))
	z := f.mul(s, s)
	y := f.mul(s, f.add(halfSquare, f.mul(z, f.polynomial(z, 0.666667759, 0.399775863, 0.298706949))))
	y = f.add(f.add(f.sub(f.add(y, f.mul(n, f.number(ln2Low))), halfSquare), m), f.mul(n, f.number(ln2High)))
	y = f.pick(f.less(x, floatOf(f.word(infinity))), y, x)
	y = f.pick(f.less(x, f.number(0)), floatOf(f.word(notANumber)), y)
	return f.pick(f.equal(x, f.number(0)), floatOf(f.word(signBit|infinity)), y)
}

func (f *formula) tanh(x value) value {
	a := f.lesser(f.number(10), f.abs(x))
	z := f.mul(a, a)
	near := f.add(a, f.mul(f.mul(a, z), f.polynomial(z, -0.333332807, 0.133314192, -0.0537382923, 0.0206354298, -0.00570163503)))
	far := f.sub(f.number(1), f.div(f.number(2), f.add(f.exp(f.add(a, a)), f.number(1))))
	return f.withSign(f.pick(f.less(a, f.number(0.625)), near, far), x)
}

// erf fits the logarithm of erfc beyond 1.
func (f *formula) erf(x value) value {
	a, one := f.lesser(f.number(4), f.abs(x)), f.number(1)
	near := f.add(a, f.mul(a, f.polynomial(f.mul(a, a), 0.128379166, -0.376126289, 0.112836182, -0.0268551242, 0.0051907259, -0.000803065428, 7.91990169e-05)))
	far := f.sub(one, f.exp(f.polynomial(f.sub(a, one), -1.84960556, -2.63896489, -0.843137324, -0.0414313972, 0.0097807264, -0.00174921378, 0.000166393162)))
	return f.withSign(f.pick(f.less(a, one), near, far), x)
}

// erfc fits erfc(a) * exp(a*a) * (1+2a), which stays near 1. It splits a so that the larger part has an exact square.
func (f *formula) erfc(x value) value {
	a, one, two := f.lesser(f.number(10.1), f.abs(x)), f.number(1), f.number(2)
	excess := f.polynomial(f.div(f.sub(a, two), f.add(a, two)),
		0.276978374, -0.0927639902, -0.166030735, 0.164055586, -0.0542099886, -0.00806242973, 0.00864832569, 0.00132355443, -0.00124599121, -0.000412738998)
	high := floatOf(f.and(bitsOf(a), f.word(0xfffff000)))
	rest := f.mul(f.sub(high, a), f.add(high, a))
	y := f.div(f.add(excess, one), f.add(f.add(a, a), one))
	y = f.add(y, f.mul(f.mul(y, rest), f.polynomial(rest, 1, 1./2, 1./6, 1./24, 1./120)))
	y = f.mul(y, f.exp(f.neg(f.mul(high, high))))
	y = f.pick(f.less(x, f.number(0)), f.sub(two, y), y)
	return f.pick(f.equal(x, f.number(0)), one, y)
}
