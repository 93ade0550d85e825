// The everyday built-ins of CUDA and HIP, for NVPTX and GCN, so that neither toolkit is needed.
//
// There is no math library behind this. Single-precision functions are the hardware's own
// approximations, as with --use_fast_math; the double-precision ones that it lacks stay calls.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))
#ifdef __AMDGCN__
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __HIP_PLATFORM_AMD__ 1
#else
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif

#define ISEL_DEVICE static __device__ __forceinline__
#define ISEL_BOTH static __host__ __device__ __forceinline__

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
typedef unsigned int uint;

// Vectors

#define ISEL_VECTORS(name, T)                                                                      \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; };                  \
  ISEL_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                                    \
  ISEL_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                            \
  ISEL_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ISEL_VECTORS(char, signed char)
ISEL_VECTORS(uchar, unsigned char)
ISEL_VECTORS(short, short)
ISEL_VECTORS(ushort, unsigned short)
ISEL_VECTORS(int, int)
ISEL_VECTORS(uint, unsigned)
ISEL_VECTORS(longlong, long long)
ISEL_VECTORS(ulonglong, unsigned long long)
ISEL_VECTORS(float, float)
ISEL_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
};

// A thread's place

#define ISEL_AXIS(axis, read)                                                                      \
  __declspec(property(get = get_##axis)) unsigned axis;                                            \
  ISEL_DEVICE unsigned get_##axis() { return read(axis); }
#define ISEL_PLACE(name, read)                                                                     \
  struct __isel_##name {                                                                           \
    ISEL_AXIS(x, read) ISEL_AXIS(y, read) ISEL_AXIS(z, read)                                       \
    __device__ operator dim3() const { return {get_x(), get_y(), get_z()}; }                       \
  };                                                                                               \
  extern const __device__ __attribute__((weak)) __isel_##name name;
#ifdef __AMDGCN__
#define ISEL_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define ISEL_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define ISEL_THREADS(axis) __builtin_amdgcn_workgroup_size_##axis()
#define ISEL_BLOCKS(axis) __builtin_amdgcn_grid_size_##axis() / ISEL_THREADS(axis)
#if defined(__GFX8__) || defined(__GFX9__) || defined(ISEL_WAVE64)
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif
#else
#define ISEL_THREAD(axis) __nvvm_read_ptx_sreg_tid_##axis()
#define ISEL_BLOCK(axis) __nvvm_read_ptx_sreg_ctaid_##axis()
#define ISEL_THREADS(axis) __nvvm_read_ptx_sreg_ntid_##axis()
#define ISEL_BLOCKS(axis) __nvvm_read_ptx_sreg_nctaid_##axis()
constexpr int warpSize = 32;
#endif
ISEL_PLACE(threadIdx, ISEL_THREAD)
ISEL_PLACE(blockIdx, ISEL_BLOCK)
ISEL_PLACE(blockDim, ISEL_THREADS)
ISEL_PLACE(gridDim, ISEL_BLOCKS)
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

// Barriers, votes and shuffles

#ifdef __AMDGCN__
ISEL_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
ISEL_DEVICE void __syncwarp(unsigned long long = ~0ull) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
ISEL_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
ISEL_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
ISEL_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
ISEL_DEVICE long long clock64() { return __builtin_readcyclecounter(); }
ISEL_DEVICE unsigned __lane_id() {
  unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return warpSize == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}
typedef unsigned long long __isel_lanes;
ISEL_DEVICE __isel_lanes __ballot_sync(__isel_lanes mask, int vote) {
  return __builtin_amdgcn_ballot_w64(vote) & mask;
}
ISEL_DEVICE __isel_lanes __activemask() { return __builtin_amdgcn_ballot_w64(true); }
ISEL_DEVICE int __any_sync(__isel_lanes mask, int vote) { return __ballot_sync(mask, vote) != 0; }
ISEL_DEVICE int __all_sync(__isel_lanes mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

// A lane reads from another in its own part of `width` lanes, or else keeps its value.
ISEL_DEVICE int __isel_read(int value, int place, int width) {
  int lane = __lane_id(), first = lane & -width;
  return __builtin_amdgcn_ds_bpermute((place >= 0 && place < width ? first + place : lane) * 4, value);
}
ISEL_DEVICE int __isel_place(int width) { return __lane_id() & (width - 1); }
#define ISEL_SHUFFLE_idx(mask, value, n, width) __isel_read(value, n & (width - 1), width)
#define ISEL_SHUFFLE_up(mask, value, n, width) __isel_read(value, __isel_place(width) - n, width)
#define ISEL_SHUFFLE_down(mask, value, n, width) __isel_read(value, __isel_place(width) + n, width)
// An exchange may also read from an earlier part.
ISEL_DEVICE int __isel_exchange(int value, int n, int width) {
  int lane = __lane_id(), other = lane ^ n;
  return __builtin_amdgcn_ds_bpermute((other < (lane & -width) + width ? other : lane) * 4, value);
}
#define ISEL_SHUFFLE_bfly(mask, value, n, width) __isel_exchange(value, n, width)
#else
ISEL_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
ISEL_DEVICE int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote); }
ISEL_DEVICE int __syncthreads_and(int vote) { return __nvvm_bar0_and(vote); }
ISEL_DEVICE int __syncthreads_or(int vote) { return __nvvm_bar0_or(vote); }
ISEL_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
ISEL_DEVICE void __threadfence() { __nvvm_membar_gl(); }
ISEL_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
ISEL_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
ISEL_DEVICE unsigned __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
typedef unsigned __isel_lanes;
ISEL_DEVICE unsigned __ballot_sync(unsigned mask, int vote) { return __nvvm_vote_ballot_sync(mask, vote); }
ISEL_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
ISEL_DEVICE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
ISEL_DEVICE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }

