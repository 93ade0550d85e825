//! Cuts functions out of assembly, ours or llc's, and makes the text of an `.out` file.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::case::TestFile;

/// A function's instructions and labels, with single spaces and without comments or directives.
pub fn body(assembly: &str, name: &str) -> Vec<String> {
    let is_ptx = assembly.contains("\n.target ");
    let comment = if is_ptx { "//" } else { ";" };
    let lines = assembly.lines().map(|line| line.split(comment).next().unwrap_or_default());
    let lines: Vec<_> = lines.map(str::trim_end).collect();
    let is_header = |line: &&str| match is_ptx {
        true => {
            let is_function = line.contains(".func") || line.contains(".entry");
            is_function && line.split([' ', '\t', '(']).any(|word| word == name)
        }
        false => line.strip_suffix(':').is_some_and(|label| label.trim_matches('"') == name),
    };
    // A PTX prototype comes before its definition.
    let Some(header) = lines.iter().rposition(is_header) else { return Vec::new() };
    let is_end = |line: &str| {
        line == "}"
            || [".size", ".section", ".Lfunc_end"].iter().any(|it| line.trim().starts_with(it))
    };
    let is_code = |line: &String| {
        line.ends_with(':')
            || !(line.is_empty() || line.starts_with('.') || line == "{" || line == "}")
    };
    lines[header + 1..]
        .iter()
        .skip_while(|&&line| is_ptx && line != "{")
        .take_while(|line| !is_end(line))
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(is_code)
        .collect()
}

/// For each RUN line and function: the IR passes and rewrites that fired, then the code.
pub fn record(file: &TestFile) -> String {
    let mut text = String::new();
    for run in &file.runs {
        let (compilation, trace) = (&run.compilation, run.compilation.trace());
        _ = writeln!(text, "==== {}", run.flags);
        for (at, name) in compilation.function_names().enumerate() {
            let own = trace.iter().filter(|action| action.function == name);
            let rules = own.filter(|action| !action.is_pattern && action.stage != "machine pass");
            let rules: BTreeSet<_> = rules.map(|action| format!(" {}", action.name)).collect();
            _ = writeln!(text, "@{name}:{}", rules.into_iter().collect::<String>());
            if let Some(error) = compilation.failure(at) {
                _ = writeln!(text, "    error: {}", error.message);
                continue;
            }
            for line in body(compilation.assembly(), name) {
                _ = writeln!(text, "{}{line}", if line.ends_with(':') { "  " } else { "    " });
            }
        }
    }
    text
}
