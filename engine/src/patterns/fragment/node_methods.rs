//! The methods of nodes and of `CurDAG`, which become questions to the [`Host`].

use isel_solver::Word;

use super::methods::{self, Answer};
use super::value::{ApFloat, ApInt, Object};
use super::{Constant, Handle, Host, NodeFlag, NodeQuery, Opaque, Open, Value, opaque, open};
use crate::dag::{Opcode, ValueType};

/// The `APInt` or `APFloat` of a constant node.
pub(super) fn payload(host: &dyn Host, node: Value) -> Option<Value> {
    let bits = match node {
        Value::Constant(constant) => constant.bits,
        Value::Open(open) => return open.ty().map(|_| node),
        Value::Node(node) => match host.node(node, NodeQuery::ConstantBits) {
            Some(bits) => bits,
            None => {
                use Opcode::{Constant, ConstantFp, TargetConstant, TargetConstantFp};
                let is_constant = matches!(
                    host.opcode(node)?,
                    Constant | TargetConstant | ConstantFp | TargetConstantFp
                );
                return Some(Open::constant(
                    host.unknown(node).filter(|_| is_constant)?,
                    host.value_type(node)?,
                ));
            }
        },
        _ => return None,
    };
    let ty = value_type(host, node)?.element();
    Some(match ty.is_float() {
        true => Value::ApFloat(ApFloat { bits, ty }),
        false => ApInt::new(bits, ty.bits().min(128)).into(),
    })
}

fn value_type(host: &dyn Host, node: Value) -> Option<ValueType> {
    match node {
        Value::Constant(constant) => Some(constant.ty),
        Value::Open(open) => open.ty(),
        Value::Node(node) => host.value_type(node),
        _ => None,
    }
}

/// Another result of the same node.
pub(super) fn result(node: Value, result: Value) -> Result<Value, Opaque> {
    let result = result.count(u8::MAX.into())? as u8;
    Ok(if let Value::Node(node) = node { Handle { result, ..node }.into() } else { node })
}

/// `cast`, `dyn_cast` or `isa` with the name of a node class.
pub(super) fn cast(host: &dyn Host, how: &str, class: &str, node: Value) -> Result<Value, Opaque> {
    if how == "cast" {
        return Ok(node);
    }
    let handle = if let Value::Node(handle) = node { Some(handle) } else { None };
    let opcode = handle.and_then(|handle| host.opcode(handle));
    let is_member = match class {
        "ConstantSDNode" | "ConstantFPSDNode" => payload(host, node)
            .and(value_type(host, node))
            .is_some_and(|ty| ty.is_float() == (class == "ConstantFPSDNode")),
        "LoadSDNode" => opcode == Some(Opcode::Load),
        "StoreSDNode" => opcode == Some(Opcode::Store),
        "FrameIndexSDNode" => matches!(opcode, Some(Opcode::FrameIndex | Opcode::TargetFrameIndex)),
        "MemSDNode" => handle.and_then(|node| host.node(node, NodeQuery::Alignment)).is_some(),
        _ => return opaque(format!("`{class}` is not a known class of node")),
    };
    Ok(match how {
        "isa" => is_member.into(),
        _ if is_member => node,
        _ => Value::Null,
    })
}

pub(super) fn on_node(host: &dyn Host, node: Value, name: &str, arguments: &[Value]) -> Answer {
    let answer = match (name, arguments) {
        ("getNode", []) => Some(node),
        ("getValue", &[index]) => Some(result(node, index)?),
        ("getValueType" | "getSimpleValueType", []) => value_type(host, node).map(Value::Type),
        ("getValueType" | "getSimpleValueType", &[index]) => {
            value_type(host, result(node, index)?).map(Value::Type)
        }
        ("getValueSizeInBits", []) => value_type(host, node).map(|ty| u64::from(ty.bits()).into()),
        ("getAPIntValue" | "getAsAPIntVal" | "getValueAPF", []) => payload(host, node),
        ("getAsZExtVal", []) => return on_node(host, node, "getZExtValue", &[]),
        ("getConstantOperandVal" | "getConstantOperandAPInt", [_]) => {
            let Some(operand) = on_node(host, node, "getOperand", arguments)? else {
                return Ok(None);
            };
            let read = if name.ends_with("Val") { "getZExtValue" } else { "getAPIntValue" };
            return on_node(host, operand, read, &[]);
        }
        _ => match node {
            Value::Node(node) => on_dag_node(host, node, name, arguments)?,
            _ => None,
        },
    };
    match answer {
        None if let Some(constant) = payload(host, node) => {
            methods::call(host, constant, name, arguments)
        }
        _ => Ok(answer),
    }
}

