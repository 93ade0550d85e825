//! The nodes of nodes.td, and what the DAG may assume about their values.

use isel_solver::{Known, Word};

use crate::dag::{
    Constant, Dag, KnownBits, Node, NodeSemantics, Opcode, Typed, Value, ValueType, low_mask,
};

pub const MUL_WIDE_SIGNED: Opcode = Opcode::Target("NVPTXISD::MUL_WIDE_SIGNED");
pub const MUL_WIDE_UNSIGNED: Opcode = Opcode::Target("NVPTXISD::MUL_WIDE_UNSIGNED");
pub const PRMT: Opcode = Opcode::Target("NVPTXISD::PRMT");
pub const BFI: Opcode = Opcode::Target("NVPTXISD::BFI");
pub const UNPACK: Opcode = Opcode::Target("NVPTXISD::UNPACK_VECTOR");
pub const SETP_PACKED: Opcode = Opcode::Target("NVPTXISD::SETP_F16X2");
pub const TESTP_INFINITE: Opcode = Opcode::Target("NVPTXISD::TESTP_INFINITE");

pub const LOAD_V2: Opcode = Opcode::Target("NVPTXISD::LoadV2");
pub const LOAD_V4: Opcode = Opcode::Target("NVPTXISD::LoadV4");
pub const STORE_V2: Opcode = Opcode::Target("NVPTXISD::StoreV2");
pub const STORE_V4: Opcode = Opcode::Target("NVPTXISD::StoreV4");
/// For 1, 2, 4 and 8 registers.
pub const LOADS: [Opcode; 4] = [Opcode::Load, LOAD_V2, LOAD_V4, Opcode::Target("NVPTXISD::LoadV8")];
pub const STORES: [Opcode; 4] =
    [Opcode::Store, STORE_V2, STORE_V4, Opcode::Target("NVPTXISD::StoreV8")];
pub const UNIFORM_LOADS: [Opcode; 3] = [
    Opcode::Target("NVPTXISD::LDUV1"),
    Opcode::Target("NVPTXISD::LDUV2"),
    Opcode::Target("NVPTXISD::LDUV4"),
];

/// They take and give 128 bits as two halves.
pub const CMP_SWAP_128: Opcode = Opcode::Target("NVPTXISD::ATOMIC_CMP_SWAP_B128");
pub const SWAP_128: Opcode = Opcode::Target("NVPTXISD::ATOMIC_SWAP_B128");

pub const MOVE_PARAM: Opcode = Opcode::Target("NVPTXISD::MoveParam");
pub const LOCAL_ALLOCA: Opcode = Opcode::Target("NVPTXISD::DYNAMIC_STACKALLOC");
pub const LOCAL_STACK_SAVE: Opcode = Opcode::Target("NVPTXISD::STACKSAVE");
pub const LOCAL_STACK_RESTORE: Opcode = Opcode::Target("NVPTXISD::STACKRESTORE");

pub const CALLSEQ_START: Opcode = Opcode::Target("NVPTXISD::CALLSEQ_START");
pub const CALLSEQ_END: Opcode = Opcode::Target("NVPTXISD::CALLSEQ_END");
pub const DECLARE_SCALAR_PARAM: Opcode = Opcode::Target("NVPTXISD::DeclareScalarParam");
pub const DECLARE_ARRAY_PARAM: Opcode = Opcode::Target("NVPTXISD::DeclareArrayParam");
pub const CALL_PROTOTYPE: Opcode = Opcode::Target("NVPTXISD::CallPrototype");
pub const CALL: Opcode = Opcode::Target("NVPTXISD::CALL");
pub const RETURN: Opcode = Opcode::Target("NVPTXISD::RET_GLUE");

pub const TABLE_START: Opcode = Opcode::Target("NVPTXISD::BrxStart");
pub const TABLE_ENTRY: Opcode = Opcode::Target("NVPTXISD::BrxItem");
pub const TABLE_END: Opcode = Opcode::Target("NVPTXISD::BrxEnd");

pub const V4I8: ValueType = ValueType::I8.vector(4);

/// In a digit of a `prmt` selector: copies of the byte's sign in place of the byte.
pub const SIGN_OF_BYTE: u128 = 8;

