//! How IR spells what a DAG node does.

use crate::dag::{CondCode, Opcode, Scalar, ValueType};

#[derive(Clone, Copy)]
pub enum Spelling {
    Binary(&'static str),
    Cast(&'static str),
    /// `llvm.NAME.TYPE` with this many operands of the result's type, then the given text.
    Call(&'static str, usize, &'static str),
    /// An `atomicrmw` operation.
    Update(&'static str),
}

pub fn spelling(opcode: Opcode) -> Option<Spelling> {
    use Opcode::*;
    use Spelling::*;
    let name = opcode.name();
    let without_f = name.strip_prefix('f').unwrap_or(name);
    Some(match opcode {
        Add | Sub | Mul | SDiv | UDiv | SRem | URem | And | Or | Xor | Shl | FAdd | FSub | FMul
        | FDiv | FRem => Binary(name),
        Srl => Binary("lshr"),
        Sra => Binary("ashr"),
        SignExtend => Cast("sext"),
        ZeroExtend | AnyExtend => Cast("zext"),
        Truncate => Cast("trunc"),
        FpExtend => Cast("fpext"),
        FpRound => Cast("fptrunc"),
        SIntToFp => Cast("sitofp"),
        UIntToFp => Cast("uitofp"),
        FpToSInt => Cast("fptosi"),
        FpToUInt => Cast("fptoui"),
        Bitcast => Cast("bitcast"),
        Ctpop | Bswap | BitReverse | FAbs => Call(name, 1, ""),
        Abs | Ctlz | Cttz => Call(name, 1, ", i1 false"),
        CtlzZeroUndef => Call("ctlz", 1, ", i1 true"),
        CttzZeroUndef => Call("cttz", 1, ", i1 true"),
        SMin | SMax | UMin | UMax => Call(name, 2, ""),
        SAddSat => Call("sadd.sat", 2, ""),
        UAddSat => Call("uadd.sat", 2, ""),
        SSubSat => Call("ssub.sat", 2, ""),
        USubSat => Call("usub.sat", 2, ""),
        Fshl | Fshr | Fma => Call(name, 3, ""),
        FMad => Call("fmuladd", 3, ""),
        FCanonicalize | FSqrt | FSin | FCos | FTanh | FExp | FExp2 | FExp10 | FLog | FLog2
        | FLog10 | FCeil | FFloor | FTrunc | FRint | FNearbyInt | FRound | FRoundEven => {
            Call(without_f, 1, "")
        }
        FCopySign | FPow | FMinNum | FMaxNum | FMinimum | FMaximum | FMinimumNum | FMaximumNum => {
            Call(without_f, 2, "")
        }
        FMinNumIeee => Call("minnum", 2, ""),
        FMaxNumIeee => Call("maxnum", 2, ""),
        AtomicSwap => Update("xchg"),
        AtomicLoadAdd => Update("add"),
        AtomicLoadSub => Update("sub"),
        AtomicLoadAnd => Update("and"),
        AtomicLoadOr => Update("or"),
        AtomicLoadXor => Update("xor"),
        AtomicLoadMin => Update("min"),
        AtomicLoadMax => Update("max"),
        AtomicLoadUMin => Update("umin"),
        AtomicLoadUMax => Update("umax"),
        AtomicLoadFAdd => Update("fadd"),
        AtomicLoadFMin => Update("fmin"),
        AtomicLoadFMax => Update("fmax"),
        AtomicLoadUIncWrap => Update("uinc_wrap"),
        AtomicLoadUDecWrap => Update("udec_wrap"),
        _ => return None,
    })
}

/// The instruction and predicate of a comparison.
pub fn comparison(code: CondCode, on: ValueType) -> String {
    let name = code.name();
    let relation = name.trim_start_matches("set");
    match (on.is_float(), relation) {
        (true, "o") => "fcmp ord".to_owned(),
        (true, "uo") => "fcmp uno".to_owned(),
        (true, _) if relation.len() == 2 => format!("fcmp nnan o{relation}"),
        (true, _) => format!("fcmp {relation}"),
        (false, _) if code.is_signed() => format!("icmp s{relation}"),
        (false, _) => format!("icmp {relation}"),
    }
}

pub fn type_name(ty: ValueType) -> String {
    let element = match ty.scalar {
        Scalar::F16 => "half".to_owned(),
        Scalar::BF16 => "bfloat".to_owned(),
        Scalar::F32 => "float".to_owned(),
        Scalar::F64 => "double".to_owned(),
        _ => ty.element().to_string(),
    };
    if ty.is_vector() { format!("<{} x {element}>", ty.lanes()) } else { element }
}

pub fn constant(bits: u128, ty: ValueType) -> String {
    let element = match ty.scalar {
        Scalar::Int(1) => (bits != 0).to_string(),
        Scalar::F16 => format!("0xH{bits:04X}"),
        Scalar::BF16 => format!("0xR{bits:04X}"),
        Scalar::F32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        Scalar::F64 => format!("0x{bits:016X}"),
        _ => crate::dag::sign_extend(bits, ty.element_bits()).to_string(),
    };
    if ty.is_vector() { format!("splat ({} {element})", type_name(ty.element())) } else { element }
}
