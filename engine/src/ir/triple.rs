//! Triples that name their CPU, as LLVM writes them from version 23.

/// The triple in its older form, and the CPU if it names one. `amdgpu9.42-amd-amdhsa` is gfx942,
/// `amdgpu9.4` the generic CPU of that family, and a fifth part may narrow it: `…--gfx950:xnack+`.
pub fn split_triple(triple: &str) -> (String, Option<String>) {
    let (architecture, rest) = triple.split_at(triple.find('-').unwrap_or(triple.len()));
    let Some(version) = architecture.strip_prefix("amdgpu") else {
        return (triple.to_owned(), None);
    };
    let (rest, target_id) = rest.split_at(rest.find("-gfx").unwrap_or(rest.len()));
    let cpu =
        match (target_id.split(':').next().and_then(|it| it.get(1..)), version.split_once('.')) {
            (Some(cpu), _) => Some(cpu.to_owned()),
            _ if version.is_empty() => None,
            (None, Some((major, minor))) if minor.len() > 1 => Some(format!("gfx{major}{minor}")),
            (None, _) => Some(format!("gfx{}-generic", version.replace('.', "-"))),
        };
    (format!("amdgcn{}", rest.trim_end_matches('-')), cpu)
}
