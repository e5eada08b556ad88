// Tensor cores and asynchronous copies, after the PTX manual. Asynchronous work is done as late as the waits allow,
// so a wait that is missing shows as a race or as wrong values.
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <vector>

#include "machine.h"

namespace ggemu {

// A Backlog is the asynchronous work of one kind that a thread has started. The last group is not yet committed.
struct Backlog {
  std::deque<std::vector<std::function<void()>>> groups{1};
};

namespace {

// As on a GPU with static shared memory, dynamic shared memory is aligned to no more than it asks for.
constexpr unsigned first_shared_address = 16;
constexpr int chunk_bytes = 16, step_bytes = 32;

Backlog& backlog(Async kind) {
  Backlog*& own = now.block->threads[now.thread].backlogs[int(kind)];
  return *(own ? own : own = new Backlog);
}

unsigned char* touch_shared(unsigned address, size_t bytes, bool writes) {
  if (address % bytes != 0) fail("misaligned access of %zu bytes at the shared address %u", bytes, address);
  unsigned char* at = dynamic_shared() + (int(address) - int(first_shared_address));
  now.block->shared.check({uintptr_t(at), bytes, writes, false});
  return at;
}

// Factors holds one step of depth of one row or column.
struct Factors {
  double at[step_bytes];

  Factors() = default;
  Factors(Factor factor, const void* raw) {
    uint16_t halves[step_bytes / 2];
    memcpy(halves, raw, step_bytes);
    for (int k = 0; k < depth(factor); k++) at[k] = factor == Factor::i8 ? static_cast<const int8_t*>(raw)[k] : widen(factor, halves[k]);
  }

  static int depth(Factor factor) { return factor == Factor::i8 ? step_bytes : step_bytes / 2; }

  static float widen(Factor factor, uint32_t half) {
    if (factor == Factor::bf16) return __builtin_bit_cast(float, half << 16);
    const bool finite = (half >> 10 & 31) != 31;
    return __builtin_bit_cast(float, half >> 15 << 31 | (half & 0x7fff) << 13 | (finite ? 0 : 0xff << 23)) * 0x1p112f;
  }
};

// add_products rounds floats towards zero, once for each step. A GPU also cuts the low bits of each small product.
void add_products(Factor factor, void* sums, int which, const Factors& a, const Factors& b) {
  double total = 0;
  for (int k = 0; k < Factors::depth(factor); k++) total += a.at[k] * b.at[k];
  if (factor == Factor::i8) {
    static_cast<uint32_t*>(sums)[which] += int32_t(total);
    return;
  }
  float& sum = static_cast<float*>(sums)[which];
  sum = total += sum;
  if (std::isfinite(sum) && std::fabs(sum) > std::fabs(total)) sum = std::nextafter(sum, 0.0f);
}

// read_factors takes one row of a matrix that a descriptor gives, with the swizzle of 128 bytes.
Factors read_factors(Factor factor, SharedMatrix matrix, unsigned row) {
  constexpr unsigned line_bytes = 128;
  if (matrix.descriptor >> 62 != 1) fail("wgmma: the emulator has only the swizzle of 128 bytes");
  if (matrix.transposed && factor == Factor::i8) fail("wgmma cannot transpose bytes");
  auto field = [&](int shift) { return unsigned(matrix.descriptor >> shift & 0x3fff) * 16; };
  const unsigned start = field(0), leading = field(16), stride = field(32), size = matrix.transposed ? 2 : chunk_bytes;
  unsigned char raw[step_bytes];
  for (unsigned k = 0; k < step_bytes / size; k++) {
    const unsigned at = start + (matrix.transposed ? row / 64 * leading + row % 64 * 2 + k / 8 * stride + k % 8 * line_bytes
                                                   : row / 8 * stride + row % 8 * line_bytes + k * chunk_bytes);
    memcpy(raw + k * size, touch_shared(at ^ at / line_bytes % 8 * chunk_bytes, size, false), size);
  }
  return {factor, raw};
}

}  // namespace

void forget_backlogs(Thread& thread) {
  for (Backlog*& backlog : thread.backlogs) delete backlog, backlog = nullptr;
}

void commit(Async kind) { backlog(kind).groups.emplace_back(); }

void await(Async kind, int pending) {
  for (auto& groups = backlog(kind).groups; int(groups.size()) > pending + 1; groups.pop_front()) {
    for (auto& work : groups.front()) work();
  }
}

unsigned shared_address(const void* at) { return static_cast<const unsigned char*>(at) - dynamic_shared() + first_shared_address; }

void copy_async(unsigned to, const unsigned char* from, int count) {
  if (uintptr_t(from) % chunk_bytes != 0 || count < 0 || count > chunk_bytes) fail("misaligned copy of %d bytes at %s", count, describe_address(uintptr_t(from)));
  if (count > 0 && !in_allocation(uintptr_t(from), count)) fail("out-of-bounds read of %d bytes at %s", count, describe_address(uintptr_t(from)));
  memset(touch_shared(to, chunk_bytes, true), poison, chunk_bytes);
  backlog(Async::copy).groups.back().push_back([=] { memcpy(memset(touch_shared(to, chunk_bytes, true), 0, chunk_bytes), from, count); });
}

void load_matrices(unsigned* m, unsigned row, bool transposed) {
  uint16_t rows[warp_size][8];
  gather(touch_shared(row, chunk_bytes, false), rows, chunk_bytes);
  const int group = now.thread % warp_size / 4, pair = now.thread % 4 * 2;
  for (int i = 0; i < 4; i++) {
    const auto* matrix = rows + i * 8;
    m[i] = transposed ? matrix[pair][group] | matrix[pair + 1][group] << 16 : matrix[group][pair] | matrix[group][pair + 1] << 16;
  }
}

void warp_multiply(Factor factor, void* sums, const unsigned* a, unsigned b0, unsigned b1) {
  const unsigned mine[] = {a[0], a[1], b0, a[2], a[3], b1};
  unsigned all[warp_size][6];
  gather(mine, all, sizeof mine);
  // Four neighbouring lanes hold a row or a column: the first half of its depth in one register, and the second in another.
  auto factors = [&](int group, int first_register) {
    unsigned raw[8];
    for (int i = 0; i < 8; i++) raw[i] = all[group * 4 + i % 4][first_register + i / 4 * 3];
    return Factors(factor, raw);
  };
  const int group = now.thread % warp_size / 4, pair = now.thread % 4 * 2;
  const Factors rows[] = {factors(group, 0), factors(group, 1)}, cols[] = {factors(pair, 2), factors(pair + 1, 2)};
  for (int e = 0; e < 4; e++) add_products(factor, sums, e, rows[e / 2], cols[e % 2]);
}

void group_multiply(Factor factor, int cols, void* sums, SharedMatrix a, SharedMatrix b) {
  if (now.grid.threads % 128 != 0) fail("wgmma needs whole groups of four warps");
  const unsigned row = now.thread % 128 / warp_size * 16 + now.thread % warp_size / 4, pair = now.thread % 4 * 2;
  backlog(Async::multiply).groups.back().push_back([=] {
    const Factors rows[] = {read_factors(factor, a, row), read_factors(factor, a, row + 8)};
    for (int j = 0; j < cols / 4; j++) {
      const Factors col = read_factors(factor, b, j / 2 * 8 + pair + j % 2);
      for (int i = 0; i < 2; i++) add_products(factor, sums, j / 2 * 4 + i * 2 + j % 2, rows[i], col);
    }
  });
}

}  // namespace ggemu
