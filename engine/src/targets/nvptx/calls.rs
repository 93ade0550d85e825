//! Arguments, returns and calls, as loads and stores of the variables that [`super::abi`] declares.

use super::abi::{self, MAX_PARAMETER_BYTES, Run, Signature, Slot};
use super::{nodes, print, spaces};
use crate::codegen::build::value_type;
use crate::codegen::{Arguments, CallResult, CallSite, Context};
use crate::dag::{AccessFlags, MemoryAccess, Opcode, Payload, Symbol, Value, ValueType};
use crate::ir;
use crate::patterns::contract::nvptx::Query;
use crate::source::Diagnostic;

/// A slot at its address.
struct Place<'s> {
    slot: &'s Slot,
    address: Value,
    access: MemoryAccess,
}

impl<'s> Place<'s> {
    fn named(cx: &mut Context, slot: &'s Slot, name: &str) -> Self {
        let address = address_of(cx, name);
        let align = if slot.is_array() { slot.align } else { slot.scalar_bits() / 8 };
        Place {
            slot,
            address,
            access: MemoryAccess::new(ValueType::I8, spaces::PARAMETER, align as u32),
        }
    }

    /// What a `byval` argument points to.
    fn behind(
        cx: &mut Context,
        slot: &'s Slot,
        pointer: Value,
        ty: &ir::Type,
        attributes: &ir::Attributes,
    ) -> Self {
        let (address, space) = match cx[pointer].payload {
            Payload::AddressSpaces { from, .. } => (cx[pointer][0], from),
            Payload::Frame(_) => (cast(cx, pointer, spaces::GENERIC, spaces::LOCAL), spaces::LOCAL),
            _ => (pointer, ty.address_space().unwrap_or(spaces::GENERIC)),
        };
        let align = attributes.int("align").unwrap_or_else(|| cx.env.module.layout.align(&slot.ty));
        Place { slot, address, access: MemoryAccess::new(ValueType::I8, space, align as u32) }
    }

    /// The pieces, and the chain of each access.
    fn load_runs(&self, cx: &mut Context, chain: Value) -> (Vec<Value>, Vec<Value>) {
        let (mut pieces, mut chains) = (Vec::new(), Vec::new());
        for run in abi::runs(&cx.env, self.slot) {
            let address = cx.offset(self.address, run.offset);
            let value = cx.load(run.ty(), chain, address, self.access.part(run.offset, run.ty()));
            chains.push(cx.chain_of(value));
            let lanes = run.piece.lanes();
            pieces.extend((0..run.count).map(|index| match () {
                _ if run.count == 1 => value,
                _ if run.piece.is_vector() => cx.subvector(value, index * lanes, lanes),
                _ => cx.lane(value, index),
            }));
        }
        (pieces, chains)
    }

    fn store_runs(&self, cx: &mut Context, chain: Value, mut pieces: &[Value]) -> Value {
        let runs = abi::runs(&cx.env, self.slot);
        let store = |run: Run| {
            let (members, rest) = pieces.split_at(run.count as usize);
            pieces = rest;
            let value = match members {
                &[only] => only,
                _ if run.piece.is_vector() => cx.concat(members),
                _ => cx.build_vector(run.ty(), members),
            };
            let address = cx.offset(self.address, run.offset);
            cx.store(chain, value, address, self.access.part(run.offset, run.ty()))
        };
        let stores: Vec<Value> = runs.into_iter().map(store).collect();
        if stores.is_empty() { chain } else { cx.token_factor(&stores) }
    }

    /// One value for each scalar or vector in the slot's type.
    fn load(&self, cx: &mut Context, chain: Value, extension: Opcode) -> (Vec<Value>, Vec<Value>) {
        let (mut pieces, chains) = self.load_runs(cx, chain);
        // Like llc, make nothing of how a flag is extended.
        if let ([piece], &ir::Type::Int(bits @ 2..), false) =
            (&mut pieces[..], &self.slot.ty, extension == Opcode::AnyExtend)
        {
            let promise = if extension == Opcode::SignExtend {
                Opcode::AssertSext
            } else {
                Opcode::AssertZext
            };
            let from = cx.type_leaf(ValueType::int(bits));
            // A byte arrives in a 16-bit register.
            if piece.ty == ValueType::I8 {
                *piece = cx.node(extension, ValueType::I16, &[*piece]);
            }
            *piece = cx.binary(promise, *piece, from);
        }
        let (env, mut rest) = (cx.env, &pieces[..]);
        let leaves = env.module.layout.leaves(&self.slot.ty);
        let values = leaves.iter().filter_map(|(leaf, _)| value_type(&env, leaf)).map(|ty| {
            let (members, others) = rest.split_at(abi::pieces_of(&env, ty).1 as usize);
            rest = others;
            abi::join_pieces(cx, members, ty)
        });
        (values.collect(), chains)
    }

