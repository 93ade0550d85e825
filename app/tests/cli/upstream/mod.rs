//! `diff` and `review` on a small tree in the shape of LLVM's.

mod compiling;
mod tree;

use std::fs;
use std::process::Command;

use crate::support::{Run, assert_has, finish, program, run};

use tree::{Edits, TARGET, write_tree};

const NFC: i32 = 0;
const DIFFERS: i32 = 1;
const UNDECIDED: i32 = 3;

/// Both revisions have the edits in `shared`.
fn diff(shared: Edits, edits: Edits) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let roots =
        [("old", shared.to_vec()), ("new", [shared, edits].concat())].map(|(name, edits)| {
            write_tree(&folder.path().join(name), &edits);
            format!("{}/{name}/{TARGET}/NVPTX.td", folder.path().display())
        });
    run(&["diff", &roots[0], &roots[1]], "")
}

#[track_caller]
fn expect(run: Run, status: i32, says: &[&str]) -> String {
    assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
    assert_has(&run.stdout, says);
    run.stdout
}

#[track_caller]
fn check(edits: Edits, status: i32, says: &[&str]) -> String {
    expect(diff(&[], edits), status, says)
}

#[test]
fn a_field_outside_the_model_is_named() {
    let raises = "let mayRaiseFPException = true in def SUB :";
    check(&[("def SUB :", raises)], DIFFERS, &["`mayRaiseFPException`: `0` becomes `1`"]);
    check(&[("def SUB :", "let Novelty = 7 in def SUB :")], UNDECIDED, &["`Novelty`"]);
    check(&[("<(add R1)>", "<(add R0)>")], UNDECIDED, &["`Saved` changed", "SaveList"]);
    check(&[("Twin = \"SUB\"", "Twin = \"ADD\"")], DIFFERS, &["getSwapped", "`SUBREV`"]);
    check(&[("[IntrNoMem, ", "[IntrNoMem, IntrConvergent, ")], DIFFERS, &["IntrConvergent"]);
    check(&[("Scratch = 1", "Scratch = 2")], NFC, &["only respelled"]);
}

#[test]
fn a_name_on_both_sides_pairs_with_itself() {
    let swap =
        [("fence.sc", "fence.x"), ("fence.acq_rel", "fence.sc"), ("fence.x", "fence.acq_rel")];
    check(&swap, DIFFERS, &["`FENCE_STRONG` changed", "`FENCE_WEAK` changed"]);
}

#[test]
fn queries_are_read_from_the_checkout() {
    let inlined = "Subtarget->getGeneration() > NVPTXSubtarget::FIRST";
    check(&[("Subtarget->isModern()", inlined)], NFC, &["the same subtargets"]);
    check(&[("isModern()", "isOneOf({2, 1})"), ("bool isOneOf({2, 1})", "bool old()")], NFC, &[]);
    check(&[(">= SECOND", ">= THIRD")], DIFFERS, &["NVPTXSubtarget.h:20", "lost on mid"]);
    let by_feature = ("Subtarget->isModern()", "Subtarget->HasHalf");
    check(&[by_feature], UNDECIDED, &["only if `-mattr` overrides the CPU", "first with +half"]);
    check(&[("{1, 2}", "{1}")], DIFFERS, &["lost on last, final"]);
    check(&[("\"true\", [FeatureHalf]>", "\"true\">")], DIFFERS, &["lost on last, final"]);
    check(&[("FIRST, SECOND, THIRD", "FIRST, SECOND, THIRD, FOURTH")], NFC, &["C++"]);
    check(&[("FIRST, SECOND, THIRD", "FIRST, THIRD, SECOND")], DIFFERS, &["lost on last"]);
}

#[test]
fn a_selector_on_an_immediate_is_run() {
    let transform = |bits: &str| {
        format!(
            "SDNodeXForm<timm, [{{\n  // Both halves.\n  unsigned Bits = Mods::KEEP;\n  \
             if (N->getZExtValue())\n    Bits |= {bits};\n  \
             return CurDAG->getTargetConstant(Bits, SDLoc(N), MVT::i32);\n}}]>"
        )
    };
    let moved = |bits: &str, status, says: &[&str]| {
        let edits = [
            ("ComplexPattern<untyped, 1, \"SelectNegation\">", &*transform(bits)),
            ("(Negation i32:$m), i32:$a), (DOT $m,", "timm:$m, i32:$a), (DOT (Negation $m),"),
        ];
        check(&edits, status, says)
    };
    moved("Mods::NEG_HI | Mods::NEG", NFC, &["agree on every i1"]);
    let says = ["NVPTX.td:70:", "`NEG | NEG_HI | KEEP` becomes `NEG | KEEP`"];
    moved("Mods::NEG", DIFFERS, &says);
    check(&[("NEG_HI << 2", "NEG_HI << 3")], DIFFERS, &["SelectNegation"]);
    check(&[("Operands() < 2", "Operands() < 3")], UNDECIDED, &["C++ function `isNear`"]);
}

