//! Small pattern sets for tests.

use std::io;

use super::{LoadError, LoadOptions, PatternSet, load};

const MANIFEST: &str = r#"(version: 1, family: Nvptx, cpus: "cpus.ron", legality: "legality.ron",
    roots: ["common/common.td", "prelude.td", "test.td"])"#;

const CPUS: &str = r#"(version: 1, default_cpu: "old",
    features: [(name: "half"), (name: "fast", optional: true)],
    versions: [(prefix: "v", query: "getVersion", numbers: [1, 2, 3])],
    cpus: [(name: "old", values: {"getLevel": 1, "getVersion": 1}),
           (name: "mid", like: "old", values: {"getLevel": 2}),
           (name: "new", like: "old", features: "half", values: {"getLevel": 3})])"#;

const LEGALITY: &str = r#"(version: 1, rules: [(types: "i32 f32", class: "B32")])"#;

const PRELUDE: &str = r#"
def R0 : Register<"r0">;
def B1 : RegisterClass<"T", [i1], 8, (add)>;
def B16 : RegisterClass<"T", [i16], 16, (add)>;
def B32 : RegisterClass<"T", [i32, f32], 32, (add R0)>;
def B64 : RegisterClass<"T", [i64], 64, (add)>;
class I<dag outputs, dag inputs, string asm, list<dag> pattern = []> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = asm;
  let Pattern = pattern;
}
def ONE : I<(outs B32:$d), (ins B32:$a), "one $d, $a">;
def TWO : I<(outs B32:$d), (ins B32:$a, B32:$b), "two $d, $a, $b">;
def THREE : I<(outs B32:$d), (ins B32:$a, B32:$b, B32:$c), "three $d, $a, $b, $c">;
def IMM : I<(outs B32:$d), (ins B32:$a, i32imm:$b), "imm $d, $a, $b">;
"#;

pub fn bundled_file(path: &str) -> io::Result<String> {
    let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
    text.map(str::to_owned).ok_or_else(|| io::ErrorKind::NotFound.into())
}

/// The common vocabulary, a few classes and instructions, and `text`.
pub fn try_set(text: &str) -> Result<PatternSet, LoadError> {
    let provider = |path: &str| match path {
        "test.ron" => Ok(MANIFEST.to_owned()),
        "cpus.ron" => Ok(CPUS.to_owned()),
        "legality.ron" => Ok(LEGALITY.to_owned()),
        "prelude.td" => Ok(PRELUDE.to_owned()),
        "test.td" => Ok(text.to_owned()),
        _ => bundled_file(path),
    };
    load(&provider, "test.ron", &LoadOptions::default())
}

pub fn set(text: &str) -> PatternSet {
    try_set(text).unwrap_or_else(|error| panic!("{error}"))
}
