//! This target's own nodes, as `nodes.td` declares them, and what the DAG may assume of them.

use super::space;
use crate::dag::{
    Constant, Dag, KnownBits, Node, NodeSemantics, Opcode, ValueType, float_bits, float_value,
    low_mask, sign_extend,
};

macro_rules! nodes {
    ($($name:ident)*) => {$(
        pub const $name: Opcode = Opcode::Target(concat!("AMDGPUISD::", stringify!($name)));
    )*};
}

nodes! {
    MUL_U24 MUL_I24 MULHI_U24 MULHI_I24 MAD_U64_U32 MAD_I64_I32
    BFE_U32 BFE_I32 PERM FFBH_U32 FFBH_I32 FFBL_B32
    FMED3 CLAMP RCP RCP_IFLAG RSQ SQRT EXP LOG SIN_HW COS_HW FRACT FMAD_FTZ
    DIV_SCALE DIV_FMAS DIV_FIXUP
    CVT_F32_UBYTE0 CVT_F32_UBYTE1 CVT_F32_UBYTE2 CVT_F32_UBYTE3
    BALLOT PC_ADD_REL_OFFSET ATOMIC_CMP_SWAP BUFFER_LOAD BUFFER_STORE
    BUFFER_LOAD_TFE BUFFER_LOAD_FORMAT_TFE SBUFFER_LOAD BUFFER_LOAD_LDS GLOBAL_LOAD_LDS
}

pub const CVT_F32_UBYTE: [Opcode; 4] =
    [CVT_F32_UBYTE0, CVT_F32_UBYTE1, CVT_F32_UBYTE2, CVT_F32_UBYTE3];

/// The opcode of `llvm.amdgcn.NAME`.
macro_rules! amdgcn {
    ($name:literal) => {
        $crate::dag::Opcode::Intrinsic(concat!("llvm.amdgcn.", $name))
    };
}
pub(super) use amdgcn;

/// No lane's stack is larger than this many bits can address.
const STACK_ADDRESS_BITS: u32 = 24;
const WORKITEM_ID_BITS: u32 = 10;

pub struct Semantics;

impl NodeSemantics for Semantics {
    fn shift_amount_type(&self, shifted: ValueType) -> ValueType {
        if shifted == ValueType::I16 { shifted } else { ValueType::I32 }
    }

    fn tracks_divergence(&self) -> bool {
        true
    }

    fn divergence(&self, node: &Node) -> Option<bool> {
        match node.opcode {
            BALLOT => Some(false),
            Opcode::Target(name) if name.starts_with("AMDGPUISD::BUFFER_ATOMIC") => Some(true),
            // Each lane has a stack of its own, which a flat address may name too.
            Opcode::Load | Opcode::AtomicLoad => {
                matches!(node.memory()?.address_space, space::PRIVATE | space::FLAT).then_some(true)
            }
            // The lanes of an atomic update take turns, so each sees another old value.
            _ => (node.memory()?.atomic.is_some() && node.ty().is_data()).then_some(true),
        }
    }

    fn evaluate(&self, opcode: Opcode, ty: ValueType, operands: &[Constant]) -> Option<u128> {
        let word = |index: usize| operands[index].bits as u32;
        let unsigned24 = |index| i128::from(word(index) & 0xff_ffff);
        let signed24 = |index| sign_extend(unsigned24(index) as u128, 24);
        let float = || float_value(operands[0].bits, ty);
        let bits = match opcode {
            MUL_U24 => (unsigned24(0) * unsigned24(1)) as u128,
            MUL_I24 => (signed24(0) * signed24(1)) as u128,
            MULHI_U24 => ((unsigned24(0) * unsigned24(1)) >> 32) as u128,
            MULHI_I24 => ((signed24(0) * signed24(1)) >> 32) as u128,
            MAD_U64_U32 => operands[0].bits * operands[1].bits + operands[2].bits,
            MAD_I64_I32 => {
                (operands[0].signed() * operands[1].signed() + operands[2].signed()) as u128
            }
            BFE_U32 => operands[0].bits >> (word(1) & 31) & low_mask(word(2) & 31),
            BFE_I32 if word(2) & 31 == 0 => 0,
            BFE_I32 => {
                let field = (operands[0].signed() >> (word(1) & 31)) as u128;
                sign_extend(field & low_mask(word(2) & 31), word(2) & 31) as u128
            }
            PERM => permute(word(0), word(1), word(2)).into(),
            FFBH_U32 | FFBL_B32 if operands[0].bits == 0 => u128::MAX,
            FFBH_U32 => (operands[0].bits.leading_zeros() - (128 - operands[0].ty.bits())).into(),
            FFBL_B32 => operands[0].bits.trailing_zeros().into(),
            // What becomes of a NaN or a denormal depends on the function's mode.
            CLAMP => float_bits(float().filter(|x| !x.is_nan())?.clamp(0.0, 1.0), ty),
            RCP | RCP_IFLAG => {
                float_bits(float().filter(|x| (1e-4..1e4).contains(&x.abs()))?.recip(), ty)
            }
            _ => {
                let byte = CVT_F32_UBYTE.iter().position(|&listed| listed == opcode)?;
                float_bits(word(0).to_le_bytes()[byte].into(), ty)
            }
        };
        Some(bits & low_mask(ty.element_bits()))
    }

    fn known_bits(&self, dag: &Dag, node: &Node, depth: u32) -> Option<KnownBits> {
        let of = |index: usize| dag.known_bits_at(node[index], depth);
        let fitting = |bits: u32| KnownBits::fitting(bits, node.ty().element_bits());
        Some(match node.opcode {
            Opcode::FrameIndex => fitting(STACK_ADDRESS_BITS),
            Opcode::Intrinsic(name) if name.starts_with("llvm.amdgcn.workitem.id") => {
                fitting(WORKITEM_ID_BITS)
            }
            BFE_U32 => fitting(dag.as_uint(node[2])? as u32 & 31),
            MUL_U24 => {
                let [x, y] = [of(0), of(1)].map(|known| known.resize(24));
                let high = fitting(x.active_bits() + y.active_bits()).zero;
                KnownBits::new(high | low_mask(x.trailing_zeros() + y.trailing_zeros()), 0, 32)
            }
            MULHI_U24 => fitting(16),
            PERM => {
                let selector = dag.as_uint(node[2])? as u32;
                let is_plain = selector.to_le_bytes().iter().all(|&byte| byte < 8 || byte == 12);
                let may_be_one = permute(of(0).max() as u32, of(1).max() as u32, selector);
                is_plain.then(|| KnownBits::new((!may_be_one).into(), 0, 32))?
            }
            _ => return None,
        })
    }

    fn sign_bits(&self, dag: &Dag, node: &Node, _depth: u32) -> Option<u32> {
        let width = (node.opcode == BFE_I32).then(|| dag.as_uint(node[2]))?? as u32 & 31;
        Some(33 - width.max(1))
    }
}

fn permute(high: u32, low: u32, selector: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes(selector.to_le_bytes().map(|choice| match usize::from(choice) {
        index @ 0..8 => bytes[index],
        index @ 8..12 => (bytes[2 * (index - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}
