// Device layer: a contraction on tensor cores whose operands are computed as they are staged. It has the tiles, parts and
// epilogue of contract.cuh. Slabs hold words of two halves or four bytes along the depth, with one barrier for each.
#include "contract.cuh"
#include "tensor_ptx.cuh"

namespace gg {

#if __CUDA_ARCH__ >= 800
// A WordStager moves one operand's slabs to shared memory, where each word of the depth has a line of the tile's side.
template <class P, class Side, class Tile, int Threads, int Slab, int V> struct WordStager {
  typedef decltype(((const P*)nullptr)->fetch(Side{}, 0, 0, 0)) In;
  static constexpr bool along_depth = P::along(Side{}) == Along::depth;
  static constexpr int factor_bits = 8 * sizeof(typename P::Left), per_word = 32 / factor_bits, words = Slab / per_word;
  // One instruction takes eight lines. The padding puts those that a warp reads at once in different banks.
  static constexpr int lines = (words * P::terms + 7) / 8 * 8, line = Tile::extent + 4, size = lines * line;

  // A cell is a vector, and as many of its neighbours along the depth as fill whole words.
  static constexpr int vector = lesser(lesser(V, P::longest_vector(Side{})), along_depth ? Slab : V);
  static constexpr int deep = along_depth ? greater(vector, per_word) : per_word, wide = along_depth ? 1 : vector;
  static constexpr int inner = along_depth ? Slab / deep : Tile::extent / wide, cells = Slab / deep * (Tile::extent / wide);
  static constexpr int iterations = (cells + Threads - 1) / Threads;

  const P& p;
  const u32 b, first, extent, end;
  In in[iterations][deep * wide];

  GG_INLINE WordStager(const P& p, u32 b, u32 first, u32 extent, u32 end) : p(p), b(b), first(first), extent(extent), end(end) {}

  static GG_INLINE bool allows_vectors(const P& p, u32 extent, u32 depth) {
    if constexpr (vector == 1) return true;
    else return (along_depth ? depth : extent) % vector == 0 && p.template allows_vectors<vector>(Side{});
  }

  // each calls visit(iteration, place, step) for the thread's cells. Those past the edge reach only results that are not stored.
  template <class Visit> GG_INLINE void each(Visit visit) const {
#pragma unroll
    for (int iteration = 0; iteration < iterations; iteration++) {
      const u32 cell = threadIdx.x + iteration * Threads, x = cell % inner, y = cell / inner;
      const u32 place = (along_depth ? y : x) * wide, step = (along_depth ? x : y) * deep;
      if ((cells % Threads == 0 || cell < cells) && first + place < extent) visit(iteration, place, step);
    }
  }

  // Past the end a slab repeats its last vector, so that the functor sees only real indices.
  GG_INLINE u32 within(u32 k, int d) const { return along_depth ? lesser(k + d / vector * vector, end - vector) + d % vector : lesser(k + d, end - 1); }

  GG_INLINE void fetch(u32 k) {
    each([&](int iteration, u32 place, u32 step) {
#pragma unroll
      for (int at = 0; at < deep * wide; at += vector) {
        if constexpr (vector == 1) in[iteration][at] = p.fetch(Side{}, b, first + place, within(k + step, at));
        else p.template fetch_vector<vector>(Side{}, b, first + place, within(k + step, at / wide), in[iteration] + at);
      }
    });
  }

  GG_INLINE void put(u32 k, u32* slab) const {
    each([&](int iteration, u32 place, u32 step) {
#pragma unroll
      for (int word = 0; word < deep / per_word; word++) {
        Adjacent<u32, wide> packed[P::terms] = {};
#pragma unroll
        for (int at = word * per_word * wide; at < (word + 1) * per_word * wide; at++) {
          const auto factors = p.operand(Side{}, b, first + place + at % wide, within(k + step, at / wide), in[iteration][at]);
#pragma unroll
          for (int term = 0; term < P::terms; term++) {
            packed[term].at[at % wide] |= u32(factors.at[term].m0) % (1u << factor_bits) << at / wide % per_word * factor_bits;
          }
        }
        const int real = int(end - k) - int(step + word * per_word);
        const u32 mask = real >= per_word ? ~0u : (1u << greater(real, 0) * factor_bits) - 1;
#pragma unroll
        for (int term = 0; term < P::terms; term++) {
#pragma unroll
          for (int w = 0; w < wide; w++) packed[term].at[w] &= mask;
          *(Adjacent<u32, wide>*)(slab + (term * words + step / per_word + word) * line + place) = packed[term];
        }
      }
    });
  }

  // read gives a lane the words of four rows or columns out of 32, from one of four lines.
  static GG_INLINE Adjacent<u32, 4> read(const u32* slab, int first_line, u32 first_place) {
    const u32 lane = threadIdx.x % warp_size;
    return *(const Adjacent<u32, 4>*)(slab + (first_line + lane % 4) * line + first_place + run_of(lane) * 4);
  }

  // An instruction gives neighbouring columns to one lane, so this order makes a lane's sums the runs of a TileSide.
  static GG_INLINE u32 run_of(u32 lane) { return lane / 4 % 2 * 4 + lane / 8; }
};

// TensorFold computes the totals of a tile whose warps each have 32 rows and 64 columns.
template <Factor F, class P, class Rows, class Cols, int Slab, int V> struct TensorFold {
  typedef ContractTile<P, Rows, Cols, Slab> Tile;
  typedef WordStager<P, LeftSide, Rows, Tile::threads, Slab, V> Lefts;
  typedef WordStager<P, RightSide, Cols, Tile::threads, Slab, V> Rights;

  static GG_INLINE void multiply(const Tile& tile, const u32* slab, typename Tile::Patch& totals) {
#pragma unroll
    for (int line = 0; line < Lefts::lines; line += 8) {
      const auto a0 = Lefts::read(slab, line, tile.row_warp * 32), a1 = Lefts::read(slab, line + 4, tile.row_warp * 32);
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const u32 place = tile.col_warp * 64 + half * 32;
        const auto b0 = Rights::read(slab + Lefts::size, line, place), b1 = Rights::read(slab + Lefts::size, line + 4, place);
#pragma unroll
        for (int n = 0; n < 8; n++) {
          const int i = n / 4 * 2, j = n % 4;
          auto* const at = totals + i * Cols::items + half * 8 + j;
          decltype(at->m0) sums[4] = {at[0].m0, at[4].m0, at[Cols::items].m0, at[Cols::items + 4].m0};
          warp_multiply<F>(sums, {a0.at[i], a0.at[i + 1], a1.at[i], a1.at[i + 1]}, b0.at[j], b1.at[j]);
          at[0].m0 = sums[0], at[4].m0 = sums[1], at[Cols::items].m0 = sums[2], at[Cols::items + 4].m0 = sums[3];
        }
      }
    }
  }

