//! Reading and writing the user's files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use isel_engine::report::view::SourceOrigin;

const MAX_FILE_MIB: u64 = 64;

/// Every file that this process has read, with links resolved.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The text of a file, or of standard input for `-`. An error is a cause without the path.
pub fn read_text(path: &Path) -> io::Result<String> {
    if path == Path::new("-") {
        note_input(Path::new("/dev/stdin"));
        // It can be read only once, but `compare - --cpus A,B` asks twice.
        static TEXT: OnceLock<String> = OnceLock::new();
        let text = TEXT.get().cloned().map_or_else(|| read_all(io::stdin()), Ok)?;
        return Ok(TEXT.get_or_init(|| text).clone());
    }
    read_file(path)
}

/// The [`isel_engine::source::SourceProvider`] for the disk.
pub fn disk(path: &str) -> io::Result<String> {
    read_file(Path::new(path))
}

fn read_file(path: &Path) -> io::Result<String> {
    note_input(path);
    read_all(File::open(path)?)
}

/// For a file that another program reads on this one's behalf.
pub fn note_input(path: &Path) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(path.canonicalize());
}

/// Whether this process has read the file, under whatever name.
pub fn is_input(path: &Path) -> bool {
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    path.is_file() && path.canonicalize().is_ok_and(|path| inputs.contains(&path))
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

#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "commands stream their results"))]
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, |file| file.write_all(bytes))
}

/// [`write_atomically`], with an error that the window can show as it is.
#[cfg(feature = "gui")]
pub fn save(path: &Path, content: &impl AsRef<[u8]>) -> Result<(), String> {
    write_atomically(path, content.as_ref())
        .map_err(|error| format!("Cannot write {}: {error}", path.display()))
}

/// Replaces a file in one step, so that a crash leaves either the old content or the new.
/// A link stays a link, and a device or a pipe is written to as it is.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].map(|it| path.starts_with(it));
    if is_descriptor.contains(&true) || old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&mut File::options().append(true).open(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let dangling = |_| fs::read_link(path).map(|target| path.with_file_name("").join(target));
    let path = fs::canonicalize(path).or_else(dangling).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// The source that debug information names. IR is often moved away from where it was made, so the
/// file is also looked for in the IR's `folder`.
pub fn find_source(origin: &SourceOrigin, folder: Option<&Path>) -> Option<PathBuf> {
    let file = Path::new(&origin.file);
    let nearby = folder
        .into_iter()
        .flat_map(|folder| [folder.join(file), folder.join(file.file_name().unwrap_or_default())]);
    std::iter::once(Path::new(&origin.directory).join(file)).chain(nearby).find(|it| it.is_file())
}
