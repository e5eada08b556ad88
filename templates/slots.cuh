// Device layer: the destination of a permute, which any thread may add to at any time.
//
// Locked is set when it cannot be updated field by field. Then locks_at is the address of a power of
// two of locks, which are zero before and after, and of as many Mailboxes if the Policy uses them.
//
// With an operator that rounds, a slot must not add a long run of values one after another, and to
// count them would take a second atomic. So one update in each 32, picked by a hash, swaps with its
// slot's total instead, and leaves that in a log. Once all updates are made, the log is replayed in
// the same way, into a log of a 32nd the length, and so on. A run is then 32 values on average, and
// the chance that one is longer than 600 is 5e-9.
#include "arrival.cuh"
#include "atomic.cuh"
#include "mailboxes.cuh"
#include "merge_lanes.cuh"
#include "pace.cuh"

namespace gg {

template <class F> constexpr bool by_swap = F::op == Native::none || sizeof(typename F::Scalar) < 4;

// one_in_32 picks a lane, or one of 32 iterations, by a hash of seed.
GG_INLINE int one_in_32(u32 seed) {
  u32 hash = (seed + 1) * 0x9e3779b1u;
  hash = (hash ^ hash >> 16) * 0x85ebca6bu;
  return (hash ^ hash >> 13) * 0xc2b2ae35u >> 27;
}

// A Policy holds the planner's choices of how updates reach the destination.
struct Policy {
  u64 word;

