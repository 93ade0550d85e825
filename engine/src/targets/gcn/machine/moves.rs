//! Copies between allocated registers, and of constants, as move instructions.

use super::allocate::AGPR_BRIDGE;
use super::constants::{bits_of, inline, is_literal, literal, word};
use super::editor::{Editor, rewrite};
use super::isa::{numbered, slice, span};
use crate::codegen::FunctionContext;
use crate::codegen::machine::{MachineOp, Operand};
use crate::patterns::contract::gcn::{ConstantType, OpName, Query, Role};
use crate::source::Diagnostic;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    rewrite(fx, |editor, inst| match inst.op {
        MachineOp::ImplicitDef => {}
        MachineOp::Copy => {
            let start = editor.out.len();
            expand(editor, &inst.operands[0], &inst.operands[1]);
            if let Some(first) = editor.out.get_mut(start) {
                first.id = inst.id;
            }
        }
        _ => editor.push(inst),
    });
    Ok(())
}

fn expand(editor: &mut Editor, to: &Operand, from: &Operand) {
    if to == from {
        return;
    }
    let dwords = editor.dwords(to);
    let source_dwords = if span(from).is_some() { editor.dwords(from).min(dwords) } else { dwords };
    let piece = |operand: &Operand, first, count| {
        if span(operand).is_none() && count == dwords {
            operand.clone()
        } else {
            slice(operand, first, count)
        }
    };
    let mut pieces = Vec::new();
    let mut first = 0;
    while first < source_dwords {
        let pair = (first + 2 <= source_dwords)
            .then(|| pair_move(editor, &piece(to, first, 2), &piece(from, first, 2)))
            .flatten();
        let count = if pair.is_some() { 2 } else { 1 };
        pieces.push((piece(to, first, count), pair.ok_or_else(|| piece(from, first, 1))));
        first += count;
    }
    // Where the tuples overlap, each register must be read before it is overwritten.
    if span(to)
        .zip(span(from))
        .is_some_and(|((file, to), (other, from))| file == other && to.start > from.start)
    {
        pieces.reverse();
    }
    for (to, piece) in pieces {
        match piece {
            Ok((Role::V_PK_MOV_B32, from)) => move_both_words(editor, to, from),
            Ok((role, from)) => {
                editor.emit_to(role, &[to], &[from]);
            }
            Err(from) => move_one(editor, &to, &from),
        }
    }
}

/// The instruction and source that fill two registers at once, if there are any.
fn pair_move(editor: &Editor, to: &Operand, from: &Operand) -> Option<(Role, Operand)> {
    let (env, file_of) = (editor.isa.env, |operand| span(operand).map_or('s', |(file, _)| file));
    let is_even = |operand| span(operand).is_none_or(|(_, numbers)| numbers.start % 2 == 0);
    let role = match (file_of(to), file_of(from)) {
        _ if !is_even(to) || !is_even(from) => return None,
        ('s', 's') => Role::S_MOV_B64,
        ('v', 's' | 'v') if env.has(Query::hasGFX940Insts) || env.has(Query::hasGFX1250Insts) => {
            Role::V_MOV_B64
        }
        ('v', 's' | 'v') if env.has(Query::hasGFX90AInsts) => {
            env.set.contract.role(Role::V_PK_MOV_B32)?;
            let word = match bits_of(from) {
                Some(bits) if bits >> 32 == bits & 0xffff_ffff => {
                    inline(bits & 0xffff_ffff, ConstantType::b32)?
                }
                _ => span(from).map(|_| from.clone())?,
            };
            return Some((Role::V_PK_MOV_B32, word));
        }
        _ => return None,
    };
    match bits_of(from) {
        Some(bits) => {
            Some((role, inline(bits, ConstantType::b64).or(literal(bits, ConstantType::b64))?))
        }
        None => Some((role, from.clone())),
    }
}

/// The second source gives the high word: its own if it is a pair, or else the constant again.
fn move_both_words(editor: &mut Editor, to: Operand, from: Operand) {
    /// `op_sel` and `op_sel_hi`.
    const HIGH_WORD: Operand = Operand::Int(0b1100);
    let (isa, is_pair) = (editor.isa, span(&from).is_some());
    let inst = editor.emit_to(Role::V_PK_MOV_B32, &[to], &[from.clone(), from]);
    let second = isa.index(inst, OpName::src1).and_then(|at| isa.facts(inst).modifiers_of(at));
    if let Some((modifiers, _)) = second.filter(|_| is_pair) {
        inst.operands[modifiers] = HIGH_WORD;
    }
}

fn move_one(editor: &mut Editor, to: &Operand, from: &Operand) {
    let from = bits_of(from).map_or(from.clone(), word);
    let is_gfx90a = editor.isa.env.has(Query::hasGFX90AInsts);
    let file_of = |operand| span(operand).map_or('s', |(file, _)| file);
    let role = match (file_of(to), file_of(&from)) {
        ('s', 's') => Role::S_MOV_B32,
        ('s', _) => Role::V_READFIRSTLANE_B32,
        ('v', 'a') => Role::V_ACCVGPR_READ_B32,
        ('v', _) => Role::V_MOV_B32,
        (_, 'a') if is_gfx90a => Role::V_ACCVGPR_MOV_B32,
        (_, 'v') => Role::V_ACCVGPR_WRITE_B32,
        (_, 's') if !is_literal(&from) && (is_gfx90a || from.register().is_none()) => {
            Role::V_ACCVGPR_WRITE_B32
        }
        _ => {
            let bridge = numbered('v', AGPR_BRIDGE, 1);
            move_one(editor, &bridge, &from);
            return move_one(editor, to, &bridge);
        }
    };
    editor.emit_to(role, std::slice::from_ref(to), &[from]);
}
