//! GCN after selection: lanes that part ways, calls, and more values than registers.

use std::fmt::Write;

use crate::support::{assert_has, run};

const CPUS: [&str; 4] = ["gfx803", "gfx90a", "gfx1030", "gfx1200"];

/// Runs the output on the simulator, and returns it for gfx90a.
fn verified(ir: &str) -> String {
    for cpu in CPUS {
        let verified = run(&["verify", "-", "--cpu", cpu, "--launches", "2"], ir);
        assert_eq!(verified.status, 0, "{cpu}:\n{}{}", verified.stdout, verified.stderr);
    }
    run(&["compile", "-", "--cpu", "gfx90a"], ir).output()
}

#[test]
fn nested_loops_with_several_exits() {
    let assembly = verified(
        "define i32 @search(i32 %x, i32 %y) {
         entry:
           br label %outer
         outer:
           %i = phi i32 [0, %entry], [%next_i, %row_done]
           br label %inner
         inner:
           %j = phi i32 [0, %outer], [%next_j, %missed]
           %cell = mul i32 %i, %j
           %low = and i32 %x, 15
           %odd = trunc i32 %j to i1
           %found = icmp eq i32 %cell, %low
           br i1 %found, label %hit, label %missed
         missed:
           %next_j = add i32 %j, 1
           %width = and i32 %y, 3
           %more = icmp ule i32 %j, %width
           br i1 %more, label %inner, label %row_done
         row_done:
           %next_i = add i32 %i, 1
           %again = icmp ult i32 %i, 4
           br i1 %again, label %outer, label %none
         hit:
           %answer = select i1 %odd, i32 %i, i32 %j
           ret i32 %answer
         none:
           ret i32 -1
         }",
    );
    assert_has(&assembly, &["s_and_saveexec_b64", "s_cbranch_execnz"]);
}

#[test]
fn a_loop_with_two_entries_is_a_located_error() {
    let ir = "define void @f(i1 %c, i1 %d) {\nbr i1 %c, label %a, label %b\n\
              a:\nstore volatile i32 0, ptr null\nbr i1 %d, label %b, label %end\n\
              b:\nstore volatile i32 1, ptr null\nbr label %a\nend:\nret void\n}";
    run(&["compile", "-", "--cpu", "gfx900"], ir).assert_fails(1, &["a loop with two entries"]);
}

#[test]
fn values_outlive_a_call() {
    let assembly = verified(
        "define i32 @twice(i32 %x) noinline {
           %r = shl i32 %x, 1
           ret i32 %r
         }
         define i32 @caller(i32 %x, i32 %y) {
           %a = call i32 @twice(i32 %x)
           %b = call i32 @twice(i32 %y)
           %sum = add i32 %a, %b
           %r = xor i32 %sum, %x
           ret i32 %r
         }",
    );
    assert_has(&assembly, &["s_swappc_b64", "v_writelane_b32"]);
}

#[test]
fn values_are_spilled_when_registers_run_out() {
    const VALUES: usize = 270;
    let mut ir = String::from("define i32 @crowded(i32 %v0) {\n");
    for index in 1..=VALUES {
        let before = index - 1;
        writeln!(ir, "%w{index} = mul i32 %v{before}, %v0\n%v{index} = xor i32 %w{index}, {index}")
            .unwrap();
    }
    writeln!(ir, "%s{VALUES} = add i32 %v{VALUES}, 0").unwrap();
    for index in (0..VALUES).rev() {
        writeln!(ir, "%s{index} = sub i32 %v{index}, %s{}", index + 1).unwrap();
    }
    let ir = ir + "ret i32 %s0\n}";
    let verified = run(&["verify", "-", "--cpu", "gfx900"], &ir);
    assert_eq!(verified.status, 0, "{}{}", verified.stdout, verified.stderr);
    assert_has(&run(&["compile", "-", "--cpu", "gfx900"], &ir).output(), &["buffer_store_dword"]);
}
