// Thread layer: the order of keys. A key is some fields of an element, compared
// in turn as cmp.Compare does: false first, all NaNs first and equal, -0 equal to +0.
#include "prelude.cuh"

namespace gg {

template <bool Wide> struct OrdinalWord { typedef u32 Type; };
template <> struct OrdinalWord<true> { typedef u64 Type; };

// KeyField maps a field to its ordinal: an unsigned integer, no wider, in the same order.
// No byte of any ordinal exceeds that byte of last()'s.
template <class S> struct KeyField {
  typedef typename OrdinalWord<sizeof(S) == 8>::Type Word;
  static constexpr Word top = Word(1) << (8 * sizeof(S) - 1), all = top | (top - 1);
  static constexpr Word flip = S(-1) < S(1) ? top : 0;

  static GG_INLINE Word ordinal(S x) { return (Word(x) & all) ^ flip; }
  static GG_INLINE S last() { return S(all ^ flip); }
  static GG_INLINE bool less(S x, S y) { return x < y; }
};

template <class S, class Word, int MantissaBits> struct FloatKeyField {
  static constexpr Word top = Word(1) << (8 * sizeof(S) - 1), mantissa = (Word(1) << MantissaBits) - 1;
  static constexpr Word infinity = top - 1 - mantissa;

  static GG_INLINE Word ordinal(S x) {
    const Word raw = bit_cast<Word>(x), magnitude = raw & ~top;
    if (magnitude > infinity) return 0;
    return top + mantissa + (raw & top ? -magnitude : magnitude);
  }
  static GG_INLINE S last() { return bit_cast<S>(Word(infinity)); }
  static GG_INLINE bool less(S x, S y) { return !(x >= y) & (y == y); }
};

template <> struct KeyField<f32> : FloatKeyField<f32, u32, 23> {};
template <> struct KeyField<f64> : FloatKeyField<f64, u64, 52> {};

// Ordinal is the ordinals of a key's fields, laid end to end. Word 0 is the least significant.
template <int Words> struct Ordinal {
  u32 word[Words];

  // pick returns word i, and keeps the words in registers.
  GG_INLINE u32 pick(int i) const {
    u32 picked = word[0];
#pragma unroll
    for (int w = 1; w < Words; w++) picked = i == w ? word[w] : picked;
    return picked;
  }

  template <class S> GG_INLINE void insert(int byte, S field) {
    const u64 bits = KeyField<S>::ordinal(field);
    const int shift = byte % 4 * 8;
    word[byte / 4] |= u32(bits << shift);
#pragma unroll
    for (int w = 1; w < 3; w++) {
      if (32 * w < shift + 8 * int(sizeof(S))) word[byte / 4 + w] |= u32(bits >> (32 * w - shift));
    }
  }

  GG_INLINE bool operator<(const Ordinal& other) const {
    bool less = word[0] < other.word[0];
#pragma unroll
    for (int w = 1; w < Words; w++) less = word[w] == other.word[w] ? less : word[w] < other.word[w];
    return less;
  }

  GG_INLINE bool operator==(const Ordinal& other) const {
    u32 differing = 0;
#pragma unroll
    for (int w = 0; w < Words; w++) differing |= word[w] ^ other.word[w];
    return differing == 0;
  }
};

// Key is the key of a T that consists of Fields, the most significant first.
template <class T, auto... Fields> struct Key {
  static constexpr int bytes = (0 + ... + int(sizeof(T().*Fields))), words = (bytes + 3) / 4;
  typedef Ordinal<words> Bits;

  static GG_INLINE Bits bits(const T& x) {
    Bits ordinal = {};
    int byte = bytes;
    (ordinal.insert(byte -= sizeof(x.*Fields), x.*Fields), ...);
    return ordinal;
  }

  static GG_INLINE bool less(const T& x, const T& y) {
    bool before = false, after = false;
    (compare(x.*Fields, y.*Fields, before, after), ...);
    return before;
  }

  // last returns an element that no other follows.
  static GG_INLINE T last() {
    T x = {};
    (make_last(x.*Fields), ...);
    return x;
  }

 private:
  template <class S> static GG_INLINE void compare(S x, S y, bool& before, bool& after) {
    before |= !after & KeyField<S>::less(x, y);
    after |= KeyField<S>::less(y, x);
  }

  template <class S> static GG_INLINE void make_last(S& field) { field = KeyField<S>::last(); }
};

}  // namespace gg
