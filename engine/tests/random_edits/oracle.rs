//! Asks llvm-tblgen whether edits change what it prints.
//!
//! A back end may take half a minute, so all edits are tried at once, and halved only if that shows
//! a difference.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use crate::Target;
use crate::edit::{self, Edit};

pub struct Oracle<'a> {
    target: &'a Target<'a>,
    /// The paths and texts of those that may be edited.
    files: &'a [(&'a str, &'a str)],
    scratch: PathBuf,
    unedited: RefCell<BTreeMap<&'a str, String>>,
}

impl<'a> Oracle<'a> {
    pub fn new(target: &'a Target, files: &'a [(&str, &str)]) -> Self {
        let name = target.root.replace('/', "-");
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        Self { target, files, scratch, unedited: RefCell::default() }
    }

    /// Whether the first back end sees the edit.
    pub fn sees(&self, edit: &Edit) -> bool {
        let first = self.target.back_ends.split_whitespace().next();
        first.is_some_and(|back_end| !self.seen_by(back_end, &[edit]).is_empty())
    }

    /// Describes each edit that changes what the back end prints.
    pub fn seen_by(&self, back_end: &'a str, edits: &[&Edit]) -> Vec<String> {
        if edits.is_empty() {
            return Vec::new();
        }
        let overlap =
            (0..edits.len()).any(|at| edits[..at].iter().any(|it| it.overlaps(edits[at])));
        let output = if overlap { None } else { self.run(back_end, edits) };
        let is_unchanged = output.as_ref().is_some_and(|output| {
            let mut unedited = self.unedited.borrow_mut();
            let run = || self.run(back_end, &[]).expect("llvm-tblgen accepts the target");
            unedited.entry(back_end).or_insert_with(run) == output
        });
        match edits {
            _ if is_unchanged => Vec::new(),
            // A build that fails misleads nobody.
            [edit] if output.is_none() => {
                println!("-gen-{back_end} refuses {edit}");
                Vec::new()
            }
            [edit] => vec![format!("-gen-{back_end}: {edit}")],
            _ => edits
                .chunks(edits.len().div_ceil(2))
                .flat_map(|it| self.seen_by(back_end, it))
                .collect(),
        }
    }

    /// The output without comments, which have line numbers. `None` if llvm-tblgen fails.
    fn run(&self, back_end: &str, edits: &[&Edit]) -> Option<String> {
        let copy_of = |path: &str| {
            let header = path.split_once("/include/").map(|(_, header)| header);
            self.scratch.join(header.or(path.rsplit('/').next()).unwrap())
        };
        for &(path, text) in self.files {
            fs::create_dir_all(copy_of(path).parent().unwrap()).unwrap();
            fs::write(copy_of(path), edit::apply(path, text, edits)).unwrap();
        }
        let mut command = Command::new(self.target.tblgen);
        command.arg(format!("-gen-{back_end}")).arg("-I").arg(&self.scratch);
        let output =
            command.args(["-I", self.target.include]).arg(copy_of(&self.target.root)).output();
        let output = output.expect("llvm-tblgen runs");
        let text = String::from_utf8_lossy(&output.stdout);
        // The table of names is laid out by their spelling, serial numbers included.
        let names = Regex::new(r"(?s)InstrName(Data|Indices)\[\] = .*?\n\};").unwrap();
        let text = names.replace_all(&text, "");
        let code = text.lines().map(|line| line.split("//").next().unwrap().trim_end());
        let code: String =
            code.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect();
        // Any edit above an anonymous record changes its number.
        let parts = code.split("anonymous_").map(|part| part.trim_start_matches(char::is_numeric));
        output.status.success().then(|| parts.collect())
    }
}
