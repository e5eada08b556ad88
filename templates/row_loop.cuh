// Device layer: a loop along each row of a source, in order, with one thread for each row.
//
// Threads that each loaded their own row would read far apart, or if rows are few, too little at once. So a block
// copies a box of some rows to dynamic shared memory with all its threads, and then each row's thread steps through its part.
// The last warp loads nothing and has the first rows, so it steps through one box while the others load the next.
// One barrier for each box. Shared memory has room for two, unless rows are whole.
#include "box.cuh"
#include "pace.cuh"

namespace gg {

// If empty_rows is not 0, there are so many rows and no elements. A box has at most Threads rows, unless they are whole.
// Rows run along the source's axis Along. Boxes are counted along that first.
template <int Threads, int Batch, int V, int Along, class P, class... Words>
GG_INLINE void row_loop(const P& p, u64 empty_rows, bool vectorised, u32 boxes, Words... axes) {
  typedef typename P::Item Item;
  constexpr int across = 1 - Along, loaders = greater(Threads - warp_size, warp_size);
  if (empty_rows > 0) {
#pragma unroll 1
    for (u64 row = u64(blockIdx.x) * Threads + threadIdx.x; row < empty_rows; row += u64(gridDim.x) * Threads) p.store(row, p.seed(row));
    return;
  }
  const u64 words[] = {axes...};
  const u32 room = u32(words[1]) * u32(words[3]);
  typename P::Value state{};
  Pace<P> pace;
#pragma unroll 1
  for (u32 number = 0; number < boxes; number++) {
    const Box<Axes<across, Along>> box(blockIdx.x * boxes + number, words);
    Item* const items = (Item*)dynamic_shared() + number % 2 * room;
    if (threadIdx.x < loaders) load_box<loaders, Batch, V>(p, Face<Axes<0, 1>>(box), vectorised, items, [](const Item& x) { return x; });
    __syncthreads();
    if (pace.block_gives_up(p)) return;
#pragma unroll 1
    for (u32 own = (threadIdx.x + warp_size) % Threads; own < box.extent[across]; own += Threads) {
      const i64 row = box.start[across] + own;
      const Item* next = items + own * box.pitch[across];
      if (number == 0) state = p.seed(row);
#pragma unroll(Batch < 8 ? Batch : 16)
      for (u32 j = 0; j < box.extent[Along]; j++, next += Along == 1 ? 1 : box.pitch[0]) state = p.step(row, box.start[Along] + j, state, *next);
      if (number == boxes - 1) p.store(row, state);
    }
  }
}

}  // namespace gg
