// Thread layer: the operators whose meaning in Go differs from C++.
#include "ptx.cuh"

namespace gg {

// Word is the unsigned type in which a T wraps without being promoted to a signed one.
template <class T, bool Wide = sizeof(T) == 8> struct WordOf { typedef u32 Type; };
template <class T> struct WordOf<T, true> { typedef u64 Type; };
template <class T> using Word = typename WordOf<T>::Type;

// wrap16 cuts the result of arithmetic to 16 bits. Left alone, the compiler may negate in 16 bits,
// and the assembler then takes -(-32768) for 32768.
template <class T> GG_INLINE T wrap16(u32 x) { return T(opaque(x)); }

// wrap8 hides where a converted byte came from. If NVRTC sees that it is part of a 64-bit number made
// of two words, it adds to the byte in 16 bits and does not extend the sum's sign.
GG_INLINE i8 wrap8(u32 x) { return i8(opaque(x)); }

template <class T> GG_INLINE T shift_left(T x, u64 count) { return count < 8 * sizeof(T) ? T(Word<T>(x) << count) : T(0); }

template <class T> GG_INLINE T shift_right(T x, u64 count) {
  if constexpr (T(-1) < T(0)) return x >> lesser<u64>(count, 8 * sizeof(T) - 1);
  else return count < 8 * sizeof(T) ? T(x >> count) : T(0);
}

// The least signed integer divided by -1 wraps.
template <class T> GG_INLINE T signed_quotient(T x, T y) {
  const Word<T> quotient = y == -1 ? -Word<T>(x) : Word<T>(x / y);
  return sizeof(T) == 2 ? wrap16<T>(quotient) : T(quotient);
}
template <class T> GG_INLINE T signed_remainder(T x, T y) { return y == -1 ? T(0) : T(x % y); }

// Equal floats differ at most in the sign of a zero, which their bits settle.
template <class F> GG_INLINE F float_min(F x, F y) {
  return x < y ? x : y < x ? y : x == y ? bit_cast<F>(bit_cast<Word<F>>(x) | bit_cast<Word<F>>(y)) : x + y;
}

template <class F> GG_INLINE F float_max(F x, F y) {
  return x > y ? x : y > x ? y : x == y ? bit_cast<F>(bit_cast<Word<F>>(x) & bit_cast<Word<F>>(y)) : x + y;
}

#ifdef GG_NAN_MIN_MAX
GG_INLINE f32 float_min(f32 x, f32 y) { return min_nan(x, y); }
GG_INLINE f32 float_max(f32 x, f32 y) { return max_nan(x, y); }
#endif

// quotient_of_zeros is x / y for an x that is often zero, which would send the division down its slow path.
GG_INLINE f32 quotient_of_zeros(f32 x, f32 y) {
  const bool zero = x == 0 && fabsf(y) >= 0x1p-126f;
  return (zero ? x : 1.0f) * ((zero ? 1.0f : x) / y);
}

// exact_product never fuses with an add.
GG_INLINE f32 exact_product(f32 x, f32 y) { return __fmul_rn(x, y); }
GG_INLINE f64 exact_product(f64 x, f64 y) { return __dmul_rn(x, y); }

}  // namespace gg
