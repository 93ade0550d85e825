//! Turns CUDA, HIP and OpenCL into IR, with the clang on `PATH` and headers of our own.

mod arguments;
mod messages;

#[cfg(feature = "gui")]
pub use arguments::with_default_cpu;

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use isel_engine::report::TargetFlags;
use isel_engine::source::{Cancel, Diagnostic, SourceMap, normalize};
use serde::{Deserialize, Serialize};

use crate::{files, programs};
pub use arguments::Dialect;

const NO_CLANG: &str = "there is no clang on PATH to turn this source into IR; install it with \
    `apt install clang`, `dnf install clang` or `brew install llvm`, or from releases.llvm.org. \
    Neither CUDA nor ROCm is needed";
/// Programs include these, and `cuda.h` among our headers already has what they would bring.
const TOOLKIT_HEADERS: &str = "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h \
    device_functions.h vector_types.h cuda_fp16.h hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_fp16.h";
/// What the temporary folder of headers is called in commands, messages and debug information.
const HEADERS: &str = "HEADERS";

static CLANG: LazyLock<Option<PathBuf>> = LazyLock::new(|| programs::newest("clang"));

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    pub text: String,
    /// For clang, as in a shell.
    pub flags: String,
    /// The [`Source::stamp`] that the exploration's IR was made for.
    pub translated: u64,
}

pub struct Translation {
    /// As in a shell; empty if clang was not run.
    pub command: String,
    /// `None` after an error.
    pub ir: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// The source, which their spans are in.
    pub sources: SourceMap,
}

impl Source {
    pub fn new(text: &str) -> Self {
        Self { text: normalize(text), ..Self::default() }
    }

    /// Changes with all that clang is told. It is saved, so it is FNV-1a and not Rust's own hash.
    pub fn stamp(&self, target: &TargetFlags) -> u64 {
        let all = format!("{}\0{}\0{target}", self.text, self.flags);
        all.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    }

    /// `name` gives the language. The source's own includes are looked for in `folder`.
    pub fn translate(
        &self,
        name: &str,
        folder: Option<&Path>,
        target: &TargetFlags,
        cancel: &Cancel,
    ) -> Translation {
        let mut sources = SourceMap::default();
        let file = sources.add(name, &self.text);
        let mut command = String::new();
        let mut attempt = || {
            let clang = CLANG.as_deref().ok_or(NO_CLANG)?;
            let arguments = arguments::of(name, &self.flags, folder, target)?;
            let program = clang.file_name().unwrap_or_default().to_string_lossy();
            let words = arguments.iter().map(String::as_str).chain([name]);
            command = words.fold(program.into_owned(), |line, word| line + " " + &quoted(word));
            run(clang, &arguments, name, &self.text, cancel)
                .map_err(|error| format!("cannot run {}: {error}", clang.display()))
        };
        let (ir, diagnostics) = match attempt() {
            Ok((ir, said)) => {
                let diagnostics = messages::read(&said, ir.is_none(), &sources, file);
                (ir.map(without_kernel_copies), diagnostics)
            }
            Err(message) => (None, vec![Diagnostic::error(None, message)]),
        };
        Translation { command, ir, diagnostics, sources }
    }
}

fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-+=_./,:".contains(c));
    if is_plain { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}

/// The IR, unless clang failed, and its messages.
fn run(
    clang: &Path,
    arguments: &[String],
    name: &str,
    text: &str,
    cancel: &Cancel,
) -> io::Result<(Option<String>, String)> {
    let folder = tempfile::tempdir()?;
    let headers = files::display_path(folder.path());
    fs::create_dir_all(folder.path().join("toolkit/hip"))?;
    isel_assets::HEADERS.extract(folder.path())?;
    for header in TOOLKIT_HEADERS.split_whitespace() {
        fs::write(folder.path().join("toolkit").join(header), "")?;
    }
    let [mut input, mut output, mut messages] =
        [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    // The text may differ from the file's, so it goes through standard input under the file's name.
    let escaped: String = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    write!(input, "# 1 \"{escaped}\"\n{text}")?;
    input.rewind()?;
    let placed = arguments.iter().map(|argument| match argument.strip_prefix("HEADERS/") {
        Some(rest) => format!("{headers}/{rest}"),
        None => argument.clone(),
    });
    let dependencies = folder.path().join("dependencies");
    let mut child = Command::new(clang)
        .args(placed)
        .args(["-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics"])
        .arg(format!("-fdebug-prefix-map={headers}={HEADERS}"))
        .args(["-Xclang", "-header-include-file", "-Xclang"])
        .arg(&dependencies)
        .args(["-o", "-", "-"])
        .stdin(input)
        .stdout(output.try_clone()?)
        .stderr(messages.try_clone()?)
        .spawn()?;
    let status = loop {
        if cancel.is_cancelled() {
            child.kill()?;
        }
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    let included = fs::read_to_string(dependencies).unwrap_or_default();
    let own = included.lines().filter(|path| !path.starts_with(&headers));
    own.for_each(|path| files::note_input(Path::new(path)));
    output.rewind()?;
    messages.rewind()?;
    let ir = status.success().then(|| files::read_all(output)).transpose()?;
    Ok((ir, files::read_all(messages)?.replace(&headers, HEADERS)))
}

/// clang gives each OpenCL kernel a twin for other kernels to call. One that none calls is dropped.
fn without_kernel_copies(mut ir: String) -> String {
    const TWIN: &str = "@__clang_ocl_kern_imp_";
    let starts: Vec<usize> = ir.match_indices(TWIN).map(|(at, _)| at).collect();
    for at in starts.into_iter().rev() {
        let line = ir[..at].rfind('\n').map_or(0, |end| end + 1);
        let name = ir[at..].split_inclusive('(').next().unwrap_or_default();
        if ir[line..].starts_with("define ") && ir.matches(name).count() == 1 {
            let start = ir[..line].rfind("\n\n").map_or(line, |gap| gap + 1);
            let end = ir[at..].find("\n}\n").map_or(ir.len(), |brace| at + brace + 3);
            ir.replace_range(start..end, "");
        }
    }
    ir
}
