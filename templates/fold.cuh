// Device layer: the fold of each row of a source. A whole-array fold is one row.
//
// fold_blocks gives a long row one block or several, and fold_subwarps gives a short one a thread,
// part of a warp or a warp. Both take one launch. Grouping depends on the position in the row and
// on the launch's words alone, so equal rows give equal bits, on every run and at any alignment.
//
// If the operator rounds, the planner keeps each lane's sequence short.
//
// Only fold_blocks has barriers: one for a block's total, and with several blocks a row, one to
// learn which block came last and one more in that block.
#include "arrival.cuh"
#include "fold_tile.cuh"

namespace gg {

// in_row returns the functor for one row of n elements. Its source then need not divide to find the row, or the place in it.
template <class P> GG_INLINE P in_row(P p, i64 row, i64 n) {
  p.own_row = row, p.row_start = row * n;
  return p;
}

// fold_partials folds count > 0 values in memory with a whole block. Thread 0 gets the result.
template <int Threads, class P>
GG_INLINE typename P::Value fold_partials(const P& p, const typename P::Value* partials, u32 count,
                                          typename P::Value* scratch) {
  const u32 share = (count + Threads - 1) / Threads;
  const u32 from = threadIdx.x * share, to = lesser(from + share, count);
  typename P::Value total{};
  if (from < to) total = partials[from];
#pragma unroll(sizeof(total) <= 16 ? 4 : 1)
  for (u32 i = from + 1; i < to; i++) total = p.combine(total, partials[i]);
  return block_fold(total, (count + share - 1) / share, Combiner<P>{p}, scratch);
}

// fold_grid takes the total of one of so many blocks from thread 0. It reports whether the calling thread
// now has the total of all, in order. With several blocks, partials has room for each, and the counter is zero.
template <int Threads, class P>
GG_INLINE bool fold_grid(const P& p, typename P::Value& total, u32 block, u32 blocks, typename P::Value* partials, u32* counter,
                         typename P::Value* scratch) {
#ifdef GG_SEATED
  if (blocks > 1 && can_post<typename P::Value>(blocks)) {
    if (!post_total<Threads>(total, block)) return false;
    total = fold_partials<Threads>(p, (const typename P::Value*)posted_totals, blocks, scratch);
    return threadIdx.x == 0;
  }
#endif
  if (blocks > 1) {
    if (threadIdx.x == 0) partials[block] = total;
    if (!arrives_last(counter, blocks)) return false;
    total = fold_partials<Threads>(p, partials, blocks, scratch);
  }
  return threadIdx.x == 0;
}

// fold_part folds one block's part of the n elements from first. Thread 0 gets the result.
//
// Where order is free, all the warps of all the parts take tiles in turn. They then read one stream
// rather than many, which memory serves faster. Otherwise each warp takes a stretch of share elements.
template <int V, int U, bool Serial, class P>
GG_INLINE typename P::Value fold_part(const P& p, i64 first, i64 n, u32 part, u32 parts, i64 share, typename P::Value* scratch) {
  const int warps = blockDim.x / warp_size, tile = warp_size * V * U;
  constexpr Tiles kind = Serial ? Tiles::serial : Tiles::ragged;
  const i64 apart = P::commutes ? tile : share, start = part * apart * warps;
  const i64 from = start + warp_id() * apart, to = P::commutes ? n : lesser(from + share, n);
  typename P::Value total{};
  if (from < to) total = fold_range<V, U, kind>(p, first + from, first + to, P::commutes ? i64(parts) * (warps * tile) : tile);
  const int live = __popc(__ballot_sync(all_lanes, lane_id() < warps && start + lane_id() * apart < n));
  return fold_warp_totals(total, live, Combiner<P>{p}, scratch);
}

// fold_blocks runs parts blocks for each row of n elements, none of them idle. share is a multiple
// of the tile. With parts > 1 it needs a Value for each block at partials_address, and a zero u32
// for each row at counters_address. Otherwise a block may have fewer warps than Threads allows.
template <int Threads, int V, int U, bool Serial, class P>
GG_INLINE void fold_blocks(const P& p, i64 n, u32 parts, i64 share, u64 partials_address, u64 counters_address) {
  typedef typename P::Value Value;
  constexpr int warps = Threads / warp_size;
  GG_SHARED(Value, scratch, warps);

  const u32 row = blockIdx.x / parts;
  if (n == 0) {
    if (threadIdx.x == 0) p.store_empty(row);
    return;
  }
  const u32 part = blockIdx.x - row * parts;
  Value total = fold_part<V, U, Serial>(in_row(p, row, n), row * n, n, part, parts, share, scratch);
  if (fold_grid<Threads>(p, total, part, parts, (Value*)partials_address + row * parts, (u32*)counters_address + row, scratch)) p.store(row, total);
}

// RowTotals holds one value for each of the U rows that a sub-warp works on at once.
template <int U, class P> struct RowTotals {
  typename P::Value of[U];

  GG_INLINE RowTotals then(const P& p, const RowTotals& right) const {
    RowTotals both;
#pragma unroll
    for (int u = 0; u < U; u++) both.of[u] = p.combine(of[u], right.of[u]);
    return both;
  }

  // add_runs is fold_run on the run at k + starts[u] of each row, with all the loads in flight. row(u) is its functor.
  template <int V, class Row>
  GG_INLINE void add_runs(Row row, i64 k, const u32 (&starts)[U], int count, bool vectorised, bool fresh) {
    typename P::In in[U][V];
    if (V > 1 && vectorised) {
#pragma unroll
      for (int u = 0; u < U; u++) fetch_run<V>(row(u), k + starts[u], V, true, in[u]);
    } else {
#pragma unroll
      for (int u = 0; u < U; u++) fetch_run<V>(row(u), k + starts[u], count, false, in[u]);
    }
#pragma unroll
    for (int i = 0; i < V; i++) {
      if (i > 0 && i >= count) break;
#pragma unroll
      for (int u = 0; u < U; u++) fold_run<1>(row(u), k + starts[u] + i, 1, &in[u][i], i == 0 && fresh, of[u]);
    }
  }
};

// fold_subwarps gives each row of n elements a sub-warp of 2^subwarp_bits lanes. A sub-warp works on U rows at
// once, so that even the shortest rows keep many loads in flight. Its lanes take runs of V elements
// in turn, or with Serial each takes one stretch of the row.
template <int V, int U, bool Serial, class P>
GG_INLINE void fold_subwarps(const P& p, i64 rows, u32 n, int subwarp_bits) {
  typedef RowTotals<U, P> Totals;
  const auto combine = [&](const Totals& left, const Totals& right) { return left.then(p, right); };
  const u32 size = 1 << subwarp_bits, subwarps = warp_size >> subwarp_bits;
  const u32 subwarp = lane_id() >> subwarp_bits, member = lane_id() & (size - 1);
  const i64 first_row = ((i64)blockIdx.x * (blockDim.x / warp_size) + warp_id()) * (subwarps * U);
  if (first_row >= rows) return;

  // Sub-warps past the last row fold it again and store nothing, which is cheaper than guarding them.
  const u32 last_row = (u32)lesser<i64>(rows - first_row, warp_size * U) - 1;
  u32 starts[U];
#pragma unroll
  for (int u = 0; u < U; u++) starts[u] = lesser(subwarp + u * subwarps, last_row) * n;
  const auto own_row = [&](int u) { return in_row(p, first_row + lesser(subwarp + u * subwarps, last_row), n); };

  const u32 runs = (n + V - 1) / V, iterations = (runs + size - 1) >> subwarp_bits;
  const bool vectorised = p.contiguous() && n % V == 0;
  Totals totals{};
#pragma unroll 1
  for (u32 iteration = 0; iteration < iterations; iteration++) {
    const u32 j = (Serial ? member * iterations + iteration : iteration * size + member) * V;
    const i64 k = first_row * n + j;
    if constexpr (Serial || P::commutes) {
      if (j < n) totals.template add_runs<V>(own_row, k, starts, n - j, vectorised, iteration == 0);
    } else {
      Totals parts{};
      if (j < n) parts.template add_runs<V>(own_row, k, starts, n - j, vectorised, true);
      parts = subwarp_fold(parts, size, runs - iteration * size, combine);
      if (iteration == 0) totals = parts;
      else if (member == 0) totals = combine(totals, parts);
    }
  }
  if constexpr (Serial || P::commutes) {
    totals = subwarp_fold(totals, size, Serial && n > 0 ? (runs + iterations - 1) / iterations : runs, combine);
  }

#pragma unroll
  for (int u = 0; u < U; u++) {
    const u32 row = subwarp + u * subwarps;
    if (member != 0 || row > last_row) break;
    if (n == 0) p.store_empty(first_row + row);
    else p.store(first_row + row, totals.of[u]);
  }
}

}  // namespace gg
