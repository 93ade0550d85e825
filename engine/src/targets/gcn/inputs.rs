//! What a function finds in its registers besides its arguments.
//!
//! A kernel's descriptor asks for a choice of inputs, which the hardware packs into the first SGPRs.
//! A callable function finds each in a fixed place. An `"amdgpu-no-…"` attribute waives one.

use super::convention::{Convention, KernelArguments, Runtime};
use super::space;
use crate::codegen::Environment;
use crate::dag::Register;
use crate::ir;
use crate::patterns::contract::gcn::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The descriptor of the buffer that holds the stack.
    PrivateSegmentBuffer,
    /// Where Mesa keeps that descriptor for a shader.
    ImplicitBufferPointer,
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

/// The pairs of SGPRs that a callable function gets: the first register, and the waiver.
const FIXED_PAIRS: [(Input, u16, &str); 4] = [
    (Input::DispatchPointer, 4, "amdgpu-no-dispatch-ptr"),
    (Input::QueuePointer, 6, "amdgpu-no-queue-ptr"),
    (Input::ImplicitArgumentPointer, 8, "amdgpu-no-implicitarg-ptr"),
    (Input::DispatchId, 10, "amdgpu-no-dispatch-id"),
];
const FIRST_WORKGROUP_ID: u16 = 12;
/// llc tells a callee here which kernel it runs under.
const KERNEL_NUMBER: u16 = 15;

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

/// Without aperture registers, the LDS and the stack are found through the queue, which the trap
/// handler wants too. A kernel that needs it gets it, whatever it waives.
pub fn needs_queue(env: &Environment, function: &ir::Function) -> bool {
    let needs_it = |inst: &ir::Inst| match inst.op {
        ir::Op::Cast(ir::CastOp::AddrSpaceCast) => {
            let from = function.type_of(&inst.operands[0]).address_space();
            matches!(from, Some(space::LOCAL | space::PRIVATE))
        }
        _ => matches!(
            inst.callee(),
            Some(
                "llvm.amdgcn.is.shared" | "llvm.amdgcn.is.private" | "llvm.trap" | "llvm.ubsantrap"
            )
        ),
    };
    env.query(Query::getGeneration) < 9 && function.inst_ids().any(|id| needs_it(&function[id]))
}

impl Inputs {
    pub fn new(
        env: &Environment,
        function: &ir::Function,
        convention: Convention,
        arguments: &KernelArguments,
    ) -> Self {
        match convention {
            Convention::Kernel => Self::of_kernel(env, function, arguments),
            Convention::C => Self::of_callable(env, |name| function.attributes.has(name)),
            Convention::Shader if Runtime::of(env) == Runtime::Mesa => Self {
                registers: vec![(Input::ImplicitBufferPointer, sgprs(0, 2))],
                user_sgprs: 2,
                workitem_axes: 0,
            },
            Convention::Shader | Convention::Graphics => Self::default(),
        }
    }

    /// The SGPRs that llc keeps for the inputs of a callable function. Arguments get the others.
    pub fn sgprs_of_callable(attributes: &ir::Attributes) -> Vec<u16> {
        let pairs = FIXED_PAIRS.into_iter().filter(|(.., waiver)| !attributes.has(waiver));
        let mut taken: Vec<u16> = pairs.flat_map(|(_, first, _)| [first, first + 1]).collect();
        for (number, axis) in (FIRST_WORKGROUP_ID..).zip(["x", "y", "z"]) {
            let waives = |unit| attributes.has(&format!("amdgpu-no-{unit}-id-{axis}"));
            taken.extend((!waives("workgroup") || !waives("cluster")).then_some(number));
        }
        taken.extend((!attributes.has("amdgpu-no-lds-kernel-id")).then_some(KERNEL_NUMBER));
        taken
    }

    pub fn get(&self, input: Input) -> Option<Register> {
        self.registers.iter().find(|(listed, _)| *listed == input).map(|&(_, register)| register)
    }

    /// `waives` says whether the function has an attribute.
    pub fn of_callable(env: &Environment, waives: impl Fn(&str) -> bool) -> Self {
        let mut registers = Vec::new();
        for (input, first, waiver) in FIXED_PAIRS {
            registers.extend((!waives(waiver)).then_some((input, sgprs(first, 2))));
        }
        if !env.has(Query::hasArchitectedSGPRs) {
            let axes = (0..3).filter(|&axis| !waives(NO_WORKGROUP_ID[usize::from(axis)]));
            registers.extend(axes.map(|axis| {
                (Input::WorkgroupId(axis), sgprs(FIRST_WORKGROUP_ID + u16::from(axis), 1))
            }));
        }
        if !NO_WORKITEM_ID.into_iter().all(&waives) {
            registers.push((Input::PackedWorkitemIds, vgpr(31)));
        }
        Self { registers, ..Self::default() }
    }

    fn of_kernel(env: &Environment, function: &ir::Function, arguments: &KernelArguments) -> Self {
        let (runtime, wants) = (Runtime::of(env), |waiver| !function.attributes.has(waiver));
        let reads_queue = !runtime.hides_queue_in_arguments() && needs_queue(env, function);
        let has_stack_buffer = !env.has(Query::enableFlatScratch);
        let runtime_sets_up_stack = has_stack_buffer && runtime.sets_up_stack();
        let from_runtime = [
            (Input::PrivateSegmentBuffer, 4, runtime_sets_up_stack),
            (Input::DispatchPointer, 2, wants("amdgpu-no-dispatch-ptr")),
            (Input::QueuePointer, 2, reads_queue || wants("amdgpu-no-queue-ptr")),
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
        let axes = axes.filter(|_| !env.has(Query::hasArchitectedSGPRs)).map(Input::WorkgroupId);
        let from_hardware: Vec<Input> =
            axes.chain(has_stack_buffer.then_some(Input::ScratchWaveOffset)).collect();
        // Such a chip starts a wave32 correctly only if it fills at least 16 SGPRs.
        if env.has(Query::hasUserSGPRInit16Bug) && env.has(Query::isWave32) {
            next = next.max(16 - from_hardware.len() as u16);
        }
        inputs.user_sgprs = next;
        inputs
            .registers
            .extend(from_hardware.into_iter().zip((next..).map(|first| sgprs(first, 1))));

        let last_axis = (1..3).rfind(|&axis| wants(NO_WORKITEM_ID[usize::from(axis)]));
        inputs.workitem_axes = last_axis.unwrap_or(0) + 1;
        if env.has(Query::hasPackedTID) {
            inputs.registers.push((Input::PackedWorkitemIds, vgpr(0)));
        } else {
            let axes = 0..inputs.workitem_axes;
            inputs.registers.extend(axes.map(|axis| (Input::WorkitemId(axis), vgpr(axis.into()))));
        }
        inputs
    }
}
