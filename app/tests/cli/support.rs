use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use crate::assembler::assembler_error;

pub const ADD: &str =
    "define i32 @add(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n";

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isel-explorer"));
    command.env("ISEL_EXPLORER_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

/// Runs the program with `input` on its standard input.
pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    finish(program().args(arguments), input)
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    let output =
        command.stdin(file).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

impl Run {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, messages: &[&str]) {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert_has(&self.stderr, messages);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// A copy of the bundled pattern files.
pub struct PatternCopy(tempfile::TempDir);

impl PatternCopy {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("pätterns ").tempdir().unwrap();
        isel_assets::PATTERNS.extract(&folder).unwrap();
        Self(folder)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.folder().join(name).to_str().unwrap().to_owned()
    }

    /// Rewrites each file of one subfolder.
    pub fn edit(&self, subfolder: &str, edit: impl Fn(&str) -> String) {
        let mut pending: Vec<PathBuf> = vec![self.folder().join(subfolder)];
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => fs::write(&path, edit(&fs::read_to_string(&path).unwrap())).unwrap(),
            }
        }
    }
}
