//! The free functions and constants of LLVM that fragments may use.

use super::integer::IntType;
use super::syntax::Binary;
use super::value::{ApInt, Object, low_mask, sign_extend};
use super::{Constant, Host, Int, Opaque, Open, Value, methods, node_methods};
use crate::dag::{CondCode, Opcode, ValueType};

pub(super) fn constant(name: &str) -> Option<Value> {
    let number = match name {
        "AtomicOrdering::NotAtomic" | "SyncScope::SingleThread" | "ISD::NON_EXTLOAD" => 0,
        "ISD::UNINDEXED" => 0,
        "AtomicOrdering::Unordered" | "SyncScope::System" | "ISD::EXTLOAD" => 1,
        "AtomicOrdering::Monotonic" | "ISD::SEXTLOAD" => 2,
        "ISD::ZEXTLOAD" => 3,
        "AtomicOrdering::Acquire" => 4,
        "AtomicOrdering::Release" => 5,
        "AtomicOrdering::AcquireRelease" => 6,
        "AtomicOrdering::SequentiallyConsistent" => 7,
        "INT_MIN" | "INT32_MIN" => i32::MIN.into(),
        "INT_MAX" | "INT32_MAX" => i32::MAX.into(),
        "UINT32_MAX" => return Some(u32::MAX.into()),
        "UINT64_MAX" => return Some(u64::MAX.into()),
        _ => return dag_constant(name),
    };
    Some(Value::Int(Int::named(number)))
}

fn dag_constant(name: &str) -> Option<Value> {
    match name.split_once("::")? {
        ("MVT", ty) => ty.parse().ok().map(Value::Type),
        ("ISD", code) if code.starts_with("SET") && code != "SETCC" => {
            CondCode::from_name(code).map(Value::CondCode)
        }
        (space, _) if space.ends_with("ISD") => {
            Some(Value::Opcode(Opcode::from_qualified_name(name)))
        }
        _ => None,
    }
}

/// `None` if there is no such function. A type as `template` is given by a value of that type.
pub(super) fn call(
    host: &dyn Host,
    name: &str,
    template: Option<Int>,
    arguments: &[Value],
) -> Result<Option<Value>, Opaque> {
    let width = || template.map_or(Value::Null, Value::Int).count(64);
    let payload = |node| node_methods::payload(host, node);
    Ok(Some(match (name, arguments) {
        ("SDLoc", _) => Value::Object(Object::Location),
        ("getI32Imm", &[Value::Open(open), _]) => Open::constant(open.term, ValueType::I32),
        ("getI32Imm", &[value, _]) => {
            Constant::new(value.int()?.value() as u128, ValueType::I32, true).into()
        }
        ("float", &[value]) => Value::Double((methods::double(value)? as f32).into()),
        ("double", &[value]) => Value::Double(methods::double(value)?),
        // A float's semantics are its type.
        (_, []) if name.ends_with("APFloat::IEEEsingle") => Value::Type(ValueType::F32),
        (_, []) if name.ends_with("APFloat::IEEEdouble") => Value::Type(ValueType::F64),
        ("SDValue", []) => Value::Null,
        ("SDValue", &[node, result]) => node_methods::result(node, result)?,
        ("Align" | "EVT" | "MVT", &[value]) => value,
        (_, &[value]) if let Value::Open(open) = payload(value).unwrap_or(value) => {
            return Ok(open.function(name, template));
        }
        ("APInt", &[width, bits]) => {
            ApInt::new(methods::operand_bits(bits)?, width.count(128)?).into()
        }
        ("isInt", &[value]) => fits_signed(value, width()?)?,
        ("isUInt", &[value]) => fits_unsigned(value, width()?)?,
        ("isIntN", &[width, value]) => fits_signed(value, width.count(64)?)?,
        ("isUIntN", &[width, value]) => fits_unsigned(value, width.count(64)?)?,
        ("SignExtend32", &[value]) => extend(value, width()?, 32)?,
        ("SignExtend64", &[value]) => extend(value, width()?, 64)?,
        ("SignExtend32", &[value, from]) => extend(value, from.count(32)?, 32)?,
        ("SignExtend64", &[value, from]) => extend(value, from.count(64)?, 64)?,
        ("maskTrailingOnes" | "maskLeadingOnes", &[count]) => {
            let Some(Int { ty, .. }) = template else { return Ok(None) };
            let count = count.count(ty.width)?;
            let shift = if name == "maskLeadingOnes" { ty.width - count } else { 0 };
            Value::Int(ty.convert((low_mask(count) << shift) as i128))
        }
        ("std::min" | "std::max", &[Value::Int(left), Value::Int(right)]) => {
            let ty = template.map_or(left.ty.common(right.ty), |template| template.ty);
            let (left, right) = (ty.convert(left.value()), ty.convert(right.value()));
            let is_less = left.apply(Binary::Less, right)?.value() != 0;
            Value::Int(if is_less == (name == "std::min") { left } else { right })
        }
        ("isNullConstant" | "isOneConstant" | "isAllOnesConstant", &[node]) => {
            let Some(Value::ApInt(int)) = payload(node) else { return Ok(Some(false.into())) };
            match name {
                "isNullConstant" => int.bits == 0,
                "isOneConstant" => int.bits == 1,
                _ => int.inverted().bits == 0,
            }
            .into()
        }
        (_, &[Value::Int(int)]) => return Ok(on_integer(name, template, int)),
        _ => return Ok(None),
    }))
}

fn on_integer(name: &str, template: Option<Int>, int: Int) -> Option<Value> {
    let (name, width) = match name.rsplit_once('_') {
        Some((name, "32")) => (name, 32),
        Some((name, "64")) => (name, 64),
        _ => (name, template.unwrap_or(int).ty.width),
    };
    let bits = ApInt::new(int.value() as u128, width);
    let count = |count: u32| Value::Int(IntType::INT.convert(count.into()));
    Some(match name {
        "Lo" => (int.value() as u32).into(),
        "Hi" => ((int.value() >> 32) as u32).into(),
        "isMask" => methods::is_mask(bits.bits).into(),
        "isShiftedMask" => methods::is_shifted_mask(bits.bits).into(),
        "isPowerOf2" | "has_single_bit" => bits.bits.is_power_of_two().into(),
        "Log2" => bits.bits.checked_ilog2().unwrap_or(u32::MAX).into(),
        "popcount" => count(bits.bits.count_ones()),
        "countr_zero" => count(bits.trailing_zeros()),
        "countr_one" => count(bits.inverted().trailing_zeros()),
        "countl_zero" => count(bits.leading_zeros()),
        "countl_one" => count(bits.inverted().leading_zeros()),
        "std::abs" => Value::Int(int.ty.promoted().convert(int.value().abs())),
        "isAcquireOrStronger" => matches!(int.value(), 4 | 6 | 7).into(),
        "isReleaseOrStronger" => matches!(int.value(), 5..=7).into(),
        "isStrongerThanMonotonic" => (int.value() > 2).into(),
        _ => return None,
    })
}

fn fits_signed(value: Value, width: u32) -> Result<Value, Opaque> {
    let value = i128::from(value.int()?.value() as i64);
    Ok((sign_extend(value as u128, width) == value).into())
}

fn fits_unsigned(value: Value, width: u32) -> Result<Value, Opaque> {
    Ok((u128::from(value.int()?.value() as u64) <= low_mask(width)).into())
}

fn extend(value: Value, from: u32, to: u32) -> Result<Value, Opaque> {
    Ok(Value::Int(Int::signed(sign_extend(value.int()?.value() as u128, from), to)))
}
