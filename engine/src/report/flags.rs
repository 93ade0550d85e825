//! A wish for a target, as flags or a `RUN` line state it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ir;

/// What is left out is taken from the file, or else from the family's defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TargetFlags {
    pub triple: Option<String>,
    /// llc's `-march`, which replaces only the first part of the triple.
    pub architecture: Option<String>,
    pub cpu: Option<String>,
    /// Each as `+name` or `-name`.
    pub features: Vec<String>,
    /// llc's other options, such as `-O0` or `-fp-contract=fast`. A job honours those that change
    /// selection, and names the rest in a note.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

impl TargetFlags {
    pub fn for_cpu(cpu: &str) -> Self {
        Self { cpu: Some(cpu.to_owned()), ..Self::default() }
    }

    /// Adds the features of a list such as `+ptx70,-xnack`.
    pub fn add_features(&mut self, list: &str) {
        let features = list.split(',').map(str::trim).filter(|feature| !feature.is_empty());
        self.features.extend(features.map(str::to_owned));
    }

    /// The flags as llc and this program both accept them.
    pub fn arguments(&self) -> Vec<String> {
        let features = Some(self.features.join(",")).filter(|list| !list.is_empty());
        let named = [
            ("mtriple", &self.triple),
            ("march", &self.architecture),
            ("mcpu", &self.cpu),
            ("mattr", &features),
        ];
        named
            .iter()
            .filter_map(|(flag, value)| Some(format!("-{flag}={}", value.as_ref()?)))
            .chain(self.options.iter().cloned())
            .collect()
    }

    /// Moves a CPU that the triple names into its own field.
    pub(super) fn with_plain_triple(mut self) -> Self {
        for name in [&mut self.triple, &mut self.architecture].into_iter().flatten() {
            let (plain, cpu) = ir::split_triple(name);
            *name = plain;
            self.cpu = self.cpu.take().or(cpu);
        }
        self
    }

    /// The architecture or the triple, whichever decides the family.
    pub(super) fn family_name(&self) -> Option<&str> {
        self.architecture.as_deref().or(self.triple.as_deref())
    }

    /// `None` if the command does not start with llc.
    pub(super) fn from_llc_command(command: &str) -> Option<TargetFlags> {
        let command = command.split(['|', ';', '&']).next()?;
        let words = command.split([' ', '\t', '<', '>']).filter(|word| !word.is_empty());
        let mut words = words.map(|word| word.replace(['"', '\''], ""));
        words.next().filter(|program| program == "llc" || program.starts_with("llc-"))?;
        let mut flags = TargetFlags::default();
        while let Some(word) = words.next() {
            let (flag, value) =
                word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || value.map(str::to_owned).or_else(|| words.next());
            match flag.trim_start_matches('-') {
                "mtriple" => flags.triple = value(),
                "march" => flags.architecture = value(),
                "mcpu" => flags.cpu = value(),
                "mattr" => flags.add_features(&value()?),
                _ if !flag.starts_with('-') => {}
                "o" => _ = value(),
                "" => {}
                name @ ("fp-contract"
                | "denormal-fp-math"
                | "denormal-fp-math-f32"
                | "nvptx-fma-level"
                | "nvptx-prec-divf32") => {
                    flags.options.push(format!("-{name}={}", value()?));
                }
                _ => flags.options.push(format!("-{}", word.trim_start_matches('-'))),
            }
        }
        Some(flags.with_plain_triple())
    }
}

impl fmt::Display for TargetFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.arguments().join(" "))
    }
}
