//! The back ends know nothing of a set but its contract.

use std::sync::Arc;

use super::{Term, gcn, r600, resolve, vocabulary};
use crate::patterns::testing::bundled_file;
use crate::patterns::{
    AsmPiece, Family, FieldValue, LoadError, LoadOptions, Name, PatternSet, load,
};
use crate::report::{Compilation, Document, Job, TargetFlags};
use crate::review::{Verdict, compare};
use crate::source::{Cancel, Diagnostic, SourceMap};
use crate::tablegen::{self, Options, Records};

/// Most names are pasted together in TableGen, so they are changed after it has run.
struct Bundled {
    family: &'static str,
    set: PatternSet,
    records: Records,
}

#[derive(Clone, Copy)]
enum Names<'a> {
    /// Instructions, classes and the records of operands; and the registers and operands whose
    /// names the contract does not fix.
    Free,
    Register(&'a str),
    Operand(&'a str),
}

impl Bundled {
    fn load(family: &'static str, roots: &[&str]) -> Self {
        let set = load(&bundled_file, &format!("{family}.ron"), &LoadOptions::default()).unwrap();
        let roots: Vec<String> = roots.iter().map(|&root| root.to_owned()).collect();
        let records =
            tablegen::load(&bundled_file, &roots, &Options::default(), &mut SourceMap::default());
        Self { family, set, records: records.unwrap() }
    }

    fn fixed_operands(&self) -> &'static [&'static str] {
        match self.set.family() {
            Family::Nvptx => &[],
            Family::Gcn => gcn::OpName::NAMES,
            Family::R600 => r600::OpName::NAMES,
        }
    }

    fn is_fixed_register(&self, name: &str) -> bool {
        let is_general = self.set.family() == Family::R600 && name.starts_with('T');
        is_general || vocabulary(self.set.family()).registers.contains(&name)
    }

    fn renamed(&self, names: Names) -> Result<PatternSet, Diagnostic> {
        let is_free = matches!(names, Names::Free);
        let record = |name: Name| if is_free { disguise(&name) } else { name };
        let operand = |name: &str| match names {
            Names::Free if !self.fixed_operands().contains(&name) => disguise(name),
            Names::Operand(chosen) if name == chosen => disguise(name),
            _ => Name::new(name),
        };
        let mut set = self.set.clone();
        for index in 0..set.instructions.len() {
            let instruction = &mut set.instructions[index];
            instruction.name = record(instruction.name);
            for it in &mut instruction.operands {
                (it.name, it.record) = (operand(&it.name), record(it.record));
                it.part_name = it.part_name.map(|name| operand(&name));
            }
            for piece in &mut instruction.syntax {
                if let AsmPiece::Operand { modifier: Some(modifier), .. } = piece
                    && let Some(flag) = modifier.as_str().strip_prefix("if_")
                {
                    *modifier = Name::new(&format!("if_{}", operand(flag)));
                }
            }
        }
        for class in &mut set.register_classes {
            class.name = record(class.name);
        }
        for register in &mut set.registers {
            let is_renamed = match names {
                Names::Free => !self.is_fixed_register(&register.name),
                Names::Register(chosen) => register.name == chosen,
                Names::Operand(_) => false,
            };
            if is_renamed {
                register.name = disguise(&register.name);
            }
        }
        set.lookup = crate::patterns::Lookup::of(&set);

        let follow = |value: FieldValue| match value {
            FieldValue::Text(name) if self.set.instruction(&name).is_some() => {
                FieldValue::Text(record(name))
            }
            other => other,
        };
        let stated = |name: Name, field: &str| {
            let original = if is_free { disguise(&name) } else { name };
            Some(match FieldValue::of(self.records.get(&original)?.get(field)?)? {
                FieldValue::List(items) => {
                    FieldValue::List(items.into_iter().map(follow).collect())
                }
                // A format may be called like an instruction.
                value if field == "Format" || field == "SpecialKind" => value,
                value => follow(value),
            })
        };
        resolve(&mut set, self.set.contract.roles.clone(), &stated, None)?;
        Ok(set)
    }

    fn compile_samples(&self, set: PatternSet) -> Vec<Compilation> {
        let set = Arc::new(set);
        let samples = isel_samples::all().filter(|sample| sample.family == self.family);
        samples.map(|sample| compile(&set, sample.text, &TargetFlags::default())).collect()
    }

    fn check_renaming(&self) {
        let expected = self.compile_samples(self.set.clone());
        let free = self.compile_samples(self.renamed(Names::Free).unwrap());
        for (found, expected) in free.iter().zip(&expected) {
            assert_eq!(found.assembly(), expected.assembly());
        }

        let registers = vocabulary(self.set.family()).registers.iter();
        let registers = registers.map(|&name| (name, Names::Register(name)));
        let operands = self.fixed_operands().iter().map(|&name| (name, Names::Operand(name)));
        for (name, names) in registers.chain(operands) {
            let set = match self.renamed(names) {
                Ok(set) => set,
                Err(error) => {
                    let is_named =
                        [name, &disguise(name)].iter().any(|it| error.message.contains(it));
                    assert!(error.span.is_some() && is_named, "{error:?}");
                    continue;
                }
            };
            for (found, expected) in self.compile_samples(set).iter().zip(&expected) {
                let is_about_it = |it: &Diagnostic| it.span.is_some() && it.message.contains(name);
                if !found.diagnostics().iter().any(is_about_it) {
                    assert_eq!(found.assembly(), expected.assembly(), "without `{name}`");
                }
            }
        }
    }
}

