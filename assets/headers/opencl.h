// The everyday built-ins of OpenCL C, for GCN, NVPTX and R600, so that no device library is needed.
// clang declares all others, which stay calls. The global offset is taken to be zero.
#pragma once

#define ISEL_DEVICE static inline __attribute__((always_inline, overloadable))

// A work-item's place

#define ISEL_PLACE(name, prefix, otherwise)                                                        \
  ISEL_DEVICE size_t name(uint axis) {                                                             \
    return (uint)(axis == 0 ? prefix##x() : axis == 1 ? prefix##y() : axis == 2 ? prefix##z() : otherwise); \
  }
#if defined(__AMDGCN__)
ISEL_PLACE(get_local_id, __builtin_amdgcn_workitem_id_, 0)
ISEL_PLACE(get_group_id, __builtin_amdgcn_workgroup_id_, 0)
ISEL_PLACE(get_local_size, __builtin_amdgcn_workgroup_size_, 1)
ISEL_PLACE(get_global_size, __builtin_amdgcn_grid_size_, 1)
ISEL_DEVICE size_t get_num_groups(uint axis) { return (uint)get_global_size(axis) / (uint)get_local_size(axis); }
#elif defined(__NVPTX__)
ISEL_PLACE(get_local_id, __nvvm_read_ptx_sreg_tid_, 0)
ISEL_PLACE(get_group_id, __nvvm_read_ptx_sreg_ctaid_, 0)
ISEL_PLACE(get_local_size, __nvvm_read_ptx_sreg_ntid_, 1)
ISEL_PLACE(get_num_groups, __nvvm_read_ptx_sreg_nctaid_, 1)
ISEL_DEVICE size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
#else
// clang has no built-in for R600's sizes, so the intrinsics are named outright.
#define ISEL_R600(name, intrinsic)                                                                 \
  uint __isel_##name##_x(void) __asm("llvm.r600.read." intrinsic ".x");                            \
  uint __isel_##name##_y(void) __asm("llvm.r600.read." intrinsic ".y");                            \
  uint __isel_##name##_z(void) __asm("llvm.r600.read." intrinsic ".z");                            \
  ISEL_PLACE(name, __isel_##name##_, 1)
ISEL_PLACE(get_local_id, __builtin_r600_read_tidig_, 0)
ISEL_PLACE(get_group_id, __builtin_r600_read_tgid_, 0)
ISEL_R600(get_local_size, "local.size")
ISEL_R600(get_global_size, "global.size")
ISEL_R600(get_num_groups, "ngroups")
#endif
ISEL_DEVICE size_t get_global_offset(uint axis) { return 0; }
ISEL_DEVICE size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

// Barriers and atomics

#if defined(__AMDGCN__)
ISEL_DEVICE void mem_fence(cl_mem_fence_flags flags) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }
ISEL_DEVICE void barrier(cl_mem_fence_flags flags) {
  if (flags) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (flags) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#elif defined(__NVPTX__)
ISEL_DEVICE void mem_fence(cl_mem_fence_flags flags) { __nvvm_membar_cta(); }
ISEL_DEVICE void barrier(cl_mem_fence_flags flags) { __syncthreads(); }
#else
void __isel_barrier(void) __asm("llvm.r600.group.barrier");
ISEL_DEVICE void barrier(cl_mem_fence_flags flags) { __isel_barrier(); }
#endif
#define work_group_barrier(flags, ...) barrier(flags)

#define ISEL_ATOMIC(name, T, space, scope, operation)                                              \
  ISEL_DEVICE T name(volatile space T *at, T value) {                                              \
    return __scoped_atomic_##operation((space T *)at, value, __ATOMIC_RELAXED, scope);             \
  }
#define ISEL_ATOMICS_IN(prefix, T, space, scope)                                                   \
  ISEL_ATOMIC(prefix##add, T, space, scope, fetch_add)                                             \
  ISEL_ATOMIC(prefix##sub, T, space, scope, fetch_sub)                                             \
  ISEL_ATOMIC(prefix##min, T, space, scope, fetch_min)                                             \
  ISEL_ATOMIC(prefix##max, T, space, scope, fetch_max)                                             \
  ISEL_ATOMIC(prefix##and, T, space, scope, fetch_and)                                             \
  ISEL_ATOMIC(prefix##or, T, space, scope, fetch_or)                                               \
  ISEL_ATOMIC(prefix##xor, T, space, scope, fetch_xor)                                             \
  ISEL_ATOMIC(prefix##xchg, T, space, scope, exchange_n)                                           \
  ISEL_DEVICE T prefix##inc(volatile space T *at) { return prefix##add(at, (T)1); }                \
  ISEL_DEVICE T prefix##dec(volatile space T *at) { return prefix##sub(at, (T)1); }                \
  ISEL_DEVICE T prefix##cmpxchg(volatile space T *at, T expected, T value) {                       \
    __scoped_atomic_compare_exchange_n((space T *)at, &expected, value, false, __ATOMIC_RELAXED,   \
                                       __ATOMIC_RELAXED, scope);                                   \
    return expected;                                                                               \
  }
#define ISEL_ATOMICS(prefix, T)                                                                    \
  ISEL_ATOMICS_IN(prefix, T, global, __MEMORY_SCOPE_DEVICE)                                        \
  ISEL_ATOMICS_IN(prefix, T, local, __MEMORY_SCOPE_WRKGRP)
ISEL_ATOMICS(atomic_, int)
ISEL_ATOMICS(atomic_, uint)
ISEL_ATOMICS(atom_, int)
ISEL_ATOMICS(atom_, uint)
ISEL_ATOMICS(atom_, long)
ISEL_ATOMICS(atom_, ulong)
ISEL_DEVICE float atomic_xchg(volatile global float *at, float value) { return as_float(atomic_xchg((global int *)at, as_int(value))); }
ISEL_DEVICE float atomic_xchg(volatile local float *at, float value) { return as_float(atomic_xchg((local int *)at, as_int(value))); }

// Math. Defining one overload hides clang's others, so each is defined for every type.

#define ISEL_WIDTHS(define, T)                                                                     \
  define(T, T, 1) define(T##2, T, 2) define(T##3, T, 3) define(T##4, T, 4) define(T##8, T, 8)      \
  define(T##16, T, 16)
#define ISEL_ORDER(V, T, n)                                                                        \
  ISEL_DEVICE V min(V a, V b) { return b < a ? b : a; }                                            \
  ISEL_DEVICE V max(V a, V b) { return a < b ? b : a; }                                            \
  ISEL_DEVICE V clamp(V a, V low, V high) { return min(max(a, low), high); }
#define ISEL_WORDS(V, T, n)                                                                        \
  ISEL_ORDER(V, T, n)                                                                              \
  ISEL_DEVICE V popcount(V a) { return __builtin_elementwise_popcount(a); }                        \
  ISEL_DEVICE V rotate(V a, V count) { return ISEL_ROTATE(V, T, a, count); }
#define ISEL_ROTATE(V, T, a, count)                                                                \
  (V)(a << (count & (V)(8 * sizeof(T) - 1))) |                                                     \
      (V)((V)(a >> (-count & (V)(8 * sizeof(T) - 1))) & (V) ~(V)((V)-1 << (count & (V)(8 * sizeof(T) - 1))))
ISEL_WIDTHS(ISEL_WORDS, char)
ISEL_WIDTHS(ISEL_WORDS, uchar)
ISEL_WIDTHS(ISEL_WORDS, short)
ISEL_WIDTHS(ISEL_WORDS, ushort)
ISEL_WIDTHS(ISEL_WORDS, int)
ISEL_WIDTHS(ISEL_WORDS, uint)
ISEL_WIDTHS(ISEL_WORDS, long)
ISEL_WIDTHS(ISEL_WORDS, ulong)
#define ISEL_NARROW(V, T, n)                                                                       \
  ISEL_DEVICE V mul24(V a, V b) { return (a << 8 >> 8) * (b << 8 >> 8); }                          \
  ISEL_DEVICE V mad24(V a, V b, V c) { return mul24(a, b) + c; }
ISEL_WIDTHS(ISEL_NARROW, int)
ISEL_WIDTHS(ISEL_NARROW, uint)
#define ISEL_MAGNITUDE(V, T, n)                                                                    \
  ISEL_DEVICE u##V abs(V a) { return as_u##V((V)(a < (V)0 ? -a : a)); }                            \
  ISEL_DEVICE u##V abs(u##V a) { return a; }
ISEL_WIDTHS(ISEL_MAGNITUDE, char)
ISEL_WIDTHS(ISEL_MAGNITUDE, short)
ISEL_WIDTHS(ISEL_MAGNITUDE, int)
ISEL_WIDTHS(ISEL_MAGNITUDE, long)

#define ISEL_EXACT(V, name, builtin) ISEL_DEVICE V name(V a) { return __builtin_elementwise_##builtin(a); }
#define ISEL_REALS(V, T, n)                                                                        \
  ISEL_ORDER(V, T, n)                                                                              \
  ISEL_EXACT(V, sqrt, sqrt) ISEL_EXACT(V, native_sqrt, sqrt) ISEL_EXACT(V, fabs, abs)              \
  ISEL_EXACT(V, floor, floor) ISEL_EXACT(V, ceil, ceil) ISEL_EXACT(V, trunc, trunc)                \
  ISEL_EXACT(V, rint, rint) ISEL_EXACT(V, round, round)                                            \
  ISEL_DEVICE V fmin(V a, V b) { return __builtin_elementwise_min(a, b); }                         \
  ISEL_DEVICE V fmax(V a, V b) { return __builtin_elementwise_max(a, b); }                         \
  ISEL_DEVICE V copysign(V a, V b) { return __builtin_elementwise_copysign(a, b); }                \
  ISEL_DEVICE V fma(V a, V b, V c) { return __builtin_elementwise_fma(a, b, c); }                  \
  ISEL_DEVICE V mad(V a, V b, V c) { return a * b + c; }                                           \
  ISEL_DEVICE V mix(V a, V b, V share) { return a + (b - a) * share; }                             \
  ISEL_DEVICE T dot(V a, V b) {                                                                    \
    V products = a * b;                                                                            \
    T sum = ((T *)&products)[0];                                                                   \
    for (int lane = 1; lane < n; lane++) sum += ((T *)&products)[lane];                            \
    return sum;                                                                                    \
  }                                                                                                \
  ISEL_DEVICE T length(V a) { return __builtin_elementwise_sqrt(dot(a, a)); }                      \
  ISEL_DEVICE T distance(V a, V b) { return length(a - b); }                                       \
  ISEL_DEVICE V normalize(V a) { return a / length(a); }

#include "approximate.h"
#define ISEL_BY_LANE(V, T, n, name, function)                                                      \
  ISEL_DEVICE V name(V a) {                                                                        \
    for (int lane = 0; lane < n; lane++) ((T *)&a)[lane] = function(((T *)&a)[lane]);              \
    return a;                                                                                      \
  }
#define ISEL_BY_LANES(V, T, n, name, function)                                                     \
  ISEL_DEVICE V name(V a, V b) {                                                                   \
    for (int lane = 0; lane < n; lane++) ((T *)&a)[lane] = function(((T *)&a)[lane], ((T *)&b)[lane]); \
    return a;                                                                                      \
  }
#define ISEL_APPROXIMATE(V, T, n, name)                                                            \
  ISEL_BY_LANE(V, T, n, name, __isel_##name) ISEL_BY_LANE(V, T, n, native_##name, __isel_##name)
#define ISEL_FUNCTIONS(define, ...)                                                                \
  define(__VA_ARGS__, rsqrt) define(__VA_ARGS__, exp) define(__VA_ARGS__, exp2)                    \
  define(__VA_ARGS__, exp10) define(__VA_ARGS__, log) define(__VA_ARGS__, log2)                    \
  define(__VA_ARGS__, log10) define(__VA_ARGS__, sin) define(__VA_ARGS__, cos)                     \
  define(__VA_ARGS__, tan) define(__VA_ARGS__, tanh)
#define ISEL_APPROXIMATIONS(V, T, n)                                                               \
  ISEL_FUNCTIONS(ISEL_APPROXIMATE, V, T, n)                                                        \
  ISEL_BY_LANES(V, T, n, pow, __isel_pow) ISEL_BY_LANES(V, T, n, native_divide, __isel_divide)
#define ISEL_DECLARE(V, name) V __attribute__((overloadable, const)) name(V);
#define ISEL_CALLED(V, T, n) ISEL_FUNCTIONS(ISEL_DECLARE, V) V __attribute__((overloadable, const)) pow(V, V);
ISEL_WIDTHS(ISEL_REALS, float)
ISEL_WIDTHS(ISEL_APPROXIMATIONS, float)
#ifdef cl_khr_fp64
ISEL_WIDTHS(ISEL_REALS, double)
ISEL_WIDTHS(ISEL_CALLED, double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
ISEL_WIDTHS(ISEL_REALS, half)
ISEL_WIDTHS(ISEL_CALLED, half)
#endif

// Vectors in memory, and conversions with the default rounding

#define ISEL_LOAD(T, n, space)                                                                     \
  ISEL_DEVICE T##n vload##n(size_t index, const space T *at) {                                     \
    return *(const space __isel_##T##n *)(at + n * index);                                         \
  }
#define ISEL_ACCESS(T, n, space)                                                                   \
  ISEL_LOAD(T, n, space)                                                                           \
  ISEL_DEVICE void vstore##n(T##n value, size_t index, space T *at) {                              \
    *(space __isel_##T##n *)(at + n * index) = value;                                              \
  }
#define ISEL_ACCESSES_OF(T, n)                                                                     \
  typedef T##n __isel_##T##n __attribute__((aligned(sizeof(T)), may_alias));                       \
  ISEL_ACCESS(T, n, global) ISEL_ACCESS(T, n, local) ISEL_ACCESS(T, n, private) ISEL_LOAD(T, n, constant)
#define ISEL_ACCESSES(T) ISEL_ACCESSES_OF(T, 2) ISEL_ACCESSES_OF(T, 4) ISEL_ACCESSES_OF(T, 8) ISEL_ACCESSES_OF(T, 16)
ISEL_ACCESSES(char)
ISEL_ACCESSES(uchar)
ISEL_ACCESSES(short)
ISEL_ACCESSES(ushort)
ISEL_ACCESSES(int)
ISEL_ACCESSES(uint)
ISEL_ACCESSES(long)
ISEL_ACCESSES(ulong)
ISEL_ACCESSES(float)
#ifdef cl_khr_fp64
ISEL_ACCESSES(double)
#endif
#ifdef cl_khr_fp16
ISEL_ACCESSES(half)
#endif
#define convert_int(a) ((int)(a))
#define convert_uint(a) ((uint)(a))
#define convert_float(a) ((float)(a))
#define convert_int2(...) __builtin_convertvector(__VA_ARGS__, int2)
#define convert_float2(...) __builtin_convertvector(__VA_ARGS__, float2)
#define convert_uchar4(...) __builtin_convertvector(__VA_ARGS__, uchar4)
#define convert_int4(...) __builtin_convertvector(__VA_ARGS__, int4)
#define convert_uint4(...) __builtin_convertvector(__VA_ARGS__, uint4)
#define convert_float4(...) __builtin_convertvector(__VA_ARGS__, float4)
