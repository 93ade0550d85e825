//! Winners, losers, cures and sweeps.

use super::{MAD, Window};

#[test]
fn the_winner_and_the_losers_are_explained() {
    let mut window = Window::with_ir(MAD);
    window.click("mad.lo.s32");
    for words in ["✓ MAD32rri", "$c = 7", "for nodes + 1 for predicates", "✗ MAD32rii", "defm MAD"]
    {
        window.assert_shows(words);
    }
}

#[test]
fn an_instruction_that_a_combine_preempted_says_so() {
    let mut window = Window::with_ir(MAD);
    window.fill("Why not…", "div.u32");
    window.assert_shows("(udiv i32)");
    window.click("Step 2");
    window.assert_shows("udiv → ");
}

#[test]
fn a_cure_is_applied_with_one_click() {
    let mut window = Window::with_ir(
        "; RUN: llc -mcpu=sm_70\ndefine i32 @f(i32 %x) {\n  %r = call i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 -1)\n  ret i32 %r\n}\n",
    );
    window.assert_shows("Line 3: cannot select");
    window.assert_shows("needs sm_80; this is sm_70");
    window.click("Apply --cpu sm_80");
    assert!(window.shows("redux.sync.add.s32") && !window.shows("cannot select"));
}

#[test]
fn sweep_names_the_boundary_and_leads_back_to_a_cpu() {
    let mut window = Window::with_ir(
        "; RUN: llc -mcpu=sm_80\ndefine <2 x half> @f(<2 x half> %a) {\n  %r = fadd <2 x half> %a, %a\n  ret <2 x half> %r\n}\n",
    );
    window.click("Sweep view");
    window.assert_shows("sm_20 – sm_52");
    window.assert_shows("hasFP16Math");
    window.click("Explore sm_20");
    assert!(window.shows("add.rn.f32") && !window.shows("add.rn.f16x2"));
}

const AXPY: &str = "; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
define float @axpy(float %a, float %x, float %y) {
  %product = fmul float %a, %x
  %sum = fadd float %product, %y
  ret float %sum
}
";

#[test]
fn a_missing_flag_is_named_added_and_taken_back() {
    let mut window = Window::with_ir(AXPY);
    window.click("add.rn.f32");
    window.assert_shows("fuse-multiply-add declined, as neither %product nor %sum has contract");
    window.fill("Why not…", "fma");
    window.assert_shows("You promise that");
    window.click("Apply the cure");
    assert!(window.session().exploration.ir.contains("fadd contract"));
    window.assert_shows("The output has fma");
    window.click("Undo the cure");
    assert_eq!(window.session().exploration.ir, AXPY);
}

#[test]
fn a_rule_shows_its_source_and_can_be_switched_off() {
    let mut window =
        Window::with_ir(&AXPY.replace("= fmul", "= fmul fast").replace("= fadd", "= fadd fast"));
    window.click("fma.rn.f32");
    window.assert_shows("Made by fuse-multiply-add");
    window.click("Use fuse-multiply-add");
    assert!(window.shows("mul.f32") && !window.shows("fma.rn.f32"));
    window.click("Pipeline view");
    window.click("See what that changes");
    window.assert_shows("- fma.rn.f32");
    window.click("Switch all on");
    window.click("combine");
    window.assert_shows("vectorize-memory, no change");
    window.click("Source");
    window.assert_shows("DAGCombiner::visitFADDForFMACombine");
}

#[test]
fn the_path_of_divergence_leads_to_its_source() {
    let mut window = Window::with_ir(
        "; RUN: llc -mtriple=amdgcn -mcpu=gfx900
define i32 @f(i32 inreg %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = xor i32 %id, %n
  %square = mul i32 %i, %i
  ret i32 %square
}",
    );
    window.click("v_mul_lo_u32");
    window.assert_shows("the intrinsic gives each lane its own result");
    window.click("3  %id = call");
    assert_eq!(window.session().focus.line(), Some(3));
}
