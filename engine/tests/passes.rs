//! The IR-level passes and the DAG builder, judged by running the IR beside what it compiles to.

use std::io;
use std::sync::Arc;

use isel_engine::patterns::{self, LoadOptions};
use isel_engine::report::{Document, Job, TargetFlags};
use isel_engine::sim::{Checker, Machine, Verdict, VerifyOptions};
use isel_engine::source::{Cancel, SourceMap};

const CASES: &str = include_str!("ir/passes.ll");

fn compile_to_ptx(text: &str) -> (String, Machine) {
    let bundled = |path: &str| {
        let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
        text.map(str::to_owned).ok_or(io::Error::from(io::ErrorKind::NotFound))
    };
    let set = patterns::load(&bundled, "nvptx.ron", &LoadOptions::default()).unwrap();
    let document = Document::parse("passes.ll", text);
    let job = Job::with_set(document, &TargetFlags::for_cpu("sm_80"), Arc::new(set)).unwrap();
    let compilation = job.compile_output(&Cancel::default());
    assert_eq!(compilation.diagnostics(), []);
    (compilation.assembly().to_owned(), Machine::new(job.triple(), job.cpu(), ""))
}

#[test]
fn passes_do_their_work_and_keep_the_meaning() {
    let (ptx, machine) = compile_to_ptx(CASES);
    let mut sources = SourceMap::default();
    let (ir, assembly) = (sources.add("passes.ll", CASES), sources.add("passes.ptx", &ptx));
    let checker = Checker::new(&sources, ir, assembly, &machine).unwrap();
    let mut options = VerifyOptions::default();
    options.launches = 2;
    for case in CASES.split("\n\n") {
        let Some((comments, definition)) = case.split_once("define ") else { continue };
        let name = definition.split(['@', '(']).nth(1).unwrap();
        let start = ptx.rfind(&format!(" {name}(")).unwrap();
        let body = ptx[start..].split("\n}").next().unwrap();
        for (verb, text) in comments.lines().filter_map(|line| line.split_once(": ")) {
            assert_eq!(body.contains(text), verb == "; has", "{verb}: {text}\n{body}");
        }
        match checker.verify(name, &options) {
            Verdict::Passed { tested, .. } => assert!(tested > 0, "{name}"),
            other => panic!("{name}: {other:?}\n{body}"),
        }
    }
}
