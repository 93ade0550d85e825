use crate::codegen::Environment;
use crate::ir;

/// What the back end remembers about one function.
pub struct State {
    /// Whether f32 arithmetic treats denormals as zero.
    pub flushes_denormals: bool,
    /// The same for f16.
    pub flushes_halves: bool,
    /// Whether it lacks `optnone`, which clang gives every function at -O0.
    pub is_optimized: bool,
    /// From `-nvptx-prec-divf32`: 1 asks for `div.full`, and 3 forbids `.ftz` on a division.
    pub division_level: i64,
    /// Its place in the module, which its labels carry.
    pub number: usize,
    /// The size and alignment of the stack frame, once that is laid out.
    pub frame: Option<(u64, u64)>,
}

impl State {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let attributes = &function.attributes;
        let division_level = attributes.text("nvptx-prec-divf32");
        let flushes = |is_single| {
            let mode = function.denormal_mode(is_single);
            [mode.output, mode.input] == [ir::Denormals::PreserveSign; 2]
        };
        Self {
            flushes_denormals: flushes(true),
            flushes_halves: flushes(false),
            division_level: division_level.and_then(|level| level.parse().ok()).unwrap_or(2),
            is_optimized: !attributes.has("optnone"),
            number: env.module.functions.partition_point(|it| it.span.start < function.span.start),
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
