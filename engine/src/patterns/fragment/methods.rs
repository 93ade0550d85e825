//! The methods of `APInt`, `APFloat`, `KnownBits` and value types. Each gives `None` for a method
//! that it lacks.

use super::value::{ApFloat, ApInt, Object, low_mask};
use super::{Host, Int, Opaque, Value, node_methods};
use crate::dag::ValueType;

pub(super) type Answer = Result<Option<Value>, Opaque>;

pub(super) fn call(host: &dyn Host, receiver: Value, name: &str, arguments: &[Value]) -> Answer {
    match receiver {
        Value::ApInt(int) => on_ap_int(int, name, arguments),
        Value::ApFloat(float) => on_ap_float(float, name, arguments),
        Value::KnownBits { zero, one } => Ok(on_known_bits(zero, one, name)),
        Value::Open(open) => open.method(name, arguments),
        Value::Type(ty) => Ok(on_type(ty, name)),
        Value::Node(_) | Value::Constant(_) => {
            node_methods::on_node(host, receiver, name, arguments)
        }
        Value::Object(Object::Dag) => node_methods::on_dag(host, name, arguments),
        Value::Object(Object::Flags(node)) => Ok(node_methods::on_flags(host, node, name)),
        Value::Object(Object::Access(node)) => Ok(node_methods::on_access(host, node, name)),
        // An `Align` is its number of bytes.
        Value::Int(_) if name == "value" => Ok(Some(receiver)),
        _ => Ok(None),
    }
}

/// The other operand of an `APInt`: another, or a `uint64_t`.
pub(super) fn operand_bits(value: Value) -> Result<u128, Opaque> {
    match value {
        Value::ApInt(int) => Ok(int.bits),
        _ => Ok((value.int()?.value() as u64).into()),
    }
}

pub(super) fn double(value: Value) -> Result<f64, Opaque> {
    match value {
        Value::Double(value) => Ok(value),
        Value::Int(int) => Ok(int.value() as f64),
        _ => value.wanted("a double"),
    }
}

pub(super) fn is_mask(bits: u128) -> bool {
    bits != 0 && bits & bits.wrapping_add(1) == 0
}

pub(super) fn is_shifted_mask(bits: u128) -> bool {
    bits != 0 && is_mask(bits >> bits.trailing_zeros())
}

fn on_ap_int(int: ApInt, name: &str, arguments: &[Value]) -> Answer {
    let ApInt { bits, width } = int;
    let same_width = |bits: u128| Value::from(ApInt::new(bits, width));
    let signed_operand = |value: Value| match value {
        Value::ApInt(other) => Ok(other.signed()),
        _ => value.int().map(|other| i128::from(other.value() as i64)),
    };
    Ok(Some(match (name, arguments) {
        (_, []) => return Ok(ap_int_property(int, name)),
        ("isIntN", &[n]) => (bits <= low_mask(n.count(128)?)).into(),
        ("isSignedIntN", &[n]) => {
            (ApInt::new(int.signed() as u128, n.count(128)?).signed() == int.signed()).into()
        }
        ("isMask", &[n]) => (bits == low_mask(n.count(width)?)).into(),
        ("[]", &[n]) => (bits.unbounded_shr(n.count(width)?) & 1 == 1).into(),
        ("trunc" | "zext" | "zextOrTrunc", &[n]) => ApInt::new(bits, n.count(128)?).into(),
        ("sext" | "sextOrTrunc", &[n]) => ApInt::new(int.signed() as u128, n.count(128)?).into(),
        ("shl", &[Value::ApInt(n)]) => same_width(bits.unbounded_shl(n.bits.min(128) as u32)),
        ("shl", &[n]) => same_width(bits.unbounded_shl(n.count(width)?)),
        ("lshr", &[n]) => same_width(bits.unbounded_shr(n.count(width)?)),
        ("ashr", &[n]) => same_width(int.signed().unbounded_shr(n.count(width)?) as u128),
        ("getLoBits", &[n]) => same_width(bits & low_mask(n.count(width)?)),
        ("getHiBits", &[n]) => same_width(bits.unbounded_shr(width - n.count(width)?)),
        ("extractBits", &[n, position]) => {
            ApInt::new(bits.unbounded_shr(position.count(width)?), n.count(width)?).into()
        }
        ("concat", &[Value::ApInt(low)]) if width + low.width <= 128 => {
            ApInt::new(bits << low.width | low.bits, width + low.width).into()
        }
        ("ult", &[other]) => (bits < operand_bits(other)?).into(),
        ("ule", &[other]) => (bits <= operand_bits(other)?).into(),
        ("ugt", &[other]) => (bits > operand_bits(other)?).into(),
        ("uge", &[other]) => (bits >= operand_bits(other)?).into(),
        ("slt", &[other]) => (int.signed() < signed_operand(other)?).into(),
        ("sle", &[other]) => (int.signed() <= signed_operand(other)?).into(),
        ("sgt", &[other]) => (int.signed() > signed_operand(other)?).into(),
        ("sge", &[other]) => (int.signed() >= signed_operand(other)?).into(),
        _ => return Ok(None),
    }))
}

