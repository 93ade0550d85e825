//! The editor holds text with plain line feeds. Saving gives it the file's own line ends again.

use isel_engine::source::normalize;
use similar::{Algorithm, DiffTag};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// `text` with the byte-order mark of `original`. Unchanged lines end as they did there, and the
/// others as most lines do.
pub fn restore(text: &str, original: &str) -> String {
    let ends = line_ends(original);
    let count = |end: &&str| ends.iter().filter(|&other| other == end).count();
    let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n");
    let (old, new) = (normalize(original), normalize(text));
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let has_mark = original.starts_with(BYTE_ORDER_MARK);
    let mut restored = if has_mark { BYTE_ORDER_MARK } else { "" }.to_owned();
    if ends.iter().all(|&end| end == usual) {
        return restored + &new.concat().replace('\n', usual);
    }
    for run in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, before, after) = run.as_tag_tuple();
        for (offset, line) in new[after].iter().enumerate() {
            let own = ends.get(before.start + offset).filter(|_| tag == DiffTag::Equal);
            restored += &line.replace('\n', own.unwrap_or(&usual));
        }
    }
    restored
}

fn line_ends(text: &str) -> Vec<&'static str> {
    let ends = text.match_indices(['\r', '\n']).filter_map(|(at, found)| match found {
        "\r" if text[at..].starts_with("\r\n") => None,
        "\r" => Some("\r"),
        _ if text[..at].ends_with('\r') => Some("\r\n"),
        _ => Some("\n"),
    });
    ends.collect()
}

#[cfg(test)]
mod tests {
    use super::restore;

    #[test]
    fn each_line_ends_as_it_did() {
        assert_eq!(restore("a\nb\n", ""), "a\nb\n");
        assert_eq!(restore("a\nnew\nb", "\u{feff}a\r\nb"), "\u{feff}a\r\nnew\r\nb");
        assert_eq!(restore("a\nnew\nb\nc\n", "a\r\nb\nc\r\n"), "a\r\nnew\r\nb\nc\r\n");
        assert_eq!(restore("a\nb\n", "a\r"), "a\rb\r");
    }
}
