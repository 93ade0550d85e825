//! The editor, the pickers, the DAG and the links between the panes.

use egui::{Key, Modifiers};
use isel_engine::report::view::Item;

use super::{MAD, Window};
use crate::gui::command::Command;

const PLAIN: Modifiers = Modifiers::NONE;

const BRANCHES: &str = "\
define i32 @first(i32 %a) {
  ret i32 %a
}
define i32 @second(i32 %a, i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  %now = call i32 @llvm.nvvm.read.ptx.sreg.clock()
  %bits = call i32 @llvm.ctpop.i32(i32 %now)
  br label %done
done:
  %r = phi i32 [ %a, %entry ], [ %bits, %then ]
  ret i32 %r
}
";

#[test]
fn it_opens_on_a_sample_and_then_rests() {
    let mut window = Window::start(&[], None);
    window.assert_shows("mad.lo.s32");
    assert_eq!(window.harness.run(), 1, "an idle window asks for no further frame");
    window.click("Samples");
    window.click("NVPTX samples");
    window.click("packed-halves");
    window.assert_shows("add.rn.f16x2");
}

#[test]
fn a_click_in_any_pane_lights_up_the_others() {
    let mut window = Window::with_ir(MAD);
    let same = ["mad.lo.s32", "i32 = add", "add becomes MAD32rri", "MAD32rri writes B32"];
    for clicked in same {
        window.click(clicked);
        assert!(same.iter().all(|name| window.is_lit(name)), "after clicking {clicked}");
        assert!(!window.is_lit("shr.u32"));
        assert!(window.session().focus.links().is_some_and(|links| links.lines.contains(&4)));
        window.press(PLAIN, Key::Escape);
        assert!(!window.is_lit("mad.lo.s32"));
    }
    let fifth_line = window.find("IR editor").rect().min + egui::vec2(120.0, 4.5 * 18.0 + 4.0);
    window.harness.hover_at(fifth_line);
    window.harness.drag_at(fifth_line);
    window.harness.drop_at(fifth_line);
    window.settle();
    assert_eq!(window.session().focus.selected(), Some(Item::Line(5)));
    assert!(window.is_lit("shr.u32") && window.is_lit("i32 = srl"));
}

#[test]
fn typing_selects_again_and_broken_text_keeps_the_last_result() {
    let mut window = Window::with_ir(MAD);
    window.fill("IR editor", &MAD.replace("mul i32", "xor i32"));
    assert!(window.shows("xor.b32") && !window.shows("mad.lo.s32"));
    window.fill("IR editor", &MAD.replace("%product, 7", "%missing, 7"));
    window.assert_shows("Line 4: ");
    assert!(window.session().is_stale && window.shows("xor.b32"));
    window.execute(Command::Undo);
    assert!(!window.session().is_stale && !window.shows("Line 4: "));
}

#[test]
fn pickers_choose_the_cpu_the_function_and_the_block() {
    let mut window = Window::with_ir(BRANCHES);
    for choice in
        ["Function", "@second", "Block", "%then", "CPU", "sm_75", "Features", "ptx80", "Features"]
    {
        window.click(choice);
    }
    window.assert_shows("i32 = ctpop");
    window.assert_shows("-mcpu=sm_75 -mattr=+ptx80");
    for choice in ["Control flow", "Block %entry"] {
        window.click(choice);
    }
    assert!(window.shows("brcond") && !window.shows("i32 = ctpop"));
}

#[test]
fn stepping_names_each_rule_and_leaves_other_nodes_in_place() {
    let mut window = Window::with_ir(MAD);
    window.press(PLAIN, Key::Num1);
    window.assert_shows("i32 = udiv");
    let place = window.find("i32 = mul").rect();
    while window.shows("i32 = udiv") {
        window.press(PLAIN, Key::Period);
    }
    window.assert_shows("udiv → ");
    assert_eq!(window.find("i32 = mul").rect(), place);
    window.click("Phase: selected");
    assert!(window.shows("i32 = MAD32rri") && !window.shows("i32 = mul"));
    window.press(PLAIN, Key::OpenBracket);
    window.assert_shows("i32 = mul");
}

#[test]
fn a_large_dag_opens_folded_and_can_be_searched_unfolded_and_seen_from_afar() {
    let step = |n: usize| {
        let operation = if n == 58 { "bitreverse" } else { "ctpop" };
        format!("  %v{} = call i32 @llvm.{operation}.i32(i32 %v{n})\n", n + 1)
    };
    let body: String = (0..80).map(step).collect();
    let mut window =
        Window::with_ir(&format!("define i32 @long(i32 %v0) {{\n{body}  ret i32 %v80\n}}\n"));
    let nodes =
        |window: &Window| window.texts().iter().filter(|text| text.contains("i32 = ctpop")).count();
    assert!((1..6).contains(&nodes(&window)) && !window.shows("i32 = bitreverse"));
    window.fill("Find node", "bitrev");
    assert!(window.is_lit("i32 = bitreverse"));
    let before = nodes(&window);
    window.click("has 1 user more");
    assert_eq!(nodes(&window), before + 1);
    window.click("Fit the whole DAG");
    assert!(nodes(&window) >= 79 && window.shows("79× POPC"), "{:#?}", window.texts());
    window.click("Focus on the selected value");
    assert!(nodes(&window) < 8);
}

#[test]
fn hovering_explains_nodes_instructions_and_classes() {
    let mut window = Window::with_ir(MAD);
    for (name, explanation) in [
        ("i32 = srl", "Shift right"),
        ("shr.u32", "Printed as"),
        ("MAD32rri writes B32", "is in B32"),
    ] {
        window.harness.remove_cursor();
        window.settle();
        window.find(name).hover();
        window.harness.run_steps(8);
        window.assert_shows(explanation);
    }
}

#[test]
fn the_output_pane_shows_machine_ir_and_the_module() {
    let mut window = Window::with_ir(MAD);
    for choice in ["Listing", "Machine IR after schedule", "= MAD32rri"] {
        window.click(choice);
    }
    assert!(window.is_lit("i32 = add"));
    for choice in ["Listing", "Whole module"] {
        window.click(choice);
    }
    window.assert_shows(".target sm_80");
    window.click("Live ranges");
    window.assert_shows("Peak of B32: 2");
}

#[test]
#[ignore = "needs llvm-22"]
fn the_output_stands_beside_llcs() {
    let mut window = Window::with_ir(MAD);
    for choice in ["Listing", "Beside llc"] {
        window.click(choice);
    }
    window.assert_shows("llc:  mad.lo.s32");
}
