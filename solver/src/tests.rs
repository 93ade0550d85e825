use fastrand::Rng;

use crate::float::{Format, NEAREST, Real, Round};
use crate::*;

/// Whether `claim` holds on every path. Otherwise the values of a counterexample, or why not.
fn check(limits: &Limits, claim: impl Fn() -> Term) -> String {
    let outcome = explore(limits, || match find(claim().is_zero()) {
        Answer::Never => None,
        Answer::Found(model) => Some(format!("{:x?}", model.by_name())),
        Answer::Unknown(reason) => Some(reason.to_string()),
    });
    outcome.map_or_else(|reason| reason.to_string(), |found| found.unwrap_or("holds".into()))
}

fn variables<const N: usize>(bits: u32) -> [Term; N] {
    std::array::from_fn(|index| Term::variable(&"abcdefgh"[index..=index], bits))
}

#[track_caller]
fn holds_without_search(sides: impl Fn() -> (Term, Term)) {
    let equal = || {
        let (left, right) = sides();
        left.equals(right)
    };
    assert_eq!(check(&Limits { conflicts: 0, ..Limits::default() }, equal), "holds");
}

/// Adds or subtracts as a machine of 32 bits does.
fn by_halves(a: Term, b: Term, sign: i128) -> Term {
    let low = a.low(32) + b.low(32) * sign;
    Term::join([low, (a >> 32) + ((b >> 32) + low.bit(32)) * sign], 32)
}

#[test]
fn equal_sums_and_products_need_no_search() {
    holds_without_search(|| {
        let [a, b, c, d] = variables(32);
        ((((a + b).low(32) + c).low(32) - d).low(32), ((c - d).low(32) + (b + a).low(32)).low(32))
    });
    holds_without_search(|| {
        let [a, b, c] = variables(64);
        (by_halves(by_halves(by_halves(a, b, 1), Term::of(16), 1), c, -1), (a + b + 16 - c).low(64))
    });
    holds_without_search(|| {
        let [a, b, c] = variables(64);
        let ([a0, a1], [b0, b1]) = ([a.low(32), a >> 32], [b.low(32), b >> 32]);
        let high = ((a0 * b0).field(32, 32) + (a0 * b1).low(32)).low(32) + (a1 * b0).low(32);
        (by_halves(Term::join([a0 * b0, high], 32), c, 1), ((b * a).low(64) + c).low(64))
    });
    holds_without_search(|| {
        let [a, b] = variables(32);
        ((a.signed(32) * b.signed(32)).low(32), (a * b).low(32))
    });
    holds_without_search(|| {
        let [a] = variables(64);
        (a.count_ones(64), (a.count_ones(32).low(32) + (a >> 32).count_ones(32)).low(32))
    });
}

