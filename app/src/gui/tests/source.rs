//! Source beside its IR: the user's own, and a file that the IR names.

use std::fs;

use egui::{Key, Modifiers};

use super::Window;
use crate::gui::command::Command;
use crate::gui::session::Exploration;

const SOURCE: &str = "def scale(a, b):\n    product = a * b\n    return product - a\n";
const IR: &str = r#"; RUN: llc -mcpu=sm_80
define float @_Z5scaleff(float %a, float %b) !dbg !2 {
  %1 = fmul float %a, %b, !dbg !3
    #dbg_value(float %1, !5, !DIExpression(), !3)
  %2 = fsub float %1, %a, !dbg !4
  ret float %2, !dbg !4
}
!1 = !DIFile(filename: "scale.py", directory: "/moved/since")
!2 = distinct !DISubprogram(name: "scale", file: !1, line: 1)
!3 = !DILocation(line: 2, column: 17, scope: !2)
!4 = !DILocation(line: 3, column: 20, scope: !2)
!5 = !DILocalVariable(name: "product", scope: !2)
"#;

#[test]
fn a_file_that_the_ir_names_joins_the_selection_and_debug_information_is_folded() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scale.py"), SOURCE).unwrap();
    fs::write(folder.path().join("scale.ll"), IR).unwrap();
    let mut window = Window::start(&[], None);
    window.press(Modifiers::COMMAND, Key::O);
    window.choose_path(&folder.path().join("scale.ll"));
    window.click_line("Source editor", 2);
    assert!(
        window.is_lit("mul.rn.f32") && window.is_lit("f32 = fmul") && !window.is_lit("sub.rn.f32")
    );
    window.click("sub.rn.f32");
    assert_eq!(window.session().focus.links().unwrap().source_lines, [3].into());

    window.palette("show the IR pane");
    window.assert_shows("IR line 3: %1 = fmul float %a, %b  ; product");
    window.assert_shows("{  ; scale(float, float)");
    assert!(!window.shows("#dbg_value") && !window.shows("DILocation"));
    window.click("Edit the IR");
    window.fill("IR editor", &IR.replace("fsub", "fadd"));
    window.assert_shows("add.rn.f32");
}

#[test]
fn an_exploration_reads_its_source_and_runs_clang_only_when_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, named) = (folder.path().join("mailed.ron"), folder.path().join("scale.py"));
    fs::write(&named, SOURCE).unwrap();
    fs::write(&path, Exploration::new("a.ll", IR).to_file(&path, None)).unwrap();
    let mut window = Window::start(std::slice::from_ref(&path), None);
    window.palette("show the Source pane");
    assert!(window.session().source_text().is_none());
    window.click("Read this file");
    assert_eq!(window.session().source_text(), Some(SOURCE));

    let mut exploration = Exploration::of_file("a.cu", "");
    exploration.source.as_mut().unwrap().flags = "-DTHEIRS".into();
    fs::write(&path, exploration.to_file(&path, None)).unwrap();
    let mut window = Window::start(&[path], None);
    window.assert_shows("with -DTHEIRS");
    window.click("Open without them");
    assert!(window.session().translation.is_none());
}

#[test]
#[ignore = "needs clang-22"]
fn cuda_is_edited_compiled_with_the_users_flags_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sum.cu");
    let text = "__global__ void sum(float *a) {\n  a[threadIdx.x] += a[64] * a[65];\n}\n";
    fs::write(&path, text).unwrap();
    let mut window = Window::start(std::slice::from_ref(&path), None);
    window.click_line("Source editor", 2);
    assert!(window.is_lit("fma.rn.f32") && !window.session().has_unsaved_work());
    window.fill("Flags for clang", "-ffp-contract=off");
    window.click("Command");
    assert!(window.shows("-ffp-contract=off sum.cu") || window.shows("-ffp-contract=off /"));
    assert!(window.shows("mul.rn.f32") && !window.shows("fma.rn.f32"));

    window.fill("Source editor", &text.replace("a[65]", "missing"));
    window.assert_shows("Line 2: use of undeclared identifier 'missing'");
    window.fill("Source editor", &text.replace("+=", "-="));
    assert!(window.shows("sub.rn.f32") && !window.shows("undeclared"));
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_to_string(&path).unwrap(), text.replace("+=", "-="));
    window.execute(Command::ChooseCpu("sm_90".into()));
    assert!(
        window.session().exploration.ir.contains("sm_90") && !window.session().has_unsaved_work()
    );
    for language in ["CUDA", "HIP", "OpenCL"] {
        window.palette(&format!("new {language} source"));
        window.assert_shows("Flags for clang");
        assert!(
            window.session().summary.as_ref().is_some_and(|it| it.instructions > 5),
            "{language}"
        );
    }
}
