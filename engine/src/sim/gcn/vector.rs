//! Decodes vector arithmetic: which bits each operand supplies, and where the result goes.

use super::Generation;
use super::alu::{Alu, Mode, Name, Type, comparison};
use super::division;
use super::lanes::Dpp;
use super::syntax::{EXEC, Operand, Registers, Source, Statement, VCC};
use crate::sim::bits::{dot_product, mask, truth_table};
use isel_solver::Word;
use isel_solver::float::{Format, NEAREST, Real};

pub(super) const MAX_INPUTS: usize = 6;

/// A field of an operand, with its modifiers.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub source: Source,
    /// Takes the lane's own bit of a mask instead of a field.
    pub is_lane_bit: bool,
    shift: u32,
    width: u32,
    sign_extends: bool,
    keep: u64,
    flip: u64,
}

impl Input {
    fn new(operand: Operand, ty: Type, shift: u32) -> Self {
        let bits = if ty.bits == 24 || ty.bits < 16 { 32 } else { ty.bits };
        let sign = 1 << (bits - 1);
        Self {
            source: operand.source.typed(bits, ty.format),
            is_lane_bit: false,
            shift: shift + 16 * operand.half.unwrap_or(0),
            width: bits,
            sign_extends: operand.sign_extends,
            keep: mask(bits) as u64 & if operand.is_absolute { !sign } else { !0 },
            flip: if operand.negates { sign } else { 0 },
        }
    }

    fn lane_bit(source: Source) -> Self {
        Self { source, is_lane_bit: true, ..Self::new(source.into(), Type::B32, 0) }
    }

    pub fn extract<W: Word>(&self, raw: W) -> W {
        (raw >> self.shift).number(self.width, self.sign_extends) & i128::from(self.keep)
            ^ i128::from(self.flip)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub destination: Source,
    shift: u32,
    width: u32,
    rest: Rest,
}

/// What becomes of the destination's other bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    Zeroed,
    SignExtended,
    Preserved,
}

impl Output {
    /// `old` is asked only if some of it stays.
    pub fn merge<W: Word>(&self, old: impl FnOnce() -> W, value: W) -> W {
        let placed = value.number(self.width, self.rest == Rest::SignExtended) << self.shift;
        match self.rest {
            Rest::Preserved => placed | old() & !((mask(self.width) << self.shift) as i128),
            _ => placed,
        }
    }
}

type Compute<W> = Box<dyn Fn(Mode, [W; MAX_INPUTS]) -> (W, W) + Send + Sync>;

/// Computes a value and a bit for each active lane. The bit means nothing unless there are masks.
pub(super) struct VectorOperation<W> {
    pub inputs: Vec<Input>,
    pub compute: Compute<W>,
    pub output: Option<Output>,
    /// Where the bits go, with zeros for the inactive lanes.
    pub masks: Vec<Source>,
}

struct Decoder<'a> {
    statement: &'a Statement<'a>,
    generation: Generation,
    name: Name,
}

const KNOWN_MODIFIERS: &[&str] = &[
    "clamp",
    "mul",
    "div",
    "op_sel",
    "op_sel_hi",
    "neg_lo",
    "neg_hi",
    "bitop3",
    "dst_sel",
    "dst_unused",
    "src0_sel",
    "src1_sel",
];

/// The operation, and from which lanes its first source comes.
pub(super) fn decode<W: Word>(
    statement: &Statement,
    generation: Generation,
) -> Option<(VectorOperation<W>, Option<Dpp>)> {
    let mut text = statement.mnemonic.strip_prefix("v_")?;
    for prefix in ["dual_", "s_"] {
        text = text.strip_prefix(prefix).unwrap_or(text);
    }
    for suffix in ["_dpp", "_e32", "_e64", "_sdwa"] {
        text = text.strip_suffix(suffix).unwrap_or(text);
    }
    if statement.operands.len() < 2
        || statement
            .modifiers
            .iter()
            .any(|(name, _)| !KNOWN_MODIFIERS.contains(name) && !Dpp::is_modifier(name))
    {
        return None;
    }
    let mut decoder = Decoder { statement, generation, name: Name::parse(text)? };
    let stem = decoder.name.stem.clone();
    let operation = match stem.split_once('_').unwrap_or((&stem, "")) {
        ("cmp" | "cmpx", test) => decoder.compare(test, stem.starts_with("cmpx")),
        ("pk", rest) => {
            decoder.name.stem = rest.to_owned();
            decoder.packed()
        }
        (operation, "mix" | "mixlo" | "mixhi") => decoder.mixed(operation),
        _ if stem.starts_with("dot") => decoder.dot(),
        _ => decoder.plain(),
    };
    let has_dpp = statement.modifiers.iter().any(|(name, _)| Dpp::is_modifier(name));
    Some((operation?, if has_dpp { Some(Dpp::decode(statement)?) } else { None }))
}

