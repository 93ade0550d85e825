//! The options of llc that change selection.
//!
//! Each says for a whole module what an attribute or a flag says for one function or instruction, so
//! it is written into the IR. Selection and the checker then see the same permissions.

use std::sync::Arc;

use super::{
    Attribute, AttributeValue, BinaryOp, DenormalMode, Flags, Function, Inst, Module, Op, Type,
};

const SWITCH: &[&str] = &["", "1", "0", "true", "false"];

/// The name and the value of `-name=value`, `-name` or `-O2`.
pub fn split_option(option: &str) -> (&str, &str) {
    let option = option.trim_start_matches('-');
    match option.strip_prefix('O') {
        Some(level) => ("O", level.trim_start_matches('=')),
        None => option.split_once('=').unwrap_or((option, "")),
    }
}

pub fn is_honoured(option: &str) -> bool {
    let (name, value) = split_option(option);
    let values: &[&str] = match name {
        "O" | "nvptx-prec-divf32" => &["0", "1", "2", "3"],
        "fp-contract" => &["fast", "on", "off"],
        "nvptx-fma-level" => &["0", "1", "2"],
        "nvptx-prec-sqrtf32" | "enable-no-nans-fp-math" | "enable-no-infs-fp-math" => SWITCH,
        "enable-no-signed-zeros-fp-math" => SWITCH,
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            return !value.is_empty() && DenormalMode::parse(value).is_some();
        }
        _ => &[],
    };
    values.contains(&value)
}

impl Module {
    /// Of several options with one name, the last counts.
    pub fn apply_options(&mut self, options: &[String], triple: &str) {
        let mut seen = Vec::new();
        for option in options.iter().rev().filter(|option| is_honoured(option)) {
            let (name, value) = split_option(option);
            let is_for_another_target = name.starts_with("nvptx") && !triple.starts_with("nvptx");
            if !seen.contains(&name) && !is_for_another_target {
                let functions = self.functions.iter_mut().map(Arc::make_mut);
                functions.for_each(|function| function.apply_option(name, value));
            }
            seen.push(name);
        }
    }
}

impl Function {
    fn apply_option(&mut self, name: &str, value: &str) {
        let is_on = !matches!(value, "0" | "false");
        let is_single = |inst: &Inst| *inst.ty.scalar() == Type::F32;
        match (name, value) {
            ("O", "0") => self.default_attribute("optnone", ""),
            ("fp-contract", "fast") | ("nvptx-fma-level", "1" | "2") => {
                self.set_flag(Flags::CONTRACT, true, |inst| inst.ty.is_float());
            }
            ("fp-contract", "off") | ("denormal-fp-math" | "denormal-fp-math-f32", _) => {
                self.default_attribute(name, value);
            }
            ("nvptx-prec-divf32", _) => {
                let divides =
                    |inst: &Inst| inst.op == Op::Binary(BinaryOp::FDiv) && is_single(inst);
                self.set_flag(Flags::AFN, matches!(value, "0" | "1"), divides);
                self.default_attribute(name, value);
            }
            ("nvptx-prec-sqrtf32", _) => {
                self.set_flag(Flags::AFN, !is_on, |inst| {
                    inst.calls("llvm.sqrt") && is_single(inst)
                });
            }
            _ => {
                if let Some(promise) = name.strip_prefix("enable-").filter(|_| is_on) {
                    self.default_attribute(promise, "true");
                }
            }
        }
    }

    /// As in llc, what the function says itself stands.
    fn default_attribute(&mut self, name: &str, text: &str) {
        let value = match text {
            "" => AttributeValue::None,
            _ => AttributeValue::Text(text.into()),
        };
        if !self.attributes.has(name) {
            let added = Attribute { name: name.into(), value };
            self.attributes = self.attributes.iter().cloned().chain([added]).collect();
        }
    }

    fn set_flag(&mut self, flag: Flags, value: bool, is_meant: impl Fn(&Inst) -> bool) {
        let is_arithmetic = |inst: &Inst| matches!(inst.op, Op::Binary(_) | Op::FNeg | Op::Call(_));
        for inst in self.insts.iter_mut().filter(|inst| is_arithmetic(inst) && is_meant(inst)) {
            inst.flags.set(flag, value);
        }
    }
}
