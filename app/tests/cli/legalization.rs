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
