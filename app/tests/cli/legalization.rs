//! Operations on types that no register holds, run on the simulators against the IR.

use std::fmt::Write;

use crate::support::run;

/// Bodies that compute `%r` from `%a` and `%b`. `T` is the type, `C` that of a comparison, and
/// `K(n)` a constant.
const BODIES: &[&str] = &[
    "%r = mul T %a, %b",
    "%r = sub T %a, %b",
    "%n = and T %b, K(7)\n%r = ashr T %a, %n",
    "%n = and T %b, K(7)\n%r = shl T %a, %n",
    "%r = udiv T %a, K(7)",
    "%r = sdiv T %a, K(-5)",
    "%r = srem T %a, K(4)",
    "%c = icmp slt T %a, %b\n%r = sext C %c to T",
    "%r = call T @llvm.umax(T %a, T %b)",
    "%r = call T @llvm.sadd.sat(T %a, T %b)",
    "%r = call T @llvm.usub.sat(T %a, T %b)",
    "%r = call T @llvm.ctlz(T %a, i1 false)",
    "%r = call T @llvm.cttz(T %a, i1 false)",
    "%r = call T @llvm.bitreverse(T %a)",
    "%r = call T @llvm.fshl(T %a, T %b, T %b)",
    "%p = call {T, C} @llvm.smul.with.overflow(T %a, T %b)\n%c = extractvalue {T, C} %p, 1\n\
     %r = zext C %c to T",
];

fn check(lanes: Option<u32>, bits: u32) {
    let shaped =
        |bits: u32| lanes.map_or(format!("i{bits}"), |lanes| format!("<{lanes} x i{bits}>"));
    let constant = if lanes.is_some() { format!("splat (i{bits} ") } else { String::new() };
    let mut module = String::new();
    for (number, body) in BODIES.iter().enumerate() {
        let body = match body.split_once("K(") {
            Some((before, after)) if lanes.is_none() => {
                before.to_owned() + &after.replacen(')', "", 1)
            }
            _ => body.replace("K(", &constant),
        };
        writeln!(module, "define T @f{number}(T %a, T %b) {{\n{body}\nret T %r\n}}").unwrap();
    }
    let module = module.replace('T', &shaped(bits)).replace('C', &shaped(1));
    for cpu in ["sm_80", "gfx900"] {
        let verified = run(&["verify", "-", "--cpu", cpu], &module);
        assert_eq!(verified.status, 0, "{cpu}:\n{}{}", verified.stdout, verified.stderr);
    }
}

#[test]
fn promoted_integers() {
    check(None, 8);
    check(None, 24);
}

#[test]
fn expanded_integers() {
    check(None, 128);
}

#[test]
fn split_widened_and_scalarized_vectors() {
    check(Some(4), 32);
    check(Some(3), 16);
    check(Some(1), 64);
}

#[test]
fn odd_cases_compute_what_the_ir_says() {
    let ir = "define <4 x i8> @one_lane_out_of_range(<4 x float> %x) {
          %r = fptoui <4 x float> %x to <4 x i8>
          ret <4 x i8> %r
        }
        define i1 @truncates_to_true(half %x) {
          %r = fptosi half %x to i1
          ret i1 %r
        }
        define i1 @single_bits(i1 %a, i1 %b) {
          %shifted = shl i1 %a, %b
          %product = call {i1, i1} @llvm.smul.with.overflow(i1 %shifted, i1 %a)
          %r = extractvalue {i1, i1} %product, 1
          ret i1 %r
        }
        define void @lanes_of_three_bytes(ptr addrspace(1) %p) {
          %v = load <2 x i24>, ptr addrspace(1) %p
          %w = add <2 x i24> %v, %v
          store <2 x i24> %w, ptr addrspace(1) %p
          ret void
        }
        define <3 x half> @lane_times_one_stays_signalling(<3 x half> %a, <3 x half> %b) {
          %scaled = fmul <3 x half> %b, <half 4.0, half -6.0, half 1.0>
          %r = call <3 x half> @llvm.minnum(<3 x half> %a, <3 x half> %scaled)
          ret <3 x half> %r
        }
        define bfloat @relu(bfloat %x) {
          %above = fcmp ogt bfloat %x, 0.0
          %r = select nnan nsz i1 %above, bfloat %x, bfloat 0.0
          ret bfloat %r
        }";
    for cpu in ["sm_100", "gfx803", "gfx1100"] {
        let verified = run(&["verify", "-", "--cpu", cpu, "--launches", "8"], ir);
        assert_eq!(verified.status, 0, "{cpu}:\n{}{}", verified.stdout, verified.stderr);
    }
}

#[test]
fn accesses_that_no_hardware_has_are_located_errors() {
    for (parameter, body, cause) in [
        ("ptr %p", "atomicrmw add ptr %p, i24 1 monotonic", "a power of two bytes"),
        ("ptr %p", "atomicrmw add ptr %p, i32 1 monotonic, align 2", "needs `align 4`"),
        ("ptr byval(i32) %p", "load i32, ptr %p", "must be in address space 5"),
    ] {
        let ir = format!("define void @f({parameter}) {{\n  %r = {body}\n  ret void\n}}");
        run(&["compile", "-", "--cpu", "gfx900"], &ir).assert_fails(1, &[cause]);
    }
}
