//! Reads files at a git revision, without touching the work tree.

use std::io;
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
        let ask = |arguments: &[&str]| match git(&anchor, arguments) {
            Ok(output) if output.status.success() => {
                Ok(Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
            }
            Ok(output) => Ok(Err(String::from_utf8_lossy(&output.stderr).trim_end().to_owned())),
            Err(error) => Err(format!("cannot run git, which `@{revision}` needs: {error}")),
        };
        let prefix = ask(&["rev-parse", "--show-prefix"])?
            .map_err(|cause| format!("cannot read {path} from git: {cause}"))?;
        let wanted = format!("{revision}^{{commit}}");
        let commit = ask(&["rev-parse", "--verify", "--end-of-options", &wanted])?
            .map_err(|_| format!("`{revision}` is not a revision of the repository of {path}"))?;
        Ok(Revision { anchor, prefix, commit, name: revision.to_owned() })
    }

    /// The names of the entries of `folder`.
    pub fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let tree = format!("{}:{}", self.commit, self.tracked_path(folder)?);
        let output = git(&self.anchor, &["ls-tree", "--full-tree", "--name-only", "-z", &tree])?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim_end()));
        }
        Ok(String::from_utf8_lossy(&output.stdout)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect())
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

fn git(folder: &Path, arguments: &[&str]) -> io::Result<Output> {
    Command::new("git").arg("-C").arg(folder).args(arguments).output()
}
