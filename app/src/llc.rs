//! Runs llc, if there is one, to show its output beside ours. Nothing else depends on it.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use isel_engine::report::Compilation;
use similar::{Algorithm, DiffTag};

const DEBUG_LABELS: [&str; 4] = ["$L__tmp", "$L__func", ".Ltmp", ".Lfunc_begin"];

pub fn find() -> Option<PathBuf> {
    crate::programs::newest("llc")
}

/// Our line and llc's, side by side. One of them is missing where only the other has a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub ours: Option<String>,
    pub theirs: Option<String>,
    /// Whether both are there and agree, but for the numbers of registers and labels.
    pub is_same: bool,
}

/// The instructions and labels of both outputs, aligned. The error is a message.
pub fn compare(llc: &Path, compilation: &Compilation) -> Result<Vec<Row>, String> {
    let job = compilation.job();
    let run = || {
        let mut input = tempfile::tempfile()?;
        input.write_all(job.document().text().as_bytes())?;
        input.rewind()?;
        Command::new(llc).args(job.flags().arguments()).args(["-o", "-"]).stdin(input).output()
    };
    let output = run().map_err(|error| format!("cannot run {}: {error}", llc.display()))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!(
            "{} failed: {}",
            llc.display(),
            complaint.lines().next().unwrap_or_default()
        ));
    }
    let theirs = String::from_utf8_lossy(&output.stdout);
    let mut rows = Vec::new();
    for name in compilation.function_names() {
        let title = Some(format!("@{name}"));
        rows.push(Row { ours: title.clone(), theirs: title, is_same: true });
        rows.extend(align(&body(compilation.assembly(), name), &body(&theirs, name)));
    }
    Ok(rows)
}

/// A function's instructions and labels, without comments, directives and braces.
fn body(assembly: &str, name: &str) -> Vec<String> {
    let is_ptx = assembly.contains("\n.target ");
    let is_start = |line: &str| match is_ptx {
        true => line.contains(".func") || line.contains(".entry"),
        false => line.ends_with(':'),
    } && line.split([' ', '\t', '(', ')', ':', '"']).any(|word| word == name);
    let lines = assembly.lines().map(|line| {
        line.split(if is_ptx { "//" } else { ";" }).next().unwrap_or_default().trim_end()
    });
    let is_for_debuggers = |line: &&str| DEBUG_LABELS.iter().any(|start| line.starts_with(start));
    let mut body = None;
    for line in lines.filter(|line| !is_for_debuggers(line)) {
        let trimmed = line.trim_start();
        match &mut body {
            None if is_start(line) => body = Some(Vec::new()),
            // A PTX prototype ends in a semicolon before any brace.
            Some(lines)
                if is_ptx && lines.is_empty() && (trimmed == ";" || line.ends_with(");")) =>
            {
                body = None
            }
            Some(_)
                if line == "}"
                    || [".size", ".section", ".Lfunc_end"]
                        .iter()
                        .any(|end| trimmed.starts_with(end)) =>
            {
                break;
            }
            Some(lines)
                if trimmed.ends_with(':')
                    || !(trimmed.is_empty() || trimmed.starts_with(['.', '{', '}', '(', ')'])) =>
            {
                lines.push(trimmed.split_whitespace().collect::<Vec<_>>().join(" "));
            }
            _ => {}
        }
    }
    body.unwrap_or_default()
}

/// Pairs lines by their mnemonics.
pub fn align(ours: &[String], theirs: &[String]) -> Vec<Row> {
    let mnemonics = |lines: &[String]| -> Vec<String> {
        lines
            .iter()
            .map(|line| without_numbering(line).split(' ').next().unwrap_or_default().to_owned())
            .collect()
    };
    let mut rows = Vec::new();
    for operation in
        similar::capture_diff_slices(Algorithm::Myers, &mnemonics(ours), &mnemonics(theirs))
    {
        let (tag, left, right) = operation.as_tag_tuple();
        let (left, right) = (&ours[left], &theirs[right]);
        rows.extend((0..left.len().max(right.len())).map(|at| Row {
            ours: left.get(at).cloned(),
            theirs: right.get(at).cloned(),
            is_same: tag == DiffTag::Equal
                && without_numbering(&left[at]) == without_numbering(&right[at]),
        }));
    }
    rows
}

/// Drops the digits of registers and labels, which two right outputs need not share.
fn without_numbering(line: &str) -> String {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "%$_.[:".contains(c);
    let words = line.split_inclusive(|c| !is_word(c)).map(|word| {
        let stem = word.trim_start_matches('[');
        let letters = stem.trim_start_matches(['v', 's', 'a', 'T']);
        let is_amd_register = stem.len() - letters.len() == 1
            && letters.starts_with(|c: char| c.is_ascii_digit() || c == '[');
        match is_amd_register || ["%", "$L", ".L"].iter().any(|start| stem.starts_with(start)) {
            true => word.replace(|c: char| c.is_ascii_digit(), ""),
            false => word.to_owned(),
        }
    });
    words.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bodies_align_by_mnemonic_and_ignore_register_numbers() {
        let ours = "\n.target sm_80\n.func f(\n.param .b32 x\n)\n;\n.func f(\n)\n{\n\t.reg .b32 %r<3>;\n\tadd.s32 \t%r2, %r1, 7; // a\n\tshl.b32 %r3, %r2, 1;\n\tret;\n}\n";
        let theirs = "\n.target sm_80\n.func f()\n{\nmov.b32 %r9, 1;\nadd.s32 %r5, %r4, 7;\nshl.b32 %r3, %r2, 2;\nret;\n}\n";
        let rows = align(&body(ours, "f"), &body(theirs, "f"));
        let summary: Vec<_> = rows.iter().map(|row| (row.ours.as_deref(), row.is_same)).collect();
        let expected = [
            (None, false),
            (Some("add.s32 %r2, %r1, 7;"), true),
            (Some("shl.b32 %r3, %r2, 1;"), false),
            (Some("ret;"), true),
        ];
        assert_eq!(summary, expected);
    }
}
