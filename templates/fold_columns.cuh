// Device layer: the fold of each row of a source whose neighbouring rows, not elements, are
// neighbours in memory: the columns of a matrix.
//
// A lane takes a row, so that a warp's reads coalesce. Each row is cut into stretches, for the threads
// of a block and then for several blocks, whose totals are combined in order. There is one barrier,
// and with several blocks a row, three more for the block that comes last.
#include "cascade.cuh"
#include "fold.cuh"

namespace gg {

// A block has 2^split_bits threads for each of its rows, and parts blocks share those rows, none of them idle.
// With parts > 1 it needs a Value for each row of each block, and a zero u32 for each parts blocks.
template <int Threads, int Batch, class P>
GG_INLINE void fold_columns(const P& p, i64 rows, i64 n, int split_bits, u32 parts, i64 share, u64 partials_address,
                            u64 counters_address) {
  typedef typename P::Value Value;
  __shared__ Value totals[Threads];
  const int width = Threads >> split_bits, place = threadIdx.x & (width - 1), stretch = threadIdx.x / width;
  const u32 group = blockIdx.x / parts, part = blockIdx.x % parts;
  const i64 row = i64(group) * width + place, first = (i64(part) << split_bits) * share;
  const i64 from = first + stretch * share;
  i64 to = lesser(from + share, n);
  const P own = in_row(p, row, n);
  const auto item = [&](i64 j) { return own.apply(own.row_start + j, own.fetch(own.row_start + j)); };
  Pace<P> pace;
  const auto fold_run = [&](i64 j, i64 end) {
    Value total = p.lift(item(j++));
#pragma unroll 1
    for (; Batch > 1 && j + Batch <= end; j += Batch) {
      typename P::Item items[Batch];
#pragma unroll
      for (int i = 0; i < Batch; i++) items[i] = item(j + i);
#pragma unroll
      for (int i = 0; i < Batch; i++) total = p.step(total, items[i]);
      if (pace.thread_gives_up(p)) end = to = from;
    }
#pragma unroll 1
    for (; j < end; j++) {
      total = p.step(total, item(j));
      if (Batch == 1 && pace.thread_gives_up(p)) end = to = from;
    }
    return total;
  };

  Value total{};
  if (row < rows && from < to) total = fold_in_runs<P::rounds, i64>(from, to, run_length<Batch>, fold_run, Combiner<P>{p});

  const bool leads = row < rows && stretch == 0;
  const auto combine_stretches = [&](i64 each, i64 all) {
    totals[threadIdx.x] = total;
    __syncthreads();
#pragma unroll 1
    for (int s = 1; leads && s < 1 << split_bits && s * each < all; s++) total = p.combine(total, totals[s * width + place]);
  };
  combine_stretches(share, n - first);
  if (parts > 1) {
    Value* partials = (Value*)partials_address + i64(group) * parts * width + place;
    if (leads) partials[part * width] = total;
    __threadfence();
    __syncthreads();
    if (!arrives_last((u32*)counters_address + group, parts)) return;
    const u32 each = ((parts - 1) >> split_bits) + 1, start = stretch * each;
    if (row < rows && start < parts) total = fold_totals(p, start, lesser(start + each, parts), [&](u32 i) { return partials[i * width]; });
    combine_stretches(each, parts);
  }
  if (leads) p.store(row, total);
}

}  // namespace gg