/// ROT13 and its like for digits: no piece of the name survives, and doing it twice undoes it.
fn disguise(name: &str) -> Name {
    let turn =
        |c: char, first: u8, count: u8| char::from(first + (c as u8 - first + count / 2) % count);
    let turned = name.chars().map(|c| match c {
        'a'..='z' => turn(c, b'a', 26),
        'A'..='Z' => turn(c, b'A', 26),
        '0'..='9' => turn(c, b'0', 10),
        _ => c,
    });
    Name::new(&turned.collect::<String>())
}

fn compile(set: &Arc<PatternSet>, ir: &str, flags: &TargetFlags) -> Compilation {
    let job = Job::with_set(Document::parse("test.ll", ir), flags, set.clone()).unwrap();
    job.compile_output(&Cancel::default())
}

#[test]
fn nvptx_depends_on_no_other_name() {
    Bundled::load("nvptx", &["common/common.td", "nvptx/NVPTX.td"]).check_renaming();
}

#[test]
fn gcn_depends_on_no_other_name() {
    Bundled::load("gcn", &["gcn/GCN.td"]).check_renaming();
}

#[test]
fn r600_depends_on_no_other_name() {
    Bundled::load("r600", &["common/common.td", "r600/R600.td"]).check_renaming();
}

/// GCN's set with `old` replaced in every file.
fn edited(old: &str, new: &str) -> Result<Arc<PatternSet>, LoadError> {
    let provider = |path: &str| Ok(bundled_file(path)?.replace(old, new));
    load(&provider, "gcn.ron", &LoadOptions::default()).map(Arc::new)
}

#[test]
fn renaming_an_instruction_with_a_role_is_no_functional_change() {
    let [old, new] = ["S_BRANCH", "JUMP"].map(|name| edited("S_BRANCH", name).unwrap());
    let jump = new.contract.role(gcn::Role::S_BRANCH);
    assert_eq!(new[jump.unwrap()].name, "JUMP");
    assert_eq!(
        compare(&old, &new, &Cancel::default()).unwrap().verdict,
        Verdict::NoFunctionalChange
    );
}

#[test]
fn a_missing_role_fails_only_the_functions_that_need_it() {
    let set = edited(r#"def : InstructionRole<"s-endpgm", S_ENDPGM>;"#, "").unwrap();
    let ir = "define amdgpu_kernel void @kernel() { ret void }\ndefine void @other() { ret void }";
    let compilation = compile(&set, ir, &TargetFlags::for_cpu("gfx900"));
    let error = compilation.failure(0).unwrap();
    assert!(error.span.is_some() && error.message.contains("the role `s-endpgm`"), "{error:?}");
    assert!(compilation.failure(1).is_none() && compilation.assembly().contains("s_setpc_b64"));
}

#[test]
fn what_a_set_says_wrongly_is_an_error_at_the_record() {
    for (old, new, message) in [
        ("Has16BitOperand", "IsHalf", "has no field `Has16BitOperand`"),
        (r#"Special<"DivFmas">"#, r#"Special<"Fmas">"#, "\"Fmas\" as its `SpecialKind`"),
        (r#""s-endpgm""#, r#""s-endpgn""#, "s-endpgm"),
        (r#""s-endpgm", S_ENDPGM"#, r#""s-endpgm", S_NOP"#, "needs 0 in `outs` and 0"),
    ] {
        let Err(error) = edited(old, new) else { panic!("the set loads with {new}") };
        assert!(error.diagnostics[0].span.is_some(), "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
}