fn on_dag_node(host: &dyn Host, node: Handle, name: &str, arguments: &[Value]) -> Answer {
    let number = |query| host.node(node, query).map(|number| number as u32);
    let uses_of = |index| match result(node.into(), index)? {
        Value::Node(value) => Ok(host.node(value, NodeQuery::ValueUses)),
        other => other.wanted("a node"),
    };
    Ok(match (name, arguments) {
        ("getOperand", &[index]) => {
            host.operand(node, index.count(u32::MAX)? as usize).map(Value::Node)
        }
        ("hasAnyUseOfValue", &[index]) => uses_of(index)?.map(|uses| (uses > 0).into()),
        ("hasNUsesOfValue", &[count, index]) => {
            let count = count.count(u32::MAX)?.into();
            uses_of(index)?.map(|uses| (uses == count).into())
        }
        ("getOpcode", []) => host.opcode(node).map(Value::Opcode),
        ("isUndef", []) => host.opcode(node).map(|opcode| (opcode == Opcode::Undef).into()),
        ("getNumOperands", []) => number(NodeQuery::OperandCount).map(Value::from),
        ("hasOneUse", []) => number(NodeQuery::NodeUses).map(|uses| (uses == 1).into()),
        ("use_empty", []) => number(NodeQuery::NodeUses).map(|uses| (uses == 0).into()),
        ("use_size", []) => number(NodeQuery::NodeUses).map(Value::from),
        (VALUE_HAS_ONE_USE, []) => number(NodeQuery::ValueUses).map(|uses| (uses == 1).into()),
        (VALUE_IS_UNUSED, []) => number(NodeQuery::ValueUses).map(|uses| (uses == 0).into()),
        ("isDivergent", []) => number(NodeQuery::Divergent).map(|answer| (answer != 0).into()),
        ("getFlags", []) => Some(Value::Object(Object::Flags(node))),
        ("getMemOperand", []) => Some(Value::Object(Object::Access(node))),
        ("get", []) => host.cond_code(node).map(Value::CondCode),
        ("getVT", []) => host.carried_type(node).map(Value::Type),
        (_, []) => on_access(host, node, name),
        _ => None,
    })
}

/// `SDValue::hasOneUse` counts the uses of one result, and `SDNode::hasOneUse` those of all. Only
/// `.` against `->` tells them apart, so the parser renames the first.
const VALUE_HAS_ONE_USE: &str = "SDValue::hasOneUse";
const VALUE_IS_UNUSED: &str = "SDValue::use_empty";

/// The name under which a method called with `.` is looked up.
pub(super) fn name_after_dot(name: &str) -> &str {
    match name {
        "hasOneUse" => VALUE_HAS_ONE_USE,
        "use_empty" => VALUE_IS_UNUSED,
        _ => name,
    }
}

pub(super) fn on_access(host: &dyn Host, node: Handle, name: &str) -> Option<Value> {
    let number = |query| host.node(node, query).map(|number| number as u32);
    let holds = |query| number(query).map(|answer| answer != 0);
    Some(match name {
        "getMemoryVT" => Value::Type(host.carried_type(node)?),
        "getAddressSpace" | "getAddrSpace" | "getDestAddressSpace" => {
            number(NodeQuery::AddressSpace)?.into()
        }
        "getSrcAddressSpace" => number(NodeQuery::SourceAddressSpace)?.into(),
        "getAlign" => number(NodeQuery::Alignment)?.into(),
        "getMergedOrdering" | "getSuccessOrdering" => number(NodeQuery::Ordering)?.into(),
        "getSyncScopeID" => number(NodeQuery::SyncScope)?.into(),
        "getExtensionType" => number(NodeQuery::Extension)?.into(),
        "isVolatile" => holds(NodeQuery::Volatile)?.into(),
        "isInvariant" => holds(NodeQuery::Invariant)?.into(),
        "isNonTemporal" => holds(NodeQuery::NonTemporal)?.into(),
        "isAtomic" => holds(NodeQuery::Ordering)?.into(),
        "isSimple" => (!holds(NodeQuery::Volatile)? && !holds(NodeQuery::Ordering)?).into(),
        "isTruncatingStore" => {
            (host.carried_type(node)? != host.value_type(host.operand(node, 1)?)?).into()
        }
        // No GPU has indexed loads or stores.
        "getAddressingMode" => 0u32.into(),
        "isUnindexed" => true.into(),
        _ => return None,
    })
}

