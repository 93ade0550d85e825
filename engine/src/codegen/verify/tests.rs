use super::MachineVerifier;
use super::types::check_types;
use crate::codegen::machine::{Form, MachineInst};
use crate::dag::{Opcode, ValueType};
use crate::patterns::testing::bundled_file;
use crate::patterns::{LoadOptions, load};
use crate::report::{Compilation, Document, Job, TargetFlags};
use crate::source::Cancel;

const PUBLISH: &str = "define void @publish(ptr %data, ptr %flag, i32 %x) {
  %sum = add i32 %x, %x
  store i32 %sum, ptr %data
  store atomic i32 %x, ptr %flag release, align 4
  ret void
}";

fn compiled() -> Compilation {
    let set = load(&bundled_file, "nvptx.ron", &LoadOptions::default()).ok().unwrap();
    let document = Document::parse("test.ll", PUBLISH);
    let job = Job::with_set(document, &TargetFlags::for_cpu("sm_80"), set.into());
    job.ok().unwrap().compile(&Cancel::default())
}

#[test]
fn a_pass_that_breaks_machine_ir_is_caught() {
    let compilation = compiled();
    let (sound, set) = (compilation.traces[0].stages[0].code(), &compilation.job.set);
    let entry = sound.layout[0];
    let problem_after = |form, pass: &dyn Fn(&mut Vec<MachineInst>)| {
        let (mut verifier, mut code) = (MachineVerifier::default(), sound.clone());
        verifier.check(&code, set).unwrap();
        pass(&mut code[entry].insts);
        code.form = form;
        verifier.check(&code, set).unwrap_err()
    };
    let ssa = |pass: &dyn Fn(&mut Vec<MachineInst>)| problem_after(Form::Ssa, pass);
    assert!(ssa(&|insts| insts.insert(0, insts[0].clone())).contains("is written twice"));
    assert!(ssa(&|insts| _ = insts.remove(0)).contains("is not written on every path"));
    assert!(ssa(&|insts| insts[0].operands.truncate(1)).contains("cannot have 1 outputs and 0"));
    assert!(problem_after(Form::Allocated, &|_| {}).contains("a virtual register is left"));

    let insts = &sound[entry].insts;
    let store = insts.iter().position(|inst| inst.def_count == 0).unwrap();
    let release = insts.iter().rposition(|inst| inst.memory.is_some()).unwrap();
    assert!(ssa(&|insts| insts[store..=release].rotate_left(1)).contains("has moved across"));
}

#[test]
fn a_node_with_the_wrong_operands_is_caught() {
    let (compilation, cancel) = (compiled(), Cancel::default());
    let trace = &compilation.traces[0];
    let block = &trace.blocks[0];
    let root = block.journal.snapshot(block.journal.end_of(crate::dag::Phase::CombineLegal)).root;
    let outcomes = compilation.job.compiler(&cancel).replay(trace, block.block, root.node, |cx| {
        let [narrow, wide] = [ValueType::I32, ValueType::I64].map(|ty| cx.constant(1, ty));
        let fits = [narrow, wide].map(|second| {
            let sum = cx.multi(Opcode::Add, &[narrow.ty], &[narrow, second]);
            check_types(cx, &cx[sum]).is_ok()
        });
        (fits, super::verify_dag(cx).is_ok())
    });
    // Selection has only begun, so the DAG as a whole is not yet what that phase promises.
    assert_eq!(outcomes, Some(([true, false], false)));
}
