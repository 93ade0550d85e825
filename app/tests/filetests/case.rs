//! Finds the test files and compiles each once, for all the tests.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{env, fs, io};

use isel_engine::patterns::{self, Family, LoadOptions, PatternSet};
use isel_engine::report::{Compilation, Document, Job};
use isel_engine::sim::{Checker, Verdict, VerifyOptions};
use isel_engine::source::{Cancel, SourceMap};
use rayon::prelude::*;

pub struct TestFile {
    /// Within the folder of test files.
    pub name: String,
    pub document: Document,
    /// One for each RUN line.
    pub runs: Vec<Run>,
}

pub struct Run {
    /// The file and the flags, for messages.
    pub place: String,
    /// As the RUN line has them.
    pub flags: String,
    pub compilation: Compilation,
}

pub static FILES: LazyLock<Vec<TestFile>> = LazyLock::new(|| {
    let (mut pending, mut texts) = (vec![folder()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            let name = path.strip_prefix(folder()).unwrap().to_str().unwrap().replace('\\', "/");
            texts.push((name, fs::read_to_string(&path).unwrap()));
        }
    }
    let files = compile_all(texts);
    assert!(!files.is_empty(), "no file test was found");
    files
});

pub static SAMPLES: LazyLock<Vec<TestFile>> = LazyLock::new(|| {
    let named = |it: isel_samples::Sample| {
        (format!("samples/{}/{}.ll", it.family, it.name), it.text.to_owned())
    };
    compile_all(isel_samples::all().map(named).collect())
});

static SETS: LazyLock<[Arc<PatternSet>; 3]> =
    LazyLock::new(|| Family::ALL.map(|family| load_set(family, "", "")));

/// A bundled set, with more legality rules and more records after its own.
fn load_set(family: Family, legality: &str, records: &str) -> Arc<PatternSet> {
    let read = |path: &str| {
        if path == "test.ron" {
            return Ok(format!(
                r#"(version: 2, base: "{}.ron", roots: ["test.td"])"#,
                family.name()
            ));
        }
        if path == "test.td" {
            return Ok(records.to_owned());
        }
        let text = isel_assets::PATTERNS.get_file(path).and_then(|file| file.contents_utf8());
        let mut text = text.ok_or(io::Error::from(io::ErrorKind::NotFound))?.to_owned();
        if path.ends_with("legality.ron") {
            text.insert_str(text.rfind(']').unwrap(), legality);
        }
        Ok(text)
    };
    let set = patterns::load(&read, "test.ron", &LoadOptions::default());
    set.unwrap_or_else(|error| panic!("{error}")).into()
}

pub fn bundled_set(family: Family) -> Arc<PatternSet> {
    SETS.iter().find(|set| set.family() == family).unwrap().clone()
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")
}

/// `FILES=gcn/` keeps the files with that in their name, and turns off the checks of totals.
pub fn filter() -> Option<String> {
    env::var("FILES").ok()
}

fn compile_all(mut texts: Vec<(String, String)>) -> Vec<TestFile> {
    texts.retain(|(name, _)| filter().is_none_or(|part| name.contains(&part)));
    texts.sort();
    // Loading uses the thread pool too, so it must not start inside one of the pool's tasks.
    LazyLock::force(&SETS);
    texts.into_par_iter().map(|(name, text)| compile(name, &text)).collect()
}

pub fn compile(name: String, text: &str) -> TestFile {
    let document = Document::parse(&name, text);
    let stated = |start: &str, end: &str| -> String {
        text.lines().filter_map(|line| Some(line.strip_prefix(start)?.to_owned() + end)).collect()
    };
    let (legality, records) = (stated("; LEGALITY: ", ",\n"), stated("; RECORDS: ", "\n"));
    let set = |family| match legality.is_empty() && records.is_empty() {
        true => Ok(bundled_set(family)),
        false => Ok(load_set(family, &legality, &records)),
    };
    let run = |flags| {
        let job = Job::new(document.clone(), &flags, &set);
        let job = job.unwrap_or_else(|error| panic!("{name}: {error}"));
        let compilation = job.compile(&Cancel::default());
        Run { place: format!("{name} {flags}"), flags: flags.to_string(), compilation }
    };
    let runs: Vec<_> = document.run_lines().into_iter().map(run).collect();
    assert!(!runs.is_empty(), "{name} has no RUN line");
    TestFile { name, document, runs }
}

impl Run {
    pub fn job(&self) -> &Job {
        self.compilation.job()
    }

    /// The functions that compiled.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        let names = self.compilation.function_names().enumerate();
        names.filter(|&(at, _)| self.compilation.failure(at).is_none()).map(|(_, name)| name)
    }

    /// The verdict on each function that compiled, after its place.
    pub fn verify(&self) -> Vec<(String, Verdict)> {
        let (job, mut sources) = (self.job(), SourceMap::default());
        let ir = sources.add(job.document().path(), job.document().text());
        let assembly = sources.add("<output>", self.compilation.assembly());
        let machine = job.machine();
        let checker = Checker::new(&sources, ir, assembly, &machine);
        let checker = checker.unwrap_or_else(|errors| panic!("{}: {errors:?}", self.place));
        let mut options = VerifyOptions::default();
        options.launches = 2;
        let verify = |name| (format!("{} @{name}", self.place), checker.verify(name, &options));
        self.functions().map(verify).collect()
    }
}