// The last operand of `shfl` holds the mask of a part's lanes, above the lane at which reading stops.
#define ISEL_SHUFFLE(mode, mask, value, n, width, stop)                                            \
  __nvvm_shfl_sync_##mode##_i32(mask, value, n, (32 - width) << 8 | stop)
#define ISEL_SHUFFLE_idx(...) ISEL_SHUFFLE(idx, __VA_ARGS__, 31)
#define ISEL_SHUFFLE_up(...) ISEL_SHUFFLE(up, __VA_ARGS__, 0)
#define ISEL_SHUFFLE_down(...) ISEL_SHUFFLE(down, __VA_ARGS__, 31)
#define ISEL_SHUFFLE_bfly(...) ISEL_SHUFFLE(bfly, __VA_ARGS__, 31)
#endif
ISEL_DEVICE __isel_lanes __ballot(int vote) { return __ballot_sync(-1, vote); }
ISEL_DEVICE int __any(int vote) { return __any_sync(-1, vote); }
ISEL_DEVICE int __all(int vote) { return __all_sync(-1, vote); }

#define ISEL_SHUFFLES(name, mode)                                                                  \
  template <class T>                                                                               \
  ISEL_DEVICE T name##_sync(__isel_lanes mask, T value, int n, int width = warpSize) {             \
    int words[(sizeof(T) + 3) / 4] = {};                                                           \
    __builtin_memcpy(words, &value, sizeof(T));                                                    \
    for (int &word : words) word = ISEL_SHUFFLE_##mode(mask, word, n, width);                      \
    __builtin_memcpy(&value, words, sizeof(T));                                                    \
    return value;                                                                                  \
  }                                                                                                \
  template <class T> ISEL_DEVICE T name(T value, int n, int width = warpSize) {                    \
    return name##_sync(-1, value, n, width);                                                       \
  }
ISEL_SHUFFLES(__shfl, idx)
ISEL_SHUFFLES(__shfl_up, up)
ISEL_SHUFFLES(__shfl_down, down)
ISEL_SHUFFLES(__shfl_xor, bfly)

// Memory

