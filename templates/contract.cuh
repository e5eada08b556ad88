// Device layer: a contraction in tiles, for any step. A block stages slabs of both operands in dynamic shared
// memory, one slab ahead, and each thread keeps a patch of totals in registers. One barrier for each slab.
//
// Past an edge a tile repeats the last row or column, and stores nothing. So the functor sees only real indices.
#include "contract_functor.cuh"
#include "pace.cuh"
#include "ptx.cuh"

namespace gg {

// TileSide deals out the rows, or the columns, of a tile to so many warps, to lanes of each, and Items to a lane.
template <int Warps, int Lanes, int Items> struct TileSide {
  static constexpr int warps = Warps, lanes = Lanes, items = Items, per_warp = Lanes * Items, extent = Warps * per_warp;

  // A lane's items come in runs that one load of T covers.
  template <class T> static constexpr int run = lesser(Items, sizeof(T) <= 4 ? 4 : sizeof(T) <= 8 ? 2 : 1);

  template <class T> static GG_INLINE u32 place(u32 lane, u32 item) { return (item / run<T> * Lanes + lane) * run<T> + item % run<T>; }
};

// A Stager moves one operand's slabs from the functor to shared memory, where each step has a line of the tile's side.
template <class P, class Side, class T, class Tile, int Threads, int Slab, int V> struct Stager {
  typedef decltype(((const P*)nullptr)->fetch(Side{}, 0, 0, 0)) In;
  static constexpr bool is_used = !__is_empty(T), along_depth = P::along(Side{}) == Along::depth;
  // The padding spreads the steps of one row over the banks.
  static constexpr int run = Tile::template run<T>, line = Tile::extent + run, skew = 2 * run, steps = Slab * P::terms;
  static constexpr int bytes = is_used ? ((steps * line + steps / 8 * skew) * sizeof(T) + 15) / 16 * 16 : 0;
  static GG_INLINE u32 line_at(u32 step) { return step * line + (along_depth ? step / 8 * skew : 0); }

  // Neighbouring threads take neighbours along the inner index, in vectors.
  static constexpr int inner = along_depth ? Slab : Tile::extent, outer = along_depth ? Tile::extent : Slab;
  static constexpr int vector = lesser(lesser(V, P::longest_vector(Side{})), greater(lesser(inner, inner * outer / Threads), 1));
  // A thread that takes several places of one step works out that step's indices only once.
  static constexpr int side_threads = vector == 1 && Slab >= 16 ? warp_size : Threads;
  static constexpr int inner_threads = lesser(inner / vector, along_depth ? greater(vector > 1 ? 4 : 8, Threads / outer) : side_threads);
  static constexpr int outer_threads = lesser(Threads / inner_threads, outer);
  static constexpr int inner_iterations = inner / vector / inner_threads, iterations = inner_iterations * (outer / outer_threads);

  const P& p;
  const u32 b, first, extent, depth;
  In in[iterations][vector];

  GG_INLINE Stager(const P& p, u32 b, u32 first, u32 extent, u32 depth) : p(p), b(b), first(first), extent(extent), depth(depth) {}

  static GG_INLINE bool allows_vectors(const P& p, u32 extent, u32 depth) {
    if constexpr (vector == 1 || !is_used) return true;
    else return (along_depth ? depth : extent) % vector == 0 && p.template allows_vectors<vector>(Side{});
  }

  // each calls visit(iteration, place, step, i, k) for the thread's vectors of the slab from k. Only a First slab can pass the depth.
  template <bool First, class Visit> GG_INLINE void each(u32 k, Visit visit) const {
    const u32 busy = is_used ? inner_threads * outer_threads : 0;
    if (busy < Threads && int(threadIdx.x) >= int(busy)) return;
#pragma unroll
    for (int iteration = 0; iteration < iterations; iteration++) {
      const u32 x = (threadIdx.x % inner_threads + iteration % inner_iterations * inner_threads) * vector;
      const u32 y = threadIdx.x / inner_threads + iteration / inner_iterations * outer_threads;
      const u32 place = along_depth ? y : x, step = along_depth ? x : y;
      const i64 deep = First ? lesser(k + step, depth - (along_depth ? vector : 1)) : i64(k) + step;
      visit(iteration, place, step, lesser(first + place, extent - (along_depth ? 1 : vector)), deep);
    }
  }

  template <bool First> GG_INLINE void fetch(u32 k) {
    each<First>(k, [&](int iteration, u32, u32, u32 i, i64 k) {
      if constexpr (vector == 1) in[iteration][0] = p.fetch(Side{}, b, i, k);
      else p.template fetch_vector<vector>(Side{}, b, i, k, in[iteration]);
    });
  }

  template <bool First> GG_INLINE void put(u32 k, u8* slab) const {
    each<First>(k, [&](int iteration, u32 place, u32 step, u32 i, i64 k) {
      Terms<T, P::terms> operands[vector];
#pragma unroll
      for (int v = 0; v < vector; v++) operands[v] = p.operand(Side{}, b, along_depth ? i : i + v, along_depth ? k + v : k, in[iteration][v]);
      constexpr int together = along_depth ? 1 : lesser(vector, run);
#pragma unroll
      for (int term = 0; term < P::terms; term++) {
#pragma unroll
        for (int v = 0; v < vector; v += together) {
          Adjacent<T, together> values;
#pragma unroll
          for (int w = 0; w < together; w++) values.at[w] = operands[v + w].at[term];
          // A vector starts at a multiple of its length, so its steps have one skew. Added to the pointer, v takes no register.
          const u32 at = line_at(P::terms == 1 ? step : (along_depth ? step + v : step) * P::terms + term);
          T* const to = (T*)slab + (at + place) + (!along_depth ? v : P::terms == 1 ? v * line : 0);
          *(Adjacent<T, together>*)to = values;
        }
      }
    });
  }

  static GG_INLINE void read(const u8* slab, int step, u32 warp, u32 lane, T (&values)[Tile::items]) {
    if constexpr (is_used) {
      const T* const from = (const T*)slab + line_at(step) + warp * Tile::per_warp + lane * run;
#pragma unroll
      for (int item = 0; item < Tile::items; item += run) {
        const Adjacent<T, run> adjacent = *(const Adjacent<T, run>*)(from + item * Tile::lanes);
#pragma unroll
        for (int w = 0; w < run; w++) values[item + w] = adjacent.at[w];
      }
    }
  }
};

// gives_up_at_once polls if there are so many blocks that they take long, even if each ends before its first poll.
template <class P> GG_INLINE bool gives_up_at_once(const P& p, Pace<P>& pace) {
  return gridDim.x > (1 << 16) && (pace.poll_soon(), pace.block_gives_up(p));
}

// A ContractTile is a block's work, as one thread sees it.
template <class P, class Rows, class Cols, int Slab> struct ContractTile {
  typedef typename P::Value Value;
  typedef typename P::Left Left;
  typedef typename P::Right Right;
  static constexpr int threads = Rows::warps * Cols::warps * warp_size, count = Rows::items * Cols::items;
  typedef Value Patch[count];
  template <int V> using Lefts = Stager<P, LeftSide, Left, Rows, threads, Slab, V>;
  template <int V> using Rights = Stager<P, RightSide, Right, Cols, threads, Slab, V>;

  const P& p;
  const ContractShape shape;
  u32 part, b, first_row, first_col;
  const u32 warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const u32 row_warp = warp / Cols::warps, col_warp = warp % Cols::warps, col_lane = lane % Cols::lanes;
  u32 row_lane = lane / Cols::lanes;

  GG_INLINE ContractTile(const P& p, const ContractShape& shape) : p(p), shape(shape) {
    // Blocks that run together take a band of rows, so that they find each other's operands in the L2 cache.
    constexpr u32 band = 8;
    const u32 down = (shape.rows - 1) / Rows::extent + 1, across = (shape.cols - 1) / Cols::extent + 1;
    const u32 matrix = blockIdx.x / (down * across), tile = blockIdx.x % (down * across);
    const u32 top = tile / (band * across) * band, within = tile - top * across, height = lesser(down - top, band);
    part = matrix / shape.batch, b = matrix % shape.batch;
    first_row = (top + within % height) * Rows::extent, first_col = within / height * Cols::extent;
  }

  GG_INLINE u32 row(u32 lane, u32 item) const { return first_row + row_warp * Rows::per_warp + Rows::template place<Left>(lane, item); }

  template <class Visit> GG_INLINE void each_result(Visit visit) const {
#pragma unroll
    for (int e = 0; e < count; e++) {
      const u32 j = first_col + col_warp * Cols::per_warp + Cols::template place<Right>(col_lane, e % Cols::items);
      visit(e, lesser(row(row_lane, e / Cols::items), shape.rows - 1), lesser(j, shape.cols - 1));
    }
  }

  GG_INLINE bool is_wanted() const { return tile_is_wanted<Rows::extent, Cols::extent>(p, shape, b, first_row, first_col); }

  GG_INLINE void clear(Patch& totals) const {
    each_result([&](int e, u32, u32) { totals[e] = {}; });
  }

  template <bool Lift> GG_INLINE void step(const u8* slab, int at, Patch& totals, const typename P::Fixed (&fixed)[count]) const {
    Left lefts[Rows::items];
    Right rights[Cols::items];
    Lefts<1>::read(slab, at, row_warp, row_lane, lefts);
    Rights<1>::read(slab + Lefts<1>::bytes, at, col_warp, col_lane, rights);
#pragma unroll
    for (int n = 0; n < count; n++) {
      // Every other row goes backward, so that each step shares a register with the one before.
      const int e = n / Cols::items % 2 ? n ^ (Cols::items - 1) : n;
      if constexpr (Lift) totals[e] = p.lift(fixed[e], lefts[e / Cols::items], rights[e % Cols::items]);
      else totals[e] = p.step(totals[e], fixed[e], lefts[e / Cols::items], rights[e % Cols::items]);
    }
  }

  // fold computes the totals of the block's part, and returns false if the call has ended.
  template <int V, int Unroll> GG_INLINE bool fold(Patch& totals) const {
    constexpr int slab_bytes = Lefts<V>::bytes + Rights<V>::bytes, steps = Slab * P::terms;
    constexpr u32 run_length = greater(256 / steps, 1) * Slab;
    Lefts<V> lefts(p, b, first_row, shape.rows, shape.depth);
    Rights<V> rights(p, b, first_col, shape.cols, shape.depth);
    u32 k = part * shape.part_depth, current = 0;
    const u32 end = lesser(k + shape.part_depth, shape.depth);
    u8* const shared = dynamic_shared();
    Pace<P> pace;
    if (end - k >= run_length && gives_up_at_once(p, pace)) return false;
    typename P::Fixed fixed[count];
    each_result([&](int e, u32 i, u32 j) { fixed[e] = p.fixed(b, i, j), totals[e] = p.seed(b, i, j); });

    // start leaves a whole slab staged. It first takes one that is short, or that lifts, so that the main loop has no edge.
    const auto start = [&] {
#pragma unroll 1
      for (bool lifts = P::lifts; k < end; lifts = false) {
        lefts.template fetch<true>(k), rights.template fetch<true>(k);
        lefts.template put<true>(k, shared + current), rights.template put<true>(k, shared + current + Lefts<V>::bytes);
        __syncthreads();
        const u32 length = (end - k - 1) % Slab + 1;
        if (length == Slab && !lifts) return;
        if constexpr (P::lifts) step<true>(shared + current, 0, totals, fixed);
#pragma unroll 1
        for (u32 at = P::lifts; at < length * P::terms; at++) step<false>(shared + current, at, totals, fixed);
        k += length, current = slab_bytes - current;
      }
    };
    constexpr bool restarts = P::lifts && P::rounds;
    if constexpr (!restarts) start();

    Cascade<Value> cascades[count];
#pragma unroll 1
    for (u32 run = 0;; run++) {
      if constexpr (restarts) start();
#pragma unroll 1
      for (const u32 stop = lesser(k + run_length, end); k < stop;) {
        k += Slab;
        // The last slab is staged twice. Behind a branch, the compiler would move the loads down to their stores.
        const u32 next = lesser(k, end - Slab);
        lefts.template fetch<false>(next), rights.template fetch<false>(next);
#pragma unroll Unroll
        for (int at = 0; at < steps; at++) step<false>(shared + current, at, totals, fixed);
        current = slab_bytes - current;
        lefts.template put<false>(next, shared + current), rights.template put<false>(next, shared + current + Lefts<V>::bytes);
        __syncthreads();
      }
      if constexpr (P::rounds) enter_each(p, cascades, run, totals, k == end);
      if (k == end) return true;
      if (pace.block_gives_up(p)) return false;
      if constexpr (P::rounds) each_result([&](int e, u32 i, u32 j) { totals[e] = p.seed(b, i, j); });
    }
  }

  // deliver hands the totals round the warp through shared memory, Pass rows of each thread at a time.
  // Neighbouring lanes then store neighbouring columns, from a loop that holds the epilogue once.
  template <int Pass> GG_INLINE void deliver(const Patch& totals) const {
    constexpr int line = Cols::per_warp | 1, lines = Pass * Rows::lanes, groups = Cols::per_warp / P::group, across = lesser(groups, warp_size);
    constexpr int iterations = lines * across / warp_size;
    const bool is_whole = P::group == 1 && iterations > 0 && first_row + (row_warp + 1) * Rows::per_warp <= shape.rows;
    Value* const buffer = (Value*)dynamic_shared() + warp * lines * line;
    __syncthreads();
#pragma unroll 1
    for (int pass = 0; pass < Rows::items / Pass; pass++) {
#pragma unroll
      for (int e = 0; e < count; e++) {
        const int item = e / Cols::items;
        if (item / Pass != pass) continue;
        buffer[(item % Pass * Rows::lanes + row_lane) * line + Cols::template place<Right>(col_lane, e % Cols::items)] = totals[e];
      }
      __syncwarp();
#pragma unroll 1
      for (u32 x = lane % across * P::group; x < Cols::per_warp; x += across * P::group) {
        const u32 j = first_col + col_warp * Cols::per_warp + x;
        if (j >= shape.cols) break;
        const auto line_of = [&](u32 iteration) { return iteration * (warp_size / across) + lane / across; };
        const auto row_of = [&](u32 y) { return row(y % Rows::lanes, pass * Pass + y / Rows::lanes); };
        // With no test between them, the loads of several epilogues are in flight at once.
        if (is_whole && shape.parts == 1) {
#pragma unroll(P::stores_at_once > 1 ? 16 : 1)
          for (u32 iteration = 0; iteration < iterations; iteration++) contract_store(p, shape.cols, b, row_of(line_of(iteration)), j, [&](u32) { return buffer[line_of(iteration) * line + x]; });
        } else if (is_whole && P::combines) {
#pragma unroll 8
          for (u32 iteration = 0; iteration < iterations; iteration++) *shape.partial<Value>(part, b, row_of(line_of(iteration)), j) = buffer[line_of(iteration) * line + x];
        } else {
#pragma unroll 1
          for (u32 y = line_of(0); y < lines; y += warp_size / across) {
            if (row_of(y) < shape.rows) contract_deliver(p, shape, part, b, row_of(y), j, [&](u32 c) { return buffer[y * line + x + c]; });
          }
        }
      }
      __syncwarp();
    }
  }
};

// contract_tiles gives each block one part of one tile. Operands load in vectors of V where their addresses allow.
template <class Rows, class Cols, int Slab, int Unroll, int V, int Pass, class P>
GG_INLINE void contract_tiles(const P& p, u64 batch, u64 rows, u64 cols, u64 depth, u64 parts, u64 part_depth, u64 partials) {
  typedef ContractTile<P, Rows, Cols, Slab> Tile;
  const Tile tile(p, {u32(batch), u32(rows), u32(cols), u32(depth), u32(parts), u32(part_depth), partials});
  typename Tile::Patch totals;
  bool complete = true;
  if (!tile.is_wanted()) {
    tile.clear(totals);
  } else if (V > 1 && Tile::template Lefts<V>::allows_vectors(p, rows, depth) && Tile::template Rights<V>::allows_vectors(p, cols, depth)) {
    complete = tile.template fold<V, Unroll>(totals);
  } else {
    complete = tile.template fold<1, Unroll>(totals);
  }
  if (complete) tile.template deliver<Pass>(totals);
}

}  // namespace gg