  // fold returns false if the call has ended.
  static GG_INLINE bool fold(const Tile& tile, typename Tile::Patch& totals) {
    constexpr u32 slab_words = Lefts::size + Rights::size, run_length = greater(1024 / (Slab * P::terms), 1) * Slab;
    const P& p = tile.p;
    u32 k = tile.part * tile.shape.part_depth, current = 0;
    const u32 end = lesser(k + tile.shape.part_depth, tile.shape.depth);
    Lefts lefts(p, tile.b, tile.first_row, tile.shape.rows, end);
    Rights rights(p, tile.b, tile.first_col, tile.shape.cols, end);
    Pace<P> pace;
    if (end - k >= run_length && gives_up_at_once(p, pace)) return false;
    lefts.fetch(k), rights.fetch(k);
    u32* const shared = (u32*)dynamic_shared();
    if constexpr (Lefts::lines > Lefts::words * P::terms) {
      for (u32 at = threadIdx.x; at < 2 * slab_words; at += Tile::threads) shared[at] = 0;
      __syncthreads();
    }
    const bool has_results = tile.first_row + tile.row_warp * 32 < tile.shape.rows && tile.first_col + tile.col_warp * 64 < tile.shape.cols;
    Cascade<typename P::Value> cascades[Tile::count];
#pragma unroll 1
    for (u32 run = 0;; run++) {
      tile.clear(totals);
#pragma unroll 1
      for (const u32 stop = lesser(k + run_length, end); k < stop; k += Slab, current = slab_words - current) {
        lefts.put(k, shared + current), rights.put(k, shared + current + Lefts::size);
        lefts.fetch(k + Slab), rights.fetch(k + Slab);
        __syncthreads();
        if (has_results) multiply(tile, shared + current, totals);
      }
      if constexpr (P::rounds) enter_each(p, cascades, run, totals, k >= end);
      if (k >= end) return true;
      if (pace.block_gives_up(p)) return false;
    }
  }
};
#endif

// contract_tensor_tiles is contract_tiles for a sum of products of halves or bytes. It is empty where the architecture has no tensor cores.
template <Factor F, class Rows, class Cols, int Slab, int V, int Pass, class P>
GG_INLINE void contract_tensor_tiles(const P& p, u64 batch, u64 rows, u64 cols, u64 depth, u64 parts, u64 part_depth, u64 partials) {
#if __CUDA_ARCH__ >= 800
  typedef TensorFold<F, P, Rows, Cols, Slab, V> Vectorised;
  typename Vectorised::Tile tile(p, {u32(batch), u32(rows), u32(cols), u32(depth), u32(parts), u32(part_depth), partials});
  tile.row_lane = Vectorised::Lefts::run_of(tile.lane);
  typename Vectorised::Tile::Patch totals;
  const bool vectorised = V > 1 && Vectorised::Lefts::allows_vectors(p, rows, depth) && Vectorised::Rights::allows_vectors(p, cols, depth);
  if (!tile.is_wanted()) tile.clear(totals);
  else if (!(vectorised ? Vectorised::fold(tile, totals) : TensorFold<F, P, Rows, Cols, Slab, 1>::fold(tile, totals))) return;
  tile.template deliver<Pass>(totals);
#endif
}

}  // namespace gg
