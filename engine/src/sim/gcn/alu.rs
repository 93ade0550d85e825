//! What an arithmetic instruction computes for one lane, as AMD's ISA manuals define it.
//!
//! A mnemonic is a stem and its types: `mad_u32_u24` is `mad` on 24-bit sources with a 32-bit
//! result. The scalar, vector, packed and dual forms all come here for their arithmetic.

use super::division;
use crate::sim::bits::{mask, number, saturate};
use crate::sim::float::{Format, NEAREST, Relation, Round};

/// The MODE register.
#[derive(Clone, Copy)]
pub(super) struct Mode(pub u32);

impl Mode {
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;

    /// Single precision has its own field; the other formats share one.
    fn field(self, format: Format, start: u32) -> u32 {
        self.0 >> (start + if matches!(format, Format::F32 | Format::BF16) { 0 } else { 2 }) & 3
    }

    fn round(self, format: Format) -> Round {
        [NEAREST, Round::TowardPositive, Round::TowardNegative, Round::TowardZero]
            [self.field(format, 0) as usize]
    }

    fn input(self, format: Format, value: u64) -> u64 {
        if self.field(format, 4) & 1 == 0 { format.flush(value) } else { value }
    }

    fn output(self, format: Format, value: u64) -> u64 {
        if self.field(format, 4) & 2 == 0 { format.flush(value) } else { value }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub bits: u32,
    pub is_signed: bool,
    pub format: Option<Format>,
}

impl Type {
    pub const B32: Self = Self { bits: 32, is_signed: false, format: None };

    pub fn named(word: &str) -> Option<Self> {
        let formats = [
            ("f16", Format::F16),
            ("bf16", Format::BF16),
            ("f32", Format::F32),
            ("f64", Format::F64),
        ];
        if let Some(&(_, format)) = formats.iter().find(|(name, _)| *name == word) {
            return Some(Self::float(format));
        }
        let bits =
            word.strip_prefix("iu").or_else(|| word.strip_prefix(['b', 'u', 'i']))?.parse().ok()?;
        matches!(bits, 4 | 8 | 16 | 24 | 32 | 64).then(|| Self {
            bits,
            is_signed: word.starts_with('i'),
            format: None,
        })
    }

    pub fn float(format: Format) -> Self {
        Self { bits: format.bits(), is_signed: false, format: Some(format) }
    }

    pub fn number(self, value: u64) -> i128 {
        number(value, self.bits, self.is_signed)
    }
}

/// A mnemonic without its `v_` or `s_` and its encoding.
pub(super) struct Name {
    /// Without the words that only tell generations apart.
    pub stem: String,
    pub result: Type,
    pub source: Type,
    pub is_legacy: bool,
    /// `min_num` and its kin treat a signalling NaN as any other.
    pub is_number: bool,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let types: Vec<_> = text.split('_').filter_map(Type::named).collect();
        let words = || text.split('_').filter(|word| Type::named(word).is_none());
        let stem: Vec<_> = words()
            .filter(|word| !matches!(*word, "nc" | "num" | "legacy" | "dx9" | "zero" | "iflag"))
            .collect();
        Some(Self {
            stem: stem.join("_"),
            result: *types.first()?,
            source: *types.last()?,
            is_legacy: words().any(|word| matches!(word, "legacy" | "dx9")),
            is_number: words().any(|word| word == "num"),
        })
    }
}

type IntegerFunction = fn([i128; 3], u32) -> i128;
type FloatFunction = fn(&Context, [u64; 3]) -> u64;

#[derive(Clone, Copy)]
enum Function {
    /// Given the width of the result.
    Integer(IntegerFunction),
    Float(FloatFunction),
}