#define ISEL_ATOMIC(name, T, operation)                                                            \
  ISEL_DEVICE T name(T *at, T value) {                                                             \
    return __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);        \
  }                                                                                                \
  ISEL_DEVICE T name##_block(T *at, T value) {                                                     \
    return __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);        \
  }                                                                                                \
  ISEL_DEVICE T name##_system(T *at, T value) {                                                    \
    return __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);        \
  }
#define ISEL_NUMBER_ATOMICS(T)                                                                     \
  ISEL_ATOMIC(atomicAdd, T, fetch_add)                                                             \
  ISEL_ATOMIC(atomicSub, T, fetch_sub)                                                             \
  ISEL_ATOMIC(atomicMin, T, fetch_min)                                                             \
  ISEL_ATOMIC(atomicMax, T, fetch_max)
#define ISEL_INTEGER_ATOMICS(T)                                                                    \
  ISEL_NUMBER_ATOMICS(T)                                                                           \
  ISEL_ATOMIC(atomicExch, T, exchange_n)                                                           \
  ISEL_ATOMIC(atomicAnd, T, fetch_and)                                                             \
  ISEL_ATOMIC(atomicOr, T, fetch_or)                                                               \
  ISEL_ATOMIC(atomicXor, T, fetch_xor)                                                             \
  ISEL_DEVICE T atomicCAS(T *at, T expected, T value) {                                            \
    __scoped_atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED,              \
                                       __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);                   \
    return expected;                                                                               \
  }
ISEL_INTEGER_ATOMICS(int)
ISEL_INTEGER_ATOMICS(unsigned)
ISEL_INTEGER_ATOMICS(unsigned long)
ISEL_INTEGER_ATOMICS(long long)
ISEL_INTEGER_ATOMICS(unsigned long long)
ISEL_NUMBER_ATOMICS(float)
ISEL_NUMBER_ATOMICS(double)
ISEL_DEVICE float atomicExch(float *at, float value) {
  return __builtin_bit_cast(float, atomicExch((int *)at, __builtin_bit_cast(int, value)));
}
#ifdef __AMDGCN__
ISEL_DEVICE unsigned atomicInc(unsigned *at, unsigned most) { return __builtin_amdgcn_atomic_inc32(at, most, __ATOMIC_RELAXED, "agent"); }
ISEL_DEVICE unsigned atomicDec(unsigned *at, unsigned most) { return __builtin_amdgcn_atomic_dec32(at, most, __ATOMIC_RELAXED, "agent"); }
#else
ISEL_DEVICE unsigned atomicInc(unsigned *at, unsigned most) { return __nvvm_atom_inc_gen_ui(at, most); }
ISEL_DEVICE unsigned atomicDec(unsigned *at, unsigned most) { return __nvvm_atom_dec_gen_ui(at, most); }
ISEL_DEVICE int __ldg(const int *at) { return __nvvm_ldg_i(at); }
ISEL_DEVICE unsigned __ldg(const unsigned *at) { return __nvvm_ldg_ui(at); }
ISEL_DEVICE float __ldg(const float *at) { return __nvvm_ldg_f(at); }
ISEL_DEVICE double __ldg(const double *at) { return __nvvm_ldg_d(at); }
#endif
template <class T> ISEL_DEVICE T __ldg(const T *at) { return *at; }

// Integers and bits

#define ISEL_ORDER(Result, A, B)                                                                   \
  ISEL_BOTH Result min(A a, B b) { return (Result)a < (Result)b ? a : b; }                         \
  ISEL_BOTH Result max(A a, B b) { return (Result)a < (Result)b ? b : a; }
#define ISEL_ORDERS(T)                                                                             \
  ISEL_ORDER(T, T, T)                                                                              \
  ISEL_ORDER(unsigned T, unsigned T, unsigned T)                                                   \
  ISEL_ORDER(unsigned T, unsigned T, T)                                                            \
  ISEL_ORDER(unsigned T, T, unsigned T)                                                            \
  ISEL_DEVICE T abs(T a) { return a < 0 ? -a : a; }
