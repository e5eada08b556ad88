// Device layer: a sub-warp or a block for each row of a nest, with the row in registers.
//
// The functor has row<Share>(r, group, writes, shared). It loads what its passes stream once, into arrays
// of Items elements, and runs each pass over them. writes is false in a sub-warp that is past the last row,
// and repeats it. The only barriers are those of folds and scans.
#include "group.cuh"
#include "memory.cuh"

namespace gg {

// Share is one thread's part of a row of n > 0 elements: Items of them, in vectors of V if n allows.
// Which ones depends on n and the group's size alone, never on an address. Each sub-warp, or warp of a
// block, has one stretch of the row, and deals it out to its lanes in runs.
//
// An item past the end repeats an element of the row. So passes compute without branches, and the
// compiler can keep what one pass computed for the next. A scan leaves nothing of use in such an
// item, so its readers set Once, which skips them.
template <int Items, int V, bool Ordered, bool Lean = false> struct Share {
  static constexpr int items = Items;
  static constexpr bool lean = Lean, moves = false;
  int n, lanes, first, vector_step, item_step, live;
  bool vectorised;

  template <class Group> GG_INLINE Share(const Group& group, int n) : n(n), lanes(group.subwarp().lanes), vectorised(n % V == 0) {
    const int run = Ordered ? Items : vectorised ? V : 1;
    const int lane = group.subwarp().rank();
    first = (group.rank() - lane) * Items + lane * run;
    vector_step = Ordered ? V : lanes * V;
    item_step = run == 1 ? lanes : 1;
    const int rest = n & (lanes * Items - 1);
    live = (n - rest) / Items + lesser(Ordered ? (rest + Items - 1) / Items : vectorised ? rest / V : rest, lanes);
  }

  GG_INLINE int place(int item) const { return first + item / V * vector_step + item % V * item_step; }
  GG_INLINE bool has(int item) const { return place(item) < n; }
  GG_INLINE int index(int item) const { return lesser(place(item), vectorised ? n - V + item % V : n - 1); }

  template <class S> GG_INLINE void load(const S* row, S (&values)[Items]) const {
    if (V > 1 && vectorised && u64(row) % alignof(Vector<S, V>) == 0) {
#pragma unroll
      for (int item = 0; item < Items; item += V) {
        const Vector<S, V> vector = load_vector<V>(row + lesser(place(item), n - V));
#pragma unroll
        for (int i = 0; i < V; i++) values[item + i] = vector.at[i];
      }
    } else if (!Ordered && !vectorised) {
      // Clamping each index would take a register for each address.
      const S last = row[n - 1];
#pragma unroll
      for (int item = 0; item < Items; item++) values[item] = item * lanes < n - first ? (row + first)[item * lanes] : last;
    } else {
#pragma unroll
      for (int item = 0; item < Items; item++) values[item] = row[index(item)];
    }
  }

  template <class S> GG_INLINE void save(S* row, const S (&values)[Items]) const {
    if (V > 1 && vectorised && u64(row) % alignof(Vector<S, V>) == 0) {
#pragma unroll
      for (int item = 0; item < Items; item += V) {
        Vector<S, V> vector;
#pragma unroll
        for (int i = 0; i < V; i++) vector.at[i] = values[item + i];
        if (has(item)) save_vector<V>(row + place(item), vector);
      }
    } else if (!Ordered && !vectorised) {
#pragma unroll
      for (int item = 0; item < Items; item++) {
        if (item * lanes < n - first) (row + first)[item * lanes] = values[item];
      }
    } else {
#pragma unroll
      for (int item = 0; item < Items; item++) {
        if (has(item)) row[place(item)] = values[item];
      }
    }
  }

  // each calls body(j, item) for every item, or with Once only for those inside the row, and then save.
  // A pass also names the KeptRows that it reads, for a share that must load them again.
  template <bool Once, class Body, class Save, class... Kept> GG_INLINE void each(Body body, Save save, const Kept&...) const {
#pragma unroll
    for (int item = 0; item < Items; item++) {
      if (!Once || has(item)) body(index(item), item);
    }
    save();
  }

  template <bool Once, class Source, class Lift, class Step> GG_INLINE auto fold_own(Source source, Lift lift, Step step) const {
    decltype(lift(source(0, 0))) total{};
#pragma unroll
    for (int item = 0; item < Items; item++) {
      if (Once && !has(item)) continue;
      const auto element = source(index(item), item);
      if (item == 0) total = lift(element);
      else if (has(item)) total = step(total, element);
    }
    return total;
  }

  template <bool Once, class Group, class Source, class Lift, class Step, class Combine, class... Kept>
  GG_INLINE auto fold(const Group& group, u8* scratch, Source source, Lift lift, Step step, Combine combine, const Kept&...) const {
    return group.fold(fold_own<Once>(source, lift, step), live, combine, scratch);
  }

  template <bool Once, class Group, class T, class Source, class Combine>
  GG_INLINE void scan(const Group& group, u8* scratch, T (&values)[Items], Source source, Combine combine) const {
    each<Once>([&](int j, int item) { values[item] = source(j, item); }, [] {});
    const Subwarp subwarp = group.subwarp();
    T total;
    if constexpr (Ordered) total = scan_runs<Items>(subwarp, values, combine);
    else if (V > 1 && vectorised) total = scan_runs<V>(subwarp, values, combine);
    else total = scan_runs<1>(subwarp, values, combine);
    group.with_earlier_subwarps(total, live, combine, scratch, [&](const T& earlier) {
      each<true>([&](int, int item) { values[item] = combine(earlier, values[item]); }, [] {});
    });
  }

  // scan_runs scans a sub-warp's stretch, a run for each lane at a time. It returns the total, if the stretch is full.
  template <int Run, class T, class Combine> GG_INLINE T scan_runs(const Subwarp& subwarp, T (&values)[Items], Combine combine) const {
    T carry{};
#pragma unroll
    for (int start = 0; start < Items; start += Run) {
      const int last = start + Run - 1;
#pragma unroll
      for (int item = start + 1; item <= last; item++) {
        if (has(item)) values[item] = combine(values[item - 1], values[item]);
      }
      // Nothing follows a run that is cut short, so only whole ones take part.
      T through = values[last];
#pragma unroll
      for (int distance = 1; distance < warp_size; distance *= 2) {
        if (distance >= subwarp.lanes) break;
        const T below = subwarp.from_below(distance, through);
        if (subwarp.rank() >= distance && has(last)) through = combine(below, through);
      }
      if (start > 0 && has(last)) through = combine(carry, through);
      if constexpr (Run > 1) {
        T before = subwarp.from_below(1, through);
        if (subwarp.rank() == 0) before = carry;
#pragma unroll
        for (int item = start; item < last; item++) {
          if ((start > 0 || subwarp.rank() > 0) && has(item)) values[item] = combine(before, values[item]);
        }
      }
      values[last] = through;
      carry = subwarp.from(subwarp.lanes - 1, through);
    }
    return carry;
  }

  // spill copies one field of a scan's results to shared memory, and returns where. The fields follow
  // each other from shared, each with a place for every item of the block. earlier is the bytes of one item in those before.
  template <class Group, class T, class S>
  GG_INLINE S* spill(const Group& group, u8* shared, int earlier, const T (&values)[Items], S T::*field) const {
    S* const spilled = (S*)(shared + blockDim.x * Items * earlier) + (threadIdx.x - group.rank()) * Items;
    if (V > 1 && (Ordered || vectorised)) {
#pragma unroll
      for (int item = 0; item < Items; item += V) {
        Vector<S, V> vector;
#pragma unroll
        for (int i = 0; i < V; i++) vector.at[i] = values[item + i].*field;
        *(Vector<S, V>*)(spilled + place(item)) = vector;
      }
    } else {
#pragma unroll
      for (int item = 0; item < Items; item++) spilled[place(item)] = values[item].*field;
    }
    return spilled;
  }
};

// KeptRow is a thread's part of one plane. If every row reads the same elements they are Common, and a lean share leaves them in the cache.
template <class Row, class S, bool Common = false> struct KeptRow {
  static constexpr bool cached = Common && Row::lean;
  const Row& share;
  const S* elements;
  mutable S kept[Row::items];

  GG_INLINE KeptRow(const Row& share, const S* elements) : share(share), elements(elements) {
    if constexpr (!cached && !Row::moves) load();
  }
  GG_INLINE void load() const { share.load(elements, kept); }
  GG_INLINE S operator[](int item) const { return cached ? elements[share.index(item)] : kept[item]; }
};

// nest_subwarps gives each row from start a sub-warp of 2^subwarp_bits lanes. Unless rows can Diverge, the
// sub-warps of a warp stay in step, which makes their shuffles one instruction.
template <int Items, int V, bool Ordered, bool Diverge, class P>
GG_INLINE void nest_subwarps(const P& p, i64 start, i64 rows, int subwarp_bits) {
  const int lanes = 1 << subwarp_bits;
  const i64 r = start + ((i64(blockIdx.x) * blockDim.x + threadIdx.x) >> subwarp_bits);
  const Subwarp subwarp = {lanes, Diverge ? all_lanes >> (warp_size - lanes) << (lane_id() & -lanes) : all_lanes};
  p.template row<Share<Items, V, Ordered>>(lesser(r, rows - 1), subwarp, r < rows, dynamic_shared());
}

// nest_blocks gives each row from start a block.
template <int Items, int V, bool Ordered, bool Lean, class P> GG_INLINE void nest_blocks(const P& p, i64 start) {
  p.template row<Share<Items, V, Ordered, Lean>>(start + blockIdx.x, Block<0>{}, true, dynamic_shared());
}

}  // namespace gg
