//! What an arithmetic instruction computes for one lane, as AMD's ISA manuals define it.
//!
//! A mnemonic is a stem and its types: `mad_u32_u24` is `mad` on 24-bit sources with a 32-bit
//! result. The scalar, vector, packed and dual forms all come here for their arithmetic.

use isel_solver::Word;
use isel_solver::float::{Approximation, Format, NEAREST, Real, Relation, Round};

use super::division;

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

    fn input<W: Word>(self, format: Format, bits: W) -> Real<W> {
        Real::new(format, bits).flush_if(self.field(format, 4) & 1 == 0)
    }

    fn output<W: Word>(self, value: Real<W>) -> Real<W> {
        value.flush_if(self.field(value.format, 4) & 2 == 0)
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

    pub fn number<W: Word>(self, value: W) -> W {
        value.number(self.bits, self.is_signed)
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

/// Given the width of the sources.
type IntegerFunction<W> = fn([W; 3], u32) -> W;
/// An operand that is an integer has its bits in the `Real`, and so has such a result.
type FloatFunction<W> = fn(&Context, [Real<W>; 3]) -> W;

#[derive(Clone, Copy)]
enum Function<W> {
    Integer(IntegerFunction<W>),
    Float(FloatFunction<W>),
}

/// What a float function needs to know besides its operands.
struct Context {
    result: Type,
    source: Type,
    round: Round,
    quiets_signaling: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Alu<W> {
    pub result: Type,
    pub sources: [Type; 3],
    function: Function<W>,
    is_number: bool,
    /// Flushes denormals whatever the mode.
    always_flushes: bool,
    packs_halves: bool,
    pub clamps: bool,
    /// The power of two by which `omod` scales the result.
    pub scale: i32,
}

impl<W: Word> Alu<W> {
    pub fn new(name: &Name) -> Option<Self> {
        let (stem, mut result, source) = (name.stem.as_str(), name.result, name.source);
        let mut sources = [source, source, result];
        let is_legacy_single = name.is_legacy && source.bits == 32;
        let function: Function<W> = match stem {
            "mul" if is_legacy_single => Function::Float(|c, [a, b, _]| {
                a.mul(b, c.round).unless(a.is_zero() | b.is_zero(), a.with(0)).bits
            }),
            "fma" if is_legacy_single => Function::Float(|c, [x, y, z]| {
                let is_zero = x.is_zero() | y.is_zero();
                x.unless(is_zero, x.with(0)).fma(y.unless(is_zero, y.with(0)), z, c.round).bits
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
        let function: Function<W> = match (stem, name.result.format) {
            ("cvt_pk", Some(Format::F16)) => Function::Float(|_, x| pack(x, Format::F16, NEAREST)),
            ("cvt_pk", Some(Format::BF16)) => {
                Function::Float(|_, x| pack(x, Format::BF16, NEAREST))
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
            packs_halves: stem.ends_with("rtz"),
            clamps: false,
            scale: 0,
        })
    }

    /// The result, and whether it overflowed its type.
    pub fn evaluate(&self, mode: Mode, [a, b, c]: [W; 3]) -> (W, W) {
        let (result, [first, second, third]) = (self.result, self.sources);
        let function = match self.function {
            Function::Integer(function) => {
                let exact =
                    function([first.number(a), second.number(b), third.number(c)], first.bits);
                let value =
                    if self.clamps { exact.saturate(result.bits, result.is_signed) } else { exact };
                return (value.low(result.bits), exact.differs(result.number(exact)));
            }
            Function::Float(function) => function,
        };
        let mode = if self.always_flushes { Mode(mode.0 & !0xf0) } else { mode };
        let format = result.format.or(first.format).unwrap_or(Format::F32);
        let input = |ty: Type, bits: W| match ty.format {
            Some(format) => mode.input(format, bits),
            None => Real { format, bits: bits.low(ty.bits) },
        };
        let quiets_signaling = mode.0 & Mode::IEEE != 0 && !self.is_number;
        let context =
            Context { result, source: first, round: mode.round(format), quiets_signaling };
        let bits = function(&context, [input(first, a), input(second, b), input(third, c)])
            .low(result.bits);
        let finished = |format, bits| self.finish(mode, Real::new(format, bits)).bits;
        let bits = match result.format {
            Some(format) => finished(format, bits),
            None if self.packs_halves && self.clamps => {
                W::join([bits, bits >> 16].map(|half| finished(Format::F16, half)), 16)
            }
            None => bits,
        };
        (bits, W::of(0))
    }

    fn finish(&self, mode: Mode, value: Real<W>) -> Real<W> {
        let value =
            mode.output(if self.scale == 0 { value } else { value.ldexp(W::of(self.scale)) });
        match self.clamps {
            true => value
                .saturate()
                .unless(value.is_nan() & W::of(mode.0 & Mode::DX10_CLAMP == 0), value),
            false => value,
        }
    }
}

fn byte_sum<W: Word>([a, b, _]: [W; 3], width: u32, term: fn(W, W) -> W) -> W {
    W::sum(
        (0..32 / width)
            .map(|index| term(a.field(index * width, width), b.field(index * width, width))),
    )
}

fn integer<W: Word>(stem: &str, source_bits: u32) -> Option<IntegerFunction<W>> {
    Some(match stem {
        "mov" | "sext" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => |[a, ..], _| a,
        "add" | "add_co" => |[a, b, _], _| a + b,
        "sub" | "sub_co" => |[a, b, _], _| a - b,
        "add3" | "addc" | "addc_co" | "add_co_ci" => |[a, b, c], _| a + b + c,
        "subb" | "subb_co" | "sub_co_ci" => |[a, b, c], _| a - b - c,
        "mul" | "mul_lo" => |[a, b, _], _| a * b,
        "mul_hi" => |[a, b, _], _| (a * b) >> 32,
        "mad" | "mad_co" => |[a, b, c], _| a * b + c,
        "min" => |[a, b, _], _| a.min(b),
        "max" => |[a, b, _], _| a.max(b),
        "min3" => |[a, b, c], _| a.min(b).min(c),
        "max3" => |[a, b, c], _| a.max(b).max(c),
        "minmax" => |[a, b, c], _| a.min(b).max(c),
        "maxmin" => |[a, b, c], _| a.max(b).min(c),
        "med3" => |[a, b, c], _| a.min(b).max(a.max(b).min(c)),
        "abs" => |[a, ..], _| a.abs(),
        "absdiff" => |[a, b, _], _| (a - b).signed(32).abs(),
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
        "lshl" => |[a, b, _], n| a << b.low(n.ilog2()),
        "lshr" | "ashr" => |[a, b, _], n| a >> b.low(n.ilog2()),
        "lshl_add" if source_bits == 64 => |[a, b, c], _| (a << b.low(3)) + c,
        "lshl_add" => |[a, b, c], _| (a << b.low(5)) + c,
        "lshl_or" => |[a, b, c], _| a << b.low(5) | c,
        "add_lshl" => |[a, b, c], _| (a + b) << c.low(5),
        "lshl1_add" => |[a, b, _], _| (a << 1) + b,
        "lshl2_add" => |[a, b, _], _| (a << 2) + b,
        "lshl3_add" => |[a, b, _], _| (a << 3) + b,
        "lshl4_add" => |[a, b, _], _| (a << 4) + b,
        "alignbit" => |[a, b, c], _| (a << 32 | b) >> c.low(5),
        "alignbyte" => |[a, b, c], _| (a << 32 | b) >> (c.low(2) << 3),
        "bfm" => |[a, b, _], n| W::ones(a.low(n.ilog2())) << b.low(n.ilog2()),
        "bfe_unsigned" => |[a, b, c], _| (a >> b.low(5)).number_of_width(c.low(5), false),
        "bfe_signed" => |[a, b, c], _| (a >> b.low(5)).number_of_width(c.low(5), true),
        "bfrev" | "brev" => |[a, ..], n| a.reverse(1, n),
        "bcnt" => |[a, b, _], n| a.count_ones(n) + b,
        "bcnt1" => |[a, ..], n| a.count_ones(n),
        "ffbl" | "ctz" | "ff1" => |[a, ..], n| a.select(a.trailing_zeros(n), W::of(-1)),
        "ffbh" | "clz" | "cls" | "flbit" => {
            |[a, ..], n| a.max(!a).select(a.max(!a).leading_zeros(n), W::of(-1))
        }
        "perm" => {
            |[a, b, c], _| W::join((0..4).map(|i| permuted_byte(a << 32 | b, c.field(8 * i, 8))), 8)
        }
        "sad" if source_bits == 8 => |x, _| byte_sum(x, 8, |a, b| (a - b).abs()) + x[2],
        "sad" if source_bits == 16 => |x, _| byte_sum(x, 16, |a, b| (a - b).abs()) + x[2],
        "sad" => |[a, b, c], _| (a - b).abs() + c,
        "sad_hi" => |x, _| (byte_sum(x, 8, |a, b| (a - b).abs()) << 16) + x[2],
        "msad" => |x, _| byte_sum(x, 8, |a, b| b.select((a - b).abs(), b)) + x[2],
        "lerp" => |[a, b, c], _| {
            W::join([0, 8, 16, 24].map(|at| (a.field(at, 8) + b.field(at, 8) + c.bit(at)) >> 1), 8)
        },
        _ => return None,
    })
}

fn permuted_byte<W: Word>(bytes: W, selector: W) -> W {
    let sign = (bytes >> (selector.low(2) << 4)).bit(15);
    let filled = selector.less(12).select(sign, selector.differs(12)).signed(1);
    selector.less(8).select(bytes >> (selector.low(3) << 3), filled)
}

impl Context {
    fn extreme<W: Word>(&self, a: Real<W>, b: Real<W>, larger: bool) -> Real<W> {
        let signals = W::of(self.quiets_signaling) & (a.is_signaling() | b.is_signaling());
        a.extreme(b, larger).unless(signals, a.nan())
    }

    fn min<W: Word>(&self, a: Real<W>, b: Real<W>) -> Real<W> {
        self.extreme(a, b, false)
    }

    fn max<W: Word>(&self, a: Real<W>, b: Real<W>) -> Real<W> {
        self.extreme(a, b, true)
    }

    /// An integer of the result's type.
    fn whole<W: Word>(&self, value: Real<W>, round: Round) -> W {
        value.whole(round).saturate(self.result.bits, self.result.is_signed)
    }

    fn of_byte<W: Word>(&self, word: Real<W>, index: u32) -> W {
        Real::of_integer(Format::F32, word.bits >> (8 * index), 8, false, self.round).bits
    }
}

fn float<W: Word>(stem: &str) -> Option<FloatFunction<W>> {
    use Approximation::*;
    Some(match stem {
        "add" => |c, [a, b, _]| a.add(b, c.round).bits,
        "sub" => |c, [a, b, _]| a.sub(b, c.round).bits,
        "mul" => |c, [a, b, _]| a.mul(b, c.round).bits,
        "fma" => |c, [x, y, z]| x.fma(y, z, c.round).bits,
        "mad" => |c, [x, y, z]| x.mul(y, c.round).flush().add(z, c.round).bits,
        "min" => |c, [a, b, _]| c.min(a, b).bits,
        "max" => |c, [a, b, _]| c.max(a, b).bits,
        "min3" => |c, [x, y, z]| c.min(c.min(x, y), z).bits,
        "max3" => |c, [x, y, z]| c.max(c.max(x, y), z).bits,
        "minmax" => |c, [x, y, z]| c.max(c.min(x, y), z).bits,
        "maxmin" => |c, [x, y, z]| c.min(c.max(x, y), z).bits,
        "med3" => |c, [x, y, z]| {
            let median = c.max(c.min(x, y), c.min(c.max(x, y), z));
            median.unless(x.is_nan() | y.is_nan() | z.is_nan(), c.min(c.min(x, y), z)).bits
        },
        "minimum" => |_, [a, b, _]| a.extreme_or_nan(b, false).bits,
        "maximum" => |_, [a, b, _]| a.extreme_or_nan(b, true).bits,
        "minimum3" => |_, [x, y, z]| x.extreme_or_nan(y, false).extreme_or_nan(z, false).bits,
        "maximum3" => |_, [x, y, z]| x.extreme_or_nan(y, true).extreme_or_nan(z, true).bits,
        "minimummaximum" => |_, [x, y, z]| x.extreme_or_nan(y, false).extreme_or_nan(z, true).bits,
        "maximumminimum" => |_, [x, y, z]| x.extreme_or_nan(y, true).extreme_or_nan(z, false).bits,
        "floor" => |_, [a, ..]| a.integral(Round::TowardNegative).bits,
        "ceil" => |_, [a, ..]| a.integral(Round::TowardPositive).bits,
        "trunc" => |_, [a, ..]| a.integral(Round::TowardZero).bits,
        "rndne" => |_, [a, ..]| a.integral(NEAREST).bits,
        "fract" => |c, [a, ..]| {
            let fraction = a.sub(a.integral(Round::TowardNegative), c.round).bits;
            fraction - fraction.equals(a.one().bits)
        },
        "rcp" => |_, [a, ..]| a.approximate(Reciprocal).bits,
        "rsq" => |_, [a, ..]| a.approximate(ReciprocalRoot).bits,
        "sqrt" => |_, [a, ..]| a.approximate(Root).bits,
        "exp" => |_, [a, ..]| a.approximate(Exp2).bits,
        "log" => |_, [a, ..]| a.approximate(Log2).bits,
        "tanh" => |_, [a, ..]| a.approximate(Tanh).bits,
        "sin" => |_, [a, ..]| a.approximate(SinOfTurns).bits,
        "cos" => |_, [a, ..]| a.approximate(CosOfTurns).bits,
        "ldexp" => |_, [a, b, _]| a.ldexp(b.bits.signed(a.format.bits().min(32))).bits,
        "frexp_mant" => |_, [a, ..]| a.frexp().0.bits,
        "frexp_exp" => |_, [a, ..]| a.frexp().1,
        "div_fixup" => |_, operands| division::fix_up(operands).bits,
        _ => return None,
    })
}

fn pack<W: Word>([a, b, _]: [Real<W>; 3], to: Format, round: Round) -> W {
    W::join([a, b].map(|value| value.convert(to, round).bits), 16)
}

fn conversion<W: Word>(stem: &str) -> Option<FloatFunction<W>> {
    Some(match stem {
        "cvt" => |c, [a, ..]| match (c.source.format, c.result.format) {
            (Some(_), Some(to)) => a.convert(to, c.round).bits,
            (Some(_), None) => c.whole(a, Round::TowardZero),
            (None, Some(to)) => {
                Real::of_integer(to, a.bits, c.source.bits, c.source.is_signed, c.round).bits
            }
            (None, None) => c.source.number(a.bits),
        },
        "cvt_ubyte0" => |c, [a, ..]| c.of_byte(a, 0),
        "cvt_ubyte1" => |c, [a, ..]| c.of_byte(a, 1),
        "cvt_ubyte2" => |c, [a, ..]| c.of_byte(a, 2),
        "cvt_ubyte3" => |c, [a, ..]| c.of_byte(a, 3),
        "cvt_flr" | "cvt_floor" => |c, [a, ..]| c.whole(a, Round::TowardNegative),
        "cvt_rpi" | "cvt_nearest" => |c, [a, ..]| {
            c.whole(a.add(Real::nearest(a.format, 0.5), NEAREST), Round::TowardNegative)
        },
        "cvt_pkrtz" | "cvt_pk_rtz" => |_, operands| pack(operands, Format::F16, Round::TowardZero),
        "cvt_pk" => |c, [a, b, _]| {
            W::join([a, b].map(|x| c.source.number(x.bits).saturate(16, c.source.is_signed)), 16)
        },
        "pack" => |_, [a, b, _]| W::join([a.bits, b.bits], 16),
        _ => return None,
    })
}

/// The test that a comparison such as `nlt` or `class` makes on operands of type `ty`.
pub(super) fn comparison<W: Word>(
    name: &str,
    ty: Type,
) -> Option<impl Fn(Mode, W, W) -> W + use<W>> {
    let relation = match name {
        "f" | "class" => Relation::empty(),
        "t" | "tru" => Relation::all(),
        "o" => !Relation::UNORDERED,
        "u" => Relation::UNORDERED,
        _ => Relation::named(name).or_else(|| Some(!Relation::named(name.strip_prefix('n')?)?))?,
    };
    let is_class = name == "class";
    Some(move |mode: Mode, a: W, b: W| match ty.format {
        Some(format) if is_class => (Real::new(format, a).class() & b).differs(0),
        Some(format) => mode.input(format, a).compare(relation, mode.input(format, b)),
        None => relation.holds(ty.number(a), ty.number(b)),
    })
}

/// The function of one lane that the vector instruction `mnemonic` computes.
pub(crate) fn lane_function<W: Word>(
    mnemonic: &str,
    flushes: bool,
) -> Option<impl Fn([W; 3]) -> W + use<W>> {
    let alu = Alu::<W>::new(&Name::parse(mnemonic.strip_prefix("v_")?)?)?;
    let mode = Mode(if flushes { 0 } else { 0xf0 });
    Some(move |sources| alu.evaluate(mode, sources).0)
}