pub(super) fn on_flags(host: &dyn Host, node: Handle, name: &str) -> Option<Value> {
    let flag = match name {
        "hasNoUnsignedWrap" => NodeFlag::NoUnsignedWrap,
        "hasNoSignedWrap" => NodeFlag::NoSignedWrap,
        "hasExact" => NodeFlag::Exact,
        "hasDisjoint" => NodeFlag::Disjoint,
        "hasNonNeg" => NodeFlag::NonNeg,
        "hasNoNaNs" => NodeFlag::NoNaNs,
        "hasNoInfs" => NodeFlag::NoInfs,
        "hasNoSignedZeros" => NodeFlag::NoSignedZeros,
        "hasAllowReciprocal" => NodeFlag::AllowReciprocal,
        "hasAllowContract" => NodeFlag::AllowContract,
        "hasApproximateFuncs" => NodeFlag::ApproximateFuncs,
        "hasAllowReassociation" => NodeFlag::AllowReassociation,
        _ => return None,
    };
    host.node(node, NodeQuery::Flag(flag)).map(|answer| (answer != 0).into())
}

pub(super) fn on_dag(host: &dyn Host, name: &str, arguments: &[Value]) -> Answer {
    let is_target = name.contains("Target");
    Ok(match (name, arguments) {
        (_, &[Value::Open(open), _, ty]) if name.contains("Constant") => {
            Some(Open::constant(open.term, ty.ty()?))
        }
        ("haveNoCommonBitsSet", &[Value::Node(left), Value::Node(right)])
            if let (Some(left), Some(right)) = (host.unknown(left), host.unknown(right)) =>
        {
            Some(open::boolean((left & right).is_zero()))
        }
        ("MaskedValueIsZero", &[Value::Node(node), mask])
            if let Some(bits) = host.unknown(node) =>
        {
            Some(open::boolean((bits & Open::of(mask)?.term).is_zero()))
        }
        ("computeKnownBits", &[Value::Node(node)]) if let Some(bits) = host.unknown(node) => {
            host.value_type(node).map(|ty| Open::known_bits(bits, ty.bits()))
        }
        (
            "getConstant" | "getTargetConstant" | "getSignedConstant" | "getSignedTargetConstant",
            &[value, _, ty],
        ) => {
            let bits = match value {
                Value::Int(int) if name.contains("Signed") => int.value() as i64 as u128,
                _ => methods::operand_bits(value)?,
            };
            Some(Constant::new(bits, ty.ty()?, is_target).into())
        }
        ("getConstantFP" | "getTargetConstantFP", &[value, _, ty]) => {
            let float = match payload(host, value).unwrap_or(value) {
                Value::ApFloat(float) => float,
                _ => ApFloat::from_f64(methods::double(value)?, ty.ty()?)?,
            };
            Some(Constant::new(float.bits, ty.ty()?, is_target).into())
        }
        ("haveNoCommonBitsSet", &[Value::Node(left), Value::Node(right)]) => {
            let both = known_bits(host, left).zip(known_bits(host, right));
            both.map(|((left, _), (right, _))| (left.inverted().bits & !right.bits == 0).into())
        }
        ("MaskedValueIsZero", &[Value::Node(node), mask]) => {
            let mask = methods::operand_bits(mask)?;
            known_bits(host, node).map(|(zero, _)| (mask & !zero.bits == 0).into())
        }
        (_, &[Value::Node(node)]) => analyse(host, node, name),
        _ => None,
    })
}

fn known_bits(host: &dyn Host, node: Handle) -> Option<(ApInt, ApInt)> {
    let width = host.value_type(node)?.element_bits().min(128);
    let mask = |query| host.node(node, query).map(|bits| ApInt::new(bits, width));
    mask(NodeQuery::KnownZero).zip(mask(NodeQuery::KnownOne))
}

fn analyse(host: &dyn Host, node: Handle, name: &str) -> Option<Value> {
    let sign_bits = || host.node(node, NodeQuery::SignBits).map(|count| count as u32);
    Some(match name {
        "computeKnownBits" => {
            known_bits(host, node).map(|(zero, one)| Value::KnownBits { zero, one })?
        }
        "SignBitIsZero" => (known_bits(host, node)?.0.signed() < 0).into(),
        "ComputeNumSignBits" => sign_bits()?.into(),
        "ComputeMaxSignificantBits" => {
            (host.value_type(node)?.element_bits() + 1).checked_sub(sign_bits()?)?.into()
        }
        "isKnownNeverNaN" => (host.node(node, NodeQuery::NeverNan)? != 0).into(),
        "isKnownNeverSNaN" => (host.node(node, NodeQuery::NeverSignallingNan)? != 0).into(),
        _ => return None,
    })
}
