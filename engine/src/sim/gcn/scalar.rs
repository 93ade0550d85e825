//! Decodes scalar arithmetic.

use super::alu::{Alu, Mode, Name, Type, comparison};
use super::syntax::{EXEC, Source, Statement};
use crate::sim::bits::{mask, number};
use crate::sim::float::{Format, NEAREST};

/// The result, and the new SCC if the instruction sets it.
type Compute = Box<dyn Fn(Mode, [u64; 3]) -> (u64, Option<bool>) + Send + Sync>;

pub(super) struct ScalarOperation {
    pub inputs: Vec<Source>,
    pub compute: Compute,
    pub output: Source,
    /// For the `saveexec` forms: where the old mask goes.
    pub saved_exec: Option<Source>,
}

/// What an instruction reports in SCC.
#[derive(Clone, Copy)]
enum Condition {
    Unchanged,
    NotZero,
    Overflow,
    ChoseFirst,
}

fn condition(stem: &str, ty: Type) -> Condition {
    match stem {
        _ if ty.format.is_some() || stem.starts_with("cvt") => Condition::Unchanged,
        "add" | "sub" if ty.bits == 64 => Condition::Unchanged,
        "mov" | "mul" | "mul_hi" | "bfm" | "brev" | "sext" | "ff1" | "ctz" | "flbit" | "clz"
        | "cls" => Condition::Unchanged,
        "min" | "max" => Condition::ChoseFirst,
        _ if stem.contains("add") || stem.contains("sub") => Condition::Overflow,
        _ => Condition::NotZero,
    }
}

pub(super) fn decode(statement: &Statement) -> Option<ScalarOperation> {
    let mut name = Name::parse(statement.mnemonic.strip_prefix("s_")?)?;
    let mut inputs: Vec<_> = statement.operands.iter().map(|operand| operand.source).collect();
    let ty = name.source;
    let (head, rest) = name.stem.split_once('_').unwrap_or((&name.stem, ""));
    let has_short_constant = matches!(head, "movk" | "cmovk" | "addk" | "mulk" | "cmpk");
    if let (true, Some(Source::Integer(constant))) = (has_short_constant, inputs.last_mut()) {
        *constant = number(*constant as u64, 16, ty.is_signed) as i64;
    }
    let test: Option<Compute> = match head {
        "cmp" | "cmpk" => {
            let holds = comparison(rest, ty)?;
            Some(Box::new(move |mode, [a, b, _]| (0, Some(holds(mode, a, b)))))
        }
        "bitcmp0" | "bitcmp1" => {
            let wanted = u64::from(head == "bitcmp1");
            Some(Box::new(move |_, [a, b, _]| (0, Some(a >> (b as u32 % ty.bits) & 1 == wanted))))
        }
        _ => None,
    };
    let typed = |inputs: Vec<Source>, bits| {
        inputs.into_iter().map(|input| input.typed(bits, ty.format)).collect()
    };
    if let Some(compute) = test {
        return Some(ScalarOperation {
            inputs: typed(inputs, ty.bits),
            compute,
            output: Source::Nothing,
            saved_exec: None,
        });
    }
    let mut output = *inputs.first()?;
    inputs.remove(0);
    let mut saved_exec = None;
    let stem = match name.stem.as_str() {
        "addk" | "addk_co" | "mulk" => {
            inputs.insert(0, output);
            name.stem[..3].to_owned()
        }
        "fmac" | "bitset0" | "bitset1" | "cmov" | "cmovk" => {
            inputs.push(output);
            name.stem.replace("fmac", "fma").replace("cmovk", "cmov")
        }
        "fmaak" | "fmamk" => "fma".to_owned(),
        "movk" => "mov".to_owned(),
        stem => stem
            .strip_suffix("_saveexec")
            .map_or(stem, |operation| {
                let exec = Source::scalar(EXEC, ty.bits as usize / 32);
                inputs.push(exec);
                saved_exec = Some(std::mem::replace(&mut output, exec));
                operation
            })
            .to_owned(),
    };
    if matches!(&*stem, "addc" | "subb" | "add_co_ci" | "sub_co_ci" | "cselect" | "cmov") {
        inputs.push(Source::Scc);
    }
    name.stem = stem;
    let compute = special(&name).or_else(|| {
        let (alu, condition) = (Alu::new(&name)?, condition(&name.stem, ty));
        let is_max = name.stem == "max";
        Some(Box::new(move |mode, sources| {
            let (value, overflows) = alu.evaluate(mode, sources);
            let scc = match condition {
                Condition::Unchanged => None,
                Condition::NotZero => Some(value != 0),
                Condition::Overflow => Some(overflows),
                Condition::ChoseFirst => {
                    Some(value == sources[0] && (is_max || value != sources[1]))
                }
            };
            (value, scc)
        }))
    })?;
    let bits = if ty.format.is_some() { ty.bits } else { ty.bits.max(32) };
    Some(ScalarOperation { inputs: typed(inputs, bits), compute, output, saved_exec })
}

/// The instructions that have no vector counterpart.
fn special(name: &Name) -> Option<Compute> {
    let ty = name.source;
    let silent = |function: fn([u64; 3], u32) -> u64| -> Compute {
        Box::new(move |_, x| (function(x, ty.bits), None))
    };
    Some(match name.stem.as_str() {
        "cselect" | "cmov" => silent(|[a, b, scc], _| if scc != 0 { a } else { b }),
        "bitset0" => silent(|[bit, old, _], bits| old & !(1 << (bit as u32 % bits))),
        "bitset1" => silent(|[bit, old, _], bits| old | 1 << (bit as u32 % bits)),
        "pack_ll" => silent(|[a, b, _], _| b << 16 | a & 0xffff),
        "pack_lh" => silent(|[a, b, _], _| b & !0xffff | a & 0xffff),
        "pack_hl" => silent(|[a, b, _], _| b << 16 | a >> 16),
        "pack_hh" => silent(|[a, b, _], _| b & !0xffff | a >> 16),
        "cvt_hi" => silent(|[a, ..], _| Format::F16.convert(a >> 16, Format::F32, NEAREST)),
        "bfe" => Box::new(move |_, [a, field, _]| {
            let value = match (field >> 16 & 0x7f).min(64) as u32 {
                0 => 0,
                width => {
                    number((ty.number(a) >> (field as u32 % ty.bits)) as u64, width, ty.is_signed)
                }
            };
            let value = (value as u128 & mask(ty.bits)) as u64;
            (value, Some(value != 0))
        }),
        _ => return None,
    })
}