    fn store(
        &self,
        cx: &mut Context,
        chain: Value,
        values: &[Value],
        attributes: &ir::Attributes,
    ) -> Value {
        let extension = extension_of(attributes);
        if let (&[value], true) = (values, self.is_widened()) {
            let word = cx.resize(extension, value, ValueType::I32);
            return cx.store(chain, word, self.address, self.access.part(0, ValueType::I32));
        }
        let pieces: Vec<Value> =
            values.iter().flat_map(|&value| abi::split_into_pieces(cx, value, extension)).collect();
        self.store_runs(cx, chain, &pieces)
    }

    /// Whether it is an integer that travels as 32 bits though it has fewer.
    fn is_widened(&self) -> bool {
        !self.slot.is_array() && matches!(self.slot.ty, ir::Type::Int(..32))
    }
}

/// What fills the spare bits of a narrow integer.
fn extension_of(attributes: &ir::Attributes) -> Opcode {
    match () {
        _ if attributes.has("signext") => Opcode::SignExtend,
        _ if attributes.has("zeroext") => Opcode::ZeroExtend,
        _ => Opcode::AnyExtend,
    }
}

fn checked(cx: &Context, signature: Signature) -> Result<Signature, Diagnostic> {
    let layout = &cx.env.module.layout;
    for slot in signature.slots() {
        if slot.size > MAX_PARAMETER_BYTES {
            let message =
                format!("a parameter or result has more than {MAX_PARAMETER_BYTES} bytes");
            return Err(cx.error(message).past_limit());
        }
        if layout.leaves(&slot.ty).iter().any(|(leaf, _)| value_type(&cx.env, leaf).is_none()) {
            return Err(cx.error(format!("NVPTX cannot pass a value of type {}", slot.ty)));
        }
    }
    Ok(signature)
}

fn address_of(cx: &mut Context, name: &str) -> Value {
    let ty = cx.env.pointer_type(spaces::PARAMETER);
    cx.symbol(Opcode::ExternalSymbol, Symbol::new(name), ty)
}

pub fn cast(cx: &mut Context, pointer: Value, from: u32, to: u32) -> Value {
    let (ty, spaces) = (cx.env.pointer_type(to), Payload::AddressSpaces { from, to });
    cx.create(Opcode::AddrSpaceCast, &[ty], &[pointer], spaces, Default::default())
}

pub fn lower_arguments(cx: &mut Context) -> Result<Arguments, Diagnostic> {
    let function = cx.function;
    let signature = checked(cx, Signature::of_function(&cx.env, function))?;
    let chain = cx.entry();
    let lower = |(index, slot): (usize, &Slot)| {
        let mut place =
            Place::named(cx, slot, &print::parameter_name(cx.env.module, &function.name, index));
        place.access.flags |= AccessFlags::INVARIANT;
        match () {
            _ if print::image_kind(&cx.env, function, index).is_some() => vec![place.address],
            _ if !slot.is_byval => {
                place.load(cx, chain, extension_of(&function.params[index].attributes)).0
            }
            _ if function.calling_conv.is_kernel() => {
                vec![cast(cx, place.address, spaces::PARAMETER, spaces::GENERIC)]
            }
            _ => {
                let local = cx.unary(nodes::MOVE_PARAM, place.address);
                vec![cast(cx, local, spaces::LOCAL, spaces::GENERIC)]
            }
        }
    };
    let values =
        signature.parameters.iter().take(function.params.len()).enumerate().map(lower).collect();
    Ok(Arguments { chain, values })
}

pub fn lower_return(
    cx: &mut Context,
    mut chain: Value,
    values: &[Value],
) -> Result<Value, Diagnostic> {
    let function = cx.function;
    if let Some(slot) = &Signature::of_function(&cx.env, function).result {
        if function.calling_conv.is_kernel() {
            return Err(cx.error("a kernel cannot return a value"));
        }
        chain = Place::named(cx, slot, "func_retval0").store(
            cx,
            chain,
            values,
            &function.result_attributes,
        );
    }
    Ok(cx.multi(nodes::RETURN, &[ValueType::CHAIN], &[chain]))
}

