// Thread layer: division by a number that is the same in every thread, as a product with its reciprocal.
#include "prelude.cuh"

namespace gg {

// The host computes the reciprocal of the value's magnitude, with plan.Reciprocal.
struct Divisor {
  u64 value, reciprocal;
  u32 shift;

  // These are for a positive value, and an x that is not negative.
  GG_INLINE i64 quotient(i64 x) const { return __umul64hi(reciprocal, 2 * u64(x)) >> shift; }
  GG_INLINE i64 remainder(i64 x) const { return x - quotient(x) * value; }

  // These are Go's, for any value but zero.
  GG_INLINE i64 signed_quotient(i64 x) const {
    // The mask stands for a test of shift == 0. With a branch there, the compiler would not see that two divisions are the same.
    const u64 magnitude = x < 0 ? -u64(x) : u64(x), divided = __umul64hi(reciprocal, magnitude) >> (shift - 1 & 63);
    const u64 whole = divided | (magnitude & i64(i32(shift - 1) >> 31));
    return (x ^ i64(value)) < 0 ? -whole : whole;
  }
  GG_INLINE i64 signed_remainder(i64 x) const { return u64(x) - u64(signed_quotient(x)) * value; }

  // narrow_quotient needs the value and x below narrow_limit.
  static constexpr u32 narrow_limit = 1u << 31;
  GG_INLINE u32 narrow_quotient(u32 x) const { return __umulhi(u32((reciprocal - 1) >> 32) + 1, 2 * x) >> shift; }

  // These need x below narrow_limit, and take any positive value.
  GG_INLINE i64 short_quotient(i64 x) const { return u64(__umulhi(u32((reciprocal - 1) >> 32) + 1, 2 * u32(x))) >> shift; }
  GG_INLINE i64 short_remainder(i64 x) const { return u32(x) - u32(short_quotient(x)) * u32(value); }

  GG_INLINE bool is_narrow() const { return value - 1 < narrow_limit - 1; }
};

GG_INLINE bool has_narrow_indices(u64 length) { return length != 0 && length <= Divisor::narrow_limit; }

// Coordinates takes a map's index apart. The skeleton sets the members to constants, in a copy of the functor.
struct Coordinates {
  // narrow says that every index and extent is below Divisor::narrow_limit, and that no array whose length the functor has is empty.
  bool narrow = false;
  // vectorised says that the index lies in the same line as vector, the index at which its vector starts.
  // All that depends only on the line is then computed once for each vector.
  bool vectorised = false;
  // The vector lies so many lines after the one at first, and at the same place. All that depends only on the place is computed once for both.
  i64 vector = 0, first = 0;
  u32 lines = 0;

  // index takes one that lies inside its array. In 32 bits, the arithmetic that leads to it takes a third of the instructions.
  GG_INLINE i64 index(i64 x) const { return narrow ? i64(u32(x)) : x; }
  // length lets the compiler see that an array is not empty.
  GG_INLINE i64 length(u64 n) const { return narrow ? i64(u32(n - 1)) + 1 : n; }

  // These take a number that was derived from the index by divisions alone.
  GG_INLINE i64 outer(i64 x, const Divisor& by) const { return narrow ? i64(by.narrow_quotient(x)) : by.quotient(x); }
  GG_INLINE i64 inner(i64 x, const Divisor& by) const { return narrow ? i64(u32(x) - by.narrow_quotient(x) * u32(by.value)) : by.remainder(x); }
  GG_INLINE i64 signed_outer(i64 x, const Divisor& by) const { return narrow ? outer(x, by) : by.signed_quotient(x); }
  GG_INLINE i64 signed_inner(i64 x, const Divisor& by) const { return narrow ? inner(x, by) : by.signed_remainder(x); }

  // These take the index itself.
  GG_INLINE i64 line(i64 k, const Divisor& by) const {
    const i64 line = outer(vectorised ? first : first + (k - vector), by);
    return narrow ? i64(u32(line) + lines) : line;
  }
  GG_INLINE i64 place(i64 k, const Divisor& by) const { return vectorised ? inner(first, by) + (k - vector) : inner(first + (k - vector), by); }
};

}  // namespace gg
