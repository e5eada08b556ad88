// Thread layer: mailboxes, where updates of one slot combine with each other and never wait.
//
// A mailbox holds at most one update. A thread takes out what is there, combines that with its own, and
// puts the result back. If another update has come meanwhile, it gets that one and starts again. So the
// more threads come at once, the more pairs are combined at once.
//
// An update is too wide for an atomic, so it lies in a node, and one exchange of a word swaps nodes.
// Each mailbox and each thread always owns exactly one. Mailbox m starts with node m, and the threads of
// a launch with those after. So the mailboxes must be emptied between launches.
#include "ptx.cuh"

namespace gg {

template <class P> struct Mailboxes {
  typedef typename P::Item Item;
  struct alignas(16) Node { Item item; };

  // A word holds its node, xored with the mailbox so that it starts as zero, and below that whether the node is full.
  u32* words;
  Node* nodes;
  u32 own;
  bool has_read = false;

  // The memory has count words, which are zero, and then a node for each mailbox and each thread. count is a multiple of 4.
  GG_INLINE Mailboxes(u32* memory, u32 count)
      : words(memory), nodes((Node*)(memory + count)), own(count + blockIdx.x * blockDim.x + threadIdx.x) {}

  // take reports whether the mailbox had an update, which is then in item.
  GG_INLINE bool take(u32 box, Item& item) { return exchange(box, false, item); }

  // put reports whether it displaced an update, which is then in item.
  GG_INLINE bool put(u32 box, Item& item) {
    nodes[own].item = item;
    return exchange(box, true, item);
  }

  // empty is take for a launch in which no other thread uses the mailbox. It leaves the word zero.
  GG_INLINE bool empty(u32 box, Item& item) const {
    const u32 word = words[box];
    if (word != 0) words[box] = 0;
    if (word % 2 == 1) item = nodes[word / 2 ^ box].item;
    return word % 2 == 1;
  }

  // The thread's accesses to its node must be done before another thread gets that.
  GG_INLINE bool exchange(u32 box, bool full, Item& item) {
    const u32 given = (own ^ box) * 2 + full;
    const u32 word = full || has_read ? exchange_acquire_release(words + box, given) : exchange_acquire(words + box, given);
    own = word / 2 ^ box;
    has_read = word % 2 == 1;
    if (has_read) item = nodes[own].item;
    return has_read;
  }
};

}  // namespace gg
