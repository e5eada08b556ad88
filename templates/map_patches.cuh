// Device layer: map, for a functor that computes with the line and the place of its index. No barriers and no scratch memory.
//
// A thread takes a patch: V neighbouring elements at the same places in each of U lines. The compiler then
// computes what depends on the place alone once for U elements, and what depends on the line alone once for V.
#include "divisor.cuh"
#include "fault.cuh"
#include "runs.cuh"

namespace gg {

// PatchFaults lets a patch make all of its checks first. No branch then stands between its loads.
struct PatchFaults {
  u64 record, ordinal;
  bool excluded = false;

  template <class... Values> GG_INLINE void report(u32 site, Values... values) const {
    if (excluded) __builtin_unreachable();
    Faults{record, ordinal}.report(site, values...);
  }
};

template <class P, class = void> constexpr bool has_checks = false;
template <class P> constexpr bool has_checks<P, decltype(void(&P::would_fault))> = true;

// map_patch takes the vectors from k that lie so many lines apart. If an element would fault, it stores nothing and reports false.
template <int V, int U, bool WithinLines, class P> GG_INLINE bool map_patch(const P& p, u32 k, u32 lines_apart) {
  const u32 stride = lines_apart * u32(p.line_length().value);
  const auto start = [&](int u) { return i64(k + u * stride); };
  const auto at = [&](int u) {
    P own = p;
    own.coordinates = {true, WithinLines, start(u), k, u * lines_apart};
    return own;
  };
  typename P::In in[U][V];
  typename P::Value out[U][V];
#pragma unroll
  for (int u = 0; u < U; u++) fetch_run<V>(at(u), start(u), V, WithinLines, in[u]);
  if constexpr (has_checks<P>) {
    bool faults = false;
#pragma unroll
    for (int i = 0; i < U * V; i++) faults |= at(i / V).would_fault(start(i / V) + i % V);
    if (faults) return false;
  }
#pragma unroll
  for (int i = 0; i < U * V; i++) {
    P own = at(i / V);
    if constexpr (has_checks<P>) own.faults.excluded = true;
    out[i / V][i % V] = own.apply(start(i / V) + i % V, in[i / V][i % V]);
  }
#pragma unroll
  for (int u = 0; u < U; u++) at(u).template store_vector<V>(start(u), out[u]);
  return true;
}

// map_apart takes U runs of V elements from k, as far as they lie below n. It is short code for the elements that fill no patch.
template <int V, int U, class P> GG_INLINE void map_apart(const P& p, i64 k, i64 run_step, i64 step, i64 n) {
#pragma unroll 1
  for (int u = 0; u < U; u++, k += run_step) {
    typename P::In in[V];
    typename P::Value out[V];
#pragma unroll
    for (int i = 0; i < V; i++) {
      if (k + i * step < n) in[i] = p.fetch(k + i * step);
    }
#pragma unroll
    for (int i = 0; i < V; i++) {
      if (k + i * step < n) out[i] = p.apply(k + i * step, in[i]);
    }
#pragma unroll
    for (int i = 0; i < V; i++) {
      if (k + i * step < n) p.store(k + i * step, out[i]);
    }
  }
}

// map_patches has the grid and the words of map. V and U are powers of two.
template <int V, int U, class P> GG_INLINE void map_patches(const P& p, i64 start, i64 n) {
  const auto log2 = [](int power) { return power >= 16 ? 4 : power >= 8 ? 3 : power >= 4 ? 2 : power - 1; };
  const Divisor& length = p.line_length();
  const i64 thread = start / (V * U) + i64(blockIdx.x) * blockDim.x + threadIdx.x;
  const bool within_lines = length.value % V == 0 && p.contiguous();
  // The lines of a patch lie so far apart that a warp's vectors are mostly neighbours, and all are aligned.
  const int apart_bits = greater(5 + log2(V) - int(length.shift), within_lines ? 0 : log2(V)), band_bits = apart_bits + log2(U);
  u32 covered = 0;
  if (n < Divisor::narrow_limit && p.is_narrow() && p.allows_vectors()) {
    covered = (length.narrow_quotient(n) >> band_bits << band_bits) * u32(length.value);
  }
  i64 k, run_step, step = 1;
  if (thread < covered / (V * U)) {
    const u32 column = u32(thread) * V, stride = u32(length.value) << apart_bits;
    const u32 first = column + (length.narrow_quotient(column) >> apart_bits) * stride * (U - 1);
    if (within_lines ? map_patch<V, U, true>(p, first, 1 << apart_bits) : map_patch<V, U, false>(p, first, 1 << apart_bits)) return;
    k = first, run_step = stride;
  } else {
    step = u64(n - covered + (V * U - 1)) / (V * U), run_step = step * V;
    k = covered + (thread - covered / (V * U));
    if (k >= covered + step) return;
  }
  map_apart<V, U>(p, k, run_step, step, n);
}

}  // namespace gg
