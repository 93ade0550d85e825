//! A tree of logic as the truth table of at most three inputs.

use smallvec::{SmallVec, smallvec};

use crate::codegen::Context;
use crate::codegen::select::{Selected, Site};
use crate::dag::{Dag, Opcode::*, Value};
use crate::targets::gcn::values::{I32, immediate};

/// The truth table of each input alone.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];
const MOST_OPERATIONS: usize = 16;

pub fn select(cx: &mut Context, site: Site) -> Option<Selected> {
    let mut inputs: SmallVec<[Value; 4]> = smallvec![site.value];
    let mut absorbed: Vec<Value> = Vec::new();
    while absorbed.len() < MOST_OPERATIONS {
        let Some((value, wider)) =
            inputs.iter().find_map(|&value| Some((value, open(cx, &inputs, &absorbed, value)?)))
        else {
            break;
        };
        absorbed.push(value);
        inputs = wider;
    }
    // The scalar unit does a few operations for less than the copies to VGPRs would cost.
    let fewest = if cx[site.value].divergent { 2 } else { 4 };
    let has_own_instruction = site.value.ty == I32
        && matches!(absorbed[..], [outer, inner] if matches!((cx.opcode(outer), cx.opcode(inner)), (Or, Or | And)));
    if absorbed.len() < fewest || inputs.is_empty() || has_own_instruction {
        return None;
    }
    let table = truth_table(cx, &inputs, site.value);
    inputs.resize(3, inputs[0]);
    inputs.push(immediate(cx, table.into()));
    Some(inputs)
}

/// The inputs with `value` replaced by its operands, if that leaves no more than three.
fn open(
    dag: &Dag,
    inputs: &[Value],
    absorbed: &[Value],
    value: Value,
) -> Option<SmallVec<[Value; 4]>> {
    let mut wider: SmallVec<[Value; 4]> =
        inputs.iter().copied().filter(|&input| input != value).collect();
    for &operand in matches!(dag.opcode(value), And | Or | Xor).then_some(&dag[value].operands)? {
        let is_known = wider.contains(&operand) || absorbed.contains(&operand);
        if !is_known && !dag.is_zero(operand) && !dag.is_all_ones(operand) {
            wider.push(operand);
        }
    }
    // The complement of another input needs no place of its own.
    let all = wider.clone();
    wider.retain(|input| !dag.as_not(*input).is_some_and(|source| all.contains(&source)));
    (wider.len() <= 3).then_some(wider)
}

fn truth_table(dag: &Dag, inputs: &[Value], value: Value) -> u8 {
    if let Some(index) = inputs.iter().position(|&input| input == value) {
        return COLUMNS[index];
    }
    if dag.is_constant(value) {
        return if dag.is_zero(value) { 0 } else { 0xff };
    }
    let [x, y] = [0, 1].map(|index| truth_table(dag, inputs, dag[value][index]));
    match dag.opcode(value) {
        And => x & y,
        Or => x | y,
        _ => x ^ y,
    }
}
