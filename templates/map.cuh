// Device layer: element-wise work, from a source to a sink. No barriers and no scratch memory.
//
// Each group of Lanes threads takes one tile, U vectors of V elements a thread. A thread reads all of
// its elements before it writes any, and no other thread touches them, so the sink may be a source.
#include "divisor.cuh"
#include "runs.cuh"

namespace gg {

// Unvectorised says what code a whole tile runs if the source cannot move as vectors.
enum class Unvectorised {
  rarely,  // that of the last tile, which tests each index
  all,     // a copy with no test between loads
  source,  // a copy that still stores vectors: the source gathers, or reads only what is in the cache
};

// k is the thread's first element. The tile is whole. for_vector gives the functor for the vector at an index.
template <int Lanes, int V, int U, bool SourceVectorised, class P, class ForVector> GG_INLINE void map_vectors(i64 k, ForVector for_vector) {
  typename P::In in[U][V];
  typename P::Value out[U][V];
#pragma unroll
  for (int u = 0; u < U; u++) fetch_run<V>(for_vector(k + u * Lanes * V), k + u * Lanes * V, V, SourceVectorised, in[u]);
#pragma unroll
  for (int u = 0; u < U; u++) {
    const P& p = for_vector(k + u * Lanes * V);
#pragma unroll
    for (int i = 0; i < V; i++) out[u][i] = p.apply(k + u * Lanes * V + i, in[u][i]);
  }
#pragma unroll
  for (int u = 0; u < U; u++) for_vector(k + u * Lanes * V).template store_vector<V>(k + u * Lanes * V, out[u]);
}

// Neighbouring threads take neighbouring elements, which coalesces at any alignment.
// left counts the elements from k to the end of the tile.
template <int Lanes, int Items, class P> GG_INLINE void map_elements(const P& p, i64 k, int left) {
  typename P::In in[Items];
  typename P::Value out[Items];
#pragma unroll
  for (int i = 0; i < Items; i++) {
    if (i * Lanes < left) in[i] = p.fetch(k + i * Lanes);
  }
#pragma unroll
  for (int i = 0; i < Items; i++) {
    if (i * Lanes < left) out[i] = p.apply(k + i * Lanes, in[i]);
  }
#pragma unroll
  for (int i = 0; i < Items; i++) {
    if (i * Lanes < left) p.store(k + i * Lanes, out[i]);
  }
}

// map_whole reports false if the whole tile from first has no code of its own.
template <int Lanes, int V, int U, Unvectorised Otherwise, class P> GG_INLINE bool map_whole(const P& p, i64 first, int lane) {
  const auto itself = [&](i64) -> const P& { return p; };
  if constexpr (V > 1) {
    if (p.contiguous() && p.allows_vectors()) return map_vectors<Lanes, V, U, true, P>(first + lane * V, itself), true;
  }
  if constexpr (Otherwise == Unvectorised::source) {
    if (p.allows_vectors()) return map_vectors<Lanes, V, U, false, P>(first + lane * V, itself), true;
  }
  if constexpr (Otherwise == Unvectorised::all) map_elements<Lanes, V * U>(p, first + lane, Lanes * V * U);
  return Otherwise == Unvectorised::all;
}

template <class P, class = void> constexpr bool has_coordinates = false;
template <class P> constexpr bool has_coordinates<P, decltype(void(&P::coordinates))> = true;

// map_narrow is map_whole for a functor that takes its index apart, which then costs more than its loads unless done in 32 bits.
template <int Lanes, int V, int U, Unvectorised Otherwise, class P> GG_INLINE bool map_narrow(P p, u32 first, int lane) {
  p.coordinates.narrow = true;
  if constexpr (V > 1) {
    if (p.shares_lines(V) && p.contiguous() && p.allows_vectors()) {
      map_vectors<Lanes, V, U, true, P>(first + lane * V, [&](i64 vector) {
        P own = p;
        own.coordinates.vectorised = true, own.coordinates.vector = own.coordinates.first = vector;
        return own;
      });
      return true;
    }
  }
  return map_whole<Lanes, V, U, Otherwise>(p, first, lane);
}

// map covers the elements from start, a multiple of the tile, up to n. Lanes divides the block size.
template <int Lanes, int V, int U, Unvectorised Otherwise, class P> GG_INLINE void map(const P& p, i64 start, i64 n) {
  if constexpr (V * U == 1) {
    const i64 k = start + (i64(blockIdx.x) * blockDim.x + threadIdx.x);
    if (k < n) p.store(k, p.apply(k, p.fetch(k)));
    return;
  }
  constexpr int tile = Lanes * V * U;
  const int lane = threadIdx.x % Lanes;
  const i64 first = start + ((i64)blockIdx.x * blockDim.x + (threadIdx.x - lane)) * (V * U);
  if constexpr (has_coordinates<P>) {
    if (first + tile <= lesser<i64>(n, Divisor::narrow_limit) && p.is_narrow() && map_narrow<Lanes, V, U, Otherwise>(p, first, lane)) return;
  } else {
    if (first + tile <= n && map_whole<Lanes, V, U, Otherwise>(p, first, lane)) return;
  }
  map_elements<Lanes, V * U>(p, first + lane, (int)lesser<i64>(n - first, tile) - lane);
}

}  // namespace gg
