//! What a function finds in its registers besides its arguments.
//!
//! A kernel's descriptor asks for a choice of inputs, which the hardware packs into the first SGPRs.
//! A callable function finds each in a fixed place. An `"amdgpu-no-…"` attribute waives one.

use super::state::{FunctionKind, KernelArguments};
use crate::codegen::Environment;
use crate::dag::Register;
use crate::ir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The descriptor of the buffer that holds the stack.
    PrivateSegmentBuffer,
    DispatchPointer,
    QueuePointer,
    KernargPointer,
    ImplicitArgumentPointer,
    DispatchId,
    FlatScratchInit,
    /// By axis, x first. From gfx12 these are in trap registers and not listed.
    WorkgroupId(u8),
    /// Where this wave's stack starts in the buffer.
    ScratchWaveOffset,
    WorkitemId(u8),
    /// All three axes in one VGPR, ten bits each.
    PackedWorkitemIds,
}

const NO_WORKGROUP_ID: [&str; 3] =
    ["amdgpu-no-workgroup-id-x", "amdgpu-no-workgroup-id-y", "amdgpu-no-workgroup-id-z"];
const NO_WORKITEM_ID: [&str; 3] =
    ["amdgpu-no-workitem-id-x", "amdgpu-no-workitem-id-y", "amdgpu-no-workitem-id-z"];

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub registers: Vec<(Input, Register)>,
    /// How many of a kernel's first SGPRs the runtime fills; the hardware fills the next ones.
    pub user_sgprs: u16,
    /// For how many axes a kernel gets its work-item id.
    pub workitem_axes: u8,
}

pub fn sgprs(first: u16, count: u16) -> Register {
    Register::Numbered { file: 's', first, count }
}

pub fn vgpr(first: u16) -> Register {
    Register::Numbered { file: 'v', first, count: 1 }
}

impl Inputs {
    pub fn new(
        env: &Environment,
        function: &ir::Function,
        kind: FunctionKind,
        arguments: &KernelArguments,
    ) -> Self {
        match kind {
            FunctionKind::Kernel => Self::of_kernel(env, &function.attributes, arguments),
            FunctionKind::Shader => Self::default(),
            FunctionKind::Callable => Self::of_callable(env, |name| function.attributes.has(name)),
        }
    }

    pub fn get(&self, input: Input) -> Option<Register> {
        self.registers.iter().find(|(listed, _)| *listed == input).map(|&(_, register)| register)
    }

    /// `waives` says whether the function has an attribute.
    pub fn of_callable(env: &Environment, waives: impl Fn(&str) -> bool) -> Self {
        let mut registers = Vec::new();
        for (input, first, waiver) in [
            (Input::DispatchPointer, 4, "amdgpu-no-dispatch-ptr"),
            (Input::QueuePointer, 6, "amdgpu-no-queue-ptr"),
            (Input::ImplicitArgumentPointer, 8, "amdgpu-no-implicitarg-ptr"),
            (Input::DispatchId, 10, "amdgpu-no-dispatch-id"),
        ] {
            registers.extend((!waives(waiver)).then_some((input, sgprs(first, 2))));
        }
        if !env.has("hasArchitectedSGPRs") {
            let axes = (0..3).filter(|&axis| !waives(NO_WORKGROUP_ID[usize::from(axis)]));
            registers.extend(
                axes.map(|axis| (Input::WorkgroupId(axis), sgprs(12 + u16::from(axis), 1))),
            );
        }
        if !NO_WORKITEM_ID.into_iter().all(&waives) {
            registers.push((Input::PackedWorkitemIds, vgpr(31)));
        }
        Self { registers, ..Self::default() }
    }

    fn of_kernel(
        env: &Environment,
        attributes: &ir::Attributes,
        arguments: &KernelArguments,
    ) -> Self {
        let wants = |waiver| !attributes.has(waiver);
        let has_stack_buffer = !env.has("enableFlatScratch");
        let runtime_sets_up_stack = has_stack_buffer && env.has("isAmdHsaOS");
        let from_runtime = [
            (Input::PrivateSegmentBuffer, 4, runtime_sets_up_stack),
            (Input::DispatchPointer, 2, wants("amdgpu-no-dispatch-ptr")),
            (Input::QueuePointer, 2, wants("amdgpu-no-queue-ptr")),
            (Input::KernargPointer, 2, !arguments.slots.is_empty() || arguments.implicit_size > 0),
            (Input::DispatchId, 2, wants("amdgpu-no-dispatch-id")),
            (
                Input::FlatScratchInit,
                2,
                runtime_sets_up_stack && wants("amdgpu-no-flat-scratch-init"),
            ),
        ];
        let mut inputs = Self::default();
        let mut next = 0;
        for (input, count, _) in from_runtime.into_iter().filter(|&(.., wanted)| wanted) {
            inputs.registers.push((input, sgprs(next, count)));
            next += count;
        }

        let axes = (0..3).filter(|&axis| axis == 0 || wants(NO_WORKGROUP_ID[usize::from(axis)]));
        let axes = axes.filter(|_| !env.has("hasArchitectedSGPRs")).map(Input::WorkgroupId);
        let from_hardware: Vec<Input> =
            axes.chain(has_stack_buffer.then_some(Input::ScratchWaveOffset)).collect();
        // Such a chip starts a wave32 correctly only if it fills at least 16 SGPRs.
        if env.has("hasUserSGPRInit16Bug") && env.has("isWave32") {
            next = next.max(16 - from_hardware.len() as u16);
        }
        inputs.user_sgprs = next;
        inputs
            .registers
            .extend(from_hardware.into_iter().zip((next..).map(|first| sgprs(first, 1))));

        let last_axis = (1..3).rfind(|&axis| wants(NO_WORKITEM_ID[usize::from(axis)]));
        inputs.workitem_axes = last_axis.unwrap_or(0) + 1;
        if env.has("hasPackedTID") {
            inputs.registers.push((Input::PackedWorkitemIds, vgpr(0)));
        } else {
            let axes = 0..inputs.workitem_axes;
            inputs.registers.extend(axes.map(|axis| (Input::WorkitemId(axis), vgpr(axis.into()))));
        }
        inputs
    }
}