/// The selector that zero-extends one byte, given zero as the second word.
pub fn zero_extending(byte: u128) -> u128 {
    0x7770 | byte
}

/// The bytes of `low` and `high` that the hex digits of `selector` name.
pub fn permute(dag: &mut Dag, low: Value, high: Value, selector: u128) -> Value {
    let selector = dag.constant(selector, ValueType::I32);
    dag.node(PRMT, ValueType::I32, &[low, high, selector])
}

/// The word and the index of the byte, if `value` is one byte of a word, zero-extended.
pub fn as_byte(dag: &Dag, value: Value) -> Option<(Value, u128)> {
    let [word, high, selector] = dag.as_op(value, PRMT)?;
    let selector = dag.as_uint(selector).filter(|_| dag.is_zero(high))?;
    (selector == zero_extending(selector & 3)).then_some((word, selector & 3))
}

/// How many registers a load or store of any kind moves.
pub fn registers_moved(opcode: Opcode) -> u32 {
    if matches!(opcode, CMP_SWAP_128 | SWAP_128) {
        return 2;
    }
    let families: [&[Opcode]; 3] = [&LOADS, &STORES, &UNIFORM_LOADS];
    let log = families.iter().find_map(|family| family.iter().position(|&member| member == opcode));
    1 << log.unwrap_or(0)
}

/// It only moves bits about, so it serves for masks of known bits as well as for values.
fn permuted<W: Word>(low: W, high: W, selector: W) -> W {
    let byte = |index: u32| {
        let digit = selector.field(4 * index, 4);
        let byte = (high << 32 | low) >> (digit.low(3) * 8);
        (digit & W::of_bits(SIGN_OF_BYTE)).select(-byte.bit(7), byte)
    };
    W::join((0..4).map(byte), 8)
}

/// What the nodes on integers give, with any bits above the result's.
pub fn compute<W: Word>(opcode: Opcode, operands: &[Typed<W>]) -> Option<W> {
    Some(match (opcode, operands) {
        (PRMT, [low, high, selector]) => permuted(low.bits, high.bits, selector.bits),
        (MUL_WIDE_UNSIGNED, [x, y]) => x.bits * y.bits,
        (MUL_WIDE_SIGNED, [x, y]) => x.signed() * y.signed(),
        (BFI, [field, word, start, length]) => {
            let mask = W::ones(length.bits.low(8)) << start.bits.low(8);
            word.bits & !mask | field.bits << start.bits.low(8) & mask
        }
        _ => return None,
    })
}

pub struct Semantics;

impl NodeSemantics for Semantics {
    fn evaluate(&self, opcode: Opcode, ty: ValueType, operands: &[Constant]) -> Option<u128> {
        Some(compute(opcode, &Typed::all(operands))?.bits() & low_mask(ty.bits()))
    }

    fn known_bits(&self, dag: &Dag, node: &Node, depth: u32) -> Option<KnownBits> {
        let of = |index: usize| dag.known_bits_at(node[index], depth);
        let width = node.ty().bits();
        match node.opcode {
            PRMT => {
                let (low, high, selector) = (of(0), of(1), dag.as_uint(node[2])?);
                let moved = |low, high| {
                    permuted(Known::of_bits(low), Known::of_bits(high), Known::of_bits(selector))
                        .bits()
                };
                Some(KnownBits::new(moved(low.zero, high.zero), moved(low.one, high.one), width))
            }
            MUL_WIDE_SIGNED | MUL_WIDE_UNSIGNED => {
                let (x, y) = (of(0), of(1));
                let low_zeros = low_mask((x.trailing_zeros() + y.trailing_zeros()).min(width));
                let is_unsigned = node.opcode == MUL_WIDE_UNSIGNED;
                let active = if is_unsigned { x.active_bits() + y.active_bits() } else { width };
                Some(KnownBits::new(low_zeros | !low_mask(active), 0, width))
            }
            _ => None,
        }
    }

    fn sign_bits(&self, dag: &Dag, node: &Node, _depth: u32) -> Option<u32> {
        let [_, _, selector] = dag.as_op(node.value(), PRMT)?;
        let selector = dag.as_uint(selector)?;
        let sign = (selector & 7 | SIGN_OF_BYTE) * 0x1110;
        (selector & 0xfff0 == sign).then_some(25)
    }
}
