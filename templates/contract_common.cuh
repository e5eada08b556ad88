// Device layer: a contraction whose results all have one operand, as in an N-body step. A block takes a result for
// each lane. Each warp folds a stretch of the depth for all of them, staged in dynamic shared memory one slab
// ahead, and the first warp combines the warps' totals in order. Two barriers.
#include "contract_functor.cuh"
#include "pace.cuh"
#include "ptx.cuh"

namespace gg {

// fold_common folds the terms from k to end > k for column j. All lanes call it.
template <int Unroll, class P> GG_INLINE typename P::Value fold_common(const P& p, u32 b, u32 j, u32 k, u32 end) {
  typedef Adjacent<Terms<typename P::Left, P::terms>, 1> Staged;
  constexpr u32 run_length = greater(256 / P::terms, warp_size) / warp_size * warp_size;
  const u32 lane = threadIdx.x % warp_size;
  Staged* const slab = (Staged*)dynamic_shared() + threadIdx.x / warp_size * warp_size;
  const typename P::Fixed fixed = p.fixed(b, 0, j);
  typename P::Value total[1] = {p.seed(b, 0, j)};
  const auto step = [&](u32 at) {
    const Staged staged = slab[at];
#pragma unroll
    for (int term = 0; term < P::terms; term++) total[0] = p.step(total[0], fixed, staged.at[0].at[term], {});
  };

  auto in = p.fetch(LeftSide{}, b, 0, lesser(k + lane, end - 1));
  Cascade<typename P::Value> cascades[1];
  Pace<P> pace;
#pragma unroll 1
  for (u32 run = 0;; run++) {
    const u32 start = k, stop = lesser(k + run_length, end);
#pragma unroll 1
    for (; k < stop; k += warp_size) {
      slab[lane] = {p.operand(LeftSide{}, b, 0, lesser(k + lane, end - 1), in)};
      __syncwarp();
      in = p.fetch(LeftSide{}, b, 0, lesser(k + warp_size + lane, end - 1));
      const bool lifts = P::lifts && k == start && (P::rounds || run == 0);
      if (lifts || end - k < warp_size) {
        if constexpr (P::lifts) {
          if (lifts) total[0] = p.lift(fixed, slab[0].at[0].at[0], {});
        }
#pragma unroll 1
        for (u32 at = lifts; at < lesser<u32>(end - k, warp_size); at++) step(at);
      } else {
#pragma unroll Unroll
        for (int at = 0; at < warp_size; at++) step(at);
      }
      __syncwarp();
    }
    if constexpr (P::rounds) enter_each(p, cascades, run, total, k >= end);
    if (k >= end || pace.warp_gives_up(p)) return total[0];
    if constexpr (P::rounds) total[0] = p.seed(b, 0, j);
  }
}

template <int Unroll, class P>
GG_INLINE void contract_common(const P& p, u64 batch, u64 cols, u64 depth, u64 parts, u64 stretch, u64 partials) {
  typedef typename P::Value Value;
  const u32 warps = blockDim.x / warp_size, tiles = u32(cols - 1) / warp_size + 1, matrix = blockIdx.x / tiles;
  const ContractShape shape{u32(batch), 1, u32(cols), u32(depth), u32(parts), u32(stretch) * warps, partials};
  const u32 part = matrix / shape.batch, b = matrix % shape.batch, j = blockIdx.x % tiles * warp_size + threadIdx.x % warp_size;
  const u32 first = part * shape.part_depth, k = first + threadIdx.x / warp_size * u32(stretch);
  Value total{};
  if (k < shape.depth) total = fold_common<Unroll>(p, b, lesser(j, shape.cols - 1), k, lesser(k + u32(stretch), shape.depth));

  Value* const totals = (Value*)dynamic_shared();
  __syncthreads();
  totals[threadIdx.x] = total;
  __syncthreads();
  if (threadIdx.x >= warp_size || j >= shape.cols) return;
#pragma unroll 4
  for (u32 warp = 1; warp < warps && first + warp * u32(stretch) < shape.depth; warp++) {
    total = p.combine(total, totals[warp * warp_size + threadIdx.x]);
  }
  contract_deliver(p, shape, part, b, 0, j, [&](u32) { return total; });
}

}  // namespace gg
