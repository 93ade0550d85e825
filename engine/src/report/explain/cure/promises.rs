//! What a user promises by each kind of cure, and how source languages spell it.

/// The flags are clang's, which compiles all three languages, unless they say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Promise {
    /// As the IR spells it.
    pub name: &'static str,
    /// The end of a sentence that starts with "You promise that".
    pub meaning: &'static str,
    pub cuda: &'static str,
    pub hip: &'static str,
    pub opencl: &'static str,
}

impl Promise {
    const fn new(name: &'static str, meaning: &'static str, spelled: [&'static str; 3]) -> Self {
        Promise { name, meaning, cuda: spelled[0], hip: spelled[1], opencl: spelled[2] }
    }

    /// Each spelling with its languages. Those that agree share a line.
    pub fn spellings(&self) -> Vec<(&'static str, &'static str)> {
        let mut all = match (self.cuda == self.hip, self.hip == self.opencl) {
            (true, true) => vec![("CUDA, HIP, OpenCL", self.cuda)],
            (true, false) => vec![("CUDA, HIP", self.cuda), ("OpenCL", self.opencl)],
            _ => vec![("CUDA", self.cuda), ("HIP", self.hip), ("OpenCL", self.opencl)],
        };
        all.retain(|(_, spelling)| !spelling.is_empty());
        all
    }
}

const RESTRICT: &str = "`__restrict__` on the pointer";
const CONST_RESTRICT: &str = "`const T *__restrict__`";
const FINITE: &str = "`-ffinite-math-only`";
const ALIGNED: &str = "a vector type such as `float4`, or `__builtin_assume_aligned(p, n)`";
const MASK: &str =
    "a mask such as `x & 0xffffff`, or a narrower type; `__builtin_assume` is not read here";
/// The language is not for the target that needs the promise.
const NONE: &str = "";

pub const CONTRACT: Promise = Promise::new(
    "contract",
    "the product need not be rounded before it is used, so the last bit may differ",
    [
        "`-ffp-contract=fast` (nvcc: `--fmad=true`), or call `fmaf`",
        "`-ffp-contract=fast`, or call `fmaf`",
        "`#pragma OPENCL FP_CONTRACT ON` within one expression, `-ffp-contract=fast`, or call `fma`",
    ],
);
pub const AFN: Promise = Promise::new(
    "afn",
    "an approximation will do, which may be wrong in the last bits and for extreme values",
    [
        "`__fdividef`, `__sinf` and their like, or `-fapprox-func` (nvcc: `--use_fast_math`)",
        "`__fdividef`, `__sinf` and their like, or `-fapprox-func`",
        "`native_divide`, `native_sin` and their like, or `-cl-fast-relaxed-math`",
    ],
);
pub const ARCP: Promise = Promise::new(
    "arcp",
    "x / y may be computed as x * (1 / y), which rounds twice",
    ["`-freciprocal-math`", "`-freciprocal-math`", "`-cl-unsafe-math-optimizations`"],
);
pub const NSZ: Promise = Promise::new(
    "nsz",
    "the sign of a zero does not matter",
    ["`-fno-signed-zeros`", "`-fno-signed-zeros`", "`-cl-no-signed-zeros`"],
);
pub const NNAN: Promise = Promise::new(
    "nnan",
    "no operand or result is ever NaN",
    [FINITE, FINITE, "`-cl-finite-math-only`"],
);
pub const NINF: Promise = Promise::new(
    "ninf",
    "no operand or result is ever infinite",
    [FINITE, FINITE, "`-cl-finite-math-only`"],
);
pub const REASSOC: Promise = Promise::new(
    "reassoc",
    "the operations may be regrouped, which changes how they round",
    ["`#pragma clang fp reassociate(on)`, or `-ffast-math`"; 3],
);
pub const FPMATH: Promise = Promise::new(
    "!fpmath",
    "an error of 2.5 units in the last place is acceptable",
    [
        "nvcc's `--prec-div=false` and `--prec-sqrt=false`",
        "`-fno-hip-fp32-correctly-rounded-divide-sqrt`",
        "the default, without `-cl-fp32-correctly-rounded-divide-sqrt`",
    ],
);
pub const FLUSH: Promise = Promise::new(
    "denormal-fp-math",
    "denormal numbers may be taken for zero",
    [
        "`-fgpu-flush-denormals-to-zero` (nvcc: `--ftz=true`)",
        "`-fgpu-flush-denormals-to-zero`",
        "`-cl-denorms-are-zero`",
    ],
);
pub const KEEP_DENORMALS: Promise = Promise::new(
    "denormal-fp-math",
    "nothing relies on denormal numbers becoming zero",
    [
        "`-fno-gpu-flush-denormals-to-zero` (nvcc: `--ftz=false`)",
        "`-fno-gpu-flush-denormals-to-zero`",
        "leave out `-cl-denorms-are-zero`",
    ],
);
pub const NO_IEEE_MODE: Promise = Promise::new(
    "amdgpu-ieee",
    "signalling NaNs need not be quieted",
    [NONE, "`-mno-amdgpu-ieee -fno-honor-nans`", "`-mno-amdgpu-ieee -fno-honor-nans`"],
);
pub const NSW: Promise = Promise::new(
    "nsw",
    "the result never overflows as a signed number",
    ["a signed type such as `int`, without `-fwrapv`"; 3],
);
pub const NUW: Promise = Promise::new(
    "nuw",
    "the result never overflows as an unsigned number",
    ["unsigned arithmetic may wrap, so index with `int` or `size_t` instead"; 3],
);
pub const DISJOINT: Promise = Promise::new(
    "disjoint",
    "the operands have no set bit in common",
    ["write `+` for `|`; clang infers the flag where it can see the bits"; 3],
);
pub const EXACT: Promise = Promise::new(
    "exact",
    "the division or shift leaves no remainder",
    ["a difference of pointers has it; otherwise `__builtin_assume(x % n == 0)`"; 3],
);
pub const NNEG: Promise =
    Promise::new("nneg", "the operand is never negative", ["`__builtin_assume(x >= 0)`"; 3]);
pub const INBOUNDS: Promise = Promise::new(
    "inbounds",
    "the address stays within its object",
    ["ordinary indexing, `p[i]`, without `-fwrapv-pointer`"; 3],
);
pub const RANGE: Promise = Promise::new("range", "the value always lies in that range", [MASK; 3]);
pub const ALIGN: Promise =
    Promise::new("align", "the address is always a multiple of that many bytes", [ALIGNED; 3]);
pub const NOALIAS: Promise = Promise::new(
    "noalias",
    "while the function runs, memory that is written is reached either through this pointer or \
     through others, never both",
    [RESTRICT, RESTRICT, "`restrict` on the pointer"],
);
pub const READ_ONLY: Promise = Promise::new(
    "noalias readonly",
    "nothing writes what this pointer reads while the function runs",
    [CONST_RESTRICT, CONST_RESTRICT, "`const __global T *restrict`"],
);
pub const INVARIANT: Promise = Promise::new(
    "!invariant.load",
    "the memory that is read never changes while it can be read",
    ["`__ldg(p)`", "`__constant__` memory", "`__constant` memory"],
);
pub const NOT_VOLATILE: Promise = Promise::new(
    "volatile",
    "nothing outside the thread relies on the number, width or order of these accesses",
    ["leave out `volatile`"; 3],
);
pub const INREG: Promise = Promise::new(
    "inreg",
    "all lanes of a wave pass the same value, and every caller passes it `inreg` too",
    [
        NONE,
        "make it a kernel's parameter, or use `__builtin_amdgcn_readfirstlane`",
        "make it a kernel's parameter, or use `sub_group_broadcast`",
    ],
);
pub const GRID_CONSTANT: Promise = Promise::new(
    "nvvm.grid_constant",
    "the kernel never writes the parameter, not even through a call",
    ["`const __grid_constant__` on the parameter", NONE, NONE],
);
pub const COARSE_GRAINED: Promise = Promise::new(
    "!amdgpu.no.fine.grained.memory",
    "the address is never in fine-grained memory, which the host may use at the same time",
    [
        NONE,
        "`-fno-atomic-fine-grained-memory`, `-munsafe-fp-atomics`, or call `unsafeAtomicAdd`",
        "`-fno-atomic-fine-grained-memory`, or `-munsafe-fp-atomics`",
    ],
);
pub const NOT_REMOTE: Promise = Promise::new(
    "!amdgpu.no.remote.memory",
    "the address is never in the memory of the host or of another GPU",
    [NONE, "`-fno-atomic-remote-memory`", "`-fno-atomic-remote-memory`"],
);
pub const ATOMIC_MAY_FLUSH: Promise = Promise::new(
    "!amdgpu.ignore.denormal.mode",
    "the atomic may take denormal numbers for zero",
    [
        NONE,
        "`-fatomic-ignore-denormal-mode`, or `-munsafe-fp-atomics`",
        "`-fatomic-ignore-denormal-mode`, or `-munsafe-fp-atomics`",
    ],
);
pub const NOT_PRIVATE: Promise = Promise::new(
    "!noalias.addrspace",
    "the generic pointer never points into the stack",
    ["clang says so of every atomic"; 3],
);
pub const DEVICE_SCOPE: Promise = Promise::new(
    "syncscope",
    "only threads of this GPU use the address at the same time",
    ["`atomicAdd`, not `atomicAdd_system`", "`__HIP_MEMORY_SCOPE_AGENT`", "`memory_scope_device`"],
);
pub const NONTEMPORAL: Promise = Promise::new(
    "!nontemporal",
    "the data will not be used again soon; only speed is at stake",
    ["`__builtin_nontemporal_load` and `__builtin_nontemporal_store`"; 3],
);
