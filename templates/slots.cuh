// Device layer: the destination of a permute, which any thread may add to at any time.
//
// Locked is set when it cannot be updated field by field. Then locks_at is the address of
// lock_mask+1 words, which are zero before and after.
//
// With an operator that rounds, a slot must not add a long run of values one after another, and to
// count them would take a second atomic. So one update in each 32, picked by a hash, swaps with its
// slot's total instead, and leaves that in a log. Once all updates are made, the log is replayed in
// the same way, into a log of a 32nd the length, and so on. A run is then 32 values on average, and
// the chance that one is longer than 600 is 5e-9.
#include "arrival.cuh"
#include "atomic.cuh"
#include "pace.cuh"
#include "warp.cuh"

namespace gg {

template <class F> constexpr bool by_swap = F::op == Native::none || sizeof(typename F::Scalar) < 4;

template <bool Locked, class P> struct Slots {
  typedef typename P::Value Value;
  typedef typename P::Item Item;
  const P& p;
  u32* locks;
  u32 lock_mask;
  // log has an entry for each group of 32 updates. It is null if the updates are too few to need one.
  Item* log;

  // retries says whether add notices when another thread is at its slot. It then calls collided.
  GG_INLINE bool retries() const {
    bool swaps = false;
    p.each_field([&](auto field, auto, auto*) { swaps |= by_swap<decltype(field)>; });
    return Locked || swaps;
  }

  // All lanes of a warp call add for a group, whose number no other call has. A negative target adds nothing.
  template <class Collided> GG_INLINE void add(u32 group, Item item, Collided collided) const {
    const bool swaps = P::rounds && log && lane_id() == swapping_lane(group);
    if (item.target >= 0) {
      if constexpr (Locked) atomic::locked(locks + (item.target & lock_mask), [&] { add_alone(item, swaps); }, collided);
      else add_by_field(item, swaps, collided);
    }
    if (swaps) log[group] = item;
  }

  // All threads of all blocks call finish, once they have filled a log of count entries. If counter is
  // not null, it is zero, and the last block to get here replays the log. The later logs follow the first.
  template <int Threads> GG_INLINE void finish(u32 count, u32* counter) const {
    if constexpr (P::rounds) {
      constexpr u32 longest_run = 128;
      if (!counter) return;
      __threadfence();
      __syncthreads();
      if (!arrives_last(counter, gridDim.x)) return;
      for (Item* entries = log;; entries += count, count = (count + warp_size - 1) / warp_size) {
        const Slots next = {p, locks, lock_mask, count > longest_run ? entries + count : nullptr};
#pragma unroll 1
        for (u32 i = threadIdx.x; i - lane_id() < count; i += Threads) next.replay(entries, i, count);
        if (!next.log) return;
        __threadfence();
        __syncthreads();
      }
    }
  }

  // All lanes of a warp call replay, with neighbouring i from a multiple of 32.
  GG_INLINE void replay(const Item* entries, u32 i, u32 count) const {
    // A walk that gave up has left entries unwritten.
    add(i / warp_size, i < count && !Pace<P>::has_ended(p) ? entries[i] : Item{-1, {}}, [] {});
  }

  static GG_INLINE int swapping_lane(u32 group) {
    u32 hash = (group + 1) * 0x9e3779b1u;
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    return (hash ^ hash >> 13) * 0xc2b2ae35u >> 27;
  }

  GG_INLINE void add_alone(Item& item, bool swaps) const {
    Value old;
    p.each_field([&](auto, auto member, auto* plane) { old.*member = atomic::load_fresh(plane + item.target); });
    const Value sum = swaps ? item.value : p.combine(old, item.value);
    p.each_field([&](auto, auto member, auto* plane) { plane[item.target] = sum.*member; });
    if (swaps) item.value = old;
  }

  template <class Collided> GG_INLINE void add_by_field(Item& item, bool swaps, Collided collided) const {
    const Value value = item.value;
    p.each_field([&](auto field, auto member, auto* plane) {
      typedef typename decltype(field)::Scalar S;
      S* at = atomic::in_global(plane + item.target);
      if constexpr (by_swap<decltype(field)>) {
        auto combined = [&](S seen) {
          Value old = value;
          item.value.*member = old.*member = seen;
          return swaps ? value.*member : S(p.combine(old, value).*member);
        };
        atomic::update(at, combined, collided);
      } else if (swaps) {
        item.value.*member = atomic::exchange(at, value.*member);
      } else if constexpr (atomic::Kind<S>::integer) {
        atomic::apply<decltype(field)::op>(at, value.*member);
      } else {
        atomic::add_global(at, value.*member);
      }
    });
  }
};

// permute_replay replays the count entries at entries_at, a thread for each. Their log follows them.
template <bool Locked, int Threads, class P>
GG_INLINE void permute_replay(const P& p, u64 locks_at, u64 lock_mask, u64 entries_at, u64 count, u64 counter_at) {
  typename P::Item* const entries = (typename P::Item*)entries_at;
  const Slots<Locked, P> destination{p, (u32*)locks_at, u32(lock_mask), entries + count};
  const u32 i = blockIdx.x * Threads + threadIdx.x;
  if (i - lane_id() < count) destination.replay(entries, i, count);
  destination.template finish<Threads>((count + warp_size - 1) / warp_size, (u32*)counter_at);
}

}  // namespace gg
