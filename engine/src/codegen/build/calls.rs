//! Calls to functions and to a target's own intrinsics.

use super::block::BlockBuilder;
use super::{Result, Values};
use crate::codegen::advice::missing_intrinsic;
use crate::codegen::{CallResult, CallSite};
use crate::dag::{Flags, MemoryAccess, Opcode, Payload, Value, ValueType};
use crate::ir;
use crate::patterns::{Divergence, Intrinsic, IntrinsicType};

/// The first value in it and the first past it, if one is promised.
type Range = Option<(u128, u128)>;

pub(super) fn attached_range(inst: &ir::Inst) -> Range {
    match inst.metadata.get("range")?.operands() {
        [low, high] => Some((low.as_constant()?.as_u128()?, high.as_constant()?.as_u128()?)),
        _ => None,
    }
}

impl<'a> BlockBuilder<'_, 'a> {
    pub fn call(
        &mut self,
        id: ir::InstId,
        inst: &'a ir::Inst,
        call: &'a ir::Call,
    ) -> Result<Values> {
        if inst.is_hint() {
            return self
                .leaf_types(&inst.ty)
                .map(|types| types.into_iter().map(|ty| self.cx.undef(ty)).collect())
                .or(Ok(Values::new()));
        }
        if let Some(transfer) = self.cx.function.transfer(inst) {
            return self.memory_intrinsic(&transfer).map(|()| Values::new());
        }
        let arguments = inst.args().iter().map(|argument| Ok(self.values(argument)?.to_vec()));
        let arguments = arguments.collect::<Result<_>>()?;
        let pointer =
            inst.operands.get(inst.args().len()).map(|pointer| self.value(pointer)).transpose()?;
        let result_types = self.leaf_types(&inst.ty)?;
        let mut site = CallSite { inst, call, chain: self.root, pointer, arguments, result_types };
        let values = match &call.callee {
            ir::Callee::Asm(asm) => self.inline_asm(id, asm, &site)?,
            ir::Callee::Direct(name) if name.starts_with("llvm.") => {
                self.intrinsic(name, &mut site)?
            }
            _ => {
                site.chain = self.flush();
                let CallResult { chain, values } = self.cx.env.target.lower_call(self.cx, &site)?;
                self.root = chain;
                values.into()
            }
        };
        Ok(self.within(values, self.result_ranges(inst, call)))
    }

    /// An integer with how many bits it needs, going by the ranges that are promised for it.
    pub fn within(&mut self, values: Values, ranges: impl IntoIterator<Item = Range>) -> Values {
        // Like LLVM, use only a range that starts at zero.
        let plain = ranges.into_iter().flatten().filter(|&(low, high)| low == 0 && high > 0);
        match (&values[..], plain.map(|(_, high)| (high - 1).max(1).ilog2() + 1).min()) {
            (&[value], Some(bits)) if value.ty.is_scalar_integer() && bits < value.ty.bits() => {
                [self.assert_extended(Opcode::AssertZext, value, bits)].into_iter().collect()
            }
            _ => values,
        }
    }

    fn result_ranges(&self, inst: &ir::Inst, call: &ir::Call) -> [Range; 4] {
        let env = &self.cx.env;
        let declared =
            inst.callee().and_then(|name| env.module.function(name)?.result_attributes.range());
        let listed = inst.callee().and_then(|name| env.set.intrinsic(name)?.range);
        let listed =
            listed.and_then(|(low, high)| Some((low.try_into().ok()?, high.try_into().ok()?)));
        [call.result_attributes.range(), attached_range(inst), declared, listed]
    }

    fn intrinsic(&mut self, name: &str, site: &mut CallSite) -> Result<Values> {
        let env = self.cx.env;
        let listed = env.set.intrinsic(name);
        let generic = site.inst.intrinsic().unwrap_or_default();
        let is_pure =
            listed.map_or(site.inst.is_pure_intrinsic(), |intrinsic| !intrinsic.has_chain());
        let only_reads =
            listed.is_some_and(|intrinsic| !intrinsic.writes_memory && !intrinsic.side_effects);
        if !is_pure && !only_reads {
            site.chain = self.flush();
        }
        let result = match env.target.lower_intrinsic(self.cx, site)? {
            Some(result) => result,
            None => match (self.generic_intrinsic(generic, site), listed) {
                (Some(result), _) => result,
                (None, Some(intrinsic)) => self.listed_intrinsic(intrinsic, site)?,
                (None, None) => return Err(self.cx.error(missing_intrinsic(&env, site.inst))),
            },
        };
        match result.chain == site.chain {
            true => {}
            false if is_pure || only_reads => self.pending_loads.push(result.chain),
            false => self.root = result.chain,
        }
        Ok(result.values.into())
    }

    /// The node for an intrinsic that the pattern set declares.
    fn listed_intrinsic(&mut self, intrinsic: &Intrinsic, site: &CallSite) -> Result<CallResult> {
        self.check_signature(intrinsic, site)?;
        let mut operands: Vec<Value> =
            intrinsic.has_chain().then_some(site.chain).into_iter().collect();
        for (index, values) in site.arguments.iter().enumerate() {
            if !intrinsic.immediate_arguments.contains(&index) {
                operands.extend(values);
                continue;
            }
            let Some((bits, ty)) =
                values.first().and_then(|&value| Some((self.cx[value].bits()?, value.ty)))
            else {
                return Err(self.cx.error(format!(
                    "argument {} of `{}` must be a constant",
                    index + 1,
                    intrinsic.name
                )));
            };
            operands.push(self.cx.target_constant(bits as i128, ty));
        }
        let mut types = site.result_types.clone();
        types.extend(intrinsic.has_chain().then_some(ValueType::CHAIN));
        if types.is_empty() {
            return Ok(CallResult { chain: site.chain, values: Vec::new() });
        }
        let flags = self.cx.fast_math()
            | match intrinsic.divergence {
                Divergence::FromArguments => Flags::empty(),
                Divergence::Source => Flags::DIVERGENT,
                Divergence::AlwaysUniform => Flags::UNIFORM,
            };
        let access = self
            .intrinsic_access(site)
            .filter(|_| intrinsic.reads_memory || intrinsic.writes_memory);
        let payload = access.map_or(Payload::None, |access| Payload::Memory(access.into()));
        let node = self.cx.create(
            Opcode::Intrinsic(intrinsic.name.as_str()),
            &types,
            &operands,
            payload,
            flags,
        );
        let values = self.cx[node].results().take(site.result_types.len()).collect();
        Ok(CallResult { chain: self.cx[node].chain_out().unwrap_or(site.chain), values })
    }

    /// An access through the first pointer, to the result or else to the first other argument.
    fn intrinsic_access(&self, site: &CallSite) -> Option<MemoryAccess> {
        let params = &site.call.signature.params;
        let index = params.iter().position(ir::Type::is_pointer)?;
        let mut data = site
            .arguments
            .iter()
            .zip(params)
            .filter(|(_, ty)| !ty.is_pointer())
            .flat_map(|(values, _)| values);
        let ty = site
            .result_types
            .first()
            .copied()
            .or(data.next().map(|value| value.ty))
            .unwrap_or(ValueType::I8);
        let align = site.call.arg_attributes[index]
            .int("align")
            .map_or(ty.bytes().next_power_of_two(), super::memory::dag_align);
        Some(MemoryAccess::new(ty, params[index].address_space()?, align))
    }

    fn check_signature(&self, intrinsic: &Intrinsic, site: &CallSite) -> Result<()> {
        let (name, env) = (intrinsic.name, &self.cx.env);
        let mut results: Vec<ir::Type> =
            env.module.layout.leaves(&site.inst.ty).into_iter().map(|(ty, _)| ty).collect();
        // A load of any type may give a word of status after its value.
        let loads_any = intrinsic.results == [IntrinsicType::Any]
            && intrinsic.reads_memory
            && !intrinsic.writes_memory;
        if loads_any && results.len() == 2 && results[1] == ir::Type::I32 {
            results.pop();
        }
        let arguments: Vec<ir::Type> = site
            .inst
            .args()
            .iter()
            .map(|argument| self.cx.function.type_of(argument).clone())
            .collect();
        let sides = [
            ("result", &intrinsic.results, &results),
            ("argument", &intrinsic.parameters, &arguments),
        ];
        let mut overloads = Vec::new();
        for (noun, wanted, given) in sides {
            if wanted.len() != given.len() {
                return Err(self.cx.error(format!(
                    "`{name}` has {} {noun}s, not {}",
                    wanted.len(),
                    given.len()
                )));
            }
            overloads.extend(
                wanted
                    .iter()
                    .zip(given)
                    .filter(|(wanted, _)| wanted.is_overload())
                    .map(|(_, ty)| ty),
            );
        }
        for (noun, wanted, given) in sides {
            let fits = |(wanted, ty): (&IntrinsicType, &ir::Type)| match *wanted {
                IntrinsicType::Value(wanted) => super::value_type(env, ty) == Some(wanted),
                IntrinsicType::Pointer(space) => *ty == ir::Type::Ptr(space),
                IntrinsicType::AnyInteger => ty.is_integer(),
                IntrinsicType::AnyFloat => ty.is_float(),
                IntrinsicType::AnyVector => ty.is_vector(),
                IntrinsicType::AnyPointer => ty.is_pointer(),
                IntrinsicType::Match(index) => {
                    overloads.get(index).is_none_or(|other| *other == ty)
                }
                IntrinsicType::Any | IntrinsicType::Other => true,
            };
            if let Some(index) = wanted.iter().zip(given).position(|pair| !fits(pair)) {
                return Err(self.cx.error(format!(
                    "{noun} {} of `{name}` cannot have type `{}`",
                    index + 1,
                    given[index]
                )));
            }
        }
        Ok(())
    }
}