/// What a float function needs to know besides its operands.
struct Context {
    f: Format,
    result: Type,
    source: Type,
    round: Round,
    quiets_signaling: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Alu {
    pub result: Type,
    pub sources: [Type; 3],
    function: Function,
    is_number: bool,
    /// Flushes denormals whatever the mode.
    always_flushes: bool,
    pub clamps: bool,
    /// The power of two by which `omod` scales the result.
    pub scale: i32,
}

impl Alu {
    pub fn new(name: &Name) -> Option<Self> {
        let (stem, mut result, source) = (name.stem.as_str(), name.result, name.source);
        let mut sources = [source, source, result];
        let is_legacy_single = name.is_legacy && source.bits == 32;
        let function = match stem {
            "mul" if is_legacy_single => Function::Float(|c, [a, b, _]| {
                if c.f.is_zero(a) || c.f.is_zero(b) { 0 } else { c.f.mul(a, b, c.round) }
            }),
            _ if is_legacy_single => return None,
            "bfe" => Function::Integer(integer(
                if source.is_signed { "bfe_signed" } else { "bfe_unsigned" },
                32,
            )?),
            _ if stem.starts_with("cvt") || stem == "pack" => Function::Float(conversion(stem)?),
            _ if source.format.is_some() => Function::Float(float(stem)?),
            _ => Function::Integer(integer(stem, source.bits)?),
        };
        match stem {
            "ldexp" => {
                sources[1] = Type { bits: source.bits.min(32), is_signed: true, format: None }
            }
            "cvt_pkrtz" | "cvt_pk_rtz" | "cvt_pk" => {
                result = Type { format: None, bits: 32, ..result }
            }
            "sad" | "sad_hi" | "msad" | "lerp" => (result, sources) = (Type::B32, [Type::B32; 3]),
            _ if stem.starts_with("cvt_ubyte") => sources[0] = Type::B32,
            _ => {}
        }
        let is_transcendental =
            matches!(stem, "rcp" | "rsq" | "sqrt" | "exp" | "log" | "sin" | "cos");
        let always_flushes =
            source.format.is_some() && (stem == "mad" || is_transcendental && source.bits == 32);
        let function = match (stem, name.result.format) {
            ("cvt_pk", Some(Format::F16)) => {
                Function::Float(|c, x| pack(c, x, Format::F16, NEAREST))
            }
            ("cvt_pk", Some(Format::BF16)) => {
                Function::Float(|c, x| pack(c, x, Format::BF16, NEAREST))
            }
            ("cvt_pk", _) if source.format.is_some() => return None,
            _ => function,
        };
        Some(Self {
            result,
            sources,
            function,
            is_number: name.is_number,
            always_flushes,
            clamps: false,
            scale: 0,
        })
    }

    /// The result, and whether it overflowed its type.
    pub fn evaluate(&self, mode: Mode, [a, b, c]: [u64; 3]) -> (u64, bool) {
        let (result, [first, second, third]) = (self.result, self.sources);
        let function = match self.function {
            Function::Integer(function) => {
                let exact =
                    function([first.number(a), second.number(b), third.number(c)], result.bits);
                let limited = saturate(exact, result.bits, result.is_signed);
                let value = if self.clamps { limited } else { exact };
                return (value as u64 & mask(result.bits) as u64, limited != exact);
            }
            Function::Float(function) => function,
        };
        let mode = if self.always_flushes { Mode(mode.0 & !0xf0) } else { mode };
        let input = |ty: Type, value: u64| {
            let value = value & mask(ty.bits) as u64;
            ty.format.map_or(value, |format| mode.input(format, value))
        };
        let f = first.format.or(result.format).unwrap_or(Format::F32);
        let quiets_signaling = mode.0 & Mode::IEEE != 0 && !self.is_number;
        let context = Context {
            f,
            result,
            source: first,
            round: mode.round(result.format.unwrap_or(f)),
            quiets_signaling,
        };
        let value = function(&context, [input(first, a), input(second, b), input(third, c)]);
        (
            result.format.map_or(value & mask(result.bits) as u64, |format| {
                self.finish(mode, format, value)
            }),
            false,
        )
    }