  // lock_mask is the number of locks less one.
  GG_INLINE u32 lock_mask() const { return u32(word); }
  // posts says that an update waits for no lock, but goes to a mailbox. permute_drain must follow.
  GG_INLINE bool posts() const { return word >> 32 & 1; }
  // skips_locks says that each slot has a mailbox of its own, which is cheaper than even a free lock.
  GG_INLINE bool skips_locks() const { return word >> 33 & 1; }
  // looks_first says that slots get so many updates that few of them change a minimum or a maximum.
  GG_INLINE bool looks_first() const { return word >> 34 & 1; }
  // doublings says how many times the cache of a destination with locks is doubled.
  GG_INLINE u32 doublings() const { return word >> 35; }
};

template <bool Locked, class P> struct Slots {
  typedef typename P::Value Value;
  typedef typename P::Item Item;
  const P& p;
  u32* locks;
  Policy policy;
  Mailboxes<P> mailboxes;
  // log has an entry for each group of 32 updates. It is null if the updates are too few to need one.
  Item* log;
  // A thread that has found a lock taken goes straight to the mailboxes, until it finds one that another slot is using.
  bool contended = false;

  GG_INLINE Slots(const P& p, u64 locks_at, u64 policy_word, Item* log)
      : p(p), locks((u32*)locks_at), policy{policy_word}, mailboxes(locks + policy.lock_mask() + 1, policy.lock_mask() + 1), log(log) {}

  // retries says whether add notices when another thread is at its slot. It then calls collided.
  GG_INLINE bool retries() const {
    bool swaps = false;
    p.each_field([&](auto field, auto, auto*) { swaps |= by_swap<decltype(field)>; });
    return Locked || swaps;
  }

  // All lanes of a warp call add for a group, whose number no other call has. A negative target adds nothing.
  // If Locked, their targets should differ: lanes in step would displace each other's updates from a mailbox many times over.
  template <class Collided> GG_INLINE void add(u32 group, Item item, Collided collided) {
    const bool swaps = P::rounds && log && lane_id() == one_in_32(group);
    if (item.target >= 0) {
      if constexpr (Locked) add_whole(item, swaps, collided);
      else add_by_field(item, swaps, collided);
    }
    if (swaps) log[group] = item;
  }

  // add_row is add for lanes whose targets differ. One group in each 32 swaps in all its lanes, so the others wait for no
  // atomic's answer. All 32 groups must be added. Group 0 has the log's first_entry.
  template <class Collided> GG_INLINE void add_row(u32 first_entry, u32 group, Item item, Collided collided) {
    const bool swaps = P::rounds && log && group % warp_size == one_in_32(group / warp_size);
    if (item.target >= 0) add_by_field(item, swaps, collided);
    if (swaps) log[first_entry + group / warp_size * warp_size + lane_id()] = item;
  }

  // All threads of all blocks call finish, once they have filled a log of count entries. If counter is
  // not null, it is zero, and the last block to get here replays the log. The later logs follow the first.
  template <int Threads> GG_INLINE void finish(u32 count, u32* counter) {
    if constexpr (P::rounds) {
      constexpr u32 longest_run = 128;
      if (!counter) return;
      __threadfence();
      __syncthreads();
      if (!arrives_last(counter, gridDim.x)) return;
      for (Item* entries = log;; entries += count, count = (count + warp_size - 1) / warp_size) {
        log = count > longest_run ? entries + count : nullptr;
#pragma unroll 1
        for (u32 i = threadIdx.x; i - lane_id() < count; i += Threads) replay(entries, i, count);
        if (!log) return;
        __threadfence();
        __syncthreads();
      }
    }
  }

  // All lanes of a warp call replay, with neighbouring i from a multiple of 32.
  GG_INLINE void replay(const Item* entries, u32 i, u32 count) {
    // A walk that gave up has left entries unwritten.
    Item item = i < count && !Pace<P>::has_ended(p) ? entries[i] : Item{-1, {}};
    if constexpr (Locked) {
      if (merge_lanes<true>(p, item.target >= 0, item.target, item.value) == 0) item.target = -1;
    }
    add(i / warp_size, item, [] {});
  }

  // With swaps, item ends as the total that it replaced, or with a negative target.
  template <class Collided> GG_INLINE void add_whole(Item& item, bool swaps, Collided collided) {
    // Atomics on one cache line are serialised, so neighbouring slots get mailboxes that are far apart.
    u32* const lock = locks + (u32(item.target) & policy.lock_mask());
    const u32 box = u32(item.target) * 0x9e3779b1u & policy.lock_mask();
    if (!policy.skips_locks() && !contended) {
      if (atomic::try_locked(lock, [&] { add_alone(item, swaps); })) return;
      contended = policy.posts();
      collided();
    }
    if (!policy.posts()) return atomic::locked(lock, [&] { add_alone(item, swaps); });
    Item held = item, found;
    for (item.target = -1;; collided()) {
      if (mailboxes.take(box, found)) {
        if (found.target != held.target) {
          // Where slots keep displacing each other, this is how most of their updates arrive.
          const bool swaps_here = swaps && item.target < 0;
          atomic::locked(lock, [&] { add_alone(found, swaps_here); });
          if (swaps_here) item = found;
          contended = false;
        } else if (swaps && item.target < 0) {
          item = found;
        } else {
          held.value = p.combine(found.value, held.value);
        }
      }
      if (!mailboxes.put(box, held)) return;
    }
  }

  GG_INLINE void add_alone(Item& item, bool swaps) const {
    Value old = item.value;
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
        constexpr Native op = decltype(field)::op;
        if (!atomic::is_extreme<op> || !policy.looks_first() || atomic::moves<op>(__ldca(at), value.*member)) atomic::apply<op>(at, value.*member);
      } else {
        atomic::add_global(at, value.*member);
      }
    });
  }
};

// permute_replay replays the count entries at entries_at, a thread for each. Their log follows them.
template <bool Locked, int Threads, class P>
GG_INLINE void permute_replay(const P& p, u64 locks_at, u64 policy, u64 entries_at, u64 count, u64 counter_at) {
  typename P::Item* const entries = (typename P::Item*)entries_at;
  Slots<Locked, P> destination(p, locks_at, policy, entries + count);
  const u32 i = blockIdx.x * Threads + threadIdx.x;
  if (i - lane_id() < count) destination.replay(entries, i, count);
  destination.template finish<Threads>((count + warp_size - 1) / warp_size, (u32*)counter_at);
}

// permute_drain adds what the mailboxes hold to the destination, a thread for each. No two are for one slot.
template <int Threads, class P> GG_INLINE void permute_drain(const P& p, u64 locks_at, u64 policy) {
  const Slots<true, P> destination(p, locks_at, policy, nullptr);
  const u32 box = blockIdx.x * Threads + threadIdx.x;
  typename P::Item item;
  if (box <= destination.policy.lock_mask() && destination.mailboxes.empty(box, item)) destination.add_alone(item, false);
}

}  // namespace gg
