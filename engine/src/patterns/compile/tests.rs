use crate::dag::Opcode;
use crate::patterns::testing::{set, try_set};
use crate::patterns::{AsmPiece, Divergence, InstructionFlags, Name, PatternSet};

/// Each pattern as `complexity: source -> result`.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let listing = set(text).listing();
    let lines: Vec<_> =
        listing.iter().map(|it| format!("{}: {}", it.complexity, it.readable)).collect();
    assert_eq!(lines, expected);
}

#[track_caller]
fn check_error(text: &str, expected: &str) {
    let error = try_set(text).expect_err("the set loads").to_string();
    assert!(error.contains(expected) && error.contains("test.td:"), "{error}");
}

#[test]
fn a_constant_stays_on_the_right_of_a_commutative_node() {
    check(
        r#"def ADDri : I<(outs B32:$d), (ins B32:$a, i32imm:$b), "", [(set i32:$d, (add B32:$a, imm:$b))]>;
           def : Pat<(fadd (fneg f32:$a), $b), (TWO $b, $a)>;"#,
        &[
            "6: (add:i32 i32:$a, imm:i32:$b) -> (ADDri $a, imm:$b)",
            "6: (fadd:f32 (fneg:f32 f32:$a), f32:$b) -> (TWO $b, $a)",
            "6: (fadd:f32 f32:$b, (fneg:f32 f32:$a)) -> (TWO $b, $a)",
        ],
    );
}

#[test]
fn three_terms_are_regrouped() {
    let set = set("def : Pat<(and (and i32:$a, i32:$b), (ctpop i32:$c)), (THREE $a, $b, $c)>;");
    assert_eq!(set.patterns.len(), 6);
    assert!(set.patterns.iter().skip(1).all(|pattern| pattern.variant_of.is_some()));
}

#[test]
fn alternatives_multiply_and_transforms_reach_the_result() {
    check(
        "def neg : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32); }]>;
         def small : ImmLeaf<i32, [{ return isUInt<4>(Imm); }], neg>;
         def shift : PatFrags<(ops node:$a, node:$b), [(srl node:$a, node:$b), (sra node:$a, node:$b)]>;
         def : Pat<(shift i32:$a, small:$b), (IMM $a, small:$b)>;",
        &[
            "7: (srl:i32 i32:$a, imm<small>:i32:$b) -> (IMM $a, (neg imm:$b))",
            "7: (sra:i32 i32:$a, imm<small>:i32:$b) -> (IMM $a, (neg imm:$b))",
        ],
    );
}

#[test]
fn addresses_and_defaults_fill_machine_operands() {
    let text = r#"
        def Address : Operand<i32> { let MIOperandInfo = (ops B32, i32imm); }
        def Cached : OperandWithDefaultOps<i1, (ops (i1 1))>;
        def ADDR : ComplexPattern<i32, 2, "selectAddress">;
        def LD : I<(outs B32:$d), (ins Cached:$c, Address:$p), "ld${c:flag} {{$d}}, [$p] $$">;
        def : Pat<(f32 (load ADDR:$p)), (LD ADDR:$p)>;"#;
    check(text, &["13: (ld<load>:f32 ADDR:i32:$p) -> (LD 1, $p.0, $p.1)"]);
    let set = set(text);
    let load = &set[set.instruction("LD").unwrap()];
    assert!(load.has(InstructionFlags::MAY_LOAD) && !load.has(InstructionFlags::MAY_STORE));
    let text = |text: &str| AsmPiece::Text(text.to_owned());
    let operand = |index| AsmPiece::Operand { index, modifier: None };
    let flag = AsmPiece::Operand { index: 1, modifier: Some(Name::new("flag")) };
    let syntax = [text("ld"), flag, text(" {"), operand(0), text("}, ["), operand(2), text("] $")];
    assert_eq!(load.syntax, syntax);
}

#[test]
fn a_node_may_have_two_results() {
    check(
        r#"def ADDC : I<(outs B32:$d, B1:$c), (ins B32:$a, B32:$b), "",
                        [(set i32:$d, i1:$c, (uaddo i32:$a, i32:$b))]>;"#,
        &["3: (uaddo:i32:i1 i32:$a, i32:$b) -> (ADDC $a, $b)"],
    );
}

