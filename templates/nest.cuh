// Device layer: a team or a block for each row of a nest, with the row in registers.
//
// The program has row<Share>(r, group, writes, shared). It loads what its passes stream once, into arrays
// of Slots elements, and runs each pass over them. writes is false in a team that is past the last row,
// and repeats it. The only barriers are those of folds and scans.
#include "group.cuh"
#include "memory.cuh"

namespace gg {

// Share is one thread's part of a row of n > 0 elements: Slots of them, in packs of V if n allows.
// Which ones depends on n and the group's size alone, never on an address. Each team, or warp of a
// block, has one stretch of the row, and deals it out to its lanes in runs.
//
// A slot past the end repeats an element of the row. So passes compute without branches, and the
// compiler can keep what one pass computed for the next. A scan leaves nothing of use in such a
// slot, so its readers set Once, which skips them.
template <int Slots, int V, bool Ordered, bool Lean = false> struct Share {
  static constexpr int slots = Slots;
  static constexpr bool lean = Lean;
  int n, lanes, first, pack_step, item_step, live;
  bool packed;

  template <class Group> GG_INLINE Share(const Group& group, int n) : n(n), lanes(group.team().lanes), packed(n % V == 0) {
    const int run = Ordered ? Slots : packed ? V : 1;
    const int lane = group.team().rank();
    first = (group.rank() - lane) * Slots + lane * run;
    pack_step = Ordered ? V : lanes * V;
    item_step = run == 1 ? lanes : 1;
    const int rest = n & (lanes * Slots - 1);
    live = (n - rest) / Slots + lesser(Ordered ? (rest + Slots - 1) / Slots : packed ? rest / V : rest, lanes);
  }

  GG_INLINE int place(int slot) const { return first + slot / V * pack_step + slot % V * item_step; }
  GG_INLINE bool has(int slot) const { return place(slot) < n; }
  GG_INLINE int index(int slot) const { return lesser(place(slot), packed ? n - V + slot % V : n - 1); }

  template <class S> GG_INLINE void load(const S* row, S (&values)[Slots]) const {
    if (V > 1 && packed && u64(row) % alignof(Pack<S, V>) == 0) {
#pragma unroll
      for (int slot = 0; slot < Slots; slot += V) {
        const Pack<S, V> pack = load_pack<V>(row + lesser(place(slot), n - V));
#pragma unroll
        for (int i = 0; i < V; i++) values[slot + i] = pack.at[i];
      }
    } else if (!Ordered && !packed) {
      // Clamping each index would take a register for each address.
      const S last = row[n - 1];
#pragma unroll
      for (int slot = 0; slot < Slots; slot++) values[slot] = slot * lanes < n - first ? (row + first)[slot * lanes] : last;
    } else {
#pragma unroll
      for (int slot = 0; slot < Slots; slot++) values[slot] = row[index(slot)];
    }
  }

  template <class S> GG_INLINE void save(S* row, const S (&values)[Slots]) const {
    if (V > 1 && packed && u64(row) % alignof(Pack<S, V>) == 0) {
#pragma unroll
      for (int slot = 0; slot < Slots; slot += V) {
        Pack<S, V> pack;
#pragma unroll
        for (int i = 0; i < V; i++) pack.at[i] = values[slot + i];
        if (has(slot)) save_pack<V>(row + place(slot), pack);
      }
    } else if (!Ordered && !packed) {
#pragma unroll
      for (int slot = 0; slot < Slots; slot++) {
        if (slot * lanes < n - first) (row + first)[slot * lanes] = values[slot];
      }
    } else {
#pragma unroll
      for (int slot = 0; slot < Slots; slot++) {
        if (has(slot)) row[place(slot)] = values[slot];
      }
    }
  }

  // each calls body(j, slot) for every slot, or with Once only for those inside the row.
  template <bool Once, class Body> GG_INLINE void each(Body body) const {
#pragma unroll
    for (int slot = 0; slot < Slots; slot++) {
      if (!Once || has(slot)) body(index(slot), slot);
    }
  }

  template <bool Once, class Group, class Source, class Lift, class Step, class Combine>
  GG_INLINE auto fold(const Group& group, u8* scratch, Source source, Lift lift, Step step, Combine combine) const {
    decltype(lift(source(0, 0))) total{};
#pragma unroll
    for (int slot = 0; slot < Slots; slot++) {
      if (Once && !has(slot)) continue;
      const auto item = source(index(slot), slot);
      if (slot == 0) total = lift(item);
      else if (has(slot)) total = step(total, item);
    }
    return group.fold(total, live, combine, scratch);
  }

  template <bool Once, class Group, class T, class Source, class Combine>
  GG_INLINE void scan(const Group& group, u8* scratch, T (&values)[Slots], Source source, Combine combine) const {
    each<Once>([&](int j, int slot) { values[slot] = source(j, slot); });
    const Team team = group.team();
    T total;
    if constexpr (Ordered) total = scan_runs<Slots>(team, values, combine);
    else if (V > 1 && packed) total = scan_runs<V>(team, values, combine);
    else total = scan_runs<1>(team, values, combine);
    group.with_earlier_teams(total, live, combine, scratch, [&](const T& earlier) {
      each<true>([&](int, int slot) { values[slot] = combine(earlier, values[slot]); });
    });
  }

  // scan_runs scans a team's stretch, a run for each lane at a time. It returns the total, if the stretch is full.
  template <int Run, class T, class Combine> GG_INLINE T scan_runs(const Team& team, T (&values)[Slots], Combine combine) const {
    T carry{};
#pragma unroll
    for (int start = 0; start < Slots; start += Run) {
      const int last = start + Run - 1;
#pragma unroll
      for (int slot = start + 1; slot <= last; slot++) {
        if (has(slot)) values[slot] = combine(values[slot - 1], values[slot]);
      }
      // Nothing follows a run that is cut short, so only whole ones take part.
      T through = values[last];
#pragma unroll
      for (int distance = 1; distance < warp_size; distance *= 2) {
        if (distance >= team.lanes) break;
        const T below = team.from_below(distance, through);
        if (team.rank() >= distance && has(last)) through = combine(below, through);
      }
      if (start > 0 && has(last)) through = combine(carry, through);
      if constexpr (Run > 1) {
        T before = team.from_below(1, through);
        if (team.rank() == 0) before = carry;
#pragma unroll
        for (int slot = start; slot < last; slot++) {
          if ((start > 0 || team.rank() > 0) && has(slot)) values[slot] = combine(before, values[slot]);
        }
      }
      values[last] = through;
      carry = team.from(team.lanes - 1, through);
    }
    return carry;
  }

  // shelve copies one field of a scan's results to shared memory, and returns where. Shelves follow
  // each other from shared, with a place for each slot of the block; earlier is their bytes for one.
  template <class Group, class T, class S>
  GG_INLINE S* shelve(const Group& group, u8* shared, int earlier, const T (&values)[Slots], S T::*field) const {
    S* const shelf = (S*)(shared + blockDim.x * Slots * earlier) + (threadIdx.x - group.rank()) * Slots;
    if (V > 1 && (Ordered || packed)) {
#pragma unroll
      for (int slot = 0; slot < Slots; slot += V) {
        Pack<S, V> pack;
#pragma unroll
        for (int i = 0; i < V; i++) pack.at[i] = values[slot + i].*field;
        *(Pack<S, V>*)(shelf + place(slot)) = pack;
      }
    } else {
#pragma unroll
      for (int slot = 0; slot < Slots; slot++) shelf[place(slot)] = values[slot].*field;
    }
    return shelf;
  }
};

// CommonRow is a thread's part of elements that every row reads. A lean share leaves them in the cache.
template <class Row, class S> struct CommonRow {
  const Row& share;
  const S* elements;
  S kept[Row::slots];

  GG_INLINE CommonRow(const Row& share, const S* elements) : share(share), elements(elements) {
    if constexpr (!Row::lean) share.load(elements, kept);
  }
  GG_INLINE S operator[](int slot) const { return Row::lean ? elements[share.index(slot)] : kept[slot]; }
};

// nest_teams gives each row from start a team of 2^team_bits lanes. Unless rows can Diverge, the
// teams of a warp stay in step, which makes their shuffles one instruction.
template <int Slots, int V, bool Ordered, bool Diverge, class P>
GG_INLINE void nest_teams(const P& p, i64 start, i64 rows, int team_bits) {
  const int lanes = 1 << team_bits;
  const i64 r = start + ((i64(blockIdx.x) * blockDim.x + threadIdx.x) >> team_bits);
  const Team team = {lanes, Diverge ? all_lanes >> (warp_size - lanes) << (lane_id() & -lanes) : all_lanes};
  p.template row<Share<Slots, V, Ordered>>(lesser(r, rows - 1), team, r < rows, dynamic_shared());
}

// nest_blocks gives each row from start a block.
template <int Slots, int V, bool Ordered, bool Lean, class P> GG_INLINE void nest_blocks(const P& p, i64 start) {
  p.template row<Share<Slots, V, Ordered, Lean>>(start + blockIdx.x, Block<0>{}, true, dynamic_shared());
}

}  // namespace gg
