use serde_json::Value;

use crate::support::{ADD, PatternCopy, assert_has, run};

fn prove(arguments: &[&str]) -> (i32, Value) {
    let run = run(&[&["prove", "--format=json"], arguments].concat(), "");
    (run.status, serde_json::from_str(&run.stdout).expect(&run.stderr))
}

/// The bundled NVPTX set with more patterns at its end.
fn with_patterns(text: &str) -> PatternCopy {
    let copy = PatternCopy::new();
    copy.edit("nvptx/NVPTX.td", |old| format!("{old}{text}\n"));
    copy
}

#[test]
fn the_patterns_for_nvptx_and_r600_are_proved() {
    assert_proved(&["nvptx", "r600"]);
}

#[test]
#[ignore = "takes minutes without optimisation"]
fn the_patterns_for_gcn_are_proved() {
    assert_proved(&["gcn"]);
}

fn assert_proved(sets: &[&str]) {
    for &set in sets {
        let (status, report) = prove(&[set]);
        let results = report["results"].as_array().unwrap();
        let refuted: Vec<_> = results.iter().filter(|it| it["answer"] == "refuted").collect();
        assert!(status == 0 && refuted.is_empty(), "{refuted:#?}");
        for (scopes, percent) in [(&["integer"][..], 97), (&["integer", "float"], 75)] {
            let all: Vec<_> = results
                .iter()
                .filter(|it| scopes.iter().any(|scope| it["scope"] == *scope))
                .collect();
            let proved = all.iter().filter(|it| it["answer"] == "proved").count();
            assert!(
                100 * proved >= percent * all.len(),
                "{set}: {proved} of {} {scopes:?}",
                all.len()
            );
        }
    }
}

#[test]
fn a_pattern_that_is_wrong_for_one_input_is_refuted() {
    let copy = with_patterns(
        "def : Pat<(i1 (setcc (mul i32:$x, (i32 3)), (i32 1), SETEQ)), (MOV_i1_i 0)>;",
    );
    let proof = run(&["prove", &copy.path("nvptx.ron"), "--only=NVPTX.td"], "");
    assert_eq!(proof.status, 1);
    assert_has(
        &proof.stdout,
        &["refuted", "$x = 0xaaaaaaab", "the source gives 1 but the result gives 0"],
    );
}

#[test]
fn every_constant_that_a_predicate_accepts_is_covered() {
    for (condition, answer) in [
        ("Imm > 0 && isMask_32(Imm)", "proved"),
        ("(Imm > 0 && isMask_32(Imm)) || Imm == 0x12345", "refuted"),
    ] {
        let copy = with_patterns(&format!(
            "def LowBits : ImmLeaf<i32, [{{ return {condition}; }}]>;
             def Length : SDNodeXForm<imm, [{{ return CurDAG->getTargetConstant(popcount(N->getZExtValue()), SDLoc(N), MVT::i32); }}]>;
             def : Pat<(and i32:$x, LowBits:$n), (BFE_U32 $x, (i32 0), (Length $n))>;"
        ));
        assert_eq!(
            prove(&[&copy.path("nvptx.ron"), "--only=NVPTX.td"]).1["results"][0]["answer"],
            answer
        );
    }
}

#[test]
fn a_function_is_proved_or_refuted() {
    assert_has(&run(&["verify", "-", "--cpu=gfx900", "--prove"], ADD).output(), &["1 proved"]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("add.s");
    let code =
        "v_cmp_ne_u32 vcc, 0x12345678, v0\nv_cndmask_b32 v0, 0, v0, vcc\nv_add_u32 v0, v0, v1";
    std::fs::write(&path, format!("add:\n{code}\ns_setpc_b64 s[30:31]\n")).unwrap();
    let arguments = ["verify", "-", "--cpu=gfx900", "--asm", path.to_str().unwrap(), "--prove"];
    assert_eq!(run(&arguments[..5], ADD).status, 0);
    let proof = run(&arguments, ADD);
    assert_eq!(proof.status, 1);
    assert_has(&proof.stdout, &["0x12345678"]);
}

#[test]
#[ignore = "needs z3"]
fn z3_agrees_with_the_built_in_solver() {
    let copy = PatternCopy::new();
    // Some patterns are made wrong, so that both answers are compared.
    copy.edit("r600", |text| {
        text.replace("\"MIN_INT\"", "\"MIN_UINT\"").replace("\"ASHR\"", "\"LSHR\"")
    });
    let set = copy.path("r600.ron");
    let [own, other] = [prove(&[&set]).1, prove(&[&set, "--solver=z3", "--solver-only"]).1];
    let pairs = own["results"].as_array().unwrap().iter().zip(other["results"].as_array().unwrap());
    let decided: Vec<_> = pairs
        .filter(|(own, other)| own["answer"] != "undecided" && other["answer"] != "undecided")
        .collect();
    assert!(decided.len() > 200 && other["refuted"] == 2, "{} were decided", decided.len());
    for (own, other) in decided {
        assert_eq!(own["answer"], other["answer"], "{own:#}");
    }
}

#[test]
fn diff_says_that_a_changed_pattern_is_wrong() {
    let copy = with_patterns("def : Pat<(sub i32:$a, (sub i32:$b, i32:$a)), (SUB32rr $a, $b)>;");
    let diff = run(&["diff", "nvptx", &copy.path("nvptx.ron")], "");
    assert_eq!(diff.status, 1);
    assert_has(&diff.stdout, &["is wrong: on ", "$a = "]);
}

#[test]
fn a_frozen_product_is_not_widened() {
    let ir = "define i64 @f(i32 %a, i32 %b) {
                %product = mul nsw i32 %a, %b
                %frozen = freeze i32 %product
                %wide = sext i32 %frozen to i64
                ret i64 %wide
              }
              define i1 @g(i1 %c, i32 %a) {
                %next = add nsw i32 %a, 1
                %small = icmp slt i32 %next, 7
                %both = select i1 %c, i1 %small, i1 false
                ret i1 %both
              }";
    assert!(!run(&["compile", "-", "--cpu=sm_80"], ir).output().contains("mul.wide"));
    let steps = run(&["verify", "-", "--cpu=sm_80", "--prove-steps"], ir).stdout;
    assert!(steps.contains(" 0 refuted") && !steps.contains("select-flags"), "{steps}");
}
