// Block layer: a table whose cells combine only short runs of values, for an operator that rounds.
//
// Every cell_run-th value that comes to a cell sends the cell's total to wait in a
// queue in global memory. At the end the block adds the queue to its table in the same way, until
// the queue is empty. So totals meet totals of their own size, and small values never meet a large one.
//
// Counting costs an atomic for each value, and the lanes that set a total aside hold up the others. So where
// no two lanes of a warp share a cell, the whole warp sets its totals aside in one of each 32 iterations, as Slots does.
#include "slots.cuh"
#include "tables.cuh"

namespace gg {

constexpr u32 cell_run = 64;

// A Lottery draws one of each 32 iterations of a warp.
struct Lottery {
  u32 iteration = 0, drawn = draw(0);

  static GG_INLINE u32 draw(u32 round) { return round * 32 + one_in_32((blockIdx.x * 32 + warp_id()) * 0x10001 + round * 0x3779b1u); }

  GG_INLINE bool wins() {
    if (__builtin_expect(iteration++ != drawn, true)) return false;
    drawn = draw(drawn / 32 + 1);
    return true;
  }
};

// TableInRuns has the phases of the table inside, and settle in place of the barrier before read.
// If P rounds, its memory has 4 more bytes for each cell. queue has room for one Item for each
// cell_run-1 values that the block adds, and for those of a Lottery. It is null if no cell can get many.
template <template <class> class Table, class P> struct TableInRuns : Table<P> {
  typedef typename P::Value Value;
  typedef typename P::Item Item;
  u32* arrivals;
  Item* queue;

  GG_INLINE TableInRuns(const P& p, u8* memory, u32 cells, Item* queue)
      : Table<P>(p, memory + (P::rounds ? 4 * cells : 0), cells), arrivals((u32*)memory), queue(queue) {}

  static GG_INLINE u32* queued() {
    __shared__ u32 count;
    return &count;
  }

  GG_INLINE void clear(u32 cell) const {
    Table<P>::clear(cell);
    if constexpr (P::rounds) {
      arrivals[cell] = 0;
      if (cell == 0) *queued() = 0;
    }
  }

  // count notes a value that is about to come to a cell, and reports whether it ends a run.
  GG_INLINE bool count(u32 cell) const {
    if constexpr (P::rounds) return queue && atomicAdd(arrivals + cell, 1u) % cell_run == cell_run - 1;
    else return false;
  }

  GG_INLINE void add(u32 cell, const Value& value) const { add(cell, value, count(cell)); }

  GG_INLINE void add(u32 cell, Value value, bool ends_run) const {
    if constexpr (P::rounds) {
      if (Table<P>::add_or_swap(cell, value, ends_run)) queue[atomicAdd(queued(), 1u)] = {cell, value};
    } else {
      Table<P>::add(cell, value);
    }
  }

  // The whole block calls settle. It has one barrier, and two more for each round of the queue.
  template <int Threads> GG_INLINE void settle() const {
    __syncthreads();
    if constexpr (P::rounds) {
      for (u32 done = 0, end; (end = atomic::peek(queued())) != done; done = end) {
        __syncthreads();
#pragma unroll 1
        for (u32 i = done + threadIdx.x; i < end; i += Threads) add(u32(queue[i].target), queue[i].value);
        __syncthreads();
      }
    }
  }
};

}  // namespace gg
