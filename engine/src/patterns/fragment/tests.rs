use super::*;
use crate::dag::{NodeId, ValueType};

/// Node 0 is a divergent load from address space 3, whose operand 1 is the constant node 1.
struct World;

impl Host for World {
    fn query(&self, name: &str) -> Option<i64> {
        [("getSmVersion", 80), ("doF32FTZ", 0), ("SISrcMods::NEG", 1), ("SISrcMods::NEG_HI", 2)]
            .into_iter()
            .find_map(|(known, value)| (known == name).then_some(value))
    }

    fn node(&self, node: Handle, query: NodeQuery) -> Option<u128> {
        match (node.node.index(), query) {
            (0, NodeQuery::NodeUses) => Some(2),
            (0, NodeQuery::ValueUses | NodeQuery::Divergent) => Some(1),
            (0, NodeQuery::AddressSpace) => Some(3),
            (0, NodeQuery::Alignment) => Some(8),
            (0, NodeQuery::KnownZero) => Some(0xffff_0000),
            (0, NodeQuery::KnownOne | NodeQuery::Flag(_)) => Some(0),
            (1, NodeQuery::ConstantBits) => Some(0xff),
            _ => None,
        }
    }

    fn operand(&self, _: Handle, index: usize) -> Option<Handle> {
        (index == 1).then_some(Handle { node: NodeId::new(1), result: 0 })
    }

    fn value_type(&self, _: Handle) -> Option<ValueType> {
        Some(ValueType::I32)
    }
}

fn run(code: &str, node: impl Into<Value>) -> Result<Value, Opaque> {
    Fragment::parse(code, None).evaluate(&World, &Subject::of(node))
}

fn int(bits: i64) -> Constant {
    Constant::new(bits as u128, ValueType::I32, false)
}

#[track_caller]
fn assert_all_hold(node: impl Into<Value> + Copy, conditions: &[&str]) {
    for code in conditions {
        assert_eq!(run(code, node).and_then(Value::truth), Ok(true), "{code}");
    }
}

#[test]
fn integers_follow_cpp() {
    assert_all_hold(
        int(-2),
        &[
            "1 + 2 * 3 == 7 && (1 | 2 & 0) == 1 && 1 << 2 + 1 == 8",
            "-1 > 0u && -1L < 0u && 0xffffffff + 1 == 0 && 4294967295 + 1 != 0",
            "(uint8_t)0x1ff == 255 && static_cast<int16_t>(0x8000) < 0 && unsigned(-1) >> 31 == 1",
            "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && ~0u == UINT32_MAX",
            "(true ? -1 : 0u) > 0 && 010 == 8 && 0b11 == 3",
            "Imm == -2 && N->getZExtValue() == 0xfffffffe && N->getSExtValue() == -2",
            "isInt<2>(Imm) && !isInt<1>(Imm) && !isUInt<32>(Imm) && isUInt<32>(Lo_32(Imm))",
            "isShiftedMask_32(Imm) && !isMask_32(Imm) && Log2_32(9) == 3 && Hi_32(Imm) == ~0u",
            "llvm::popcount<uint32_t>(Imm) == 31 && llvm::popcount(Imm) == 63",
            "N->getAPIntValue().isSignedIntN(2) && N->getAPIntValue().lshr(28) == 15",
            "(void)N; uint8_t a = 250, b = 0; a += 10; if (a == 4) b = 1; else b = 2; return b == 1;",
            "int n = 0; switch (Imm) { case 1: n = 9; case -2: n += 1; default: n += 2; break; \
             case 3: n = 9; } return n == 3;",
        ],
    );
}

#[test]
fn nodes_and_the_subtarget_are_asked_through_the_host() {
    assert_all_hold(
        Handle { node: NodeId::new(0), result: 0 },
        &[
            "Subtarget->getSmVersion() >= 80 && !doF32FTZ()",
            "return N->isDivergent() && !N->hasOneUse() && Op.hasOneUse();",
            "auto *M = cast<MemSDNode>(N); return M->getAddressSpace() == 3 && M->getAlign() >= Align(4);",
            "if (auto *C = dyn_cast<ConstantSDNode>(N->getOperand(1))) return C->getZExtValue() == 255; return false;",
            "!isa<ConstantSDNode>(N) && N->getValueType(0) == MVT::i32 && !N->getFlags().hasNoNaNs()",
            "CurDAG->computeKnownBits(SDValue(N, 0)).countMinLeadingZeros() == 16",
        ],
    );
}

#[test]
fn floats_are_compared_in_their_own_type() {
    let half_one = Constant::new(0x3c00, ValueType::F16, false);
    assert_all_hold(
        half_one,
        &[
            "Imm.isExactlyValue(1.0) && !N->isExactlyValue(-1.0) && !Imm.isZero()",
            "N->getValueAPF().bitcastToAPInt().getZExtValue() == 0x3c00",
        ],
    );
}

#[test]
fn transforms_make_constants() {
    let code = "unsigned Mods = 0; // none yet
                if (N->getZExtValue()) Mods |= SISrcMods::NEG | SISrcMods::NEG_HI;
                SDLoc DL(N);
                return CurDAG->getTargetConstant(Mods, DL, MVT::i8);";
    assert_eq!(run(code, int(1)), Ok(Constant::new(3, ValueType::I8, true).into()));
}

#[test]
fn the_unknown_is_opaque() {
    let deep = format!("{}1{}", "(".repeat(500), ")".repeat(500));
    let long = format!("1{}", "+1".repeat(5000));
    for (code, reason) in [
        ("return isInlineImmediate(N);", "`isInlineImmediate` is not a known call"),
        ("while (1) {}", "it uses `while`"),
        ("for (int i = 0; true; ++i) {}", "it loops more than 256 times"),
        ("1 / (Imm - 1)", "divides by 0"),
        ("1 << 32", "shifts a 32-bit integer by 32"),
        ("int a; return a;", "before it is set"),
        ("return 1 +", "cannot read it at `1`"),
        (&deep, "nests deeper"),
        (&long, "nests deeper"),
    ] {
        let Err(Opaque(found)) = run(code, int(1)) else { panic!("{code} ran") };
        assert!(found.contains(reason), "{code}: {found}");
    }
}

#[test]
fn equality_ignores_layout_and_comments() {
    let parse = |code| Fragment::parse(code, None);
    assert_eq!(parse("for(a;;) /* why */ b->c( );"), parse("for (a; ;)\n  b->c(); // because"));
    assert_ne!(parse("f(\"a b\")"), parse("f(\"a  b\")"));
}

#[test]
fn random_tokens_never_panic() {
    let words: Vec<_> = "( ) { } ; , ? : + - * / << >> == = |= < > -> . [ ] 0 1 64 0xffffffffffffffff 1.5 \
        N Imm a int auto return if else switch case isInt popcount APInt getAPIntValue trunc shl \" é"
        .split_whitespace()
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let ran = (0..20_000).filter(|_| {
        let code: Vec<_> =
            (0..random.usize(1..9)).map(|_| words[random.usize(..words.len())]).collect();
        run(&code.join(" "), int(-1)).is_ok()
    });
    assert!(ran.count() > 100);
}
