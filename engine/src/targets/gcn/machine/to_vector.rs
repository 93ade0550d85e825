//! The vector instructions that do a scalar instruction's work.

use super::definitions::Definitions;
use super::editor::Editor;
use super::isa::{Bank, Isa, slice};
use crate::codegen::machine::{MachineInst, MachineOp, Operand};
use crate::dag::InstructionId;
use crate::patterns::contract::gcn::{OpName, Query, Role};

/// Writes the vector form of an instruction, given its result and its sources.
type Expansion = fn(&mut Editor, &Operand, &[Operand]);

pub fn is_possible(isa: &Isa, inst: &MachineInst) -> bool {
    twin(isa, inst).is_some()
        || half(isa, inst).is_some()
        || isa.role(inst).and_then(expansion).is_some()
}

pub fn convert(editor: &mut Editor, definitions: &Definitions, inst: &MachineInst) {
    let isa = editor.isa;
    let mut sources = isa.sources(inst);
    if let Some(twin) = twin(&isa, inst).filter(|_| isa.is_valu(inst)) {
        // A transcendental with a scalar result has the operands of its twin, modifiers and all.
        editor.push(MachineInst { op: MachineOp::Instruction(twin), ..inst.clone() });
    } else if let Some(twin) = twin(&isa, inst) {
        if isa.facts(inst).twin_swaps_sources {
            sources.swap(0, 1);
        }
        editor.emit_instruction(twin, inst.defs(), &sources);
    } else if let Some(half) = half(&isa, inst) {
        let halves = [0, 1].map(|index| {
            let def = editor.fresh(Bank::Vector, 1);
            let is_shared = |source: &Operand| editor.bank(source).is_some_and(Bank::is_condition);
            let inputs = sources.iter().map(|source| {
                if is_shared(source) { source.clone() } else { slice(source, index, 1) }
            });
            let half =
                MachineInst::new(MachineOp::Instruction(half), [def.clone()], inputs, inst.origin);
            convert(editor, definitions, &half);
            def
        });
        editor.join(&inst.defs()[0], halves);
    } else if let Some(expand) = isa.role(inst).and_then(expansion) {
        if matches!(isa.role(inst), Some(Role::S_BFE_U32 | Role::S_BFE_I32 | Role::S_BFE_I64)) {
            sources[1] =
                Operand::Int(definitions.constant(editor.code, &sources[1]).unwrap_or(0) as i64);
        }
        expand(editor, &inst.defs()[0], &sources);
    }
}

fn twin(isa: &Isa, inst: &MachineInst) -> Option<InstructionId> {
    isa.facts(inst).valu_twins.iter().copied().find(|&twin| isa.offers(twin))
}

fn half(isa: &Isa, inst: &MachineInst) -> Option<InstructionId> {
    isa.facts(inst).half_twin.filter(|&half| isa.offers(half))
}

fn expansion(role: Role) -> Option<Expansion> {
    use Operand::Int;
    use Role::*;
    Some(match role {
        S_NAND_B32 => |e, to, s| negated(e, to, V_AND_B32, s),
        S_NOR_B32 => |e, to, s| negated(e, to, V_OR_B32, s),
        S_XNOR_B32 => |e, to, s| negated(e, to, V_XOR_B32, s),
        S_ANDN2_B32 => |e, to, s| with_complement(e, to, V_AND_B32, s),
        S_ORN2_B32 => |e, to, s| with_complement(e, to, V_OR_B32, s),
        S_BFE_U32 => |e, to, s| field(e, to, V_BFE_U32, s),
        S_BFE_I32 => |e, to, s| field(e, to, V_BFE_I32, s),
        S_BFE_I64 => wide_field,
        S_FF1_I32_B64 => {
            |e, to, s| find_in_halves(e, to, V_FFBL_B32, [0, 1].map(|at| slice(&s[0], at, 1)))
        }
        S_FLBIT_I32_B64 => {
            |e, to, s| find_in_halves(e, to, V_FFBH_U32, [1, 0].map(|at| slice(&s[0], at, 1)))
        }
        S_SEXT_I32_I8 => |e, to, s| one(e, to, V_BFE_I32, &[s[0].clone(), Int(0), Int(8)]),
        S_SEXT_I32_I16 => |e, to, s| one(e, to, V_BFE_I32, &[s[0].clone(), Int(0), Int(16)]),
        S_BCNT1_I32_B32 => |e, to, s| one(e, to, V_BCNT_U32_B32, &[s[0].clone(), Int(0)]),
        S_BCNT1_I32_B64 => |e, to, s| {
            let low = e.emit(V_BCNT_U32_B32, &[slice(&s[0], 0, 1), Int(0)]);
            one(e, to, V_BCNT_U32_B32, &[slice(&s[0], 1, 1), low]);
        },
        S_ABS_I32 => |e, to, s| {
            let subtract =
                if e.isa.env.has(Query::hasAddNoCarry) { V_SUB_U32 } else { V_SUB_CO_U32 };
            let negated = e.emit(subtract, &[Int(0), s[0].clone()]);
            one(e, to, V_MAX_I32, &[s[0].clone(), negated]);
        },
        S_LSHL1_ADD_U32 => {
            |e, to, s| one(e, to, V_LSHL_ADD_U32, &[s[0].clone(), Int(1), s[1].clone()])
        }
        S_LSHL2_ADD_U32 => {
            |e, to, s| one(e, to, V_LSHL_ADD_U32, &[s[0].clone(), Int(2), s[1].clone()])
        }
        S_LSHL3_ADD_U32 => {
            |e, to, s| one(e, to, V_LSHL_ADD_U32, &[s[0].clone(), Int(3), s[1].clone()])
        }
        S_LSHL4_ADD_U32 => {
            |e, to, s| one(e, to, V_LSHL_ADD_U32, &[s[0].clone(), Int(4), s[1].clone()])
        }
        S_PACK_LL_B32_B16 => pack_low_halves,
        S_PACK_LH_B32_B16 => {
            |e, to, s| one(e, to, V_BFI_B32, &[Int(0xffff), s[0].clone(), s[1].clone()])
        }
        S_PACK_HH_B32_B16 => |e, to, s| {
            let low = e.emit(V_LSHRREV_B32, &[Int(16), s[0].clone()]);
            one(e, to, V_BFI_B32, &[Int(0xffff), low, s[1].clone()]);
        },
        S_PACK_HL_B32_B16 => {
            |e, to, s| one(e, to, V_ALIGNBIT_B32, &[s[1].clone(), s[0].clone(), Int(16)])
        }
        S_ADD_U64 => |e, to, s| with_carry(e, to, [V_ADD_CO_U32, V_ADDC_U32], s),
        S_SUB_U64 => |e, to, s| with_carry(e, to, [V_SUB_CO_U32, V_SUBB_U32], s),
        _ => return None,
    })
}

