//! Reads files at a git revision, without touching the work tree.

use std::io::{self, BufRead, Read, Seek, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};

use isel_engine::patterns::join_path;
use isel_engine::source::SourceProvider;

use crate::files;

pub struct Revision {
    /// A folder of the work tree that exists, near the set.
    anchor: PathBuf,
    /// The anchor's path from the top of the repository.
    prefix: String,
    commit: String,
    name: String,
}

impl Revision {
    /// Finds `revision` in the repository that holds `path`. The error is a message.
    pub fn open(path: &str, revision: &str) -> Result<Revision, String> {
        let absolute = absolute(path).map_err(|error| format!("cannot find {path}: {error}"))?;
        let anchor = Path::new(&absolute).ancestors().skip(1).find(|folder| folder.is_dir());
        let anchor = anchor.unwrap_or(Path::new(".")).to_owned();
        let prefix = ask(&anchor, &["rev-parse", "--show-prefix"])
            .map_err(|cause| format!("cannot read {path} from git: {cause}"))?;
        let wanted = format!("{revision}^{{commit}}");
        let commit = ask(&anchor, &["rev-parse", "--verify", "--end-of-options", &wanted])
            .map_err(|_| format!("`{revision}` is not a revision of the repository of {path}"))?;
        Ok(Revision { anchor, prefix, commit, name: revision.to_owned() })
    }

    /// The files in `folder` and its subfolders that are wanted, each by its path from there.
    pub fn read_folder(
        &self,
        folder: &str,
        is_wanted: fn(&str) -> bool,
    ) -> io::Result<Vec<(String, Vec<u8>)>> {
        let tree = format!("{}:{}", self.commit, self.tracked_path(folder)?);
        let listing = ask(&self.anchor, &["ls-tree", "--full-tree", "-r", "-z", &tree]);
        let listing = listing.map_err(io::Error::other)?;
        let entries = listing.split_terminator('\0').filter_map(|line| line.split_once('\t'));
        let entries: Vec<_> = entries.filter(|&(_, path)| is_wanted(path)).collect();

        // One process for each file would take seconds.
        let mut requests = tempfile::tempfile()?;
        for (mode_type_and_id, _) in &entries {
            writeln!(requests, "{}", mode_type_and_id.rsplit(' ').next().unwrap_or_default())?;
        }
        requests.rewind()?;
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.anchor).args(["cat-file", "--batch=%(objectsize)"]);
        let output = command.stdin(requests).output()?;
        let mut answers = output.stdout.as_slice();
        let read = |(_, path): (&str, &str)| {
            let mut size = String::new();
            answers.read_line(&mut size)?;
            let mut bytes = vec![0; size.trim().parse::<usize>().map_err(io::Error::other)? + 1];
            answers.read_exact(&mut bytes)?;
            bytes.pop();
            Ok((path.to_owned(), bytes))
        };
        entries.into_iter().map(read).collect()
    }

    /// The path from the top of the repository.
    fn tracked_path(&self, path: &str) -> io::Result<String> {
        let (path, anchor) = (absolute(path)?, files::display_path(&self.anchor));
        let parts = |path: &str| path.split_terminator('/').map(str::to_owned).collect::<Vec<_>>();
        let (to, from) = (parts(&path), parts(&anchor));
        let shared = to.iter().zip(&from).take_while(|(to, from)| to == from).count();
        let relative = "../".repeat(from.len() - shared) + &to[shared..].join("/");
        Ok(join_path(&self.prefix, &relative))
    }
}

impl SourceProvider for Revision {
    fn read(&self, path: &str) -> io::Result<String> {
        let object = format!("{}:{}", self.commit, self.tracked_path(path)?);
        let output = git(&self.anchor, &["cat-file", "blob", &object])?;
        if !output.status.success() {
            let cause = format!("revision `{}` has no such file", self.name);
            return Err(io::Error::new(io::ErrorKind::NotFound, cause));
        }
        files::read_all(output.stdout.as_slice())
    }
}

fn absolute(path: &str) -> io::Result<String> {
    Ok(join_path("", &files::display_path(&path::absolute(path)?)))
}

/// What git prints, or why it fails.
pub fn ask(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = git(folder, arguments).map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn git(folder: &Path, arguments: &[&str]) -> io::Result<Output> {
    Command::new("git").arg("-C").arg(folder).args(arguments).output()
}
