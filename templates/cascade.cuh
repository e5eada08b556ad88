// Thread layer: long folds with an operator that rounds. No barriers, and no scratch memory.
//
// The relative error of a float32 sum of m equal terms in order reaches m/2^26. So a thread folds
// short runs apart, and combines their totals as a tree, in order.
#include "prelude.cuh"

namespace gg {

// Cascade counts runs in base 32. Level l holds the total of the finished groups of 32^l runs that
// do not yet fill a group of the next level. It lives in local memory, so it takes no registers.
template <class T> struct Cascade {
  static constexpr int depth = 4;
  T levels[depth];

  // enter takes the totals of runs 0, 1 and so on. With the last, it returns the total of all.
  template <class Combine> GG_INLINE T enter(u32 run, T total, bool last, Combine combine) {
    climb(run, last, [&](int level) { total = combine(levels[level], total); }, [&](int level) { levels[level] = total; });
    return total;
  }

  // climb calls take for each level that a run's total absorbs, and then leave for the one that keeps it.
  template <class Take, class Leave> static GG_INLINE void climb(u32 run, bool last, Take take, Leave leave) {
#pragma unroll 1
    for (int level = 0;; level++, run /= 32) {
      const bool top = level == depth - 1;
      if ((top ? run : run % 32) != 0) take(level);
      if (top || (last ? run < 32 : run % 32 != 31)) return leave(level);
    }
  }
};

// fold_in_runs folds the range from first to end > first, which fold_run(from, to) folds any part of.
// Without InRuns that is one part, and otherwise parts of the given length. fold_run may lower end to give up.
template <bool InRuns, class Index, class FoldRun, class Combine>
GG_INLINE auto fold_in_runs(Index first, const Index& end, Index length, FoldRun fold_run, Combine combine) {
  if constexpr (InRuns) {
    Cascade<decltype(fold_run(first, end))> cascade;
#pragma unroll 1
    for (u32 run = 0;; run++, first += length) {
      auto total = fold_run(first, first + lesser(end - first, length));
      const bool last = end - first <= length;
      if (run > 0 || !last) total = cascade.enter(run, total, last, combine);
      if (last) return total;
    }
  } else {
    return fold_run(first, end);
  }
}

// run_length is the elements of a run for a loop that takes one, and then Batch at a time.
template <int Batch> constexpr int run_length = 1 + 256 / Batch * Batch;

// fold_totals folds total_at(i) for each i from first to end > first. Its runs are short, since
// each total has the error of a long run already.
template <class P, class TotalAt> GG_INLINE typename P::Value fold_totals(const P& p, u32 first, u32 end, TotalAt total_at) {
  typedef typename P::Value Value;
  const auto fold_run = [&](u32 from, u32 to) {
    Value total = total_at(from);
#pragma unroll(sizeof(Value) <= 16 ? 8 : 1)
    for (u32 i = from + 1; i < to; i++) total = p.combine(total, total_at(i));
    return total;
  };
  return fold_in_runs<P::rounds>(first, end, 65u, fold_run, [&](const Value& x, const Value& y) { return p.combine(x, y); });
}

}  // namespace gg
