//! Decodes scalar arithmetic.

use super::alu::{Alu, Mode, Name, Type, comparison};
use super::syntax::{EXEC, Source, Statement};
use isel_solver::float::{Format, NEAREST, Real};
use isel_solver::{Known, Word};

/// The result, and the new SCC if the instruction sets it.
type Compute<W> = Box<dyn Fn(Mode, [W; 3]) -> (W, Option<W>) + Send + Sync>;

pub(super) struct ScalarOperation<W> {
    pub inputs: Vec<Source>,
    pub compute: Compute<W>,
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

pub(super) fn decode<W: Word>(statement: &Statement) -> Option<ScalarOperation<W>> {
    let mut name = Name::parse(statement.mnemonic.strip_prefix("s_")?)?;
    let mut inputs: Vec<_> = statement.operands.iter().map(|operand| operand.source).collect();
    let ty = name.source;
    let (head, rest) = name.stem.split_once('_').unwrap_or((&name.stem, ""));
    let has_short_constant = matches!(head, "movk" | "cmovk" | "addk" | "mulk" | "cmpk");
    if let (true, Some(Source::Integer(constant))) = (has_short_constant, inputs.last_mut()) {
        *constant = Known::of(*constant).number(16, ty.is_signed).0 as i64;
    }
    let test: Option<Compute<W>> = match head {
        "cmp" | "cmpk" => {
            let holds = comparison::<W>(rest, ty)?;
            Some(Box::new(move |mode, [a, b, _]| (a, Some(holds(mode, a, b)))))
        }
        "bitcmp0" | "bitcmp1" => {
            let wanted = i128::from(head == "bitcmp1");
            Some(Box::new(move |_, [a, b, _]| {
                (a, Some((a >> b.low(ty.bits.ilog2())).bit(0).equals(wanted)))
            }))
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
    let compute = special(&name).or_else(|| -> Option<Compute<W>> {
        let (alu, condition) = (Alu::<W>::new(&name)?, condition(&name.stem, ty));
        let is_max = name.stem == "max";
        Some(Box::new(move |mode, sources| {
            let (value, overflows) = alu.evaluate(mode, sources);
            let scc = match condition {
                Condition::Unchanged => None,
                Condition::NotZero => Some(value.differs(0)),
                Condition::Overflow => Some(overflows),
                Condition::ChoseFirst => {
                    Some(value.equals(sources[0]) & (W::of(is_max) | value.differs(sources[1])))
                }
            };
            (value, scc)
        }))
    })?;
    let bits = if ty.format.is_some() { ty.bits } else { ty.bits.max(32) };
    Some(ScalarOperation { inputs: typed(inputs, bits), compute, output, saved_exec })
}

/// The instructions that have no vector counterpart.
fn special<W: Word>(name: &Name) -> Option<Compute<W>> {
    let ty = name.source;
    let silent = |function: fn([W; 3], u32) -> W| -> Compute<W> {
        Box::new(move |_, x| (function(x, ty.bits), None))
    };
    Some(match name.stem.as_str() {
        "cselect" | "cmov" => silent(|[a, b, scc], _| scc.select(a, b)),
        "bitset0" => silent(|[bit, old, _], bits| old & !(W::of(1) << bit.low(bits.ilog2()))),
        "bitset1" => silent(|[bit, old, _], bits| old | W::of(1) << bit.low(bits.ilog2())),
        "pack_ll" => silent(|[a, b, _], _| W::join([a, b], 16)),
        "pack_lh" => silent(|[a, b, _], _| W::join([a, b >> 16], 16)),
        "pack_hl" => silent(|[a, b, _], _| W::join([a >> 16, b], 16)),
        "pack_hh" => silent(|[a, b, _], _| W::join([a >> 16, b >> 16], 16)),
        "cvt_hi" => {
            silent(|[a, ..], _| Real::new(Format::F16, a >> 16).convert(Format::F32, NEAREST).bits)
        }
        "bfe" => Box::new(move |_, [a, field, _]| {
            let shifted = ty.number(a) >> field.low(ty.bits.ilog2());
            let value =
                shifted.number_of_width(field.field(16, 7).min(64), ty.is_signed).low(ty.bits);
            (value, Some(value.differs(0)))
        }),
        _ => return None,
    })
}
