//! Where results go.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Failure;
use crate::files;

#[derive(Default, clap::Args)]
pub struct Output {
    /// Write the result to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub fn write(&self, result: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.stream(|out| out.write_all(result.as_ref()))
    }

    /// For a result too large to hold at once. A reader that stops early is no failure.
    pub fn stream(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            write(&mut out).and_then(|()| out.flush())
        };
        let path = self.output.as_deref().filter(|&path| path != Path::new("-"));
        let written = match path {
            Some(path) if files::is_input(path) => Err(io::Error::other(
                "it is an input of this command; choose another name for the output",
            )),
            Some(path) => files::replace(path, |file| buffered(file)),
            None => buffered(&mut io::stdout().lock()),
        };
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let name = path.unwrap_or(Path::new("standard output")).display();
                Err(Failure::new(format!("cannot write {name}: {error}")))
            }
            _ => Ok(()),
        }
    }
}
