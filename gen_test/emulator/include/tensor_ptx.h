// The twins of the functions in templates/tensor_ptx.cuh. The machine does their work: see machine/tensor.cc.
#pragma once

#include "calls.h"

#if __CUDA_ARCH__ >= 800
namespace gg {

inline unsigned shared_address(const void* at) { return ggemu::shared_address(at); }

inline void copy_async(unsigned to, const unsigned char* from, int count = 16) { ggemu::copy_async(to, from, count); }
inline void commit_copies() { ggemu::commit(ggemu::Async::copy); }
template <int Pending> void await_copies() { ggemu::await(ggemu::Async::copy, Pending); }

template <bool Transposed> void load_matrices(unsigned (&m)[4], unsigned row) { ggemu::load_matrices(m, row, Transposed); }

template <auto F> void warp_multiply(void* d, const unsigned (&a)[4], unsigned b0, unsigned b1) {
  ggemu::warp_multiply(ggemu::Factor(F), d, a, b0, b1);
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline void publish_copies() {}
inline void begin_multiplies() {}
inline void commit_multiplies() { ggemu::commit(ggemu::Async::multiply); }
template <int Pending> void await_multiplies() { ggemu::await(ggemu::Async::multiply, Pending); }
template <class Sum> void settle(Sum&) {}

template <auto F, int Cols, bool TransposedA, bool TransposedB> void group_multiply(void* d, unsigned long long a, unsigned long long b) {
  ggemu::group_multiply(ggemu::Factor(F), Cols, d, {a, TransposedA}, {b, TransposedB});
}
#endif

}  // namespace gg
#endif