    fn finish(&self, mode: Mode, format: Format, value: u64) -> u64 {
        let value = mode
            .output(format, if self.scale == 0 { value } else { format.ldexp(value, self.scale) });
        let keeps_nan = format.is_nan(value) && mode.0 & Mode::DX10_CLAMP == 0;
        if self.clamps && !keeps_nan { format.saturate(value) } else { value }
    }
}

fn position(found: Option<u32>) -> i128 {
    found.map_or(-1, i128::from)
}

fn byte_sum([a, b, _]: [i128; 3], width: u32, term: fn(i128, i128) -> i128) -> i128 {
    let field = |value: i128, index: u32| value >> (index * width) & mask(width) as i128;
    (0..32 / width).map(|index| term(field(a, index), field(b, index))).sum()
}

fn integer(stem: &str, source_bits: u32) -> Option<IntegerFunction> {
    Some(match stem {
        "mov" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => |[a, ..], _| a,
        "add" | "add_co" => |[a, b, _], _| a + b,
        "sub" | "sub_co" => |[a, b, _], _| a - b,
        "add3" | "addc" | "addc_co" | "add_co_ci" => |[a, b, c], _| a + b + c,
        "subb" | "subb_co" | "sub_co_ci" => |[a, b, c], _| a - b - c,
        "mul" | "mul_lo" => |[a, b, _], _| a.wrapping_mul(b),
        "mul_hi" => |[a, b, _], _| a.wrapping_mul(b) >> 32,
        "mad" | "mad_co" => |[a, b, c], _| a.wrapping_mul(b).wrapping_add(c),
        "min" => |[a, b, _], _| a.min(b),
        "max" => |[a, b, _], _| a.max(b),
        "min3" => |[a, b, c], _| a.min(b).min(c),
        "max3" => |[a, b, c], _| a.max(b).max(c),
        "minmax" => |[a, b, c], _| a.min(b).max(c),
        "maxmin" => |[a, b, c], _| a.max(b).min(c),
        "med3" => |[a, b, c], _| a.min(b).max(a.max(b).min(c)),
        "abs" => |[a, ..], _| a.abs(),
        "absdiff" => |[a, b, _], _| number((a - b) as u64, 32, true).abs(),
        "not" => |[a, ..], _| !a,
        "and" => |[a, b, _], _| a & b,
        "or" => |[a, b, _], _| a | b,
        "xor" => |[a, b, _], _| a ^ b,
        "nand" => |[a, b, _], _| !(a & b),
        "nor" => |[a, b, _], _| !(a | b),
        "xnor" => |[a, b, _], _| !(a ^ b),
        "andn2" | "and_not1" => |[a, b, _], _| a & !b,
        "orn2" | "or_not1" => |[a, b, _], _| a | !b,
        "andn1" | "and_not0" => |[a, b, _], _| !a & b,
        "orn1" | "or_not0" => |[a, b, _], _| !a | b,
        "or3" => |[a, b, c], _| a | b | c,
        "xor3" => |[a, b, c], _| a ^ b ^ c,
        "and_or" => |[a, b, c], _| a & b | c,
        "xad" => |[a, b, c], _| (a ^ b) + c,
        "bfi" => |[a, b, c], _| a & b | !a & c,
        "lshl" => |[a, b, _], n| a << (b as u32 % n),
        "lshr" | "ashr" => |[a, b, _], n| a >> (b as u32 % n),
        "lshl_add" if source_bits == 64 => |[a, b, c], _| (a << (b & 7)) + c,
        "lshl_add" => |[a, b, c], _| (a << (b & 31)) + c,
        "lshl_or" => |[a, b, c], _| a << (b & 31) | c,
        "add_lshl" => |[a, b, c], _| (a + b) << (c & 31),
        "lshl1_add" => |[a, b, _], _| (a << 1) + b,
        "lshl2_add" => |[a, b, _], _| (a << 2) + b,
        "lshl3_add" => |[a, b, _], _| (a << 3) + b,
        "lshl4_add" => |[a, b, _], _| (a << 4) + b,
        "alignbit" => |[a, b, c], _| (a << 32 | b) >> (c & 31),
        "alignbyte" => |[a, b, c], _| (a << 32 | b) >> (8 * (c & 3)),
        "bfm" => |[a, b, _], n| (mask(a as u32 % n) << (b as u32 % n)) as i128,
        "bfe_unsigned" => |[a, b, c], _| a >> (b & 31) & mask(c as u32 & 31) as i128,
        "bfe_signed" => |[a, b, c], _| match c as u32 & 31 {
            0 => 0,
            width => number((a >> (b & 31)) as u64, width, true),
        },
        "bfrev" | "brev" => |[a, ..], n| ((a as u64).reverse_bits() >> (64 - n)).into(),
        "bcnt" => |[a, b, _], _| i128::from(a.count_ones()) + b,
        "bcnt1" => |[a, ..], _| a.count_ones().into(),
        "ffbl" | "ctz" | "ff1" => |[a, ..], _| position((a != 0).then(|| a.trailing_zeros())),
        "ffbh" | "clz" | "cls" | "flbit" if source_bits == 64 => {
            |[a, ..], _| position(a.max(!a).checked_ilog2().map(|highest| 63 - highest))
        }
        "ffbh" | "clz" | "cls" | "flbit" => {
            |[a, ..], _| position(a.max(!a).checked_ilog2().map(|highest| 31 - highest))
        }
        "sext" => |[a, ..], _| a,
        "perm" => |[a, b, c], _| {
            (0..4).map(|i| permuted_byte(a << 32 | b, c >> (8 * i) & 0xff) << (8 * i)).sum()
        },
        "sad" if source_bits == 8 => |x, _| byte_sum(x, 8, |a, b| (a - b).abs()) + x[2],
        "sad" if source_bits == 16 => |x, _| byte_sum(x, 16, |a, b| (a - b).abs()) + x[2],
        "sad" => |[a, b, c], _| (a - b).abs() + c,
        "sad_hi" => |x, _| (byte_sum(x, 8, |a, b| (a - b).abs()) << 16) + x[2],
        "msad" => |x, _| byte_sum(x, 8, |a, b| if b == 0 { 0 } else { (a - b).abs() }) + x[2],
        "lerp" => |[a, b, c], _| {
            [0, 8, 16, 24]
                .map(|at| ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) >> 1 << at)
                .iter()
                .sum()
        },
        _ => return None,
    })
}

