// Device layer: windows that slide along lines. A block stages a stretch of its lines in dynamic shared memory, with the
// weights of a slab of the window. A thread slides over Items neighbouring results, so that each element that it reads
// serves them all. Two barriers for each slab.
//
// The functor has signal(b, line, pass, position) and weight(b, pass, k), and the rest of a contraction's methods.
#include "contract_functor.cuh"
#include "pace.cuh"
#include "ptx.cuh"

namespace gg {

// correlate_tiles gives each block Lines lines, and Groups*Items results of each. Neighbouring threads take
// neighbouring lines if there are several. If not, Items is odd, which keeps them in different banks.
template <int Lines, int Groups, int Items, int Slab, class P>
GG_INLINE void correlate_tiles(const P& p, u64 lines, u64 length, u64 passes, u64 width) {
  typedef typename P::Value Value;
  typedef typename P::Left Left;
  typedef typename P::Right Right;
  constexpr u32 stretch = Groups * Items, threads = Lines * Groups;
  const u32 stretches = u32(length - 1) / stretch + 1, bands = u32(lines - 1) / Lines + 1;
  // Blocks that run together read neighbouring memory.
  const u32 tile = blockIdx.x % (stretches * bands), b = blockIdx.x / (stretches * bands);
  const u32 band = Lines > 1 ? tile % bands : tile / stretches, first = (Lines > 1 ? tile / bands : tile % stretches) * stretch;
  const u32 lane = threadIdx.x % Lines, group = threadIdx.x / Lines, line = lesser<u32>(band * Lines + lane, lines - 1);
  const u32 results = lesser<u32>(length - first, stretch);
  auto* const signal = (Adjacent<Left, 1>*)dynamic_shared();
  auto* const weights = (Adjacent<Right, 1>*)(dynamic_shared() + ((stretch + Slab - 1) * Lines * sizeof(Left) + 15) / 16 * 16);

  // Results past the end of the line are not stored. They step on its last element, so a step must be safe for any operands.
  const u32 own = group * Items;
  Value totals[Items];
  typename P::Fixed fixed[Items];
  const auto place = [&](int r) { return first + lesser(own + r, results - 1); };
#pragma unroll
  for (int r = 0; r < Items; r++) fixed[r] = p.fixed(b, line, place(r)), totals[r] = p.seed(b, line, place(r));

  Cascade<Value> cascades[Items];
  Pace<P> pace;
#pragma unroll 1
  for (u32 pass = 0, k = 0, run = 0, terms = 0;;) {
    const u32 count = lesser<u32>(width - k, Slab);
#pragma unroll 4
    for (u32 at = group; at < stretch + count - 1; at += Groups) {
      signal[at * Lines + lane] = {p.signal(b, line, pass, first + k + lesser(at, results + count - 2))};
    }
    for (u32 at = threadIdx.x; at < count; at += threads) weights[at] = {p.weight(b, pass, k + at)};
    __syncthreads();

    const auto* const mine = signal + own * Lines + lane;
    const auto step = [&](int r, bool starts, const Left& left, const Right& right) {
      if constexpr (P::lifts) {
        if (starts) return void(totals[r] = p.lift(fixed[r], left, right));
      }
      totals[r] = p.step(totals[r], fixed[r], left, right);
    };
    Left window[Items];
#pragma unroll
    for (int r = 0; r < Items - 1; r++) window[r] = mine[r * Lines].at[0];
#pragma unroll 1
    for (u32 base = 0; base < count; base += Items) {
#pragma unroll
      for (int d = 0; d < Items; d++) {
        if (base + d >= count) break;
        const Adjacent<Left, 1> next = mine[(base + d + Items - 1) * Lines];
        const Adjacent<Right, 1> weight = weights[base + d];
        window[(d + Items - 1) % Items] = next.at[0];
#pragma unroll
        for (int r = 0; r < Items; r++) step(r, d == 0 && base + terms == 0, window[(d + r) % Items], weight.at[0]);
      }
    }
    __syncthreads();

    terms += count, k += count;
    if (k == width) k = 0, pass++;
    const bool last = pass == passes;
    if constexpr (P::rounds) {
      if (last ? run > 0 : terms + Slab > 256) {
        enter_each(p, cascades, run++, totals, last);
#pragma unroll
        for (int r = 0; r < Items; r++) totals[r] = last ? totals[r] : p.seed(b, line, place(r));
        terms = 0;
      }
    }
    if (last) break;
    if (pace.block_gives_up(p)) return;
  }

  auto* const done = (Adjacent<Value, 1>*)dynamic_shared();
#pragma unroll
  for (int r = 0; r < Items; r++) done[(group * Items + r) * Lines + lane] = {totals[r]};
  __syncthreads();
  if (band * Lines + lane >= lines) return;
#pragma unroll(P::stores_at_once)
  for (u32 at = group; at < results; at += Groups) p.store(b, line, first + at, done[at * Lines + lane].at[0]);
}

}  // namespace gg
