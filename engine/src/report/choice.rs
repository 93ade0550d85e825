//! Chooses the target. Flags come first; unless they name a CPU, the first `RUN` line that fits them
//! comes next; then the file's triple and function attributes; then the family's defaults.

use std::sync::Arc;

use super::{Document, TargetFlags};
use crate::ir;
use crate::patterns::cpus::{Cpu, unknown};
use crate::patterns::subtarget::Subtarget;
use crate::patterns::{Family, LoadError, PatternSet};
use crate::source::{Diagnostic, Severity};

const ARCHITECTURES: &str = "nvptx64, nvptx, amdgcn and r600";

pub(super) type Sets<'a> = &'a dyn Fn(Family) -> Result<Arc<PatternSet>, LoadError>;

pub(super) struct Choice {
    pub set: Arc<PatternSet>,
    pub subtarget: Subtarget,
    pub options: Vec<String>,
    pub notes: Vec<Diagnostic>,
}

pub(super) struct Chooser<'a> {
    pub document: &'a Document,
    pub flags: &'a TargetFlags,
    /// Those for which `sets` has a set.
    pub families: &'a [Family],
    pub sets: Sets<'a>,
}

impl Chooser<'_> {
    pub fn choose(&self) -> Result<Choice, LoadError> {
        let mut notes = Vec::new();
        let line = self.run_line(&mut notes)?;
        let family = self.family(&line, &mut notes)?;
        let set = (self.sets)(family)?;
        let table = &set.platform.cpus;
        let in_file = self.cpu_in_file();
        let cpu = match self.flags.cpu.as_deref().or(line.cpu.as_deref()) {
            Some(cpu) => table.cpu(cpu).map_err(LoadError::new)?,
            None => in_file.and_then(|cpu| table.cpu(cpu).ok()).map_or_else(
                || {
                    let named = in_file.map_or("no CPU is named".into(), |cpu| {
                        format!("the file's CPU `{cpu}` is unknown")
                    });
                    let text = format!(
                        "{named}, so this is for {}; choose another with --cpu",
                        table.default_cpu
                    );
                    notes.push(Diagnostic::new(Severity::Note, None, text));
                    table.cpu(&table.default_cpu).map_err(LoadError::new)
                },
                Ok,
            )?,
        };
        let triple = self.triple(&line, family);
        let options = self.options(&line, &mut notes);
        let resolve =
            |features: &[String]| Subtarget::new(&set.platform, &triple, &cpu.name, features);

        let mut features = self.implied_features(line, cpu);
        if let Ok(subtarget) = resolve(&[&features[..], &self.flags.features].concat()) {
            return Ok(Choice { set, subtarget, options, notes });
        }
        // Features that the user did not type are taken as far as they are understood.
        let is_unknown = |feature: &mut String| resolve(std::slice::from_ref(feature)).is_err();
        let unknown: Vec<_> = features.extract_if(.., is_unknown).collect();
        if !unknown.is_empty() {
            let text = format!("these features are ignored: {}", unknown.join(" "));
            notes.push(Diagnostic::new(Severity::Note, None, text));
        }
        features.extend_from_slice(&self.flags.features);
        let subtarget = resolve(&features).map_err(LoadError::new)?;
        Ok(Choice { set, subtarget, options, notes })
    }

    /// The options that are honoured. One that was typed replaces the line's of the same name.
    fn options(&self, line: &TargetFlags, notes: &mut Vec<Diagnostic>) -> Vec<String> {
        let typed = &self.flags.options;
        let is_replaced = |option: &str| {
            typed.iter().any(|other| ir::split_option(other).0 == ir::split_option(option).0)
        };
        let all = line.options.iter().filter(|option| !is_replaced(option)).chain(typed);
        let (honoured, ignored): (Vec<String>, Vec<String>) =
            all.cloned().partition(|option| ir::is_honoured(option));
        if !ignored.is_empty() {
            let text = format!("these options of llc are ignored: {}", ignored.join(" "));
            notes.push(Diagnostic::new(Severity::Note, None, text));
        }
        honoured
    }

    fn cpu_in_file(&self) -> Option<&str> {
        self.attribute("target-cpu").or(self.document.module().cpu.as_deref())
    }

    /// The first line that fits the flags; else no wishes at all.
    fn run_line(&self, notes: &mut Vec<Diagnostic>) -> Result<TargetFlags, LoadError> {
        if self.flags.cpu.is_some() {
            return Ok(TargetFlags::default());
        }
        let lines = self.document.run_lines();
        for line in &lines {
            if self.fits(line)? {
                return Ok(line.clone());
            }
        }
        let Some(first) = lines.first().filter(|_| self.flags.family_name().is_none()) else {
            return Ok(TargetFlags::default());
        };
        notes.push(Diagnostic::warning(
            None,
            format!("no RUN line names a supported target; the first has {first}"),
        ));
        // Its architecture still says more than the default does.
        let is_usable = |name: &str| {
            Family::from_triple(name).is_none_or(|family| self.families.contains(&family))
        };
        let architecture = first.family_name().filter(|name| is_usable(name));
        Ok(TargetFlags { triple: architecture.map(str::to_owned), ..TargetFlags::default() })
    }

    fn fits(&self, line: &TargetFlags) -> Result<bool, LoadError> {
        let named = line.family_name();
        let family = match (named, &line.cpu) {
            (Some(name), _) => Family::from_triple(name),
            (None, Some(cpu)) => self.family_of_cpu(cpu)?,
            (None, None) => return Ok(true),
        };
        let Some(family) = family.filter(|family| self.families.contains(family)) else {
            return Ok(false);
        };
        let agrees = self.flags.family_name().is_none_or(|wanted| match named {
            Some(name) => architecture(name).eq_ignore_ascii_case(architecture(wanted)),
            None => Family::from_triple(wanted) == Some(family),
        });
        Ok(agrees && line.cpu.as_ref().map_or(Ok(true), |cpu| self.knows(family, cpu))?)
    }

    fn family(&self, line: &TargetFlags, notes: &mut Vec<Diagnostic>) -> Result<Family, LoadError> {
        let of_triple = self.flags.family_name().map(|name| {
            let message = format!(
                "unsupported architecture `{}`; there are {ARCHITECTURES}",
                architecture(name)
            );
            Family::from_triple(name).ok_or_else(|| LoadError::new(message))
        });
        let of_triple = of_triple.transpose()?;
        if let (Some(asked), &[only]) = (of_triple, self.families)
            && asked != only
        {
            return Err(LoadError::new(format!(
                "the triple is for {asked}, but the pattern set is for {only}"
            )));
        }
        let of_cpu = match self.flags.cpu.as_ref().or(line.cpu.as_ref()) {
            Some(cpu) => Some(self.family_of_named_cpu(cpu, of_triple)?),
            None => None,
        };
        let asked = of_cpu.or(of_triple).or(line.family_name().and_then(Family::from_triple));
        let in_file =
            self.document.module().triple.as_ref().filter(|(triple, _)| !triple.is_empty());
        let written_for = in_file.map(|(triple, span)| (&**triple, Some(*span)));
        let written_for = written_for.or(line.family_name().map(|name| (name, None)));
        let Some((triple, span)) = written_for else {
            let of_attribute = self.attribute("target-cpu").filter(|_| asked.is_none());
            let of_attribute = of_attribute.map(|cpu| self.family_of_cpu(cpu)).transpose()?;
            return Ok(asked.or(of_attribute.flatten()).unwrap_or(self.families[0]));
        };
        let own = Family::from_triple(triple);
        let foreign = format!("this IR is for {}", architecture(triple));
        match (asked, own) {
            (Some(asked), None) => {
                notes.push(Diagnostic::warning(
                    span,
                    format!("{foreign}, and is compiled for {asked}"),
                ));
                Ok(asked)
            }
            (Some(family), _) => Ok(family),
            (None, Some(family)) if self.families.contains(&family) => Ok(family),
            (None, _) => {
                let supported = match self.families {
                    [only] => format!("the pattern set is for {only}"),
                    _ => format!("only {ARCHITECTURES} are supported"),
                };
                let error = Diagnostic::error(span, format!("{foreign}, but {supported}"))
                    .with_note(None, "to compile it all the same, name a CPU with --cpu");
                Err(LoadError {
                    diagnostics: vec![error],
                    sources: self.document.source_map().clone(),
                })
            }
        }
    }

    fn family_of_named_cpu(
        &self,
        cpu: &str,
        of_triple: Option<Family>,
    ) -> Result<Family, LoadError> {
        match (self.family_of_cpu(cpu)?, of_triple) {
            (Some(family), Some(other)) if family != other => Err(LoadError::new(format!(
                "{cpu} is a CPU of {family}, but the triple is for {other}"
            ))),
            (Some(family), _) => Ok(family),
            (None, _) => {
                let families = self
                    .families
                    .iter()
                    .filter(|&&family| of_triple.is_none_or(|only| only == family));
                let sets: Vec<_> =
                    families.filter_map(|&family| (self.sets)(family).ok()).collect();
                let names =
                    sets.iter().flat_map(|set| &set.platform.cpus.cpus).flat_map(Cpu::names);
                let mut error = LoadError::new(unknown("CPU", cpu, names));
                error.diagnostics.push(Diagnostic::new(
                    Severity::Note,
                    None,
                    "`isel-explorer targets` lists the CPUs",
                ));
                Err(error)
            }
        }
    }

    /// Loading a set takes time, so the likeliest family is asked first.
    fn family_of_cpu(&self, cpu: &str) -> Result<Option<Family>, LoadError> {
        let likeliest = match cpu.to_ascii_lowercase() {
            name if name.starts_with("sm") => Family::Nvptx,
            name if name.starts_with("gfx") => Family::Gcn,
            _ => self.flags.family_name().and_then(Family::from_triple).unwrap_or(Family::R600),
        };
        let mut families = self.families.to_vec();
        families.sort_by_key(|&family| (family != likeliest, family == Family::Nvptx));
        for family in families {
            if self.knows(family, cpu)? {
                return Ok(Some(family));
            }
        }
        Ok(None)
    }

    fn knows(&self, family: Family, cpu: &str) -> Result<bool, LoadError> {
        Ok((self.sets)(family)?.platform.cpus.cpu(cpu).is_ok())
    }

    fn triple(&self, line: &TargetFlags, family: Family) -> String {
        let in_file = self.document.module().triple.as_ref().map(|(triple, _)| &**triple);
        let is_ours = |name: &&str| Family::from_triple(name) == Some(family);
        let triples = [self.flags.triple.as_deref(), line.triple.as_deref(), in_file];
        let triple = triples.into_iter().flatten().find(is_ours).unwrap_or(family.default_triple());
        let of_line = line.architecture.as_deref().filter(|_| self.flags.triple.is_none());
        match self.flags.architecture.as_deref().or(of_line).filter(is_ours) {
            Some(wanted) => triple.replacen(architecture(triple), wanted, 1),
            None => triple.to_owned(),
        }
    }

    /// A function's features describe its own CPU, so they count only for that one.
    fn implied_features(&self, mut line: TargetFlags, cpu: &Cpu) -> Vec<String> {
        if !self.flags.features.is_empty() {
            return Vec::new();
        }
        let is_same_cpu = |name: &str| cpu.names().any(|own| own.eq_ignore_ascii_case(name));
        if line.features.is_empty() && self.attribute("target-cpu").is_none_or(is_same_cpu) {
            line.add_features(self.attribute("target-features").unwrap_or_default());
        }
        // From LLVM 24 these two are flags of the module.
        for name in ["xnack", "sramecc"] {
            let flag = self.document.module().flag(&format!("amdgpu.{name}"));
            let sign =
                flag.and_then(ir::Metadata::as_u64).map(|on| if on == 0 { '-' } else { '+' });
            line.features.splice(..0, sign.map(|sign| format!("{sign}{name}")));
        }
        line.features
    }

    /// From the first function that has it.
    fn attribute(&self, name: &str) -> Option<&str> {
        self.document.module().definitions().find_map(|function| function.attributes.text(name))
    }
}

fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}