fn one(editor: &mut Editor, to: &Operand, role: Role, sources: &[Operand]) {
    editor.emit_to(role, std::slice::from_ref(to), sources);
}

fn negated(editor: &mut Editor, to: &Operand, role: Role, sources: &[Operand]) {
    let plain = editor.emit(role, sources);
    one(editor, to, Role::V_NOT_B32, &[plain]);
}

fn with_complement(editor: &mut Editor, to: &Operand, role: Role, sources: &[Operand]) {
    let not = if editor.bank(&sources[1]).is_some_and(Bank::has_lanes) {
        Role::V_NOT_B32
    } else {
        Role::S_NOT_B32
    };
    let complement = editor.emit(not, &sources[1..]);
    one(editor, to, role, &[sources[0].clone(), complement]);
}

/// The scalar form has the offset and the width in one constant.
fn field(editor: &mut Editor, to: &Operand, role: Role, sources: &[Operand]) {
    let packed = sources[1].int().unwrap_or(0);
    one(
        editor,
        to,
        role,
        &[sources[0].clone(), Operand::Int(packed & 0x3f), Operand::Int(packed >> 16 & 0x7f)],
    );
}

fn with_carry(editor: &mut Editor, to: &Operand, [first, second]: [Role; 2], sources: &[Operand]) {
    let halves = |index| sources.iter().map(move |source| slice(source, index, 1));
    let low = editor.emit_to(first, &[], &halves(0).collect::<Vec<_>>()).clone();
    let high = editor.emit(second, &halves(1).chain([low.defs()[1].clone()]).collect::<Vec<_>>());
    editor.join(to, [low.defs()[0].clone(), high]);
}

/// Selection makes `s_bfe_i64` only to extend the sign of a field in the low word.
fn wide_field(editor: &mut Editor, to: &Operand, sources: &[Operand]) {
    let (packed, mut low) = (sources[1].int().unwrap_or(0), slice(&sources[0], 0, 1));
    if packed >> 16 < 32 {
        let extended = editor.fresh(Bank::Vector, 1);
        field(editor, &extended, Role::V_BFE_I32, &[low, sources[1].clone()]);
        low = extended;
    }
    let high = editor.emit(Role::V_ASHRREV_I32, &[Operand::Int(31), low.clone()]);
    editor.join(to, [low, high]);
}

/// A half without a one gives -1, which the saturating sum keeps and the minimum passes over.
fn find_in_halves(editor: &mut Editor, to: &Operand, find: Role, halves: [Operand; 2]) {
    let isa = editor.isa;
    let [near, far] = halves.map(|half| editor.emit(find, &[half]));
    let add = if isa.env.has(Query::hasAddNoCarry) { Role::V_ADD_U32 } else { Role::V_ADD_CO_U32 };
    let sum = editor.emit_to(add, &[], &[far, Operand::Int(32)]);
    isa.set(sum, OpName::clamp, Operand::Int(1));
    let far = sum.defs()[0].clone();
    one(editor, to, Role::V_MIN_U32, &[far, near]);
}

fn pack_low_halves(editor: &mut Editor, to: &Operand, sources: &[Operand]) {
    let (isa, [low, high]) = (editor.isa, [0, 1].map(|index| sources[index].clone()));
    if isa.env.set.contract.role(Role::V_MOV_B16_TO_HIGH).is_some_and(|id| isa.offers(id)) {
        return one(editor, to, Role::V_MOV_B16_TO_HIGH, &[high, low]);
    }
    let low = editor.emit(Role::V_AND_B32, &[Operand::Int(0xffff), low]);
    one(editor, to, Role::V_LSHL_OR_B32, &[high, Operand::Int(16), low]);
}
