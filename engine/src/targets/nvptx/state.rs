use crate::codegen::Environment;
use crate::ir;

/// What the back end remembers about one function.
pub struct State {
    /// Whether f32 arithmetic treats denormals as zero.
    pub flushes_denormals: bool,
    /// Whether it lacks `optnone`, which clang gives every function at -O0.
    pub is_optimized: bool,
    /// Its place in the module, which its labels carry.
    pub number: usize,
    /// The size and alignment of the stack frame, once that is laid out.
    pub frame: Option<(u64, u64)>,
}

impl State {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let attributes = &function.attributes;
        let is_earlier = |other: &ir::Function| other.span.start < function.span.start;
        Self {
            flushes_denormals: function.denormal_mode(true).output == ir::Denormals::PreserveSign,
            is_optimized: !attributes.has("optnone"),
            number: env.module.functions.partition_point(is_earlier),
            frame: None,
        }
    }

    /// The array in local memory that is the stack frame.
    pub fn depot_name(&self) -> String {
        format!("__local_depot{}", self.number)
    }
}

/// CUDA's driver promises more than OpenCL's: a kernel's pointers all point to global memory.
pub fn is_opencl(env: &Environment) -> bool {
    env.subtarget.triple.contains("nvcl")
}