#[test]
fn a_consistent_rename_is_one_row() {
    let renames = [
        (&[("Word", "Cell"), ("CellByMode", "WordByMode")][..], "register class `Cell` renamed"),
        (&[("Modifiers", "Signs")], "operand class `Signs` renamed"),
        (&[("isModern", "isRecent")], "C++ function `isRecent` renamed"),
        (&[("POP", "COUNT")], "instruction `COUNT` renamed"),
    ];
    for (edits, row) in renames {
        let report = check(edits, NFC, &[row]);
        assert_eq!(report.lines().filter(|it| it.starts_with("lib/")).count(), 1, "{report}");
    }
    let one_use = ("[{ return N->hasOneUse(); }]>;", "[{}]> { let HasOneUse = true; }");
    check(&[one_use], NFC, &["only respelled"]);
}

#[test]
fn small_changes_are_labelled() {
    check(&[("\"sub $d", "\"sub \\t$d")], DIFFERS, &["only white space"]);
    check(&[("def SPARE : I<(ins), \"spare\">;", "")], NFC, &["removed (nothing uses it)"]);
    check(&[("def forgotten", "// def forgotten")], NFC, &["removed (nothing uses it)"]);
    let made_in_code = [("Out = In;", "Out = make(NVPTX::SPARE);")];
    let removal = [("def SPARE : I<(ins), \"spare\">;", "")];
    expect(diff(&made_in_code, &removal), DIFFERS, &["still names it"]);
    let report = check(&[("reverse $d, $a", "reverse $a, $d")], DIFFERS, &["`reverse` changed"]);
    assert!(!report.contains("anonymous_"), "{report}");
}

#[test]
fn what_cannot_be_read_costs_only_what_depends_on_it() {
    let strange = "def Unheard; def ODD : I<(ins Unheard:$a), \"odd\">;
        def : Pat<(forgotten i32:$a), (ODD $a)>; def Toy";
    let shared = [("def Toy", strange)];
    expect(diff(&shared, &[("POP", "COUNT")]), NFC, &["could not be interpreted"]);
    expect(diff(&shared, &[("\"odd\"", "\"even\"")]), UNDECIDED, &["AsmString"]);
    expect(diff(&shared, &[("(bswap node", "(ctlz node")]), UNDECIDED, &["`forgotten` changed"]);
}

#[test]
fn a_class_may_depend_on_the_mode() {
    check(&[("[DefaultMode], [Word]", "[DefaultMode], [Other]")], DIFFERS, &["`POP` changed"]);
}

#[test]
fn what_only_global_isel_sees_is_undecided() {
    check(&[("(xor i32:$a, -1)", "(xor i32:$a, -2)")], UNDECIDED, &["NVPTXGISel.td:2"]);
    let leaf = [("(sub i32:$a,", "(sub Other:$a,")];
    check(&leaf, NFC, &[]);
    expect(diff(&[("def Toy", "def Bank : RegisterBank; def Toy")], &leaf), UNDECIDED, &["bank"]);
}

#[test]
#[ignore = "needs git"]
fn review_finds_the_target_and_says_what_it_left_out() {
    let folder = tempfile::Builder::new().prefix("chéck out").tempdir().unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.current_dir(&folder).args(["-c", "user.name=t", "-c", "user.email=t@example.org"]);
        finish(git.args(arguments.split(' ')), "").output()
    };
    let review = |arguments: &[&str]| {
        finish(program().current_dir(folder.path().join(TARGET)).arg("review").args(arguments), "")
    };
    write_tree(folder.path(), &[]);
    ["init -b main", "add .", "commit -m base", "checkout -b change"]
        .into_iter()
        .for_each(|it| _ = git(it));
    expect(review(&[]), NFC, &["nothing that"]);

    let twice = "def : Pat<(add i32:$a, i32:$b), (SUB $a, $b)>; def Toy";
    write_tree(folder.path(), &[("\"pop ", "\"popc "), ("def Toy", twice)]);
    fs::create_dir(folder.path().join(TARGET).join("MCTargetDesc")).unwrap();
    fs::write(folder.path().join(TARGET).join("MCTargetDesc/Printer.cpp"), "int x;").unwrap();
    let says = ["affects NVPTX", "popc", "can never win", "MCTargetDesc/Printer.cpp"];
    expect(review(&[]), DIFFERS, &says);

    ["add .", "commit -m change", "checkout main"].into_iter().for_each(|it| _ = git(it));
    write_tree(folder.path(), &[("\"add ", "\"plus ")]);
    git("commit -am later");
    let report = expect(review(&["main...change", "--format", "markdown"]), DIFFERS, &says);
    assert!(!report.contains("plus"), "{report}");
    expect(review(&["main..change"]), DIFFERS, &["plus"]);
    review(&["nowhere"]).assert_fails(2, &["`nowhere` is not a revision"]);
}

#[test]
fn a_renumbered_enumerator_and_a_moved_alias_are_one_row_each() {
    let modes = [("class NVPTXSubtarget", "enum Mode { UP, DOWN };\nclass NVPTXSubtarget")];
    expect(diff(&modes, &[("UP, DOWN", "DOWN, UP")]), UNDECIDED, &["UP` changed", "0 becomes 1"]);
    let report = expect(
        diff(&[], &[("\"final\", \"last\"", "\"final\", \"first\"")]),
        UNDECIDED,
        &["final"],
    );
    assert!(!report.contains("pattern `"), "{report}");
}
