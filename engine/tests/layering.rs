//! The boundaries of `docs/architecture.md`, checked on the source text.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// Each folder of the engine, and the others that it may use.
const LAYERS: &[(&str, &[&str])] = &[
    ("source", &[]),
    ("ir", &["source"]),
    ("tablegen", &["source"]),
    ("dag", &["source", "ir"]),
    ("patterns", &["source", "ir", "tablegen", "dag"]),
    ("codegen", &["source", "ir", "dag", "patterns"]),
    ("targets", &["source", "ir", "dag", "patterns", "codegen"]),
    // A checker that shared code with selection could share its mistakes.
    ("sim", &["source", "ir"]),
    ("report", &["source", "ir", "tablegen", "dag", "patterns", "codegen", "targets", "sim"]),
    ("prove", &["source", "ir", "dag", "patterns", "codegen", "targets", "sim", "report"]),
    (
        "review",
        &[
            "source", "ir", "tablegen", "dag", "patterns", "codegen", "targets", "sim", "report",
            "prove",
        ],
    ),
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The files under `path`, each without its tests and comments.
fn code_under(path: &Path) -> Vec<(PathBuf, String)> {
    let name = path.file_stem().unwrap().to_string_lossy();
    if name.ends_with("tests") || name == "testing" {
        return Vec::new();
    }
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| code_under(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    vec![(path.to_owned(), code.join("\n"))]
}

/// Where the code under `folder` has something that `pattern` matches.
fn occurrences(folder: &str, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let found = |(path, code): (PathBuf, String)| {
        Some(format!("{}: {}", path.display(), pattern.find(&code)?.as_str()))
    };
    code_under(&root().join(folder)).into_iter().filter_map(found).collect()
}

#[test]
fn every_folder_has_a_layer() {
    for entry in fs::read_dir(root()).unwrap().map(Result::unwrap) {
        let is_listed = LAYERS.iter().any(|(name, _)| entry.file_name() == **name);
        assert!(is_listed || entry.file_name() == "lib.rs", "{entry:?}");
    }
}

#[test]
fn a_layer_uses_only_those_below_it() {
    for (layer, allowed) in LAYERS {
        let others = LAYERS.iter().map(|(name, _)| name);
        for other in others.filter(|&other| other != layer && !allowed.contains(other)) {
            let path = format!(r"\bcrate::(\{{([^;]*,)?\s*)?{other}\b");
            assert_eq!(occurrences(layer, &path), [""; 0], "`{layer}` must not use `{other}`");
        }
    }
}

#[test]
fn the_engine_touches_no_disk_process_or_network() {
    assert_eq!(occurrences("", r"\bstd::(\{([^;]*,)?\s*)?(fs|process|env|net)\b"), [""; 0]);
}

#[test]
fn the_shared_pipeline_names_no_target() {
    assert_eq!(occurrences("codegen", r"\bFamily::"), [""; 0]);
}