#[test]
fn intrinsics_are_found_by_prefix_and_count_their_id() {
    let text = "def int_t_rcp : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
        def int_t_rcp_id : Intrinsic<[llvm_i32_ty], [], [IntrNoMem, Range<RetIndex, 0, 32>]>;
        def : SourceOfDivergence<int_t_rcp_id>;
        def : Pat<(int_t_rcp f32:$a), (ONE $a)>;";
    check(text, &["8: (int_t_rcp:f32 f32:$a) -> (ONE $a)"]);
    let set = set(text);
    assert_eq!(set.intrinsic("llvm.t.rcp.f32").unwrap().name, "llvm.t.rcp");
    let id = set.intrinsic("llvm.t.rcp.id").unwrap();
    assert_eq!((id.range, id.divergence), (Some((0, 32)), Divergence::Source));
}

#[test]
fn candidates_go_by_complexity_then_cost_then_source_order() {
    let set = set("def costly : Pat<(sub i32:$a, i32:$b), (ONE (TWO $a, $b))>;
        def first : Pat<(sub i32:$a, i32:$b), (TWO $a, $b)>;
        def second : Pat<(sub i32:$a, i32:$b), (TWO $b, $a)>;
        def larger : Pat<(sub 0, i32:$b), (ONE $b)>;");
    let set = PatternSet::from_bytes(&set.to_bytes()).unwrap();
    let names = set.candidates(Opcode::Sub).iter().map(|&id| set[id].name.unwrap().as_str());
    assert_eq!(names.collect::<Vec<_>>(), ["larger", "first", "second", "costly"]);
}

#[test]
fn hardware_modes_give_one_pattern_each() {
    let set = set(r#"
        class HwMode<list<Predicate> tests> { list<Predicate> Predicates = tests; }
        class ByMode<list<HwMode> modes, list<ValueType> types> : ValueType<0> {
          list<HwMode> Modes = modes;
          list<ValueType> Objects = types;
        }
        def DefaultMode : HwMode<[]>;
        def Wide : HwMode<[Predicate<"is64Bit()">]>;
        def word : ByMode<[DefaultMode, Wide], [i32, i64]>;
        def W : RegisterClass<"T", [word], 32, (add)>;
        def NEG : I<(outs W:$d), (ins W:$a), "", [(set W:$d, (abs W:$a))]>;
        def : Pat<(fneg f32:$a), (ONE $a)>;"#);
    let lines: Vec<_> =
        set.listing().into_iter().map(|it| (it.readable, it.predicates.concat())).collect();
    let expected = [
        ("(abs:i32 i32:$a) -> (NEG $a)", "DefaultMode"),
        ("(abs:i64 i64:$a) -> (NEG $a)", "Wide"),
        ("(fneg:f32 f32:$a) -> (ONE $a)", ""),
    ];
    assert_eq!(lines, expected.map(|(text, mode)| (text.to_owned(), mode.to_owned())));
}

#[test]
fn mistakes_are_located_and_explained() {
    check_error(
        "def : Pat<(fadd i32:$a, $b), (TWO $a, $b)>;",
        "`i32` makes `$a` i32, but `fadd` needs a floating-point type",
    );
    check_error("def : Pat<(shl i32:$a, imm), (ONE $a)>;", "cannot infer the type of `imm`");
    check_error("def : Pat<(sub i32:$a, $b), (TWO $a, $c)>;", "the source has no `$c`");
    check_error("def : Pat<(sub i32:$a, $b), (TWO $a)>;", "`TWO` lacks its `$b`");
    check_error("def : Pat<(not i32:$a, $b), (ONE $a)>;", "`not` takes 1 operands");
    check_error(r#"def X : I<(outs), (ins), "x $y">;"#, "`$y` is not an operand");
    check_error(
        r#"let Roles = ["copy"] in foreach n = [1, 2] in def X#n : I<(outs), (ins), "">;"#,
        "two instructions have the role `copy`",
    );
}

#[test]
fn runaway_patterns_are_refused() {
    check_error(
        "def g0 : PatFrag<(ops node:$x), (sub node:$x, node:$x)>;
         foreach n = 1...30 in def g#n : PatFrag<(ops node:$x),
           (!cast<PatFrag>(\"g\"#!sub(n, 1)) (!cast<PatFrag>(\"g\"#!sub(n, 1)) node:$x))>;
         def : Pat<(g30 i32:$a), (ONE $a)>;",
        "grows past",
    );
}
