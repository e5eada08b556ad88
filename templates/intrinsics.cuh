// Thread layer: the functions of math, rt/f32, rt/abi/halfbits and math/bits, under their Go names.
// The argument's type stands for the width in a name such as OnesCount16.
#include "golang.cuh"

namespace gg {
namespace intrinsic {

template <class A, class B = A> struct Results { A first; B second; };

#define GG_ALIAS(Name, name)                                                   \
  template <class... F> GG_INLINE f32 Name(f32 x, F... y) { return name##f(x, y...); } \
  template <class... F> GG_INLINE f64 Name(f64 x, F... y) { return name(x, y...); }
GG_ALIAS(Abs, fabs) GG_ALIAS(Copysign, copysign) GG_ALIAS(FMA, fma)
GG_ALIAS(Ceil, ceil) GG_ALIAS(Floor, floor) GG_ALIAS(Trunc, trunc) GG_ALIAS(Round, round) GG_ALIAS(RoundToEven, rint)
GG_ALIAS(Mod, fmod) GG_ALIAS(Remainder, remainder)
GG_ALIAS(Sqrt, sqrt) GG_ALIAS(Cbrt, cbrt) GG_ALIAS(Hypot, hypot) GG_ALIAS(Pow, pow)
GG_ALIAS(Exp, exp) GG_ALIAS(Exp2, exp2) GG_ALIAS(Expm1, expm1)
GG_ALIAS(Log, log) GG_ALIAS(Log2, log2) GG_ALIAS(Log10, log10) GG_ALIAS(Log1p, log1p)
GG_ALIAS(Sin, sin) GG_ALIAS(Cos, cos) GG_ALIAS(Tan, tan)
GG_ALIAS(Asin, asin) GG_ALIAS(Acos, acos) GG_ALIAS(Atan, atan) GG_ALIAS(Atan2, atan2)
GG_ALIAS(Sinh, sinh) GG_ALIAS(Cosh, cosh) GG_ALIAS(Tanh, tanh)
GG_ALIAS(Asinh, asinh) GG_ALIAS(Acosh, acosh) GG_ALIAS(Atanh, atanh)
GG_ALIAS(Erf, erf) GG_ALIAS(Erfc, erfc) GG_ALIAS(Erfinv, erfinv) GG_ALIAS(Erfcinv, erfcinv) GG_ALIAS(Gamma, tgamma)
GG_ALIAS(J0, j0) GG_ALIAS(Y0, y0) GG_ALIAS(Y1, y1)
#undef GG_ALIAS

GG_INLINE f64 J1(f64 x) { return x == 0 || fabs(x) > 0x1.fffffffffffffp1023 ? 0 : j1(x); }  // Go's zeros have no sign.
GG_INLINE f32 Rsqrt(f32 x) { return rsqrtf(x); }
GG_INLINE f32 RsqrtOfNormal(f32 x) { return rsqrt_flushing(x); }

template <class F> GG_INLINE Results<F> Sincos(F x) {
  Results<F> r;
  if constexpr (sizeof(F) == 4) sincosf(x, &r.first, &r.second);
  else sincos(x, &r.first, &r.second);
  return r;
}

GG_INLINE u32 Float32bits(f32 x) { return bit_cast<u32>(x); }
GG_INLINE u64 Float64bits(f64 x) { return bit_cast<u64>(x); }
GG_INLINE f32 Float32frombits(u32 x) { return bit_cast<f32>(x); }
GG_INLINE f64 Float64frombits(u64 x) { return bit_cast<f64>(x); }

GG_INLINE f32 WidenF16(u16 h) { return from_f16(h); }
GG_INLINE u16 NarrowF16(f32 x) { return to_f16(x); }
GG_INLINE f32 WidenBF16(u16 h) { return bit_cast<f32>(u32(h) << 16); }
GG_INLINE u16 NarrowBF16(f32 x) {
#ifdef GG_BF16
  return to_bf16(x);
#else
  const u32 bits = bit_cast<u32>(x);
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}

GG_INLINE f32 Inf(i64 sign) { return bit_cast<f32>(sign >= 0 ? 0x7f800000u : 0xff800000u); }
template <class F> GG_INLINE bool IsInf(F x, i64 sign) { return (sign >= 0 && x == Inf(1)) || (sign <= 0 && x == Inf(-1)); }
template <class F> GG_INLINE bool IsNaN(F x) { return x != x; }
template <class F> GG_INLINE bool Signbit(F x) { return bit_cast<Word<F>>(x) >> (8 * sizeof(F) - 1); }

// Unlike the builtins, these two let an infinity beat a NaN.
GG_INLINE f64 Max(f64 x, f64 y) { return IsInf(x, 1) || IsInf(y, 1) ? Inf(1) : float_max(x, y); }
GG_INLINE f64 Min(f64 x, f64 y) { return IsInf(x, -1) || IsInf(y, -1) ? Inf(-1) : float_min(x, y); }
GG_INLINE f64 Dim(f64 x, f64 y) { return x - y <= 0 ? 0 : x - y; }

template <class F> GG_INLINE Results<F, i64> Frexp(F x) {
  int exponent = 0;
  const F fraction = isfinite(x) ? frexp(x, &exponent) : x;
  return {fraction, exponent};
}

template <class F> GG_INLINE F Ldexp(F x, i64 exponent) {
  constexpr i64 beyond_range = 1 << 12;
  return ldexp(x, int(greater(-beyond_range, lesser(exponent, beyond_range))));
}

template <class F> GG_INLINE Results<F> Modf(F x) { return {Trunc(x), Copysign(x - Trunc(x), x)}; }
template <class F> GG_INLINE F Nextafter(F x, F y) { return x == y ? x : nextafter(x, y); }

template <class T> GG_INLINE Results<T> Add(T x, T y, T carry) {
  const T sum = x + y + carry;
  return {sum, ((x & y) | ((x | y) & ~sum)) >> (8 * sizeof(T) - 1)};
}

template <class T> GG_INLINE Results<T> Sub(T x, T y, T borrow) {
  const T difference = x - y - borrow;
  return {difference, ((~x & y) | (~(x ^ y) & difference)) >> (8 * sizeof(T) - 1)};
}

GG_INLINE Results<u32> Mul(u32 x, u32 y) { return {__umulhi(x, y), x * y}; }
GG_INLINE Results<u64> Mul(u64 x, u64 y) { return {__umul64hi(x, y), x * y}; }

template <class T> GG_INLINE i64 Len(T x) { return sizeof(T) == 8 ? 64 - __clzll(x) : 32 - __clz(x); }
template <class T> GG_INLINE i64 LeadingZeros(T x) { return 8 * sizeof(T) - Len(x); }
template <class T> GG_INLINE i64 OnesCount(T x) { return sizeof(T) == 8 ? __popcll(x) : __popc(x); }
template <class T> GG_INLINE i64 TrailingZeros(T x) { return OnesCount(T(~x & (x - 1))); }
template <class T> GG_INLINE T Reverse(T x) { return __brevll(x) >> (64 - 8 * sizeof(T)); }

template <class T> GG_INLINE T RotateLeft(T x, i64 count) {
  constexpr u32 last = 8 * sizeof(T) - 1;
  return Word<T>(x) << (u32(count) & last) | x >> (-u32(count) & last);
}

template <class T> GG_INLINE T ReverseBytes(T x) {
  const u64 high = __byte_perm(u32(x), 0, 0x0123), low = __byte_perm(u64(x) >> 32, 0, 0x0123);
  return (high << 32 | low) >> (64 - 8 * sizeof(T));
}

}  // namespace intrinsic
}  // namespace gg
