//! Writes a small tree in the shape of LLVM's.

use std::fs;
use std::path::Path;

pub const TARGET: &str = "llvm/lib/Target/NVPTX";

const FILES: [(&str, &str); 4] = [
    ("NVPTXGISel.td", "include \"NVPTX.td\"\ndef : Pat<(xor i32:$a, -1), (POP $a)>;\n"),
    ("NVPTX.td", include_str!("NVPTX.td")),
    ("NVPTXSubtarget.h", include_str!("NVPTXSubtarget.h")),
    ("NVPTXISelDAGToDAG.cpp", include_str!("NVPTXISelDAGToDAG.cpp")),
];

/// Each replaces its first text with its second, in all files of the target.
pub type Edits<'a> = &'a [(&'a str, &'a str)];

pub fn write_tree(folder: &Path, edits: Edits) {
    let write = |path: &str, text: &str| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    };
    for file in isel_assets::PATTERNS.get_dir("common").unwrap().files() {
        let path = format!("llvm/include/llvm/Target/{}", file.path().display());
        write(&path, &file.contents_utf8().unwrap().replace("\"common/", "\"llvm/Target/common/"));
    }
    let header = include_str!("Target.td").replace("\"common/", "\"llvm/Target/common/");
    write("llvm/include/llvm/Target/Target.td", &header);
    let mut texts = FILES.map(|(_, text)| text.replace("\r\n", "\n"));
    for (from, to) in edits {
        assert!(texts.iter().any(|text| text.contains(from)), "there is no `{from}`");
        texts = texts.map(|text| text.replace(from, to));
    }
    FILES.iter().zip(texts).for_each(|((name, _), text)| write(&format!("{TARGET}/{name}"), &text));
}
