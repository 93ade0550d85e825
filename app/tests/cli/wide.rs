//! Products and shifts that are too wide for the checker to read. It is given the right words to
//! store instead, which are worked out here, and our assembly has to store the same.

use num_bigint::{BigInt, BigUint};

use crate::support::run;

const BITS: u64 = 1_100;

fn kernel(body: &str) -> String {
    format!("define void @f(ptr addrspace(1) align 4 %p) {{\n{body}  ret void\n}}\n")
}

#[test]
fn wide_products_and_shifts_are_right() {
    let mask = (BigUint::from(1u8) << BITS) - 1u8;
    let x = BigUint::from(7u8).pow(999) & &mask | BigUint::from(1u8) << (BITS - 1);
    let y = BigUint::from(11u8).pow(777) & &mask;
    let signed = BigInt::from(x.clone()) - (BigInt::from(1) << BITS);
    let mut cases = vec![("mul", y.clone(), &x * &y), ("mul", mask.clone(), &x * &mask)];
    for amount in [0u32, 64, 333, 1_099] {
        let arithmetic = ((&signed >> amount) & BigInt::from(mask.clone())).to_biguint().unwrap();
        let results = [("shl", &x << amount), ("lshr", &x >> amount), ("ashr", arithmetic)];
        cases.extend(results.map(|(operation, result)| (operation, amount.into(), result)));
    }

    // The funnel shifts join x and y, and take y for their amount too.
    for y in [BigUint::from(3 * BITS), BigUint::from(BITS - 1), y] {
        let (joined, by) = (&x << BITS | &y, u64::try_from(&y % BITS).unwrap());
        cases.push(("fshl", y.clone(), &joined >> (BITS - by)));
        cases.push(("fshr", y, joined >> by));
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wide.s");
    for (operation, right, result) in cases {
        // Through memory, so that nothing is folded.
        let pass = |name, value: &BigUint| {
            format!(
                "  store volatile i1120 {value}, ptr addrspace(1) %p, align 4\n  %{name}.w = load volatile i1120, ptr addrspace(1) %p, align 4\n  %{name} = trunc i1120 %{name}.w to i{BITS}\n"
            )
        };
        let computed = match operation {
            "fshl" | "fshr" => {
                format!("call i{BITS} @llvm.{operation}(i{BITS} %x, i{BITS} %y, i{BITS} %y)")
            }
            _ => format!("{operation} i{BITS} %x, %y"),
        };
        let wide = kernel(&format!(
            "{}{}  %r = {computed}\n  %w = zext i{BITS} %r to i1120\n  store i1120 %w, ptr addrspace(1) %p, align 4\n",
            pass("x", &x),
            pass("y", &right)
        ));
        let mut words = (result & &mask).to_u32_digits();
        words.resize(35, 0);
        let store = |(at, word)| {
            format!(
                "  %a{at} = getelementptr i32, ptr addrspace(1) %p, i32 {at}\n  store i32 {word}, ptr addrspace(1) %a{at}\n"
            )
        };
        let expected = kernel(&words.into_iter().enumerate().map(store).collect::<String>());
        for cpu in ["sm_80", "gfx900"] {
            std::fs::write(&path, run(&["compile", "-", "--cpu", cpu], &wide).output()).unwrap();
            let asm = path.to_str().unwrap();
            let run = run(&["verify", "-", "--cpu", cpu, "--launches=1", "--asm", asm], &expected);
            assert_eq!(
                run.status, 0,
                "{operation} by {right} on {cpu}: {}{}",
                run.stdout, run.stderr
            );
        }
    }
}
