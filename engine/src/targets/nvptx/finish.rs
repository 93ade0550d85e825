//! The passes between selection and printing.

use std::sync::Arc;

use super::state::State;
use crate::codegen::FunctionContext;
use crate::codegen::machine::{self, MachineInst, MachineOp, MachinePass, Operand, Origin};
use crate::dag::{Register, Rule, Symbol};
use crate::patterns::contract::nvptx::{Reg, Role};
use crate::source::Diagnostic;

pub const PASSES: &[MachinePass] = &[
    machine::REMOVE_DEAD_CODE,
    machine::HOIST_FROM_LOOPS,
    machine::REUSE_VALUES,
    machine::SINK_TO_USES,
    machine::ELIMINATE_PHIS,
    MachinePass {
        rule: Rule::new(
            "two-address",
            "Inline assembly reads and writes this operand in one register, so the input is \
             copied there.",
        )
        .formula("x = asm y, with x tied to y -> x = COPY y, x = asm x")
        .llvm("TwoAddressInstructionPass"),
        run: tie_operands,
    },
    machine::COALESCE_COPIES,
    MachinePass {
        rule: Rule::new("expand-copies", "A copy that coalescing could not remove becomes a mov.")
            .formula("x = COPY y -> mov x, y")
            .llvm("NVPTXInstrInfo::copyPhysReg"),
        run: expand_copies,
    },
    MachinePass {
        rule: Rule::new(
            "lay-out-frame",
            "Each stack object gets its place in one array of local memory, which %SP and %SPL \
             point to.",
        )
        .formula("%stack.N -> %SP + offset")
        .llvm("NVPTXPrologEpilogPass"),
        run: lay_out_frame,
    },
    machine::FALL_THROUGH,
];

fn tie_operands(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    for block in fx.machine.layout.clone() {
        let insts = &mut fx.machine[block].insts;
        for mut inst in std::mem::take(insts) {
            if let MachineOp::InlineAsm(asm) = inst.op.clone() {
                for &(output, input) in &asm.ties {
                    let shared = inst.defs()[usize::from(output)].clone();
                    let value = std::mem::replace(
                        &mut inst.inputs_mut()[usize::from(input)],
                        shared.clone(),
                    );
                    insts.push(MachineInst::copy(shared, value, inst.origin));
                }
            }
            insts.push(inst);
        }
    }
    Ok(())
}

fn expand_copies(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    for block in fx.machine.layout.clone() {
        let mut insts = std::mem::take(&mut fx.machine[block].insts);
        for copy in insts.iter_mut().filter(|inst| inst.op == MachineOp::Copy) {
            let bits =
                copy.virtual_defs().next().map_or(0, |to| fx.env.set[fx.machine[to].class].bits);
            let role = match bits {
                16 => Role::COPY_B16,
                32 => Role::COPY_B32,
                64 => Role::COPY_B64,
                128 => Role::COPY_B128,
                _ => Role::COPY_PRED,
            };
            copy.op = MachineOp::Instruction(fx.env.role(role));
        }
        fx.machine[block].insts = insts;
    }
    Ok(())
}

/// A stack object is always followed by its offset, as in an address.
fn lay_out_frame(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    if fx.machine.frame.is_empty() {
        return Ok(());
    }
    let set = fx.env.set;
    let [generic, local] =
        [Reg::VRFrame, Reg::VRFrameLocal].map(|pointer| fx.env.register(pointer));
    let mut offsets = vec![None; fx.machine.frame.len()];
    let (mut size, mut align, mut needs_generic) = (0u64, 1, false);
    let objects = fx.machine.frame.clone();
    for inst in fx.machine.instructions_mut() {
        let Some(at) = inst.operands.iter().position(|it| matches!(it, Operand::Frame(_))) else {
            continue;
        };
        let uses = inst.instruction().and_then(|id| set[id].implicit_uses.first().copied());
        let pointer = uses.map_or(generic, Register::Named);
        if let [Operand::Frame(id), Operand::Int(within), ..] = inst.operands[at..] {
            let start = *offsets[id.index()].get_or_insert_with(|| {
                let object = objects[id.index()];
                let start = size.next_multiple_of(object.align);
                (size, align) = (
                    start.saturating_add(object.size.max(1)).min(u32::MAX.into()),
                    align.max(object.align),
                );
                start
            });
            inst.operands[at] = pointer.into();
            inst.operands[at + 1] = Operand::Int(start as i64 + within);
            needs_generic |= pointer == generic;
        }
    }
    if size > i32::MAX as u64 {
        return Err(fx.error(None, "the stack frame is larger than 2 GiB"));
    }
    if size == 0 {
        return Ok(());
    }

    let state = fx.state.get_mut::<State>();
    state.frame = Some((size.next_multiple_of(align), align));
    let depot = Operand::Symbol(Arc::new(Symbol::new(state.depot_name())));
    let [generic, local] = [generic, local].map(Operand::from);
    let [sets_local, sets_generic] = match fx.env.pointer_type(0).bits() {
        32 => [Role::FRAME_LOCAL32, Role::FRAME_GENERIC32],
        _ => [Role::FRAME_LOCAL64, Role::FRAME_GENERIC64],
    };
    let set_up = |role: Role, pointer: Operand, from: Operand| {
        let op = MachineOp::Instruction(fx.env.role(role));
        MachineInst::new(op, [pointer], [from], Origin::default())
    };
    let mut prologue = vec![set_up(sets_local, local.clone(), depot)];
    prologue.extend(needs_generic.then(|| set_up(sets_generic, generic, local)));
    let entry = fx.machine.layout[0];
    fx.machine[entry].insts.splice(..0, prologue);
    Ok(())
}
