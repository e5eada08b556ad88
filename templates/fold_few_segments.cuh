// Device layer: the fold of each of few segments, in one launch.
//
// Every block reads all the offsets, so each can check them for itself, and none has to search. A
// warp folds a short segment whole. The blocks take equal stretches of the source, and each folds
// the long segments that start in its own. Only very long ones are cut at the ends of stretches, and
// the last block to finish its piece folds the pieces. Grouping depends on the offsets and the grid alone.
//
// With P::checks, the functor has prefetch, and check(k), which reports offset k and returns false if it is out of place.
// Barriers: one or two to read the offsets, and up to seven for each piece of a long segment.
#include "fold.cuh"
#include "fold_segments.cuh"

namespace gg {

template <int Threads, int V, int U, bool Serial, class P> struct FewSegments {
  typedef typename P::Value Value;
  static constexpr int warps = Threads / warp_size, tile = warp_size * V * U;

  const P& p;
  const int segments;

  GG_INLINE bool is_long(int s) const { return u64(p.offset(s + 1)) - u64(p.offset(s)) > 4 * tile; }

  // sees_long looks at the calling thread's share of the segments, with several loads in flight.
  GG_INLINE bool sees_long() const {
    constexpr int batch = 4;
    bool seen = false;
#pragma unroll 1
    for (int first = threadIdx.x; first < segments; first += batch * Threads) {
#pragma unroll
      for (int i = 0; i < batch; i++) seen |= is_long(lesser(first + i * Threads, segments - 1));
    }
    return seen;
  }

  GG_INLINE void fold_short() const {
#pragma unroll 1
    for (int s = blockIdx.x * warps + warp_id(); s < segments; s += gridDim.x * warps) {
      const i64 begin = p.offset(s), end = p.offset(s + 1);
      if (begin == end) {
        if (lane_id() == 0) p.store_empty(s);
      } else if (!is_long(s)) {
        const Value total = fold_range<V, U, Serial ? Tiles::serial : Tiles::ragged>(p, begin, end, tile);
        if (lane_id() == 0) p.store(s, total);
      }
    }
  }

  // fold_piece folds the elements from begin to end > begin. Thread 0 gets the result.
  GG_INLINE Value fold_piece(i64 begin, i64 end, Value* scratch) const {
    Value total{};
#pragma unroll 1
    for (i64 from = begin, to; from < end; from = to) {
      // A few elements go first if that lets many be read in vectors.
      to = from % V == 0 || end - from <= 2 * warps * tile ? end : lesser(from - from % warp_size + warp_size, end);
      const i64 share = (to - from + warps * tile - 1) / (warps * tile) * tile;
      const Value part = fold_part<V, U, Serial>(p, from, to - from, 0, 1, share, scratch);
      if (from == begin) total = part;
      else if (threadIdx.x == 0) total = p.combine(total, part);
      __syncthreads();
    }
    return total;
  }

  GG_INLINE void fold_long(Value* partials, u32* counters) const {
    __shared__ Value scratch[warps];
    const i64 origin = p.offset(0) - p.offset(0) % tile;
    const u64 rounds = (p.offset(segments) - origin + warps * tile - 1) / (warps * tile);
    const u64 span = (rounds + gridDim.x - 1) / gridDim.x * (warps * tile);
    const i64 from = origin + blockIdx.x * span, to = from + span;
    const int first = warp_search(0, segments, [&](i64 s) { return p.offset(s + 1) > from; });
#pragma unroll 1
    for (int base = first; base < segments && p.offset(base) < to; base += warp_size) {
      const int own = base + lane_id();
#pragma unroll 1
      for (u32 longs = __ballot_sync(all_lanes, own < segments && p.offset(own) < to && is_long(own)); longs != 0; longs &= longs - 1) {
        const int s = base + __ffs(longs) - 1;
        const i64 begin = p.offset(s), end = p.offset(s + 1);
        const bool whole = end - begin <= 4 * warps * tile;
        if (whole && begin < from) continue;
        Value total = fold_piece(greater(begin, from), whole ? end : lesser(end, to), scratch);
        if (!whole && (begin < from || end > to)) {
          // Only one segment leaves each block, so its first block names it as well as its index does.
          const u32 head = u64(begin - origin) / span, pieces = u64(end - 1 - origin) / span - head + 1;
          if (threadIdx.x == 0) partials[blockIdx.x + s] = total;
          if (!arrives_last(counters + (u32(segments) <= gridDim.x ? s : head), pieces)) continue;
          total = fold_partials<Threads>(p, partials + head + s, pieces, scratch);
          __syncthreads();
        }
        if (threadIdx.x == 0) p.store(s, total);
      }
    }
  }
};

// If the source is longer than a block's tile, fold_few_segments needs a Value for each block and each
// segment at partials_address, and a zero u32 for each of whichever are fewer at counters_address.
// Unless stretch is 0, a block prefetches the start of its own during the checks, as if the segments covered all n elements.
template <int Threads, int V, int U, bool Serial, class P>
GG_INLINE void fold_few_segments(const P& p, int segments, u64 partials_address, u64 counters_address, i64 n, i64 stretch) {
  const FewSegments<Threads, V, U, Serial, P> few = {p, segments};
  if constexpr (P::checks) {
    const i64 first = blockIdx.x * stretch;
    if (threadIdx.x == 0 && stretch > 0 && first < n) p.prefetch(first, int(lesser<i64>(2 * Threads * V * U, n - first)));
  }
  // This comes before the checks, since it leaves the offsets in the cache.
  const bool sees_long = few.sees_long();
  if constexpr (P::checks) {
    bool sound = true;
#pragma unroll 1
    for (int k = threadIdx.x; k <= segments; k += Threads) sound &= p.check(k);
    if (__syncthreads_or(!sound)) return;
  }
  if (__syncthreads_or(sees_long)) few.fold_long((typename P::Value*)partials_address, (u32*)counters_address);
  few.fold_short();
}

}  // namespace gg
