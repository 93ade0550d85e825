//! This target's own nodes, as `nodes.td` declares them, and what the DAG may assume of them.

use isel_solver::float::{Format, NEAREST, Real};
use isel_solver::{Known, Word};

use super::space;
use crate::dag::{
    Constant, Dag, KnownBits, Node, NodeSemantics, Opcode, Typed, ValueType, float_bits,
    float_value, low_mask,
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
    BALLOT PC_ADD_REL_OFFSET ATOMIC_CMP_SWAP BUFFER_LOAD BUFFER_LOAD_SIGNED BUFFER_STORE
    BUFFER_LOAD_TFE BUFFER_LOAD_FORMAT_TFE SBUFFER_LOAD BUFFER_LOAD_LDS GLOBAL_LOAD_LDS
    LOAD_D16_LO LOAD_D16_LO_U8 LOAD_D16_LO_I8 LOAD_D16_HI LOAD_D16_HI_U8 LOAD_D16_HI_I8
    INDIRECT_READ INDIRECT_WRITE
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
            Opcode::Load
            | Opcode::AtomicLoad
            | LOAD_D16_LO
            | LOAD_D16_LO_U8
            | LOAD_D16_LO_I8
            | LOAD_D16_HI
            | LOAD_D16_HI_U8
            | LOAD_D16_HI_I8 => {
                matches!(node.memory()?.address_space, space::PRIVATE | space::FLAT).then_some(true)
            }
            // The lanes of an atomic update take turns, so each sees another old value.
            _ => (node.memory()?.atomic.is_some() && node.ty().is_data()).then_some(true),
        }
    }

    fn evaluate(&self, opcode: Opcode, ty: ValueType, operands: &[Constant]) -> Option<u128> {
        let float = || float_value(operands[0].bits, ty);
        let bits = match opcode {
            // What becomes of a NaN or a denormal depends on the function's mode.
            CLAMP => float_bits(float().filter(|x| !x.is_nan())?.clamp(0.0, 1.0), ty),
            RCP | RCP_IFLAG => {
                float_bits(float().filter(|x| (1e-4..1e4).contains(&x.abs()))?.recip(), ty)
            }
            _ => compute(opcode, &Typed::all(operands))?.bits(),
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
            // Each adds the number of some of 32 lanes.
            opcode if opcode == amdgcn!("mbcnt.lo") || opcode == amdgcn!("mbcnt.hi") => {
                fitting((128 - (of(1).max() + 32).leading_zeros()).min(32))
            }
            BUFFER_LOAD if node.ty() == ValueType::I32 => fitting(node.memory()?.ty.bits()),
            PERM => {
                let selector = dag.as_uint(node[2])? as u32;
                let is_plain = selector.to_le_bytes().iter().all(|&byte| byte < 8 || byte == 12);
                let [high, low] = [of(0), of(1)].map(|known| Known::of_bits(known.max()));
                let may_be_one = permute(high, low, Known::of(selector)).bits() as u32;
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

/// What the nodes on integers give, with any bits above the result's.
pub fn compute<W: Word>(opcode: Opcode, operands: &[Typed<W>]) -> Option<W> {
    let first_one = |x: W, count: W| x.select(count, W::of(-1));
    Some(match (opcode, operands) {
        (MUL_U24 | MUL_I24 | MULHI_U24 | MULHI_I24, [x, y]) => {
            let [x, y] =
                [x, y].map(|factor| factor.bits.number(24, matches!(opcode, MUL_I24 | MULHI_I24)));
            (x * y) >> if matches!(opcode, MUL_U24 | MUL_I24) { 0 } else { 32 }
        }
        (MAD_U64_U32, [x, y, z]) => x.bits * y.bits + z.bits,
        (MAD_I64_I32, [x, y, z]) => x.signed() * y.signed() + z.signed(),
        (BFE_U32, [x, offset, width]) => x.bits >> offset.bits.low(5) & W::ones(width.bits.low(5)),
        (BFE_I32, [x, offset, width]) => {
            (x.signed() >> offset.bits.low(5)).number_of_width(width.bits.low(5), true)
        }
        (PERM, [high, low, selector]) => permute(high.bits, low.bits, selector.bits),
        (FFBH_U32, [x]) => first_one(x.bits, x.bits.leading_zeros(x.ty.bits())),
        (FFBH_I32, [x]) => {
            let unlike_sign = x.signed() ^ x.signed() >> 127;
            first_one(unlike_sign, unlike_sign.leading_zeros(x.ty.bits()))
        }
        (FFBL_B32, [x]) => first_one(x.bits, x.bits.trailing_zeros(x.ty.bits())),
        (_, [x]) => {
            let byte = CVT_F32_UBYTE.iter().position(|&listed| listed == opcode)? as u32;
            Real::of_integer(Format::F32, x.bits.field(8 * byte, 8), 8, false, NEAREST).bits
        }
        _ => return None,
    })
}

fn permute<W: Word>(high: W, low: W, selector: W) -> W {
    W::join((0..4).map(|index| chosen_byte(high << 32 | low, selector.field(8 * index, 8))), 8)
}

fn chosen_byte<W: Word>(bytes: W, choice: W) -> W {
    let sign = -(bytes >> (choice.low(2) * 16 + 15)).bit(0);
    let constant = choice.equals(12).select(W::of(0), W::of(0xff));
    choice.less(8).select(bytes >> (choice.low(3) * 8), choice.less(12).select(sign, constant))
}
