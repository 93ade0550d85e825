//! Small random edits to TableGen text. None is a consistent rename.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use regex_lite::Regex;

#[derive(Clone, Debug)]
pub struct Edit {
    path: String,
    range: Range<usize>,
    text: String,
    description: String,
}

impl Edit {
    pub fn overlaps(&self, other: &Edit) -> bool {
        self.path == other.path
            && self.range.start <= other.range.end
            && other.range.start <= self.range.end
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// The text of the file at `path` with those of `edits` that are for it.
pub fn apply(path: &str, text: &str, edits: &[&Edit]) -> String {
    let mut own: Vec<_> = edits.iter().filter(|edit| edit.path == path).collect();
    own.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
    let mut text = text.to_owned();
    own.into_iter().for_each(|edit| text.replace_range(edit.range.clone(), &edit.text));
    text
}

const NEW_LETS: [&str; 14] = [
    "mayRaiseFPException = 1",
    "isIndirectBranch = 1",
    "isCommutable = 1",
    "hasSideEffects = 1",
    "mayLoad = 1",
    "isConvergent = 1",
    "isMeta = 1",
    "isSelect = 1",
    "hasExtraSrcRegAllocReq = 1",
    "isCodeGenOnly = 1",
    "UseNamedOperandTable = 1",
    "Size = 12",
    "isAllocatable = 0",
    "OperandType = \"OPERAND_PCREL\"",
];

#[derive(Clone, Copy)]
enum How {
    Flip,
    Increment,
    Extend,
    Delete,
    /// With what stands at another place of the same kind.
    Exchange,
    AddLet,
}

/// The first group of each is the text to change.
const PLACES: [(&str, How); 10] = [
    (r"\w+ *= *(0|1|true|false) *(?:;|,| in\b)", How::Flip),
    (r"[<,=\[] *(0x[0-9a-fA-F]+|\d+) *[>,;\]]", How::Increment),
    (r"\{(\d+)\} *=", How::Increment),
    (r#"[<,=] *"([\w.]+)""#, How::Extend),
    (r"(let \w+(?:\{[\d-]+\})? *= *[^;{\n]+;)", How::Delete),
    (r"[\[(][\w<> ]+(, *[\w<>]+)[,\])]", How::Delete),
    (r"[(, ]([A-Z]\w+):\$", How::Exchange),
    (r"\b(Intr(?:NoMem|Convergent|ReadMem|WriteMem|Speculatable|ArgMemOnly))\b", How::Exchange),
    (r"\b((?:Write|Feature|Has|isGFX|has)[A-Z0-9]\w+) *[,\]>;]", How::Exchange),
    (r"(?m)^ *()defm? +[A-Z]\w* *:", How::AddLet),
];

/// Each kind of edit is as likely as any other. `files` has paths and texts.
pub fn random<'a>(files: &'a [(&str, &str)], seed: u64) -> impl Iterator<Item = Edit> + 'a {
    let places = PLACES.map(|(regex, how)| {
        let regex = Regex::new(regex).unwrap();
        let mut found = Vec::new();
        for &(path, text) in files {
            let is_code = |at: usize| !text[..at].rsplit('\n').next().unwrap().contains("//");
            let ranges = regex.captures_iter(text).map(|it| it.get(1).unwrap().range());
            found.extend(ranges.filter(|it| is_code(it.start)).map(|range| (path, text, range)));
        }
        (found, how)
    });
    let mut random = fastrand::Rng::with_seed(seed);
    let mut made = BTreeSet::new();
    (0..100_000).filter_map(move |_| {
        let (found, how) = random.choice(&places)?;
        let (path, whole, range) = random.choice(found)?.clone();
        let old = &whole[range.clone()];
        let text = match how {
            How::Flip => if matches!(old, "0" | "false") { "1" } else { "0" }.to_owned(),
            How::Increment => match old.strip_prefix("0x") {
                Some(digits) => format!("{:#x}", u64::from_str_radix(digits, 16).ok()? ^ 1),
                None => (old.parse::<u64>().ok()? + 1).to_string(),
            },
            How::Extend => format!("{old}x"),
            How::Delete => String::new(),
            How::Exchange => {
                random.choice(found).map(|(_, text, at)| text[at.clone()].to_owned())?
            }
            How::AddLet => format!("let {} in ", random.choice(NEW_LETS)?),
        };
        let (name, line) = (path.rsplit('/').next()?, whole[..range.start].split('\n').count());
        let description = format!("{name}:{line}: `{old}` to `{text}`");
        (text != old && made.insert(description.clone())).then(|| Edit {
            path: path.to_owned(),
            range,
            text,
            description,
        })
    })
}
