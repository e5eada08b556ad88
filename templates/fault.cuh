// Thread layer: the record of a call's first fault.
//
// The record is nine words. The first is zero until a thread claims it with its launch's ordinal in
// the upper half, and the fault's site, counted from 1, in the lower. The rest are the fault's values.
#include "ptx.cuh"

namespace gg {

struct Faults {
  u64 record, ordinal;

  // earlier reports whether a launch before this one faulted. Faults of this launch do not count,
  // so all its threads agree, and the nearest cache may answer. Ordinals start at 1, and the first launch need not wait for memory.
  GG_INLINE bool earlier() const {
    if (ordinal <= 1) return false;
    const u64 claim = *global<u64>(record);
    return claim != 0 && claim >> 32 < ordinal;
  }

  template <class... Values> GG_INLINE void report(u32 site, Values... values) const {
    u64* word = global<u64>(record);
    if (atomicCAS(word, 0ull, ordinal << 32 | (site + 1)) == 0) ((*++word = values), ...);
  }
};

}  // namespace gg
