//! What is known about one function from its arguments to its descriptor.

use rustc_hash::FxHashSet;

use super::convention::{Budget, Convention, KernelArguments, PixelInputs};
use super::inputs::Inputs;
use super::lds::LdsLayout;
use super::machine::FrameLayout;
use crate::codegen::Environment;
use crate::dag::{FrameId, MachineBlockId, VReg};
use crate::ir::{self, Denormals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Kernel,
    /// An entry point of the graphics pipeline.
    Shader,
    Callable,
}

/// A stack object whose place the calling convention fixes.
#[derive(Clone, Copy, Debug)]
pub enum StackArgument {
    /// This many bytes above the stack pointer as the function finds it.
    Incoming(u32),
    /// This many bytes above the stack pointer as its callees find it.
    Outgoing(u32),
}

/// What the MODE register does with the denormals of one size.
#[derive(Clone, Copy, Debug)]
pub struct DenormalMode(ir::DenormalMode);

/// The MODE register as the function finds it.
#[derive(Clone, Copy, Debug)]
pub struct FloatMode {
    pub f32: DenormalMode,
    pub f64_f16: DenormalMode,
    /// Minimum and maximum treat a signalling NaN as IEEE 754-2008 says.
    pub ieee: bool,
    /// Clamping turns a NaN into 0.
    pub dx10_clamp: bool,
}

#[derive(Clone, Debug)]
pub struct FunctionState {
    pub kind: FunctionKind,
    pub convention: Convention,
    pub inputs: Inputs,
    /// Empty unless this is a kernel.
    pub arguments: KernelArguments,
    pub pixel_inputs: Option<PixelInputs>,
    pub mode: FloatMode,
    pub budget: Budget,
    pub lds: LdsLayout,
    /// Of the calls that come back.
    pub called_conventions: Vec<Convention>,
    /// The blocks that end in a jump to another function.
    pub tail_calls: Vec<MachineBlockId>,
    /// Whether the stack grows by amounts that are known only at run time.
    pub has_dynamic_objects: bool,
    /// Whether SGPRs are set aside for the lanes that are no helpers and have not been killed.
    pub tracks_live_lanes: bool,
    /// The values that are written in idle lanes too.
    pub whole_wave_values: FxHashSet<VReg>,
    pub stack_arguments: Vec<(FrameId, StackArgument)>,
    /// One past the last SGPR and VGPR that hold arguments.
    pub argument_registers: (u16, u16),
    /// Filled in after selection.
    pub frame: FrameLayout,
}

impl FunctionState {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let convention =
            Convention::of(function.calling_conv).expect("an IR pass has checked the convention");
        let (kind, arguments) = match convention {
            Convention::Kernel => (FunctionKind::Kernel, KernelArguments::new(env, function)),
            Convention::Shader => (FunctionKind::Shader, KernelArguments::default()),
            _ => (FunctionKind::Callable, KernelArguments::default()),
        };
        let is_pixel_shader = function.calling_conv == ir::CallingConv::AmdgpuPs;
        Self {
            kind,
            convention,
            inputs: Inputs::new(env, function, convention, &arguments),
            arguments,
            pixel_inputs: is_pixel_shader.then(|| PixelInputs::new(env, function)),
            mode: FloatMode::new(function),
            budget: Budget::of(env, function),
            lds: LdsLayout::new(env, function),
            called_conventions: Vec::new(),
            tail_calls: Vec::new(),
            has_dynamic_objects: false,
            tracks_live_lanes: false,
            whole_wave_values: FxHashSet::default(),
            stack_arguments: Vec::new(),
            argument_registers: (0, 0),
            frame: FrameLayout::default(),
        }
    }

    /// Whether all that the function calls leave this register as it was.
    pub fn survives_calls(&self, env: &Environment, file: char, number: u16) -> bool {
        self.called_conventions.iter().all(|convention| convention.preserves(env, file, number))
    }
}

impl FloatMode {
    pub fn new(function: &ir::Function) -> Self {
        let attributes = &function.attributes;
        let flag = |name, default| attributes.text(name).map_or(default, |text| text == "true");
        Self {
            f32: DenormalMode(function.denormal_mode(true)),
            f64_f16: DenormalMode(function.denormal_mode(false)),
            ieee: flag("amdgpu-ieee", !function.calling_conv.is_shader()),
            dx10_clamp: flag("amdgpu-dx10-clamp", true),
        }
    }
}

/// Each question is about what is certain, so a dynamic mode neither flushes nor keeps.
impl DenormalMode {
    pub fn flushes_inputs(self) -> bool {
        self.0.input == Denormals::PreserveSign
    }

    pub fn flushes_outputs(self) -> bool {
        self.0.output == Denormals::PreserveSign
    }

    pub fn flushes_all(self) -> bool {
        self.flushes_inputs() && self.flushes_outputs()
    }

    pub fn keeps_all(self) -> bool {
        !self.flushes_inputs() && !self.flushes_outputs() && !self.is_dynamic()
    }

    pub fn is_dynamic(self) -> bool {
        self.0.input == Denormals::Dynamic || self.0.output == Denormals::Dynamic
    }

    /// The two bits of the register. An entry point whose mode is dynamic starts by keeping all.
    pub fn bits(self) -> u32 {
        u32::from(!self.flushes_inputs()) | u32::from(!self.flushes_outputs()) << 1
    }
}
