// Device layer: a permute that combines, by an operator that is associative and commutes.
//
// Values meet as early as they can, so that a popular slot is no slower than the others: first among
// the lanes of a warp, then in a Table in dynamic shared memory, last in the destination or its mailboxes.
// Each block walks span elements, and has two barriers: after it clears its table and before it reads it.
// If the operator rounds, the table and the destination keep their runs short, with more barriers.
//
// Both versions start with the same words:
//   begin, end, span         the elements, and each block's share of them
//   locks_at, policy         see Slots
//   queues_at, queue_room    a queue of so many entries for each block's TableInRuns, or null
//   log_at, counter_at       the log of Slots, and the counter for its finish; either may be null
#include "divisor.cuh"
#include "slots.cuh"
#include "table_runs.cuh"
#include "walk.cuh"

namespace gg {

// permute_private gives each slot a power of two of copies, which lanes use in turn: with 32 of them a warp
// has no bank conflict. A table holds a window of width slots and a spare one. The blocks that walk one span,
// one for each window, are neighbours, so that all but the first find the source in the cache. slots < 2^31.
// The log has an entry for each 32 slots of each block's window, rounded up.
template <template <class> class Table, bool Locked, int Threads, int Loose, int Vectors, int V, class P>
GG_INLINE void permute_private(const P& p, u64 begin, u64 end, u64 span, u64 locks_at, u64 policy, u64 queues_at, u64 queue_room,
                               u64 log_at, u64 counter_at, u64 slots, u64 windows, u64 width, u64 slot_copies) {
  typedef typename P::Item Item;
  const u32 first = blockIdx.x % u32(windows) * u32(width), held = lesser(u32(width), u32(slots) - first);
  const u32 copies = slot_copies, cells = (held + 1) * copies;
  const TableInRuns<Table, P> table(p, dynamic_shared(), (cells + 3) & ~3u, (Item*)queues_at + blockIdx.x * queue_room);
  for (u32 cell = threadIdx.x; cell < cells; cell += Threads) table.clear(cell);
  __syncthreads();

  // Adding the warp spreads the values that merge_lanes leaves in lane 0.
  const u32 copy = (lane_id() + warp_id()) & (copies - 1);
  const i64 from = begin + blockIdx.x / u32(windows) * span;
  Lottery lottery;
  walk_targets<Threads, Loose, Vectors, V>(p, from, lesser<i64>(from + span, end), [&](i64, Item item) {
    u32 place = u32(item.target) - first;
    if constexpr (P::counts) {
      // Counting strays in the spare slot is cheaper than branching around them.
      table.add_one(lesser(place, held) * copies + copy);
    } else {
      bool adds = place < held;
      if (table.retries() && copies < warp_size) adds = merge_lanes<Locked>(p, adds, place, item.value) > 0;
      const u32 cell = place * copies + copy;
      const bool ends_run = P::rounds && (copies == warp_size ? lottery.wins() && table.queue : adds && table.count(cell));
      if (adds) table.add(cell, item.value, ends_run);
    }
  });
  table.template settle<Threads>();

  Slots<Locked, P> destination(p, locks_at, policy, (Item*)log_at);
  const u32 groups = (u32(width) + warp_size - 1) / warp_size;
  for (u32 place = threadIdx.x; place < (P::rounds ? groups * warp_size : held); place += Threads) {
    typename P::Value sum{}, part;
    bool found = false;
#pragma unroll 1
    for (u32 i = 0; i < copies && place < held; i++) {
      if (!table.read(place * copies + ((place + i) & (copies - 1)), part)) continue;
      sum = found ? p.combine(sum, part) : part;
      found = true;
    }
    destination.add(blockIdx.x * groups + place / warp_size, {found ? i64(first + place) : -1, sum}, [] {});
  }
  destination.template finish<Threads>(gridDim.x * groups, (u32*)counter_at);
}

template <class P, class = void> constexpr bool has_target_row = false;
template <class P> constexpr bool has_target_row<P, decltype(void(&P::target_row))> = true;

// permute_cached is for any number of slots. Each of its cells, a power of two from LeastCells up, belongs to the first
// slot that claims it; other slots go straight to the destination. Where collisions can be seen, a slot claims
// a cell only after one. Elsewhere all do, and a popular slot is likely to come first.
// A cell takes 8 bytes more, to name its owner.
// The log has an entry for each 32 cells of each block, rounded up, and then one for each 32 elements of whole tiles.
template <template <class> class Table, bool Locked, int Threads, int Loose, int LeastCells, class P>
GG_INLINE void permute_cached(const P& p, u64 begin, u64 end, u64 span, u64 locks_at, u64 policy, u64 queues_at, u64 queue_room,
                              u64 log_at, u64 counter_at, u64 log_count) {
  typedef typename P::Item Item;
  constexpr u64 nobody = ~u64(0);
  const u32 cells = LeastCells << (Locked ? Policy{policy}.doublings() : 0), groups = (cells + warp_size - 1) / warp_size;
  u64* owners = (u64*)dynamic_shared();
  const TableInRuns<Table, P> table(p, (u8*)(owners + cells), cells, (Item*)queues_at + blockIdx.x * queue_room);
  for (u32 cell = threadIdx.x; cell < cells; cell += Threads) {
    owners[cell] = nobody;
    table.clear(cell);
  }
  __syncthreads();

  Slots<Locked, P> destination(p, locks_at, policy, (Item*)log_at);
  const i64 from = begin + blockIdx.x * span;
  const i64 to = lesser<i64>(from + span, end);
  // offer adds an item that stands for so many values to its cell, or else passes it on.
  const auto offer = [&](Item item, int merged, auto pass_on) {
    const u64 slot = item.target;
    // Neighbouring slots get neighbouring cells, and slots at a round stride get different ones.
    const u32 cell = (u32(slot) + (u32(slot >> __popc(cells - 1)) * 0x9e3779b1u >> 16)) & (cells - 1);
    u64 owner = nobody;
    auto claim = [&] {
      if (owner != nobody) return;
      owner = atomicCAS(owners + cell, nobody, slot);
      if (owner == nobody) owner = slot;
    };
    if (merged > 0) {
      owner = atomic::peek(owners + cell);
      if (merged > 1 || !destination.retries()) claim();
      if (owner == slot) table.add(cell, item.value);
    }
    if (merged == 0 || owner == slot) item.target = -1;
    pass_on(item, claim);
  };
  bool by_rows = false;
  if constexpr (has_target_row<P> && !Locked && Threads * Loose % (warp_size * warp_size) == 0) {
    // The lanes of a warp have slots of their own, or nearly so.
    if ((by_rows = p.target_row() >= warp_size && end < Divisor::narrow_limit && p.is_narrow())) {
      P narrow = p;
      narrow.coordinates.narrow = true;
      walk_targets<Threads, Loose>(narrow, from, to, [&](i64 k, const Item& item) {
        offer(item, item.target >= 0, [&](const Item& rest, auto claim) { destination.add_row(gridDim.x * groups, u32(k - begin) / warp_size, rest, claim); });
      });
    }
  }
  if (!by_rows) {
    walk_targets<Threads, Loose>(p, from, to, [&](i64 k, Item item) {
      const int merged = merge_lanes<Locked>(p, item.target >= 0, u64(item.target), item.value);
      offer(item, merged, [&](const Item& rest, auto claim) { destination.add(gridDim.x * groups + u32(k - begin) / warp_size, rest, claim); });
    });
  }
  table.template settle<Threads>();

  for (u32 cell = threadIdx.x; cell < groups * warp_size; cell += Threads) {
    Item sum = {-1, {}};
    if (cell < cells && owners[cell] != nobody && table.read(cell, sum.value)) sum.target = owners[cell];
    destination.add(blockIdx.x * groups + cell / warp_size, sum, [] {});
  }
  destination.template finish<Threads>(log_count, (u32*)counter_at);
}

}  // namespace gg
