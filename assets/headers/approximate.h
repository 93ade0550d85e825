// Single-precision functions from the hardware's approximations, for every source language.
#pragma once

#ifdef __NVPTX__
#define ISEL_LIBRARY(name) __nv_##name
#define ISEL_LIBRARY_F32(name) __nv_##name##f
ISEL_DEVICE float __isel_rsqrt(float a) { return __nvvm_rsqrt_approx_f(a); }
ISEL_DEVICE float __isel_exp2(float a) { return __nvvm_ex2_approx_f(a); }
ISEL_DEVICE float __isel_log2(float a) { return __nvvm_lg2_approx_f(a); }
ISEL_DEVICE float __isel_sin(float a) { return __nvvm_sin_approx_f(a); }
ISEL_DEVICE float __isel_cos(float a) { return __nvvm_cos_approx_f(a); }
ISEL_DEVICE float __isel_divide(float a, float b) { return __nvvm_div_approx_f(a, b); }
#else
#define ISEL_LIBRARY(name) __ocml_##name##_f64
#define ISEL_LIBRARY_F32(name) __ocml_##name##_f32
ISEL_DEVICE float __isel_exp2(float a) { return __builtin_exp2f(a); }
ISEL_DEVICE float __isel_log2(float a) { return __builtin_log2f(a); }
ISEL_DEVICE float __isel_sin(float a) { return __builtin_sinf(a); }
ISEL_DEVICE float __isel_cos(float a) { return __builtin_cosf(a); }
#ifdef __AMDGCN__
ISEL_DEVICE float __isel_rsqrt(float a) { return __builtin_amdgcn_rsqf(a); }
ISEL_DEVICE float __isel_divide(float a, float b) { return a * __builtin_amdgcn_rcpf(b); }
#else
ISEL_DEVICE float __isel_rsqrt(float a) { return __builtin_r600_recipsqrt_ieeef(a); }
ISEL_DEVICE float __isel_divide(float a, float b) { return a / b; }
#endif
#endif

ISEL_DEVICE float __isel_exp(float a) { return __isel_exp2(a * 1.442695041f); }
ISEL_DEVICE float __isel_exp10(float a) { return __isel_exp2(a * 3.321928095f); }
ISEL_DEVICE float __isel_log(float a) { return __isel_log2(a) * 0.6931471806f; }
ISEL_DEVICE float __isel_log10(float a) { return __isel_log2(a) * 0.3010299957f; }
ISEL_DEVICE float __isel_tan(float a) { return __isel_divide(__isel_sin(a), __isel_cos(a)); }
ISEL_DEVICE float __isel_tanh(float a) { return 1 - __isel_divide(2, __isel_exp(2 * a) + 1); }
// The logarithm is of the magnitude, so that a negative base works with a whole exponent.
ISEL_DEVICE float __isel_pow(float a, float b) {
  if (b == 0 || a == 1) return 1;
  float magnitude = __isel_exp2(b * __isel_log2(__builtin_fabsf(a)));
  if (a < 0 && __builtin_truncf(b) != b) return __builtin_nanf("");
  return a < 0 && __builtin_truncf(b / 2) != b / 2 ? -magnitude : magnitude;
}
