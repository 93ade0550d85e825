//! The summary, the comparison of two outputs, and the marks where llc differs.

use egui::{Key, Modifiers};

use super::{MAD, Window};
use crate::gui::command::Command;
use crate::gui::session::Exploration;

const LOOP: &str = "\
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
@tile = addrspace(3) global [8192 x float] poison
define amdgpu_kernel void @sum(ptr addrspace(1) %out, i32 %n) #0 {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %total = phi float [ 0.0, %entry ], [ %more, %body ]
  %at = getelementptr float, ptr addrspace(3) @tile, i32 %i
  %value = load float, ptr addrspace(3) %at
  %more = fadd float %total, %value
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %body, label %done
done:
  store float %more, ptr addrspace(1) %out
  ret void
}
attributes #0 = { \"amdgpu-flat-work-group-size\"=\"256,256\" }
";

#[test]
fn the_summary_names_the_limit_and_leads_to_the_hot_loop() {
    let mut window = Window::with_ir(LOOP);
    window.palette("show the Summary pane");
    for words in ["LDS bytes 32768", "holds 2 of 8 waves, limited by LDS", "VGPR live at the peak"]
    {
        window.assert_shows(words);
    }
    window.click("Hot loop: %body");
    window.assert_shows("f32 = fadd");
    let is_heading = |text: &String| {
        text.starts_with(".LBB") && text.contains("loop depth 1: ") && text.contains("1 LDS")
    };
    assert!(window.texts().iter().any(is_heading));
    window.click("Control flow");
    assert!(
        window
            .texts()
            .iter()
            .any(|it| it.starts_with("Block %body") && it.contains("loop depth 1; "))
    );
}

#[test]
fn two_cpus_are_aligned_and_a_new_spelling_is_no_change() {
    let mut window = Window::with_ir(LOOP);
    window.palette("compare with gfx1100");
    let is_renamed = |text: &String| {
        text.starts_with("[ds_read_b32")
            && !text.contains("becomes")
            && text.contains("[ds_load_b32")
    };
    assert!(window.texts().iter().any(is_renamed), "{:#?}", window.texts());
    window.assert_shows("Occupancy 2 → 8");
    window.click_line("IR editor", 10);
    assert!(window.is_lit("[ds_read_b32") && !window.is_lit("[v_add_f32"));
}

#[test]
fn an_edit_and_another_tab_are_compared() {
    let mut window = Window::with_ir(MAD);
    window.click("Diff view");
    window.assert_shows("No instruction differs");
    window.fill("IR editor", &MAD.replace("mul i32", "xor i32"));
    assert!(
        window.shows("Instructions 6 → 7") && window.shows("becomes [xor.b32"),
        "{:#?}",
        window.texts()
    );
    window.click("Pin");
    window.assert_shows("No instruction differs");

    window.execute(Command::OpenExploration(Exploration::new("other.ll", MAD).into()));
    for choice in ["Diff view", "Counterpart", "test.ll"] {
        window.click(choice);
    }
    window.assert_shows("Instructions 6 → 7");
}

#[test]
fn an_edit_that_was_not_typed_can_be_undone() {
    let mut window = Window::with_ir(MAD);
    window.session().replace_ir(&MAD.replace("mul i32", "xor i32"));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.session().exploration.ir, MAD);
}

#[test]
#[ignore = "needs llvm-22"]
fn a_line_that_llc_lacks_is_counted_and_marked() {
    let mut window = Window::with_ir(MAD);
    window.assert_shows("= llc");
    let sources = window.session().job.as_ref().unwrap().pattern_set().source_map().clone();
    let (_, file) = sources.files().find(|(_, file)| file.text().contains("mad.lo.s")).unwrap();
    let edited = file.text().replace("mad.lo.s", "mad.lo.u");
    window.session().exploration.edits.insert(file.path().into(), edited);
    window.settle();
    window.assert_shows("≠ llc 1");
    assert!(window.texts().iter().any(|it| it.starts_with("mad.lo.u32") && it.ends_with("≠ llc")));
}
