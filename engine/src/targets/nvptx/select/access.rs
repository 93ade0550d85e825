//! The operands of loads, stores and atomics. The numbers index the spellings in memory.td.

use smallvec::smallvec;

use crate::codegen::Context;
use crate::codegen::select::{Selected, Site};
use crate::dag::{AccessFlags, Extension, MemoryAccess, Node, Opcode, Symbol, Value, ValueType};
use crate::ir::Ordering;
use crate::patterns::contract::nvptx::Query;
use crate::targets::nvptx::lower::checked_scope;
use crate::targets::nvptx::nodes::{CMP_SWAP_128, registers_moved};
use crate::targets::nvptx::spaces::{self, Scope};

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Mmio,
}

impl From<Ordering> for Order {
    fn from(ordering: Ordering) -> Self {
        match ordering {
            Ordering::Unordered | Ordering::Monotonic => Order::Relaxed,
            Ordering::Acquire => Order::Acquire,
            Ordering::Release => Order::Release,
            Ordering::AcqRel | Ordering::SeqCst => Order::AcquireRelease,
        }
    }
}

pub fn symbol(cx: &mut Context, value: Value) -> Option<Value> {
    let opcode = match cx.opcode(value) {
        Opcode::GlobalAddress => Opcode::TargetGlobalAddress,
        Opcode::ExternalSymbol => Opcode::TargetExternalSymbol,
        _ => return None,
    };
    let symbol: Symbol = cx[value].symbol()?.clone();
    Some(cx.symbol(opcode, symbol, value.ty))
}

pub fn stack_object(cx: &mut Context, value: Value) -> Option<Value> {
    let payload = (cx.opcode(value) == Opcode::FrameIndex).then(|| cx[value].payload.clone())?;
    Some(cx.leaf(Opcode::TargetFrameIndex, value.ty, payload))
}

/// The base and the offset, which has 32 bits.
pub fn address(cx: &mut Context, mut base: Value) -> [Value; 2] {
    let mut offset = 0i32;
    while let Some((inner, more)) = cx.as_base_offset(base)
        && let Ok(sum) = i32::try_from(i128::from(offset) + more)
    {
        (base, offset) = (inner, sum);
    }
    let base = symbol(cx, base).or_else(|| stack_object(cx, base)).unwrap_or(base);
    [base, cx.target_constant(offset.into(), ValueType::I32)]
}

pub fn address_in_space(cx: &mut Context, site: Site) -> Option<Selected> {
    let space = cx[site.parent].memory()?.address_space;
    let [base, offset] = address(cx, site.value);
    Some(smallvec![base, offset, cx.target_constant(space.into(), ValueType::I32)])
}

pub fn access(cx: &mut Context, site: Site) -> Option<Selected> {
    let node = cx[site.parent].clone();
    let access = node.memory()?;
    let Some(space) = spaces::operand(access.address_space) else {
        return cx
            .fail(format!("PTX cannot load or store in address space {}", access.address_space));
    };
    let scope = checked_scope(cx, access.atomic.as_ref().map_or("", |atomic| &atomic.scope))?;
    let (order, scope) = match order_and_scope(cx, &node, access, scope) {
        Ok(found) => found,
        Err(problem) => return cx.fail(problem),
    };
    let bytes = access.ty.bytes() / registers_moved(node.opcode);
    let width = [1, 2, 4, 8].iter().position(|&known| known == bytes)?;
    let element = width + if access.extension == Extension::Sign { 4 } else { 0 };
    let modifiers = [order as usize, scope.map_or(0, Scope::operand), space, element];
    let modifiers = modifiers.map(|number| cx.target_constant(number as i128, ValueType::I32));
    Some(modifiers.into_iter().chain(address(cx, site.value)).collect())
}

fn order_and_scope(
    cx: &Context,
    node: &Node,
    access: &MemoryAccess,
    scope: Scope,
) -> Result<(Order, Option<Scope>), String> {
    let is_volatile = access.flags.contains(AccessFlags::VOLATILE);
    let is_plain =
        access.atomic.is_none() || matches!(node.opcode, Opcode::AtomicLoad | Opcode::AtomicStore);
    let is_write = !is_plain || !node.ty().is_data();
    if is_write && access.address_space == spaces::CONSTANT {
        return Err("constant memory cannot be written".to_owned());
    }
    if !spaces::is_visible_to_others(access.address_space) {
        return if is_plain {
            Ok((Order::Weak, None))
        } else {
            Err("atom works only on global and shared memory".to_owned())
        };
    }
    let Some(atomic) = &access.atomic else {
        return Ok((if is_volatile { Order::Volatile } else { Order::Weak }, None));
    };
    let order = Order::from(atomic.ordering);
    if is_plain {
        plain_order(cx, access, order, scope)
    } else {
        Ok(update_order(cx, node.opcode, order, scope))
    }
}

/// Of an atomic load or store. Before sm_70 `volatile` is all that PTX has, and it is relaxed.
fn plain_order(
    cx: &Context,
    access: &MemoryAccess,
    order: Order,
    scope: Scope,
) -> Result<(Order, Option<Scope>), String> {
    let is_volatile = access.flags.contains(AccessFlags::VOLATILE);
    let (has_orders, has_mmio) =
        (cx.env.has(Query::hasMemoryOrdering), cx.env.has(Query::hasRelaxedMMIO));
    Ok(match order {
        Order::Relaxed if is_volatile && has_mmio && access.address_space == spaces::GLOBAL => {
            (Order::Mmio, Some(Scope::System))
        }
        Order::Relaxed if is_volatile || !has_orders => (Order::Volatile, None),
        _ if !has_orders => return Err("a load or store with this ordering needs sm_70".to_owned()),
        _ => (order, Some(if is_volatile { Scope::System } else { scope })),
    })
}

/// Of an `atom`. Unqualified, it is relaxed and spans the device; llc writes it so for the default
/// scope too, except for a compare-and-swap.
fn update_order(
    cx: &Context,
    opcode: Opcode,
    order: Order,
    scope: Scope,
) -> (Order, Option<Scope>) {
    let order = if cx.env.has(Query::hasMemoryOrdering) { order } else { Order::Weak };
    let is_default = matches!(order, Order::Weak | Order::Relaxed)
        && matches!(scope, Scope::System | Scope::Device);
    if is_default && !matches!(opcode, Opcode::AtomicCmpSwap | CMP_SWAP_128) {
        return (Order::Weak, None);
    }
    (order, cx.env.has(Query::hasAtomScope).then_some(scope))
}
