//! What is known about one function from its arguments to its descriptor.

use super::inputs::Inputs;
use super::lds::LdsLayout;
use super::machine::FrameLayout;
use super::promote_alloca::LDS_SIZE;
use crate::codegen::Environment;
use crate::dag::FrameId;
use crate::ir;

/// Without the HSA runtime, a kernel's arguments follow nine words about the grid.
const GRID_HEADER_BYTES: u32 = 36;
/// The hidden arguments of code object version 5 and later.
const IMPLICIT_ARGUMENT_BYTES: u32 = 256;
const LARGEST_WORKGROUP: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Kernel,
    /// An entry point of the graphics pipeline.
    Shader,
    Callable,
}

/// Where an argument lies in the kernel argument segment, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentSlot {
    pub offset: u32,
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct KernelArguments {
    /// One for each parameter.
    pub slots: Vec<ArgumentSlot>,
    /// Where the hidden arguments start, and how many bytes they take; maybe none.
    pub implicit_offset: u32,
    pub implicit_size: u32,
    pub segment_size: u32,
}

/// A stack object whose place the calling convention fixes.
#[derive(Clone, Copy, Debug)]
pub enum StackArgument {
    /// This many bytes above the stack pointer as the function finds it.
    Incoming(u32),
    /// This many bytes above the stack pointer as its callees find it.
    Outgoing(u32),
}

/// The MODE register as the function finds it.
#[derive(Clone, Copy, Debug)]
pub struct FloatMode {
    pub flushes_f32: bool,
    pub flushes_f64_f16: bool,
    /// Minimum and maximum treat a signalling NaN as IEEE 754-2008 says.
    pub ieee: bool,
    /// Clamping turns a NaN into 0.
    pub dx10_clamp: bool,
}

#[derive(Clone, Debug)]
pub struct FunctionState {
    pub kind: FunctionKind,
    pub inputs: Inputs,
    /// Empty unless this is a kernel.
    pub arguments: KernelArguments,
    pub mode: FloatMode,
    pub max_workgroup_size: u32,
    pub lds: LdsLayout,
    /// The bytes of LDS that a kernel needs besides those that its launch adds.
    pub lds_size: u32,
    pub stack_arguments: Vec<(FrameId, StackArgument)>,
    /// How many SGPRs and VGPRs a shader's arguments take.
    pub argument_registers: (u16, u16),
    /// Filled in after selection.
    pub frame: FrameLayout,
}

impl FunctionState {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let kind = match function.calling_conv {
            convention if convention.is_kernel() => FunctionKind::Kernel,
            convention if convention.is_shader() => FunctionKind::Shader,
            _ => FunctionKind::Callable,
        };
        let is_kernel = kind == FunctionKind::Kernel;
        let arguments =
            if is_kernel { KernelArguments::new(env, function) } else { Default::default() };
        let lds = LdsLayout::new(env.module, function);
        Self {
            kind,
            inputs: Inputs::new(env, function, kind, &arguments),
            arguments,
            mode: FloatMode::new(function),
            max_workgroup_size: max_workgroup_size(function),
            lds_size: lds.size.max(function.attributes.int(LDS_SIZE).unwrap_or(0) as u32),
            lds,
            stack_arguments: Vec::new(),
            argument_registers: (0, 0),
            frame: FrameLayout::default(),
        }
    }
}

pub fn max_workgroup_size(function: &ir::Function) -> u32 {
    let sizes = function.attributes.text("amdgpu-flat-work-group-size");
    let largest = sizes.and_then(|sizes| sizes.split(',').nth(1)?.trim().parse().ok());
    largest.unwrap_or(LARGEST_WORKGROUP).clamp(1, LARGEST_WORKGROUP)
}

impl KernelArguments {
    fn new(env: &Environment, function: &ir::Function) -> Self {
        let (layout, is_hsa) = (&env.module.layout, env.has("isAmdHsaOS"));
        let start = if is_hsa { 0 } else { GRID_HEADER_BYTES };
        // Far beyond any real segment, and small enough that sums of offsets cannot overflow.
        let limited = |bytes: u64| bytes.min(1 << 28) as u32;
        let mut end = 0u32;
        let mut place = |parameter: &ir::Param| {
            let in_memory = parameter.attributes.ty("byref");
            let ty = in_memory.unwrap_or(&parameter.ty);
            let stated = in_memory.and(parameter.attributes.int("align"));
            let align = limited(stated.unwrap_or(layout.align(ty)).max(1));
            let (offset, size) = (end.next_multiple_of(align), limited(layout.alloc_size(ty)));
            end = limited((offset + size).into());
            ArgumentSlot { offset: start + offset, size, align }
        };
        let slots = function.params.iter().map(&mut place).collect();
        let has_implicit = !function.attributes.has("amdgpu-no-implicitarg-ptr");
        let implicit_size = if has_implicit { IMPLICIT_ARGUMENT_BYTES } else { 0 };
        let implicit_offset = start + end.next_multiple_of(if is_hsa { 8 } else { 4 });
        let used = if has_implicit { implicit_offset + implicit_size } else { start + end };
        Self { slots, implicit_offset, implicit_size, segment_size: used.next_multiple_of(4) }
    }
}

impl FloatMode {
    pub fn new(function: &ir::Function) -> Self {
        let attributes = &function.attributes;
        let flushes = |name| attributes.text(name).map(|mode| mode.starts_with("preserve-sign"));
        let flag = |name, default| attributes.text(name).map_or(default, |text| text == "true");
        let flushes_f64_f16 = flushes("denormal-fp-math").unwrap_or(false);
        Self {
            flushes_f32: flushes("denormal-fp-math-f32").unwrap_or(flushes_f64_f16),
            flushes_f64_f16,
            ieee: flag("amdgpu-ieee", !function.calling_conv.is_shader()),
            dx10_clamp: flag("amdgpu-dx10-clamp", true),
        }
    }
}
