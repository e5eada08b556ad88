// Device layer: what every skeleton of a contraction shares, and the launch that merges the parts of a deep one.
//
// A functor's methods take the indices b, i, j and k of the batch, the rows, the columns and the depth.
// fetch only loads, and operand does the arithmetic after it, so that loads can run a slab ahead.
#include "cascade.cuh"
#include "ptx.cuh"

namespace gg {

// Along names the index along which an operand's loads are neighbours.
enum class Along { none, depth, side };

// These tags pick a functor's methods for one operand.
struct LeftSide {};
struct RightSide {};

// PlainContraction is the base of every functor, which replaces what it has otherwise.
struct PlainContraction {
  struct Fixed {};
  static constexpr int terms = 1, group = 1, stores_at_once = 4;
  GG_INLINE Fixed fixed(i64, i64, i64) const { return {}; }
};

// Terms holds an operand of each step that one k stands for.
template <class T, int N> struct Terms { T at[N]; };

// Adjacent is N elements of shared memory that move in as few instructions as their size allows.
template <class T, int N> struct alignas(lesser<int>(sizeof(T) * N & -(sizeof(T) * N), 16)) Adjacent { T at[N]; };

// enter_each is Cascade::enter for all of a thread's totals at once. Each has a cascade of its own. Side by side in one,
// they would move in pairs, which fixes the banks of their registers and slows the steps.
template <class P, class Value, int N>
GG_INLINE void enter_each(const P& p, Cascade<Value> (&cascades)[N], u32 run, Value (&totals)[N], bool last) {
  if (run == 0 && last) return;
  const auto take = [&](int level) {
#pragma unroll
    for (int e = 0; e < N; e++) totals[e] = p.combine(cascades[e].levels[level], totals[e]);
  };
  Cascade<Value>::climb(run, last, take, [&](int level) {
#pragma unroll
    for (int e = 0; e < N; e++) cascades[e].levels[level] = totals[e];
  });
}

// A contraction's depth is cut into parts of part_depth. If there are several, each leaves its totals in partials.
struct ContractShape {
  u32 batch, rows, cols, depth, parts, part_depth;
  u64 partials;

  template <class Value> GG_INLINE Value* partial(u32 part, u32 b, u32 i, u32 j) const {
    return (Value*)partials + ((u64(part) * batch + b) * rows + i) * cols + j;
  }
};

template <class P, class = void> constexpr bool is_masked = false;
template <class P> constexpr bool is_masked<P, decltype(void(&P::wants))> = true;

// tile_is_wanted reports whether any result of a tile uses its total. The whole block calls it.
template <u32 Rows, u32 Cols, class P> GG_INLINE bool tile_is_wanted(const P& p, const ContractShape& shape, u32 b, u32 row, u32 col) {
  if constexpr (is_masked<P>) {
    bool wanted = false;
#pragma unroll 4
    for (u32 at = threadIdx.x; at < Rows * Cols && !wanted; at += blockDim.x) {
      wanted = p.wants(b, lesser(row + at / Cols, shape.rows - 1), lesser(col + at % Cols, shape.cols - 1));
    }
    return __syncthreads_or(wanted);
  } else {
    return true;
  }
}

// contract_store runs the epilogue on the group of columns from j. total_at(c) is the total of column j + c.
template <class P, class TotalAt> GG_INLINE void contract_store(const P& p, u32 cols, u32 b, u32 i, u32 j, TotalAt total_at) {
  if constexpr (P::group == 1) {
    p.store(b, i, j, total_at(0));
  } else {
    auto result = p.finish(b, i, j, total_at(0));
    const u32 count = lesser<u32>(cols - j, P::group);
#pragma unroll 4
    for (u32 c = 1; c < count; c++) result = p.reduce(result, p.finish(b, i, j + c, total_at(c)));
    p.store(b, i, j / P::group, result);
  }
}

// contract_deliver is contract_store for the totals of one part.
template <class P, class TotalAt>
GG_INLINE void contract_deliver(const P& p, const ContractShape& shape, u32 part, u32 b, u32 i, u32 j, TotalAt total_at) {
  if (!P::combines || shape.parts == 1) return contract_store(p, shape.cols, b, i, j, total_at);
  auto* const partial = shape.partial<typename P::Value>(part, b, i, j);
#pragma unroll 1
  for (u32 c = 0; c < P::group && j + c < shape.cols; c++) partial[c] = total_at(c);
}

// contract_merge combines the parts in order, for each group of columns. If groups are single columns, so many threads
// may share each: they fold a stretch of the parts each, and pass the totals through dynamic shared memory, with one barrier.
template <class P> GG_INLINE void contract_merge(const P& p, u64 batch, u64 rows, u64 cols, u64 parts, u64 partials, u64 sharers) {
  typedef typename P::Value Value;
  const ContractShape shape{u32(batch), u32(rows), u32(cols), 0, u32(parts), 0, partials};
  const u32 results = blockDim.x / u32(sharers), result = blockIdx.x * results + threadIdx.x % results;
  const u32 groups = (shape.cols - 1) / P::group + 1, line = result / groups, b = line / shape.rows, i = line % shape.rows, j = result % groups * P::group;
  const Value* totals = shape.partial<Value>(0, b, i, j);
  u32 count = shape.parts, apart = shape.batch * shape.rows * shape.cols;
  const auto fold = [&](u32 c, u32 first, u32 end) { return fold_totals(p, first, end, [&](u32 n) { return totals[u64(n) * apart + c]; }); };
  if (P::group == 1 && sharers > 1) {
    Value* const shared = (Value*)dynamic_shared() + threadIdx.x;
    const u32 stretch = (count - 1) / u32(sharers) + 1, first = threadIdx.x / results * stretch;
    if (b < shape.batch && first < count) *shared = fold(0, first, lesser(first + stretch, count));
    __syncthreads();
    totals = shared, count = (count - 1) / stretch + 1, apart = results;
  }
  if (b < shape.batch && threadIdx.x < results) contract_store(p, shape.cols, b, i, j, [&](u32 c) { return fold(c, 0, count); });
}

}  // namespace gg