ISEL_ORDERS(int)
ISEL_ORDERS(long)
ISEL_ORDERS(long long)
ISEL_DEVICE int __popc(unsigned a) { return __builtin_popcount(a); }
ISEL_DEVICE int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
ISEL_DEVICE int __clz(int a) { return a ? __builtin_clz(a) : 32; }
ISEL_DEVICE int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
ISEL_DEVICE int __ffs(int a) { return __builtin_ffs(a); }
ISEL_DEVICE int __ffsll(long long a) { return __builtin_ffsll(a); }
ISEL_DEVICE unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
ISEL_DEVICE unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }
ISEL_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
ISEL_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
ISEL_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
ISEL_DEVICE int __mul24(int a, int b) { return (unsigned)(a << 8 >> 8) * (b << 8 >> 8); }
ISEL_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return ((unsigned long long)high << 32 | low) << (n & 31) >> 32; }
ISEL_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return ((unsigned long long)high << 32 | low) >> (n & 31); }
#define ISEL_BITS(name, To, From) ISEL_DEVICE To name(From a) { return __builtin_bit_cast(To, a); }
ISEL_BITS(__float_as_int, int, float)
ISEL_BITS(__float_as_uint, unsigned, float)
ISEL_BITS(__int_as_float, float, int)
ISEL_BITS(__uint_as_float, float, unsigned)
ISEL_BITS(__double_as_longlong, long long, double)
ISEL_BITS(__longlong_as_double, double, long long)

// Math

