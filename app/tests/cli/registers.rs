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
    assert_has(&assembly, &["s_and_saveexec_b64", "s_andn2_b64 exec, exec"]);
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

#[test]
fn a_cycle_with_two_entries_becomes_a_loop() {
    verified(
        "define i32 @f(i32 %x) {
         entry:
           %small = and i32 %x, 15
           %odd = trunc i32 %x to i1
           br i1 %odd, label %double, label %bump
         bump:
           %a = phi i32 [%small, %entry], [%twice, %double]
           %more = add i32 %a, 3
           br label %double
         double:
           %b = phi i32 [%small, %entry], [%more, %bump]
           %twice = shl i32 %b, 1
           %again = icmp ult i32 %twice, 100
           br i1 %again, label %bump, label %done
         done:
           ret i32 %twice
         }",
    );
}

#[test]
fn lanes_with_different_callees_take_turns() {
    let assembly = verified(
        "define i32 @next(i32 %x) {
           %r = add i32 %x, 1
           ret i32 %r
         }
         define i32 @square(i32 %x) {
           %r = mul i32 %x, %x
           ret i32 %r
         }
         define i32 @f(i32 %x) {
           %odd = trunc i32 %x to i1
           %callee = select i1 %odd, ptr @next, ptr @square
           %r = call i32 %callee(i32 %x)
           ret i32 %r
         }",
    );
    assert_has(&assembly, &["v_readfirstlane_b32", "s_swappc_b64", "s_andn2_b64 exec, exec"]);
}

#[test]
fn inline_assembly_gets_the_registers_that_it_names() {
    let ir = r#"define i32 @f(i32 %x, i32 %kept) {
        call void asm sideeffect "; overwrites", "~{v[0:3]},~{v40}"()
        %y = call i32 asm "v_not_b32 $0, $1", "={v7},{v9}"(i32 %x)
        %r = xor i32 %y, %kept
        ret i32 %r
    }"#;
    let assembly = run(&["compile", "-", "--cpu", "gfx900"], ir).output();
    let (before, after) = assembly.split_once("; overwrites").unwrap();
    assert_has(before, &["buffer_store_dword v40", "v9, v0", "v4, v1"]);
    assert_has(after, &["v_not_b32 v7, v9", "v0, v7, v4", "buffer_load_dword v40"]);
}

/// The simulator does not start code as these drivers do, so this is no file test.
#[test]
fn mesa_and_pal_pass_arguments_and_the_stack_in_their_own_way() {
    let ir = "define amdgpu_kernel void @first_argument(ptr addrspace(1) %p) {
                store i32 2, ptr addrspace(1) %p
                ret void
              }
              define amdgpu_vs void @with_stack(i32 inreg %table) {
                %slot = alloca i32, addrspace(5)
                store volatile i32 1, ptr addrspace(5) %slot
                ret void
              }";
    for (triple, own) in
        [("amdgcn-mesa-mesa3d", ".amd_kernel_code_t"), ("amdgcn-amd-amdpal", "s_getpc_b64")]
    {
        let assembly = run(&["compile", "-", "--triple", triple, "--cpu", "gfx900"], ir).output();
        assert_has(&assembly, &[own]);
        assert!(!assembly.contains("0x24") && !assembly.contains("SCRATCH_RSRC"), "{assembly}");
    }
}