/// The start and width of an SDWA selector.
fn selector(name: &str) -> Option<(u32, u32)> {
    match name.split_once('_') {
        Some(("BYTE", index)) => Some((8 * index.parse::<u32>().ok().filter(|&i| i < 4)?, 8)),
        Some(("WORD", index)) => Some((16 * index.parse::<u32>().ok().filter(|&i| i < 2)?, 16)),
        _ => Some((0, 32)),
    }
}

pub(crate) fn half_dot_product<W: Word>(
    format: Format,
    [a0, a1, b0, b1]: [W; 4],
    addend: W,
) -> Real<W> {
    let name =
        if format == Format::F16 { "dot product of halves" } else { "dot product of bfloats" };
    let operands = [a0.low(16), a1.low(16), b0.low(16), b1.low(16), addend.low(32)];
    Real::opaque(Format::F32, name, operands, move |[a0, a1, b0, b1, addend]| {
        let product = |a, b| format.value(a) * format.value(b);
        Format::F32.nearest(product(a0, b0) + product(a1, b1) + Format::F32.value(addend))
    })
}

impl Decoder<'_> {
    fn flag(&self, modifier: &str, index: usize) -> bool {
        self.statement.bit(modifier, index) == Some(true)
    }

    fn input(&self, operand: Operand, index: usize, ty: Type) -> Option<Input> {
        let is_high = operand.half.is_none() && self.flag("op_sel", index);
        let mut input = Input::new(operand, ty, if is_high { 16 } else { 0 });
        if let Some(name) = self.statement.modifier(&format!("src{index}_sel")) {
            (input.shift, input.width) = selector(name)?;
        }
        Some(input)
    }

    fn output(&self, bits: u32, source_count: usize) -> Option<Output> {
        let (statement, operand) = (self.statement, self.statement.operands[0]);
        let destination = operand.source;
        if let Some(name) = statement.modifier("dst_sel") {
            let (shift, width) = selector(name)?;
            let rest = match statement.modifier("dst_unused") {
                Some("UNUSED_PAD") => Rest::Zeroed,
                Some("UNUSED_SEXT") => Rest::SignExtended,
                _ => Rest::Preserved,
            };
            return Some(Output { destination, shift, width, rest });
        }
        // gfx8 clears the other half and gfx10 keeps it. On gfx9 only the newer instructions keep it.
        let is_newer = source_count == 3
            || self.name.result.is_signed && matches!(&*self.name.stem, "add" | "sub");
        let preserves = bits == 16
            && matches!(destination, Source::Vector(_))
            && (self.generation.major >= 10
                || self.generation.major == 9 && is_newer && !self.name.is_legacy);
        let half =
            operand.half.unwrap_or(u32::from(bits == 16 && self.flag("op_sel", source_count)));
        let rest = if preserves { Rest::Preserved } else { Rest::Zeroed };
        Some(Output { destination, shift: 16 * half, width: bits, rest })
    }

    fn alu<W: Word>(&self) -> Option<Alu<W>> {
        let mut alu = Alu::<W>::new(&self.name)?;
        alu.clamps = self.statement.has("clamp");
        let exponent =
            |name| self.statement.number(name).and_then(i64::checked_ilog2).unwrap_or(0) as i32;
        alu.scale = exponent("mul") - exponent("div");
        Some(alu)
    }

    fn compare<W: Word>(&self, test: &str, writes_exec: bool) -> Option<VectorOperation<W>> {
        let [masks @ .., a, b] = self.statement.operands.as_slice() else { return None };
        let ty = self.name.source;
        let holds = comparison::<W>(test, ty)?;
        let mut masks: Vec<_> = masks.iter().map(|operand| operand.source).collect();
        masks.extend(writes_exec.then_some(Source::scalar(EXEC, 2)));
        Some(VectorOperation {
            inputs: vec![
                self.input(*a, 0, ty)?,
                self.input(*b, 1, if test == "class" { Type::B32 } else { ty })?,
            ],
            compute: Box::new(move |mode, [a, b, ..]| (a, holds(mode, a, b))),
            output: None,
            masks,
        })
    }

    /// Rewrites the stems that only rearrange operands, such as `subrev` and `fmac`. Returns
    /// whether the first two sources are swapped.
    fn normalize(&mut self, sources: &mut Vec<Operand>) -> bool {
        let stem = &mut self.name.stem;
        if matches!(&**stem, "mac" | "fmac" | "dot2c" | "dot2acc" | "dot4c" | "dot8c") {
            sources.push(self.statement.operands[0]);
        }
        match &**stem {
            "mac" | "madak" | "madmk" => *stem = "mad".to_owned(),
            "fmac" | "fmaak" | "fmamk" => *stem = "fma".to_owned(),
            _ => {}
        }
        let is_reversed = stem.contains("rev") && stem != "bfrev";
        if is_reversed {
            *stem = stem.replace("rev", "");
        }
        is_reversed
    }

    fn plain<W: Word>(&mut self) -> Option<VectorOperation<W>> {
        let mut sources = self.statement.operands[1..].to_vec();
        let is_reversed = self.normalize(&mut sources);
        let (stem, ty) = (self.name.stem.as_str(), self.name.result);
        let takes_carry =
            matches!(stem, "addc" | "subb" | "addc_co" | "subb_co" | "add_co_ci" | "sub_co_ci");
        let gives_mask = takes_carry
            || matches!(stem, "add_co" | "sub_co" | "mad_co" | "div_scale")
            || matches!(stem, "add" | "sub") && sources.len() == 3
            || stem == "mad" && sources.len() == 4;
        let masks = if gives_mask { vec![sources.remove(0).source] } else { Vec::new() };
        let vcc = Source::scalar(VCC, 2);
        let lane_bit = match stem {
            "div_fmas" => Some(vcc),
            "cndmask" if sources.len() == 2 => Some(vcc),
            _ if takes_carry || stem == "cndmask" => Some(sources.pop()?.source),
            _ => None,
        };
        let mut types = (ty, [ty; 3]);
        let compute: Compute<W> = match (stem, ty.format) {
            ("cndmask", _) => {
                Box::new(|_, [a, b, chooses_second, ..]| (chooses_second.select(b, a), a))
            }
            ("bitop3" | "bitop2", _) => {
                let table = self.statement.number("bitop3").unwrap_or(0);
                // With two sources, the second takes the place of the third.
                let is_binary = stem == "bitop2";
                Box::new(move |_, [a, b, c, ..]| {
                    let (b, c) = if is_binary { (W::of(0), b) } else { (b, c) };
                    (truth_table(W::of(table), a, b, c), a)
                })
            }
            ("div_scale", Some(format)) => {
                Box::new(move |_, [a, b, c, ..]| division::scale(format, [a, b, c]))
            }
            ("div_fmas", Some(format)) => Box::new(move |_, [a, b, c, is_scaled, ..]| {
                (division::last_step(format, [a, b, c, is_scaled]).bits, a)
            }),
            _ => {
                let alu = self.alu::<W>()?;
                types = (alu.result, alu.sources);
                Box::new(move |mode, [a, b, c, ..]| {
                    alu.evaluate(mode, if is_reversed { [b, a, c] } else { [a, b, c] })
                })
            }
        };
        let inputs = sources
            .iter()
            .zip(types.1)
            .enumerate()
            .map(|(i, (&operand, ty))| self.input(operand, i, ty));
        let mut inputs = inputs.collect::<Option<Vec<_>>>()?;
        inputs.extend(lane_bit.map(Input::lane_bit));
        let source_count = if stem == "cndmask" { 3 } else { sources.len() };
        Some(VectorOperation {
            inputs,
            compute,
            output: self.output(types.0.bits, source_count),
            masks,
        })
    }

    /// The low and the high element of a packed source.
    fn halves(&self, operand: Operand, index: usize, ty: Type) -> [Input; 2] {
        let source = operand.source.typed(32, ty.format);
        let half = |is_high: bool, negates| {
            Input::new(Operand { negates, ..source.into() }, ty, if is_high { ty.bits } else { 0 })
        };
        let takes_high = self.statement.bit("op_sel_hi", index).unwrap_or(true);
        [
            half(self.flag("op_sel", index), self.flag("neg_lo", index)),
            half(takes_high, self.flag("neg_hi", index)),
        ]
    }

    fn whole_output(&self, width: u32) -> Option<Output> {
        Some(Output {
            destination: self.statement.operands[0].source,
            shift: 0,
            width,
            rest: Rest::Zeroed,
        })
    }

    fn packed<W: Word>(&mut self) -> Option<VectorOperation<W>> {
        let mut sources = self.statement.operands[1..].to_vec();
        let is_reversed = self.normalize(&mut sources);
        let (alu, bits) =
            (self.alu::<W>().filter(|alu| alu.result.bits <= 32)?, self.name.result.bits);
        let halves = sources
            .iter()
            .take(3)
            .enumerate()
            .flat_map(|(i, &operand)| self.halves(operand, i, self.name.source));
        let compute: Compute<W> = match &*self.name.stem {
            "mov" => Box::new(|_, [a, _, b, ..]| (b << 32 | a, a)),
            _ => Box::new(move |mode, x| {
                let (a, b) = if is_reversed { (2, 0) } else { (0, 2) };
                let half = |i: usize| alu.evaluate(mode, [x[a + i], x[b + i], x[4 + i]]).0;
                (half(1) << bits | half(0), x[0])
            }),
        };
        Some(VectorOperation {
            inputs: halves.collect(),
            compute,
            output: self.whole_output(2 * bits),
            masks: Vec::new(),
        })
    }

    /// Single-precision arithmetic on sources that may each be a half.
    fn mixed<W: Word>(&self, operation: &str) -> Option<VectorOperation<W>> {
        let narrow =
            if self.name.source.format == Some(Format::BF16) { Format::BF16 } else { Format::F16 };
        let formats =
            [0, 1, 2].map(|index| if self.flag("op_sel_hi", index) { narrow } else { Format::F32 });
        let inputs = self.statement.operands[1..].iter().zip(formats).enumerate().map(
            |(index, (&operand, format))| {
                Input::new(
                    operand,
                    Type::float(format),
                    if format == narrow && self.flag("op_sel", index) { 16 } else { 0 },
                )
            },
        );
        let alu = Alu::<W>::new(&Name::parse(&format!("{operation}_f32"))?)?;
        let (result, clamps) = (self.name.result.format?, self.statement.has("clamp"));
        let compute: Compute<W> = Box::new(move |mode, x| {
            let sources =
                [0, 1, 2].map(|i| Real::new(formats[i], x[i]).convert(Format::F32, NEAREST).bits);
            let value =
                Real::new(Format::F32, alu.evaluate(mode, sources).0).convert(result, NEAREST);
            (if clamps { value.saturate() } else { value }.bits, x[0])
        });
        let shift = if self.name.stem.ends_with("hi") { 16 } else { 0 };
        let output = Output { shift, rest: Rest::Preserved, ..self.whole_output(result.bits())? };
        Some(VectorOperation {
            inputs: inputs.collect(),
            compute,
            output: Some(output),
            masks: Vec::new(),
        })
    }

    fn dot<W: Word>(&mut self) -> Option<VectorOperation<W>> {
        let mut sources = self.statement.operands[1..].to_vec();
        self.normalize(&mut sources);
        let (&[a, b, c], result, source) = (sources.as_slice(), self.name.result, self.name.source)
        else {
            return None;
        };
        let clamps = self.statement.has("clamp");
        let (inputs, compute): (_, Compute<W>) = match source.format {
            _ if result.bits != 32 || source.bits > 16 => return None,
            Some(format) => {
                let addend = Input::new(
                    Operand {
                        negates: self.flag("neg_lo", 2),
                        is_absolute: self.flag("neg_hi", 2),
                        ..c
                    },
                    result,
                    0,
                );
                let inputs =
                    [&self.halves(a, 0, source)[..], &self.halves(b, 1, source), &[addend]]
                        .concat();
                (
                    inputs,
                    Box::new(move |_, [a0, a1, b0, b1, c, _]| {
                        let sum = half_dot_product(format, [a0, a1, b0, b1], c);
                        (if clamps { sum.saturate() } else { sum }.bits, c)
                    }),
                )
            }
            None => {
                // In the `iu` forms, `neg_lo` says which sources are signed.
                let is_chosen = self.statement.mnemonic.contains("_iu");
                let is_signed = [0, 1].map(|index| {
                    if is_chosen { self.flag("neg_lo", index) } else { source.is_signed }
                });
                let half = Type { bits: 16, ..Type::B32 };
                let unsigned = |operand, index| {
                    self.halves(operand, index, half).map(|input| Input { flip: 0, ..input })
                };
                let inputs =
                    [&unsigned(a, 0)[..], &unsigned(b, 1), &[Input::new(c, result, 0)]].concat();
                (
                    inputs,
                    Box::new(move |_, [a0, a1, b0, b1, c, _]| {
                        let sum =
                            dot_product([a1 << 16 | a0, b1 << 16 | b0], source.bits, is_signed)
                                + result.number(c);
                        (if clamps { sum.saturate(32, result.is_signed) } else { sum }, c)
                    }),
                )
            }
        };
        Some(VectorOperation { inputs, compute, output: self.whole_output(32), masks: Vec::new() })
    }
}

impl Source {
    /// The same vector registers, `offset` further on.
    pub fn indexed(self, offset: usize) -> Self {
        match self {
            Self::Vector(registers) => {
                Self::Vector(Registers { first: registers.first + offset, ..registers })
            }
            other => other,
        }
    }
}
