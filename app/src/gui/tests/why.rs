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
