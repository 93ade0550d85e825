//! Inline assembly: from a constraint string to the operands of one node.

use super::block::BlockBuilder;
use super::{Result, Values};
use crate::codegen::CallSite;
use crate::dag::{AsmOperand, Flags, InlineAsm, Opcode, Payload, RegClassId, Value, ValueType};
use crate::ir;

impl BlockBuilder<'_, '_> {
    pub fn inline_asm(
        &mut self,
        id: ir::InstId,
        source: &ir::InlineAsm,
        site: &CallSite,
    ) -> Result<Values> {
        let codes: Vec<&str> = source
            .constraints
            .split(',')
            .map(str::trim)
            .filter(|code| !code.is_empty() && !code.starts_with('~'))
            .collect();
        let output_count = codes.iter().take_while(|code| code.starts_with('=')).count();
        let (outputs, inputs) = codes.split_at(output_count);
        if codes.iter().any(|code| code.contains('*')) {
            return Err(self.cx.error("inline assembly with operands in memory is not supported"));
        }
        if outputs.len() != site.result_types.len() || inputs.len() != site.arguments.len() {
            return Err(self.cx.error(format!(
                "the constraints name {} outputs and {} inputs, but the call has {} and {}",
                outputs.len(),
                inputs.len(),
                site.result_types.len(),
                site.arguments.len()
            )));
        }
        let numbered = (0..outputs.len() as u16)
            .map(AsmOperand::Output)
            .chain((0..inputs.len() as u16).map(AsmOperand::Input));
        let mut asm = InlineAsm {
            text: source.text.clone(),
            constraints: source.constraints.clone(),
            numbered: numbered.collect(),
            output_classes: Vec::new(),
            input_classes: Vec::new(),
            ties: Vec::new(),
        };
        let mut types = Vec::new();
        for (code, &ty) in outputs.iter().zip(&site.result_types) {
            let (class, carrier) = self.register_for(code.trim_start_matches(['=', '&']), ty)?;
            asm.output_classes.push(class);
            types.push(carrier);
        }
        let mut operands = vec![self.flush()];
        for (code, values) in inputs.iter().zip(&site.arguments) {
            let &[value] = &values[..] else {
                return Err(self.cx.error("an aggregate cannot be an input of inline assembly"));
            };
            operands.push(self.asm_input(code.trim_start_matches('%'), value, &mut asm, &types)?);
        }

        types.push(ValueType::CHAIN);
        let flags = if self.cx.uniformity.is_divergent(&ir::Value::Inst(id)) {
            Flags::DIVERGENT
        } else {
            Flags::UNIFORM
        };
        let node =
            self.cx.create(Opcode::InlineAsm, &types, &operands, Payload::Asm(asm.into()), flags);
        self.root = self.cx.chain_of(node);
        let result = |(index, &ty)| {
            let carried = self.cx.result(node, index);
            self.reinterpret(carried, ty)
        };
        Ok(site.result_types.iter().enumerate().map(result).collect())
    }

    fn asm_input(
        &mut self,
        code: &str,
        value: Value,
        asm: &mut InlineAsm,
        output_types: &[ValueType],
    ) -> Result<Value> {
        let env = self.cx.env;
        let (class, carrier) = match code.parse::<u16>() {
            Ok(output) => {
                asm.ties.push((output, asm.input_classes.len() as u16));
                let class = asm.output_classes.get(usize::from(output));
                let class = class.ok_or_else(|| {
                    self.cx.error(format!("there is no output {output} for an input to be tied to"))
                })?;
                (*class, output_types[usize::from(output)])
            }
            Err(_) => {
                let is_register = env.target.constraint_class(&env, code, value.ty).is_some();
                if let Some(immediate) = self.immediate(value).filter(|_| !is_register) {
                    asm.input_classes.push(None);
                    return Ok(immediate);
                }
                self.register_for(code, value.ty)?
            }
        };
        asm.input_classes.push(Some(class));
        Ok(self.reinterpret(value, carrier))
    }

    fn immediate(&mut self, value: Value) -> Option<Value> {
        match self.cx[value].payload.clone() {
            Payload::Bits(bits) => Some(self.cx.target_constant(bits as i128, value.ty)),
            symbol @ Payload::Symbol(_) => {
                Some(self.cx.leaf(Opcode::TargetGlobalAddress, value.ty, symbol))
            }
            _ => None,
        }
    }

    /// The class that a constraint asks for, and the legal type in which a `ty` travels there.
    fn register_for(&self, code: &str, ty: ValueType) -> Result<(RegClassId, ValueType)> {
        let env = &self.cx.env;
        let unfit = || {
            self.cx
                .error(format!("the constraint `{code}` does not take this operand of type {ty}"))
        };
        let class = env.target.constraint_class(env, code, ty).ok_or_else(unfit)?;
        let held = &env.set[class].types;
        let roomy = held
            .iter()
            .copied()
            .filter(|&carrier| env.is_type_legal(carrier) && carrier.bits() >= ty.bits());
        let carrier = roomy.min_by_key(|&carrier| (carrier != ty, carrier.bits()));
        let fills_class = ty.is_scalar_integer() && held[..] == [ty];
        // As in llc, only the low part of an integer that is too wide reaches the register.
        let is_narrower = |held: &ValueType| {
            held.is_scalar_integer() && ty.is_scalar_integer() && env.is_type_legal(*held)
        };
        let narrower = held.iter().copied().find(is_narrower);
        Ok((
            class,
            carrier.or(fills_class.then_some(ValueType::UNTYPED)).or(narrower).ok_or_else(unfit)?,
        ))
    }

    /// The same low bits as another type, which may be of another size.
    fn reinterpret(&mut self, value: Value, ty: ValueType) -> Value {
        if [value.ty, ty].contains(&ValueType::UNTYPED)
            && let Some(converted) = self.cx.env.target.convert_untyped(self.cx, value)
        {
            return converted;
        }
        if value.ty.bits() == ty.bits() {
            return self.cx.bitcast(value, ty);
        }
        let bits = self.cx.as_bits(value);
        let resized = self.cx.anyext_or_trunc(bits, ValueType::int(ty.bits()));
        self.cx.bitcast(resized, ty)
    }
}