#[test]
fn one_wrong_input_in_four_billion_is_found() {
    let claim = || {
        (variables::<1>(32)[0] * 0x1234_5677)
            .low(32)
            .differs((0x1234_5677 * 0xdead_beef) & 0xffff_ffff)
    };
    assert_eq!(check(&Limits::default(), claim), r#"{"a": deadbeef}"#);
}

#[test]
fn every_feasible_path_is_run_once() {
    let mut seen = Vec::new();
    let outcome = explore(&Limits::default(), || {
        let [a] = variables(8);
        assume(a.less(3));
        seen.push((choose("side", 2), a.settle(8)));
        None::<()>
    });
    seen.sort_unstable();
    assert_eq!((outcome, seen), (Ok(None), vec![(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]));
}

#[test]
fn limits_give_no_answer_rather_than_a_wrong_one() {
    let hard = || {
        let [a, b] = variables(32);
        let (quotient, remainder) = a.divide(b, 32, false);
        (quotient * b + remainder).low(32).equals(a)
    };
    assert_eq!(
        check(&Limits { conflicts: 200, ..Limits::default() }, hard),
        "the solver's budget ran out"
    );
    let cancelled = Limits { is_cancelled: std::sync::Arc::new(|| true), ..Limits::default() };
    assert_eq!(check(&cancelled, hard), "it was cancelled");
    let endless = || Term::of(variables::<1>(32)[0].settle(32) < 1 << 32);
    assert_eq!(check(&Limits::default(), endless), "there are too many cases");
}

/// A formula of the kind that split and narrowed arithmetic makes.
fn formula<W: Word>(random: &mut Rng, inputs: &[W], size: usize) -> W {
    let mut values = inputs.to_vec();
    for _ in 0..size {
        let [a, b, c] =
            [(); 3].map(|()| values[values.len() - 1 - random.usize(..values.len().min(5))]);
        let (bits, is_signed) = (random.choice([1, 3, 4, 8, 8, 16, 128]).unwrap(), random.bool());
        let value = match random.u8(..18) {
            0..=3 => a + b,
            4 | 5 => a - b + random.i128(-9..9),
            6 => a.number(8, is_signed) * b.low(4),
            7 => a * random.i128(-20..20),
            8 | 9 => (a >> random.u32(..10)) + b,
            10 => W::join([a, b], 4),
            11 => a.less(b).select(c, !a),
            12 => a << b.low(4) ^ c >> a.low(8),
            13 => a & b | a.equals(c),
            14 => a.divide(b, 5, is_signed).0,
            15 => a.divide(b, 4, is_signed).1,
            _ => a << random.u32(..6),
        };
        values.push(value.number(bits, is_signed));
    }
    values[values.len() - 1]
}

#[test]
fn circuits_compute_what_numbers_do() {
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let inputs = [(); 3].map(|()| Known::of(random.u8(..)));
        let expected = formula(&mut random.clone(), &inputs, 12);
        let outcome = explore(&Limits::default(), || {
            let unknowns = variables::<3>(8);
            let result = formula(&mut random.clone(), &unknowns, 12);
            let given = unknowns.iter().zip(inputs).map(|(unknown, value)| unknown.equals(value.0));
            let given: Vec<_> = given.collect();
            // Straight to the circuit, as `find` would evaluate the term.
            Some([result.equals(expected.0), result.differs(expected.0)].map(|goal| {
                paths::with_session(|session| {
                    let goals: Vec<_> =
                        given.iter().chain([&goal]).map(|&term| session.truth(term)).collect();
                    matches!(
                        session.search(&goals, sat::Depth::Whole, 9999),
                        sat::Search::Impossible
                    )
                })
            }))
        });
        assert_eq!(outcome, Ok(Some([false, true])), "seed {seed}");
    }
}

#[test]
fn conversions_on_bits_agree_with_arithmetic() {
    use Round::*;
    let (formats, mut random) =
        ([Format::F16, Format::BF16, Format::F32, Format::F64], Rng::with_seed(5));
    for _ in 0..100_000 {
        let [from, to] = [(); 2].map(|()| random.choice(formats).unwrap());
        let round = random
            .choice([NEAREST, NearestTiesToAway, TowardZero, TowardPositive, TowardNegative])
            .unwrap();
        let bits = match random.bool() {
            true => random.u64(..) >> (64 - from.bits()) & !0 << random.u32(..from.bits()),
            false => from.nearest(f64::from(random.i32(..) >> random.u32(..32)) / 16.0),
        };
        let (real, context) =
            (Real::new(from, Known::of(bits)), format!("{bits:#x} {from:?} {to:?} {round:?}"));
        let same = |own: Real<Known>, expected: u64| {
            assert_eq!(own.bits, Known::of(expected), "{context}")
        };
        if from != to {
            same(real.convert(to, round), from.convert(bits, to, round));
        }
        same(real.integral(round), from.round_to_integral(bits, round));
        let power = random.i32(-3000..3000) >> random.u32(..8);
        same(real.ldexp(Known::of(power)), from.ldexp(bits, power));
        assert_eq!(real.frexp().1, Known::of(from.frexp(bits).1), "{context}");
        assert_eq!(real.class(), Known::of(from.class(bits)), "{context}");
        let whole = from.to_integer(from.round_to_integral(bits, round), 64, true);
        assert_eq!(real.whole(round).saturate(64, true).low(64).bits(), whole, "{context}");
        let integer = random.i128(..) >> random.u32(..128);
        same(Real::of_integer(to, Known(integer), 128, true, round), to.of_signed(integer, round));
        same(
            Real::of_integer(to, Known(integer), 32, false, round),
            to.of_unsigned((integer as u32).into(), round),
        );
    }
}

#[test]
fn floats_have_exact_signs_and_opaque_sums() {
    let reals = || variables(32).map(|bits| Real::new(Format::F32, bits));
    let limits = Limits::default();
    let commutes = || {
        let [a, b] = reals();
        a.extreme(b, true).add(a, NEAREST).bits.equals(a.add(b.extreme(a, true), NEAREST).bits)
    };
    assert_eq!(check(&limits, commutes), "holds");
    let doubles = || {
        let [a, _] = reals();
        a.add(a, NEAREST).bits.equals(a.mul(Real::nearest(Format::F32, 2.0), NEAREST).bits)
    };
    assert_eq!(check(&limits, doubles), "it depends on how an operation rounds");
    let round_trip = || {
        let a = Real::new(Format::F16, variables::<1>(16)[0]);
        a.convert(Format::F32, NEAREST).convert(Format::F16, NEAREST).bits.equals(a.bits)
            | a.is_nan()
    };
    assert_eq!(check(&limits, round_trip), "holds");
}
