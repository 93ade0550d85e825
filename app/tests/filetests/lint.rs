//! What `lint` makes of the bundled sets, and whether their instructions exist.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use isel_engine::patterns::Family;
use isel_engine::review::{self, PatternTests};
use isel_engine::source::Cancel;
use rayon::prelude::*;

use crate::assembler::assembler_error;
use crate::{assert_none, case, ratchet};

static TESTS: LazyLock<Vec<(Family, PatternTests)>> = LazyLock::new(|| {
    let families = Family::ALL.into_iter().filter(|_| case::filter().is_none());
    let test = |family| review::test_patterns(&case::bundled_set(family), &Cancel::default());
    families.map(|family| (family, test(family))).collect()
});

#[test]
#[ignore = "takes minutes"]
fn no_pattern_is_wrong_or_preempted() {
    for (family, tests) in &*TESTS {
        let set = case::bundled_set(*family);
        assert_none(tests.findings.iter().map(|it| it.render(set.source_map())).collect());
        ratchet::hold(&format!("{}-patterns-tested", family.name()), tests.tested);
    }
}

#[test]
#[ignore = "needs llvm-22 and ptxas"]
fn witnesses_assemble() {
    // One module for each RUN line, because starting an assembler costs more than its work.
    let mut modules: BTreeMap<&str, String> = BTreeMap::new();
    for (number, witness) in TESTS.iter().flat_map(|(_, tests)| &tests.witnesses).enumerate() {
        let (run_line, function) = witness.split_once('\n').unwrap();
        let module = modules.entry(run_line).or_insert_with(|| format!("{run_line}\n"));
        *module += &function.replace("@witness", &format!("@witness{number}"));
    }
    let complaints = modules.par_iter().filter_map(|(run_line, text)| {
        let run = case::compile("witnesses.ll".to_owned(), text).runs.remove(0);
        let complaint =
            assembler_error(run.compilation.assembly(), &run.job().flags().arguments())?;
        Some(format!("{run_line}: {complaint}"))
    });
    assert_none(complaints.collect());
}
