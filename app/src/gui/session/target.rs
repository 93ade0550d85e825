//! Changes of target, CPU and features that leave the other choices valid.

use isel_engine::patterns::Family;
use isel_engine::report::TargetFlags;

use super::Session;
use crate::sets::SetName;

impl Session {
    /// The family's CPU comes from the file if it names one. Edits are kept for the way back.
    pub fn choose_family(&mut self, family: Family) {
        if self.job.as_ref().is_none_or(|job| job.family() != family) {
            self.exploration.patterns = None;
        }
        self.exploration.target = TargetFlags::default();
        self.exploration.target.triple = Some(self.triple_for(family));
    }

    /// Keeps the triple, and drops the features, which the new CPU may not have.
    pub fn choose_cpu(&mut self, cpu: &str) {
        let triple = self.job.as_ref().map(|job| job.triple().to_owned());
        self.exploration.target = TargetFlags::for_cpu(cpu);
        self.exploration.target.triple = triple;
    }

    /// `Some(true)` turns a feature on and `Some(false)` off; `None` leaves it to the CPU.
    pub fn choose_feature(&mut self, name: &str, wish: Option<bool>) {
        let Some(mut flags) = self.job.as_ref().map(|job| job.flags()) else { return };
        // Versions such as ptx70 and ptx80 exclude each other.
        let series = |name: &str| {
            name.trim_start_matches(['+', '-'])
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .to_owned()
        };
        flags.features.retain(|feature| series(feature) != series(name));
        flags.features.extend(wish.map(|on| format!("{}{name}", if on { '+' } else { '-' })));
        self.exploration.target = flags;
    }

    /// `None` is the family's own set. A bundled set of another family takes the target with it.
    pub fn choose_patterns(&mut self, name: Option<&str>) {
        let is_of = |family: Family| name.is_none_or(|name| name.starts_with(family.name()));
        let is_bundled =
            name.is_none_or(|name| matches!(SetName::parse(name), SetName::Bundled(_)));
        if is_bundled && self.job.as_ref().is_some_and(|job| !is_of(job.family())) {
            Family::ALL
                .into_iter()
                .filter(|&family| is_of(family))
                .for_each(|family| self.choose_family(family));
        }
        self.exploration.patterns = name.map(str::to_owned);
    }

    /// A RUN line's triple may say more than the default, such as that the system is `amdhsa`.
    fn triple_for(&self, family: Family) -> String {
        let lines = self.document.iter().flat_map(|document| document.run_lines());
        let stated = lines
            .filter_map(|line| line.triple)
            .find(|triple| Family::from_triple(triple) == Some(family));
        stated.unwrap_or_else(|| family.default_triple().to_owned())
    }
}