#define ISEL_EXACT(name, parameters, ...)                                                          \
  ISEL_DEVICE float name##f parameters(float) { return __builtin_##name##f(__VA_ARGS__); }         \
  ISEL_DEVICE float name parameters(float) { return __builtin_##name##f(__VA_ARGS__); }            \
  ISEL_DEVICE double name parameters(double) { return __builtin_##name(__VA_ARGS__); }
#define ISEL_ONE(T) (T a)
#define ISEL_TWO(T) (T a, T b)
#define ISEL_THREE(T) (T a, T b, T c)
ISEL_EXACT(sqrt, ISEL_ONE, a)
ISEL_EXACT(fabs, ISEL_ONE, a)
ISEL_EXACT(floor, ISEL_ONE, a)
ISEL_EXACT(ceil, ISEL_ONE, a)
ISEL_EXACT(trunc, ISEL_ONE, a)
ISEL_EXACT(rint, ISEL_ONE, a)
ISEL_EXACT(round, ISEL_ONE, a)
ISEL_EXACT(fmin, ISEL_TWO, a, b)
ISEL_EXACT(fmax, ISEL_TWO, a, b)
ISEL_EXACT(fmod, ISEL_TWO, a, b)
ISEL_EXACT(copysign, ISEL_TWO, a, b)
ISEL_EXACT(fma, ISEL_THREE, a, b, c)
#define ISEL_REALS(T)                                                                              \
  ISEL_BOTH T min(T a, T b) { return __builtin_elementwise_min(a, b); }                            \
  ISEL_BOTH T max(T a, T b) { return __builtin_elementwise_max(a, b); }                            \
  ISEL_DEVICE T abs(T a) { return fabs(a); }                                                       \
  ISEL_DEVICE bool isnan(T a) { return __builtin_isnan(a); }                                       \
  ISEL_DEVICE bool isinf(T a) { return __builtin_isinf(a); }                                       \
  ISEL_DEVICE bool isfinite(T a) { return __builtin_isfinite(a); }
ISEL_REALS(float)
ISEL_REALS(double)

#include "approximate.h"
#define ISEL_APPROXIMATE(name, parameters, ...)                                                    \
  extern "C" __device__ double ISEL_LIBRARY(name) parameters(double);                              \
  ISEL_DEVICE float name##f parameters(float) { return __isel_##name(__VA_ARGS__); }               \
  ISEL_DEVICE float __##name##f parameters(float) { return __isel_##name(__VA_ARGS__); }           \
  ISEL_DEVICE float name parameters(float) { return __isel_##name(__VA_ARGS__); }                  \
  ISEL_DEVICE double name parameters(double) { return ISEL_LIBRARY(name)(__VA_ARGS__); }
ISEL_APPROXIMATE(rsqrt, ISEL_ONE, a)
ISEL_APPROXIMATE(exp, ISEL_ONE, a)
ISEL_APPROXIMATE(exp2, ISEL_ONE, a)
ISEL_APPROXIMATE(exp10, ISEL_ONE, a)
ISEL_APPROXIMATE(log, ISEL_ONE, a)
ISEL_APPROXIMATE(log2, ISEL_ONE, a)
ISEL_APPROXIMATE(log10, ISEL_ONE, a)
ISEL_APPROXIMATE(sin, ISEL_ONE, a)
ISEL_APPROXIMATE(cos, ISEL_ONE, a)
ISEL_APPROXIMATE(tan, ISEL_ONE, a)
ISEL_APPROXIMATE(tanh, ISEL_ONE, a)
ISEL_APPROXIMATE(pow, ISEL_TWO, a, b)
ISEL_DEVICE float pow(float a, int b) { return __isel_pow(a, b); }
#define ISEL_CALLED(name, parameters, ...)                                                         \
  extern "C" __device__ float ISEL_LIBRARY_F32(name) parameters(float);                            \
  extern "C" __device__ double ISEL_LIBRARY(name) parameters(double);                              \
  ISEL_DEVICE float name##f parameters(float) { return ISEL_LIBRARY_F32(name)(__VA_ARGS__); }      \
  ISEL_DEVICE float name parameters(float) { return ISEL_LIBRARY_F32(name)(__VA_ARGS__); }         \
  ISEL_DEVICE double name parameters(double) { return ISEL_LIBRARY(name)(__VA_ARGS__); }
ISEL_CALLED(asin, ISEL_ONE, a)
ISEL_CALLED(acos, ISEL_ONE, a)
ISEL_CALLED(atan, ISEL_ONE, a)
ISEL_CALLED(atan2, ISEL_TWO, a, b)
ISEL_CALLED(sinh, ISEL_ONE, a)
ISEL_CALLED(cosh, ISEL_ONE, a)
ISEL_CALLED(erf, ISEL_ONE, a)
ISEL_CALLED(cbrt, ISEL_ONE, a)
ISEL_CALLED(log1p, ISEL_ONE, a)
ISEL_CALLED(expm1, ISEL_ONE, a)
ISEL_CALLED(hypot, ISEL_TWO, a, b)
ISEL_DEVICE void sincosf(float a, float *sine, float *cosine) { *sine = sinf(a), *cosine = cosf(a); }
ISEL_DEVICE void __sincosf(float a, float *sine, float *cosine) { sincosf(a, sine, cosine); }
ISEL_DEVICE float __fdividef(float a, float b) { return __isel_divide(a, b); }
ISEL_DEVICE float __saturatef(float a) { return fminf(fmaxf(a, 0), 1); }
ISEL_DEVICE float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
ISEL_DEVICE float __fsqrt_rn(float a) { return sqrtf(a); }
ISEL_DEVICE float __frcp_rn(float a) { return 1 / a; }
ISEL_DEVICE int __float2int_rn(float a) { return rintf(a); }
ISEL_DEVICE int __float2int_rz(float a) { return a; }
ISEL_DEVICE float __int2float_rn(int a) { return a; }
#define ISEL_UNFUSED(name, T, operator)                                                            \
  ISEL_DEVICE T name(T a, T b) { _Pragma("clang fp contract(off)") return a operator b; }
ISEL_UNFUSED(__fadd_rn, float, +)
ISEL_UNFUSED(__fsub_rn, float, -)
ISEL_UNFUSED(__fmul_rn, float, *)
ISEL_UNFUSED(__fdiv_rn, float, /)
ISEL_UNFUSED(__dadd_rn, double, +)
ISEL_UNFUSED(__dmul_rn, double, *)
namespace std {
using ::sqrt, ::fabs, ::abs, ::floor, ::ceil, ::round, ::fmin, ::fmax, ::fma, ::exp, ::log, ::sin,
    ::cos, ::tanh, ::pow;
}

// Half precision

typedef _Float16 __half, half;
typedef _Float16 __half2 __attribute__((ext_vector_type(2))), half2 __attribute__((ext_vector_type(2)));
ISEL_BOTH half __float2half(float a) { return a; }
ISEL_BOTH half __float2half_rn(float a) { return a; }
ISEL_BOTH float __half2float(half a) { return a; }
ISEL_BOTH half2 __floats2half2_rn(float a, float b) { return {(half)a, (half)b}; }
ISEL_BOTH half2 __float2half2_rn(float a) { return (half)a; }
ISEL_BOTH half2 __halves2half2(half a, half b) { return {a, b}; }
ISEL_BOTH float2 __half22float2(half2 a) { return {a.x, a.y}; }
ISEL_BOTH float __low2float(half2 a) { return a.x; }
ISEL_BOTH float __high2float(half2 a) { return a.y; }
#define ISEL_HALVES(T, suffix)                                                                     \
  ISEL_DEVICE T __hadd##suffix(T a, T b) { return a + b; }                                         \
  ISEL_DEVICE T __hsub##suffix(T a, T b) { return a - b; }                                         \
  ISEL_DEVICE T __hmul##suffix(T a, T b) { return a * b; }                                         \
  ISEL_DEVICE T __hmax##suffix(T a, T b) { return __builtin_elementwise_max(a, b); }               \
  ISEL_DEVICE T __hmin##suffix(T a, T b) { return __builtin_elementwise_min(a, b); }               \
  ISEL_DEVICE T __hfma##suffix(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }
ISEL_HALVES(half, )
ISEL_HALVES(half2, 2)

// The C library, as far as a kernel may use it

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
}
ISEL_DEVICE void __assert_fail(const char *, const char *, unsigned, const char *) { __builtin_trap(); }
ISEL_DEVICE void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
ISEL_DEVICE void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

// nvcc gives every file the host's C library too, with constants such as M_PI.
#if __has_include(<math.h>)
#include <math.h>
#include <stdlib.h>
#endif

// The host's side, which only has to parse

#define ISEL_RUNTIME(api)                                                                          \
  enum api##Error_t { api##Success };                                                              \
  enum api##MemcpyKind {                                                                           \
    api##MemcpyHostToHost, api##MemcpyHostToDevice, api##MemcpyDeviceToHost,                       \
    api##MemcpyDeviceToDevice, api##MemcpyDefault                                                  \
  };                                                                                               \
  typedef struct __isel_stream *api##Stream_t;                                                     \
  typedef struct __isel_event *api##Event_t;                                                       \
  const char *api##GetErrorString(api##Error_t);                                                   \
  api##Error_t api##Malloc(...), api##MallocManaged(...), api##MallocHost(...),                    \
      api##HostMalloc(...), api##Free(...), api##FreeHost(...), api##Memcpy(...),                  \
      api##MemcpyAsync(...), api##Memset(...), api##DeviceSynchronize(), api##DeviceReset(),       \
      api##SetDevice(int), api##GetDevice(int *), api##GetDeviceCount(int *), api##GetLastError(), \
      api##PeekAtLastError(), api##EventCreate(...), api##EventRecord(...),                        \
      api##EventSynchronize(...), api##EventElapsedTime(...), api##EventDestroy(...),              \
      api##StreamCreate(...), api##StreamSynchronize(...), api##StreamDestroy(...);                \
  template <class T, class... Rest> api##Error_t api##MemcpyToSymbol(const T &, Rest...);          \
  extern "C" int api##ConfigureCall(dim3, dim3, size_t = 0, api##Stream_t = 0);                    \
  extern "C" int __##api##PushCallConfiguration(dim3, dim3, size_t = 0, api##Stream_t = 0);
ISEL_RUNTIME(cuda)
ISEL_RUNTIME(hip)
#define hipLaunchKernelGGL(kernel, blocks, threads, bytes, stream, ...)                            \
  kernel<<<blocks, threads, bytes, stream>>>(__VA_ARGS__)
