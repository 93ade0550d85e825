use super::*;
use crate::patterns::cpus::CpuTable;
use crate::patterns::platform::Platform;
use crate::patterns::ron_file::RonFile;
use crate::source::SourceMap;

const CPUS: &str = r#"(
    version: 1,
    default_cpu: "old",
    features: [
        (name: "16-bit-insts"),
        (name: "packed", implies: "16-bit-insts"),
        (name: "wave64", group: "wave", optional: true),
        (name: "wave32", group: "wave", optional: true, when: "getLevel() >= 2"),
    ],
    versions: [(prefix: "isa", query: "getIsa", numbers: [10, 20, 30])],
    cpus: [
        (name: "old", aliases: "first", features: "wave64", values: {"getLevel": 1, "getIsa": 10}),
        (name: "new", like: "old", features: "packed wave32", values: {"getLevel": 2, "getIsa": 20}),
    ],
    derived: {"getLanes": "hasWave32() ? 32 : 64"},
    ignored: "xnack",
)"#;

fn file(text: &str, sources: &mut SourceMap) -> RonFile {
    RonFile::read(&|_: &str| Ok(text.to_owned()), "a.ron", sources).unwrap()
}

fn subtarget(cpu: &str, flags: &[&str]) -> Result<Subtarget, String> {
    let cpus = CpuTable::parse(&file(CPUS, &mut SourceMap::default())).unwrap();
    Subtarget::new(&Platform { cpus, ..Platform::default() }, "amdgcn-amd-amdhsa", cpu, flags)
}

fn rules(entries: &str) -> Result<LegalityRules, String> {
    let text =
        format!("(version: 1, lists: {{\"halves\": \"f16 v2f16\"}}, rules: [\n{entries}\n])");
    let mut sources = SourceMap::default();
    let classes = [("S", RegClassId::new(0)), ("V", RegClassId::new(1))];
    LegalityRules::parse(&file(&text, &mut sources), &classes, &[subtarget("old", &[]).unwrap()])
        .map_err(|error| format!("{}: {}", sources.location(error.span.unwrap()), error.message))
}

#[test]
fn features_imply_exclude_and_number() {
    let query = |cpu, flags: &[&str], name| subtarget(cpu, flags).unwrap().query(name);
    assert_eq!(query("FIRST", &["+xnack", "+old"], "has16BitInsts"), Some(0));
    assert_eq!(query("new", &[], "has16BitInsts"), Some(1));
    assert_eq!(query("new", &["-16-bit-insts"], "hasPacked"), Some(0));
    assert_eq!(query("new", &[], "getLanes"), Some(32));
    assert_eq!(query("new", &["+wave64"], "getLanes"), Some(64));
    assert_eq!(query("new", &["-wave32"], "hasWave64"), Some(1));
    assert_eq!(query("old", &["+isa30", "+isa20"], "getIsa"), Some(30));
    assert_eq!(query("old", &[], "isAmdHsaOS"), Some(1));
}

#[test]
fn impossible_subtargets_are_explained() {
    let error = |cpu, flags: &[&str]| subtarget(cpu, flags).unwrap_err();
    assert_eq!(error("neww", &[]), "unknown CPU `neww`; did you mean `new`?");
    assert_eq!(error("new", &["+paked"]), "unknown feature `paked`; did you mean `packed`?");
    assert_eq!(error("old", &["+wave32"]), "old cannot have +wave32");
    assert_eq!(error("new", &["+isa10"]), "new needs +isa20 or later, not +isa10");
}

#[test]
fn later_rules_override_earlier_ones() {
    let rules = rules(
        r#"(types: "$halves", class: "S", divergent: "V", when: "hasPacked()"), // a comment
           (ops: "fmul", types: "v2f16", action: Custom),
           (ops: "all", types: "v2f16", action: Expand),
           (ops: "ISD::FADD", types: "$halves", action: Promote("f32"), why: "no adder"),"#,
    )
    .unwrap();
    let [old, new] = ["old", "new"].map(|cpu| rules.resolve(&subtarget(cpu, &[]).unwrap()));
    let pair = ValueType::F16.vector(2);
    assert_eq!(old.register_class(pair, true), None);
    assert_eq!(new.register_class(pair, true), Some(RegClassId::new(1)));
    assert_eq!(new.action(Opcode::FMul, pair), Action::Expand);
    assert_eq!(new.action(Opcode::CopyToReg, pair), Action::Legal);
    assert_eq!(new.action(Opcode::FAdd, pair), Action::Promote(ValueType::F32));
    assert_eq!(new.rule(Question::Operation(Opcode::FAdd, pair)).unwrap().why, "no adder");
    assert_eq!(old.differences(&new), [Question::Type(ValueType::F16), Question::Type(pair)]);
}

#[test]
fn mistakes_in_rules_are_located() {
    for (entry, message) in [
        (r#"(ops: "fadd2", types: "f16", action: Expand)"#, "unknown operation `fadd2`"),
        (r#"(types: "f16", class: "S", when: "hasTypo()")"#, "`when` cannot run: `hasTypo`"),
        (r#"(types: "f16", klass: "S")"#, "Unexpected field named `klass`"),
    ] {
        let error = rules(entry).unwrap_err();
        assert!(error.starts_with(&format!("a.ron:2: {message}")), "{error}");
    }
}
