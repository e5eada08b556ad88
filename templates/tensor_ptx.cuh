// The inline PTX of tensor cores and of asynchronous copies. The host emulator has twins of these functions.
// Shared memory is addressed by 32-bit numbers, as the instructions do.
#include "ptx.cuh"

namespace gg {

// Factor is the type of a product's operands. Halves are summed in f32, and bytes in i32.
enum class Factor { f16, bf16, i8 };

#if __CUDA_ARCH__ >= 800 && !defined(GG_EMULATED)
GG_INLINE u32 shared_address(const void* at) { return __cvta_generic_to_shared(at); }

// copy_async starts to copy 16 aligned bytes. Given a count, it reads only that many, and the rest become zero.
GG_INLINE void copy_async(u32 to, const u8* from) {
  asm volatile("cp.async.cg.shared.global [%0],[%1],16;" ::"r"(to), "l"(__cvta_generic_to_global(from)));
}

GG_INLINE void copy_async(u32 to, const u8* from, int count) {
  asm volatile("cp.async.cg.shared.global [%0],[%1],16,%2;" ::"r"(to), "l"(__cvta_generic_to_global(from)), "r"(count));
}

// commit_copies ends a group of the thread's copies. await_copies waits for all but its last Pending groups.
GG_INLINE void commit_copies() { asm volatile("cp.async.commit_group;"); }
template <int Pending> GG_INLINE void await_copies() { asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory"); }

// load_matrices gives a warp four matrices of 8 x 8 halves. Lane l names row l%8 of matrix l/8.
template <bool Transposed> GG_INLINE void load_matrices(u32 (&m)[4], u32 row) {
#define GG_LOAD(how) \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3},[%4];" : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3]) : "r"(row))
  if constexpr (Transposed) GG_LOAD(".trans");
  else GG_LOAD("");
#undef GG_LOAD
}

// warp_multiply adds to 16 x 8 sums the product over 32 bytes of depth.
template <Factor F, class Sum> GG_INLINE void warp_multiply(Sum* d, const u32 (&a)[4], u32 b0, u32 b1) {
#define GG_MULTIPLY(shape, r)                                                                \
  asm("mma.sync.aligned." shape " {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"        \
      : r(d[0]), r(d[1]), r(d[2]), r(d[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (F == Factor::f16) GG_MULTIPLY("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  else if constexpr (F == Factor::bf16) GG_MULTIPLY("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  else GG_MULTIPLY("m16n8k32.row.col.s32.s8.s8.s32", "+r");
#undef GG_MULTIPLY
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// publish_copies lets group_multiply see what the thread has copied, once a barrier has passed.
GG_INLINE void publish_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Calls of group_multiply stand between begin_multiplies and commit_multiplies, and run on after them.
GG_INLINE void begin_multiplies() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
GG_INLINE void commit_multiplies() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int Pending> GG_INLINE void await_multiplies() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory"); }

// settle keeps the compiler from reading a sum before the wait that precedes this call.
GG_INLINE void settle(f32& sum) { asm volatile("" : "+f"(sum)::"memory"); }
GG_INLINE void settle(i32& sum) { asm volatile("" : "+r"(sum)::"memory"); }

#define GG_8(r, i) r(d[i]), r(d[i + 1]), r(d[i + 2]), r(d[i + 3]), r(d[i + 4]), r(d[i + 5]), r(d[i + 6]), r(d[i + 7])
#define GG_32(r, i) GG_8(r, i), GG_8(r, i + 8), GG_8(r, i + 16), GG_8(r, i + 24)
#define GG_TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define GG_60 GG_TEN() GG_TEN(1) GG_TEN(2) GG_TEN(3) GG_TEN(4) GG_TEN(5)
#define GG_120 GG_60 GG_TEN(6) GG_TEN(7) GG_TEN(8) GG_TEN(9) GG_TEN(10) GG_TEN(11)
#define GG_SUMS_128(r) GG_32(r, 0), GG_32(r, 32)
#define GG_SUMS_256(r) GG_SUMS_128(r), GG_32(r, 64), GG_32(r, 96)
#define GG_ISSUE(cols, text, r) \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #cols text : GG_SUMS_##cols(r) : "l"(a), "l"(b), "n"(int(TransposedA)), "n"(int(TransposedB)))
#define GG_MULTIPLY(cols, operands, layouts)                                                                        \
  if constexpr (Cols == cols && F == Factor::f16) GG_ISSUE(cols, "k16.f32.f16.f16 {" operands ",1,1,1," layouts, "+f");    \
  if constexpr (Cols == cols && F == Factor::bf16) GG_ISSUE(cols, "k16.f32.bf16.bf16 {" operands ",1,1,1," layouts, "+f"); \
  if constexpr (Cols == cols && F == Factor::i8) GG_ISSUE(cols, "k32.s32.s8.s8 {" operands ",1;", "+r");

// group_multiply has four warps add to 64 x Cols sums the product over 32 bytes of depth. The operands are matrix descriptors.
template <Factor F, int Cols, bool TransposedA, bool TransposedB, class Sum> GG_INLINE void group_multiply(Sum* d, u64 a, u64 b) {
  GG_MULTIPLY(128, GG_60 "%60,%61,%62,%63},%64,%65", "%66,%67;")
  GG_MULTIPLY(256, GG_120 "%120,%121,%122,%123,%124,%125,%126,%127},%128,%129", "%130,%131;")
}
#undef GG_MULTIPLY
#endif
#endif

}  // namespace gg