fn permuted_byte(bytes: i128, selector: i128) -> i128 {
    match selector {
        0..8 => bytes >> (8 * selector) & 0xff,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

impl Context {
    fn extreme(&self, a: u64, b: u64, larger: bool) -> u64 {
        let signals = self.quiets_signaling && (self.f.is_signaling(a) || self.f.is_signaling(b));
        if signals { self.f.nan() } else { self.f.extreme(a, b, larger) }
    }

    fn min(&self, a: u64, b: u64) -> u64 {
        self.extreme(a, b, false)
    }

    fn max(&self, a: u64, b: u64) -> u64 {
        self.extreme(a, b, true)
    }

    /// A float or an integer, as the result type has it.
    fn produce(&self, value: f64) -> u64 {
        match self.result.format {
            Some(format) => format.round(value, self.round),
            None => saturate(value as i128, self.result.bits, self.result.is_signed) as u64,
        }
    }
}

fn float(stem: &str) -> Option<FloatFunction> {
    use std::f64::consts::TAU;
    Some(match stem {
        "add" => |c, [a, b, _]| c.f.add(a, b, c.round),
        "sub" => |c, [a, b, _]| c.f.sub(a, b, c.round),
        "mul" => |c, [a, b, _]| c.f.mul(a, b, c.round),
        "fma" => |c, [x, y, z]| c.f.fma(x, y, z, c.round),
        "mad" => |c, [x, y, z]| c.f.add(c.f.flush(c.f.mul(x, y, c.round)), z, c.round),
        "min" => |c, [a, b, _]| c.min(a, b),
        "max" => |c, [a, b, _]| c.max(a, b),
        "min3" => |c, [x, y, z]| c.min(c.min(x, y), z),
        "max3" => |c, [x, y, z]| c.max(c.max(x, y), z),
        "minmax" => |c, [x, y, z]| c.max(c.min(x, y), z),
        "maxmin" => |c, [x, y, z]| c.min(c.max(x, y), z),
        "med3" => |c, [x, y, z]| match [x, y, z].iter().any(|&value| c.f.is_nan(value)) {
            true => c.min(c.min(x, y), z),
            false => c.max(c.min(x, y), c.min(c.max(x, y), z)),
        },
        "minimum" => |c, [a, b, _]| c.f.extreme_or_nan(a, b, false),
        "maximum" => |c, [a, b, _]| c.f.extreme_or_nan(a, b, true),
        "minimum3" => |c, [x, y, z]| c.f.extreme_or_nan(c.f.extreme_or_nan(x, y, false), z, false),
        "maximum3" => |c, [x, y, z]| c.f.extreme_or_nan(c.f.extreme_or_nan(x, y, true), z, true),
        "minimummaximum" => {
            |c, [x, y, z]| c.f.extreme_or_nan(c.f.extreme_or_nan(x, y, false), z, true)
        }
        "maximumminimum" => {
            |c, [x, y, z]| c.f.extreme_or_nan(c.f.extreme_or_nan(x, y, true), z, false)
        }
        "floor" => |c, [a, ..]| c.f.apply(a, f64::floor),
        "ceil" => |c, [a, ..]| c.f.apply(a, f64::ceil),
        "trunc" => |c, [a, ..]| c.f.apply(a, f64::trunc),
        "rndne" => |c, [a, ..]| c.f.apply(a, f64::round_ties_even),
        "fract" => |c, [a, ..]| {
            let fraction = c.f.sub(a, c.f.apply(a, f64::floor), c.round);
            if fraction == c.f.one() { fraction - 1 } else { fraction }
        },
        "rcp" => |c, [a, ..]| c.f.apply(a, f64::recip),
        "rsq" => |c, [a, ..]| c.f.apply(a, |x| x.sqrt().recip()),
        "sqrt" => |c, [a, ..]| c.f.apply(a, f64::sqrt),
        "exp" => |c, [a, ..]| c.f.apply(a, libm::exp2),
        "log" => |c, [a, ..]| c.f.apply(a, libm::log2),
        "tanh" => |c, [a, ..]| c.f.apply(a, libm::tanh),
        "sin" => |c, [a, ..]| c.f.apply(a, |turns| libm::sin(turns % 1.0 * TAU)),
        "cos" => |c, [a, ..]| c.f.apply(a, |turns| libm::cos(turns % 1.0 * TAU)),
        "ldexp" => |c, [a, b, _]| c.f.ldexp(a, number(b, c.f.bits().min(32), true) as i32),
        "frexp_mant" => |c, [a, ..]| c.f.frexp(a).0,
        "frexp_exp" => |c, [a, ..]| c.f.frexp(a).1 as u64,
        "div_fixup" => |c, operands| division::fix_up(c.f, operands),
        _ => return None,
    })
}

fn pack(context: &Context, [a, b, _]: [u64; 3], to: Format, round: Round) -> u64 {
    context.f.convert(b, to, round) << 16 | context.f.convert(a, to, round)
}

fn conversion(stem: &str) -> Option<FloatFunction> {
    Some(match stem {
        "cvt" => |c, [a, ..]| match c.source.format {
            Some(format) => c.produce(format.value(a)),
            None if c.result.format.is_some() => c.produce(c.source.number(a) as f64),
            None => c.source.number(a) as u64,
        },
        "cvt_ubyte0" => |c, [a, ..]| c.produce((a & 0xff) as f64),
        "cvt_ubyte1" => |c, [a, ..]| c.produce((a >> 8 & 0xff) as f64),
        "cvt_ubyte2" => |c, [a, ..]| c.produce((a >> 16 & 0xff) as f64),
        "cvt_ubyte3" => |c, [a, ..]| c.produce((a >> 24) as f64),
        "cvt_flr" | "cvt_floor" => |c, [a, ..]| c.produce(c.f.value(a).floor()),
        "cvt_rpi" | "cvt_nearest" => {
            |c, [a, ..]| c.produce(c.f.value(c.f.add(a, c.f.nearest(0.5), NEAREST)).floor())
        }
        "cvt_pkrtz" | "cvt_pk_rtz" => {
            |c, operands| pack(c, operands, Format::F16, Round::TowardZero)
        }
        "cvt_pk" => |c, [a, b, _]| {
            let half =
                |value| saturate(c.source.number(value), 16, c.source.is_signed) as u64 & 0xffff;
            half(b) << 16 | half(a)
        },
        "pack" => |_, [a, b, _]| b << 16 | a,
        _ => return None,
    })
}

/// The test that a comparison such as `nlt` or `class` makes on operands of type `ty`.
pub(super) fn comparison(name: &str, ty: Type) -> Option<impl Fn(Mode, u64, u64) -> bool + use<>> {
    let holds = match name {
        "f" | "class" => Relation::empty(),
        "t" | "tru" => Relation::all(),
        "o" => !Relation::UNORDERED,
        "u" => Relation::UNORDERED,
        _ => Relation::named(name).or_else(|| Some(!Relation::named(name.strip_prefix('n')?)?))?,
    };
    let is_class = name == "class";
    Some(move |mode: Mode, a: u64, b: u64| {
        let input = |format, value: u64| mode.input(format, value & mask(ty.bits) as u64);
        match ty.format {
            Some(format) if is_class => u64::from(format.class(a)) & b != 0,
            Some(format) => holds.intersects(format.relation(input(format, a), input(format, b))),
            None => holds.intersects(Relation::of(ty.number(a), ty.number(b))),
        }
    })
}

/// The function of one lane that the vector instruction `mnemonic` computes.
pub(crate) fn lane_function(
    mnemonic: &str,
    flushes: bool,
) -> Option<impl Fn([u64; 3]) -> u64 + use<>> {
    let alu = Alu::new(&Name::parse(mnemonic.strip_prefix("v_")?)?)?;
    let mode = Mode(if flushes { 0 } else { 0xf0 });
    Some(move |sources| alu.evaluate(mode, sources).0)
}
