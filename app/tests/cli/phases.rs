//! One small function through every phase of the pipeline.

use crate::support::run;

/// The product becomes a shift, `i8` needs a wider type, and the funnel shift has no instruction.
const IR: &str = "\
define i8 @f(i8 %x, i8 %y) {
  %scaled = mul i8 %x, 4
  %rotated = call i8 @llvm.fshl.i8(i8 %scaled, i8 %y, i8 3)
  %sum = call i8 @llvm.uadd.sat.i8(i8 %rotated, i8 %y)
  ret i8 %sum
}
";

fn emit(cpu: &str, form: &str) -> String {
    run(&["compile", "-", "--cpu", cpu, "--emit", form], IR).output()
}

#[test]
fn nvptx() {
    insta::assert_snapshot!(["dag", "mir", "asm"].map(|form| emit("sm_80", form)).join("\n"));
}

#[test]
fn gcn() {
    insta::assert_snapshot!(["dag", "mir", "asm"].map(|form| emit("gfx900", form)).join("\n"));
}
