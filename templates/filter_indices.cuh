// A filter whose source yields a verdict, m0, and its own index, m1.
//
// It is filter_tiles on 16-bit places within a warp's run, so that tiles are long whatever the sink
// makes of an index. items is at most 1024. The barriers are the same.
#include "filter.cuh"

namespace gg {

// Places is the source of each kept element's place in the run that starts at first, and of -1 for the others.
template <class P> struct Places {
  typedef typename P::In In;
  typedef i16 Item;
  typedef i16 Value;
  static constexpr bool both = false;
  const P& p;
  i64 first;

  GG_INLINE bool contiguous() const { return p.contiguous(); }
  GG_INLINE In fetch(i64 k) const { return p.fetch(k); }
  template <int V> GG_INLINE void fetch_pack(i64 k, In* in) const { p.template fetch_pack<V>(k, in); }
  GG_INLINE Item apply(i64 k, const In& in) const { return p.apply(k, in).m0 ? u32(k) - u32(first) : -1; }
  GG_INLINE bool keep(Item place) const { return place >= 0; }
};

template <int Threads, class S, class P> GG_INLINE void filter_indices(const P& p, u64 n, u64 items, u64 scratch, u64 ahead) {
  const Chain<i64> chain(scratch);
  const u64 span = Threads * items, tile_first = chain.tile * span;
  const int length = warp_size * items;
  const int count = stage_share(lesser(span, n - tile_first), warp_id(), length);
  const Places<P> places = {p, i64(tile_first) + warp_id() * length};

  FilterRun<Places<P>> run = {places, reinterpret_cast<i16*>(dynamic_shared()) + warp_id() * length, count, 0};
  if (ahead > 0) stage_ahead(p, places.first + ahead, count, n);
  stage_visit<S>(places, places.first, count, run);
  const i64 before = filter_kept_before<Threads>(chain, run.kept);

  if (chain.tile == gridDim.x - 1 && threadIdx.x == Threads - 1) p.store_count(before + run.kept);
  filter_drain<S::unroll>(before, run.kept, [&](i64 j, int i) { p.store(j, {true, places.first + run.values[i]}); });
}

}  // namespace gg