fn ap_int_property(int: ApInt, name: &str) -> Option<Value> {
    Some(match name {
        "getZExtValue" => u64::try_from(int.bits).ok()?.into(),
        "getSExtValue" => i64::try_from(int.signed()).ok()?.into(),
        "getLimitedValue" => u64::try_from(int.bits).unwrap_or(u64::MAX).into(),
        "getBitWidth" => int.width.into(),
        "getActiveBits" => (int.width - int.leading_zeros()).into(),
        "getBoolValue" => (int.bits != 0).into(),
        "isZero" => (int.bits == 0).into(),
        "isOne" => (int.bits == 1).into(),
        "isAllOnes" => (int.inverted().bits == 0).into(),
        "isNegative" => (int.signed() < 0).into(),
        "isNonNegative" => (int.signed() >= 0).into(),
        "isStrictlyPositive" => (int.signed() > 0).into(),
        "isSignMask" | "isMinSignedValue" => (int.trailing_zeros() + 1 == int.width).into(),
        "isPowerOf2" => int.bits.is_power_of_two().into(),
        "isMask" => is_mask(int.bits).into(),
        "isShiftedMask" => is_shifted_mask(int.bits).into(),
        "logBase2" => int.bits.checked_ilog2().unwrap_or(u32::MAX).into(),
        "popcount" => int.bits.count_ones().into(),
        "countr_zero" | "countTrailingZeros" => int.trailing_zeros().into(),
        "countr_one" | "countTrailingOnes" => int.inverted().trailing_zeros().into(),
        "countl_zero" | "countLeadingZeros" => int.leading_zeros().into(),
        "countl_one" | "countLeadingOnes" => int.inverted().leading_zeros().into(),
        _ => return None,
    })
}

fn on_ap_float(float: ApFloat, name: &str, arguments: &[Value]) -> Answer {
    let bits = ApInt::new(float.bits, float.ty.bits());
    let (value, is_negative) = (float.to_f64()?, bits.signed() < 0);
    Ok(Some(match (name, arguments) {
        ("bitcastToAPInt", []) => bits.into(),
        ("getSemantics", []) => Value::Type(float.ty),
        ("convertToDouble" | "convertToFloat", []) => Value::Double(value),
        ("isZero", []) => (value == 0.0).into(),
        ("isPosZero", []) => (value == 0.0 && !is_negative).into(),
        ("isNegZero", []) => (value == 0.0 && is_negative).into(),
        ("isNegative", []) => is_negative.into(),
        ("isNaN", []) => value.is_nan().into(),
        ("isInfinity", []) => value.is_infinite().into(),
        ("isPosInfinity", []) => (value == f64::INFINITY).into(),
        ("isNegInfinity", []) => (value == f64::NEG_INFINITY).into(),
        ("isFinite", []) => value.is_finite().into(),
        ("getExactLog2Abs", []) => {
            let exponent = libm::log2(value.abs()).round();
            let is_exact = value.is_finite() && value != 0.0 && libm::exp2(exponent) == value.abs();
            Value::Int(Int::named(if is_exact { exponent as i64 } else { i32::MIN.into() }))
        }
        ("isExactlyValue", &[other]) => {
            (ApFloat::from_f64(double(other)?, float.ty)? == float).into()
        }
        _ => return Ok(None),
    }))
}

fn on_known_bits(zero: ApInt, one: ApInt, name: &str) -> Option<Value> {
    let leading_zeros = zero.inverted().leading_zeros();
    Some(match name {
        "Zero" => zero.into(),
        "One" | "getMinValue" => one.into(),
        "getMaxValue" => zero.inverted().into(),
        "countMinLeadingZeros" => leading_zeros.into(),
        "countMinLeadingOnes" => one.inverted().leading_zeros().into(),
        "countMinTrailingZeros" => zero.inverted().trailing_zeros().into(),
        "countMaxActiveBits" => (zero.width - leading_zeros).into(),
        "isNonNegative" => (zero.signed() < 0).into(),
        "isNegative" => (one.signed() < 0).into(),
        _ => return None,
    })
}

fn on_type(ty: ValueType, name: &str) -> Option<Value> {
    Some(match name {
        "getSimpleVT" | "SimpleTy" => Value::Type(ty),
        "getScalarType" | "getVectorElementType" => Value::Type(ty.element()),
        "getSizeInBits" | "getFixedSizeInBits" => u64::from(ty.bits()).into(),
        "getScalarSizeInBits" => u64::from(ty.element_bits()).into(),
        "getStoreSize" => u64::from(ty.bytes()).into(),
        "getVectorNumElements" => ty.lanes().into(),
        "isVector" => ty.is_vector().into(),
        "isInteger" => ty.is_integer().into(),
        "isScalarInteger" => ty.is_scalar_integer().into(),
        "isFloatingPoint" => ty.is_float().into(),
        _ => return None,
    })
}