pub fn lower_call(cx: &mut Context, site: &CallSite) -> Result<CallResult, Diagnostic> {
    let (env, call) = (cx.env, site.call);
    let written = Signature::of_call(&env, cx.function, site.inst, call);
    let callee = site.inst.callee().and_then(|name| print::function_behind(env.module, name));
    if callee.is_some_and(|callee| callee.calling_conv.is_kernel()) {
        return Err(cx.error("a kernel can be launched but not called"));
    }
    // ptxas checks a direct call against the declaration, so one that differs goes by pointer.
    let declared =
        callee.map(|callee| Signature::of_function(&env, callee)).filter(|it| written.fits(it));
    let is_direct = declared.is_some();
    let mut signature = checked(cx, written)?;
    let slots = signature.result.iter_mut().chain(&mut signature.parameters);
    slots
        .zip(declared.iter().flat_map(Signature::slots))
        .for_each(|(slot, it)| slot.align = it.align);

    let mut chain = step(cx, nodes::CALLSEQ_START, site.chain, &[]);
    for (index, slot) in signature.parameters.iter().enumerate() {
        chain = declare(cx, chain, slot, &format!("param{index}"));
    }
    if let Some(slot) = &signature.result {
        chain = declare(cx, chain, slot, "retval0");
    }
    let mut stores = vec![chain];
    for (index, slot) in signature.parameters.iter().enumerate() {
        let (place, values) =
            (Place::named(cx, slot, &format!("param{index}")), &site.arguments[index]);
        let attributes = &call.arg_attributes[index];
        let stored = if slot.is_byval {
            let pointer = cx.function.type_of(&site.inst.args()[index]);
            let source = Place::behind(cx, slot, values[0], pointer, attributes);
            // Read before the call begins, where a store to the same place can hand its value over.
            let (pieces, loads) = source.load_runs(cx, site.chain);
            stores.extend(loads);
            place.store_runs(cx, chain, &pieces)
        } else {
            place.store(cx, chain, values, attributes)
        };
        stores.push(stored);
    }
    chain = cx.token_factor(&stores);

    let target = match (site.pointer, site.inst.callee()) {
        (Some(pointer), _) => pointer,
        (None, name) => {
            let opcode =
                if is_direct { Opcode::TargetGlobalAddress } else { Opcode::GlobalAddress };
            cx.symbol(opcode, Symbol::new(name.unwrap_or_default()), env.pointer_type(0))
        }
    };
    if !is_direct {
        let never_returns = call.attributes.has("noreturn") && env.has(Query::hasNoReturn);
        let prototype = text_operand(cx, &signature.prototype(never_returns));
        chain = step(cx, nodes::CALL_PROTOTYPE, chain, &[prototype]);
    }
    let counts =
        [signature.result.iter().count(), signature.parameters.len()].map(|n| number(cx, n as u64));
    chain = step(cx, nodes::CALL, chain, &[target, counts[0], counts[1]]);

    let mut values = Vec::new();
    if let Some(slot) = &signature.result {
        let place = Place::named(cx, slot, "retval0");
        let loads;
        (values, loads) = if place.is_widened() {
            let word =
                cx.load(ValueType::I32, chain, place.address, place.access.part(0, ValueType::I32));
            (vec![cx.anyext_or_trunc(word, site.result_types[0])], vec![cx.chain_of(word)])
        } else {
            place.load(cx, chain, Opcode::AnyExtend)
        };
        chain = cx.token_factor(&loads);
    }
    Ok(CallResult { chain: step(cx, nodes::CALLSEQ_END, chain, &[]), values })
}

fn declare(cx: &mut Context, chain: Value, slot: &Slot, name: &str) -> Value {
    let name = text_operand(cx, name);
    if slot.is_array() {
        let operands = [name, number(cx, slot.align), number(cx, slot.size.max(1))];
        step(cx, nodes::DECLARE_ARRAY_PARAM, chain, &operands)
    } else {
        let operands = [name, number(cx, slot.scalar_bits())];
        step(cx, nodes::DECLARE_SCALAR_PARAM, chain, &operands)
    }
}

/// A node that only continues the chain.
fn step(cx: &mut Context, opcode: Opcode, chain: Value, operands: &[Value]) -> Value {
    cx.multi(opcode, &[ValueType::CHAIN], &[&[chain], operands].concat())
}

fn number(cx: &mut Context, value: u64) -> Value {
    cx.target_constant(value.into(), ValueType::I32)
}

fn text_operand(cx: &mut Context, text: &str) -> Value {
    cx.symbol(Opcode::TargetExternalSymbol, Symbol::new(text), ValueType::I32)
}
