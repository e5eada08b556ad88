// Device layer: a block for each row of a nest that has no scan, if the row is too long for registers.
//
// Each pass loads the row again, a stretch at a time. Only the first finds it outside the caches.
#include "nest.cuh"

namespace gg {

// LongShare is a Share that moves along its row.
template <int Items, int V, bool Ordered> struct LongShare {
  typedef Share<Items, V, Ordered> Stretch;
  static constexpr int items = Items;
  static constexpr bool lean = false, moves = true;
  const int n;
  mutable Stretch stretch;
  mutable int start = 0;
  // A pass starts where the one before ended, which is likeliest to be in the nearest cache.
  mutable bool backward = false;

  GG_INLINE LongShare(const Block<0>& block, int n) : n(n), stretch(block, lesser(n, block.size() * Items)) {}

  GG_INLINE int index(int item) const { return start + stretch.index(item); }
  template <class S> GG_INLINE void load(const S* row, S (&values)[Items]) const { stretch.load(row + start, values); }
  template <class S> GG_INLINE void save(S* row, const S (&values)[Items]) const { stretch.save(row + start, values); }

  template <class Visit> GG_INLINE void walk(Visit visit) const {
    const int span = blockDim.x * Items, last = (n - 1) / span * span;
#pragma unroll 1
    for (int done = 0; done < n; done += span) {
      start = backward ? last - done : done;
      stretch = Stretch(Block<0>{}, lesser(n - start, span));
      visit(done == 0);
    }
    backward = !Ordered && !backward;
  }

  template <bool Once, class Body, class Save, class... Kept> GG_INLINE void each(Body body, Save save, const Kept&... kept) const {
    walk([&](bool) {
      if (!stretch.has(0)) return;
      (kept.load(), ...);
      stretch.template each<Once>([&](int j, int item) { body(start + j, item); }, save);
    });
  }

  template <bool Once, class Source, class Lift, class Step, class Combine, class... Kept>
  GG_INLINE auto fold(const Block<0>& block, u8* scratch, Source source, Lift lift, Step step, Combine combine, const Kept&... kept) const {
    const auto moved = [&](int j, int item) { return source(start + j, item); };
    decltype(lift(source(0, 0))) total{};
    bool any = false;
    walk([&](bool first) {
      if constexpr (Ordered) {
        (kept.load(), ...);
        const auto part = stretch.template fold<Once>(block, scratch, moved, lift, step, combine);
        total = first ? part : combine(total, part);
      } else if (stretch.has(0)) {
        (kept.load(), ...);
        const auto part = stretch.template fold_own<Once>(moved, lift, step);
        total = any ? combine(total, part) : part;
        any = true;
      }
    });
    if constexpr (Ordered) return total;
    else return block.fold(total, Stretch(block, lesser(n, block.size() * Items)).live, combine, scratch);
  }
};

// nest_stretches gives each row from start a block.
template <int Items, int V, bool Ordered, class P> GG_INLINE void nest_stretches(const P& p, i64 start) {
  p.template row<LongShare<Items, V, Ordered>>(start + blockIdx.x, Block<0>{}, true, dynamic_shared());
}

}  // namespace gg
