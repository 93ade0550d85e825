//! Values as the 32-bit words that registers hold.

use super::state::{DenormalMode, FloatMode, FunctionState};
use crate::codegen::{Context, require};
use crate::dag::{Dag, Opcode, Opcode::*, Value, ValueType, float_value, sign_extend};
use crate::patterns::contract::gcn::Query;

pub const I1: ValueType = ValueType::I1;
pub const I16: ValueType = ValueType::I16;
pub const I32: ValueType = ValueType::I32;
pub const I64: ValueType = ValueType::I64;
pub const F16: ValueType = ValueType::F16;
pub const BF16: ValueType = ValueType::BF16;
pub const F32: ValueType = ValueType::F32;
pub const F64: ValueType = ValueType::F64;

/// The integer type of so many words: `i32`, `v2i32` and so on.
pub fn words_type(count: u32) -> ValueType {
    if count == 1 { I32 } else { I32.vector(count) }
}

/// The words of a value whose size is a multiple of 32 bits, the lowest first.
pub fn words(dag: &mut Dag, value: Value) -> Vec<Value> {
    let whole = dag.bitcast(value, words_type(value.ty.bits() / 32));
    if whole.ty.is_vector() { dag.lanes(whole) } else { vec![whole] }
}

/// The inverse of [`words`].
pub fn from_words(dag: &mut Dag, words: &[Value], ty: ValueType) -> Value {
    let whole = match words {
        &[only] => only,
        _ => dag.build_vector(words_type(words.len() as u32), words),
    };
    dag.bitcast(whole, ty)
}

/// The low and the high word of a 64-bit value, taken from where it was made if that shows them.
pub fn halves(dag: &mut Dag, value: Value) -> [Value; 2] {
    known_halves(dag, value).unwrap_or_else(|| {
        let words = words(dag, value);
        [words[0], words[1]]
    })
}

pub fn known_halves(dag: &mut Dag, value: Value) -> Option<[Value; 2]> {
    let node = dag[dag.through_bitcasts(value)].clone();
    if let Some(bits) = node.bits() {
        return Some([bits, bits >> 32].map(|half| dag.constant(half, I32)));
    }
    // A sign extension that stays for other users has its high word computed anyway.
    let is_shared = node.opcode == SignExtend && dag.uses(node.id).len() > 1;
    if node.opcode.is_extension() && !is_shared && node.ty() == I64 && node[0].ty.bits() <= 32 {
        let low = dag.node(node.opcode, I32, &[node[0]]);
        let high = match node.opcode {
            SignExtend => dag.sra(low, 31),
            ZeroExtend => dag.constant(0, I32),
            _ => dag.undef(I32),
        };
        return Some([low, high]);
    }
    let is_pair = matches!(node.opcode, BuildVector | BuildPair) && node.operands.len() == 2;
    is_pair.then(|| [node[0], node[1]].map(|half| dag.bitcast(half, I32)))
}

pub fn join(dag: &mut Dag, low: Value, high: Value) -> Value {
    from_words(dag, &[low, high], I64)
}

pub fn word(dag: &mut Dag, value: i64) -> Value {
    dag.int(value.into(), I32)
}

pub fn immediate(dag: &mut Dag, value: i64) -> Value {
    dag.target_constant(value.into(), I32)
}

/// How `s_getreg` and `s_setreg` name `size` bits of a hardware register, from bit `first`.
pub const fn hardware_field(register: i64, first: i64, size: i64) -> i64 {
    register | first << 6 | (size - 1) << 11
}

/// Whether an instruction can name this constant without a literal word or the constant bus.
pub fn is_inline_constant(bits: u128, ty: ValueType) -> bool {
    let is_simple = |number: f64| [0.5, 1.0, 2.0, 4.0].contains(&number.abs());
    let float = match ty.bits() {
        32 => Some(F32),
        64 => Some(F64),
        _ => (ty == F16).then_some(F16),
    };
    (-16..=64).contains(&sign_extend(bits, ty.bits()))
        || float.and_then(|float| float_value(bits, float)).is_some_and(is_simple)
}

pub fn is_inline(dag: &Dag, value: Value) -> bool {
    dag[value].bits().is_some_and(|bits| is_inline_constant(bits, value.ty))
}

pub fn generation(cx: &Context) -> i64 {
    cx.env.query(Query::getGeneration)
}

pub fn state<'c>(cx: &'c Context) -> &'c FunctionState {
    cx.state.get()
}

pub fn mode(cx: &Context) -> FloatMode {
    state(cx).mode
}

pub fn denormals(cx: &Context, ty: ValueType) -> DenormalMode {
    if ty.element() == F32 { mode(cx).f32 } else { mode(cx).f64_f16 }
}

/// A node of this target is made only if the set can select it.
pub fn require_pattern(cx: &Context, opcode: Opcode) -> Option<()> {
    require!(
        !cx.env.set.candidates(opcode).is_empty(),
        "the set [has a|has no] pattern for {}",
        opcode
    )
}
