//! Reading and writing the user's files.

use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path};

const MAX_FILE_MIB: u64 = 64;

/// The text of a file, or of standard input for `-`. An error is a cause without the path.
pub fn read_text(path: &Path) -> io::Result<String> {
    if path == Path::new("-") { read_all(io::stdin()) } else { read_all(File::open(path)?) }
}

/// The [`isel_engine::source::SourceProvider`] for the disk.
pub fn disk(path: &str) -> io::Result<String> {
    read_all(File::open(path)?)
}

pub fn read_all(reader: impl Read) -> io::Result<String> {
    let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    let mut bytes = Vec::new();
    if reader.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_MIB << 20 {
        return Err(invalid(format!("it is larger than the limit of {MAX_FILE_MIB} MiB")));
    }
    if bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b") {
        return Err(invalid("it is LLVM bitcode; turn it into text with llvm-dis".into()));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        invalid(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    })
}

/// A path as the engine and messages name it: with `/`, and `<stdin>` for `-`.
pub fn display_path(path: &Path) -> String {
    match path.to_string_lossy().as_ref() {
        "-" => "<stdin>".into(),
        path => path.replace(MAIN_SEPARATOR, "/"),
    }
}

/// Explorations and manifests are RON; any other file is taken for IR.
pub fn is_ron(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// Replaces a file in one step, so that a crash leaves either the old content or the new.
#[cfg(feature = "gui")]
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::{fs, io::Write};

    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
