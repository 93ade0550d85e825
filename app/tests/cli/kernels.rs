//! Source files, `summary`, and `compare` of two outputs.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{ADD, assert_has, finish, program, run};

fn summary(arguments: &[&str], input: &str) -> Value {
    let text = run(&[&["summary", "--format", "json"], arguments].concat(), input).output();
    serde_json::from_str::<Value>(&text).unwrap()["functions"].take()
}

/// A kernel with this last VGPR and SGPR, so much LDS, and these attributes.
fn kernel(name: usize, (vgpr, sgpr, lds, attributes): (u32, u32, u32, &str)) -> String {
    format!(
        "@lds{name} = addrspace(3) global [{lds} x i8] poison
         define amdgpu_kernel void @k{name}() {attributes} {{
           call void asm sideeffect \"\", \"~{{v{vgpr}}},~{{s{sgpr}}}\"()
           store volatile i8 0, ptr addrspace(3) @lds{name}
           ret void
         }}\n"
    )
}

const GROUP_OF_256: &str = "\"amdgpu-flat-work-group-size\"=\"1,256\"";

#[test]
fn a_summary_has_the_figures_that_the_target_has() {
    let ir = kernel(0, (129, 20, 1024, GROUP_OF_256));
    let gcn = &summary(&["-", "--cpu", "gfx90a"], &ir)[0];
    let figures = ["vgprs", "lds", "scratch", "occupancy", "limited_by"].map(|key| &gcn[key]);
    assert_eq!(json!(figures), json!([130, 1024, 0, 3, ["VGPRs"]]));

    let shared = "@a = addrspace(3) global i8 poison\n@b = addrspace(3) global [4 x i32] poison
        @unused = addrspace(3) global i64 poison
        define void @f() {\nstore i8 0, ptr addrspace(3) @a\nstore i32 0, ptr addrspace(3) @b\nret void\n}";
    let ptx = &summary(&["-", "--cpu", "sm_80"], shared)[0];
    let figures =
        ["name", "instructions", "vgprs", "sgprs", "lds", "occupancy"].map(|key| &ptx[key]);
    assert_eq!(json!(figures), json!(["f", 3, null, null, 20, null]));
}

#[test]
#[ignore = "needs llvm-22"]
fn the_occupancy_is_llcs() {
    let groups = ["1,64", "64,64", "1,256", "128,128", "192,192", "65,320", "256,256"];
    let mut attributes =
        groups.map(|it| format!("\"amdgpu-flat-work-group-size\"=\"{it}\"")).to_vec();
    attributes.extend(
        ["1,3", "2,5", "1,7"].map(|it| format!("{GROUP_OF_256} \"amdgpu-waves-per-eu\"=\"{it}\"")),
    );
    let mut ir = String::new();
    for name in 0..90 {
        let (vgpr, sgpr) = ([3, 24, 40, 64, 84, 96, 127][name % 7], [20, 78, 90][name % 3]);
        let lds = [4, 1700, 3300, 5000, 9300, 13100, 21800, 32768, 60000][name / 10];
        ir += &kernel(name, (vgpr, sgpr, lds, &attributes[name % 10]));
    }
    for cpu in [
        "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1200",
        "gfx1250",
    ] {
        let target = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={cpu}")];
        let theirs = finish(Command::new("llc-22").args(target), &ir).output();
        let theirs = theirs.lines().filter_map(|line| line.strip_prefix("; Occupancy: "));
        let ours = summary(&["-", target[0], target[1]], &ir);
        let ours = ours.as_array().unwrap().iter().map(|it| it["occupancy"].to_string());
        assert_eq!(ours.collect::<Vec<_>>(), theirs.collect::<Vec<_>>(), "{cpu}");
    }
}

#[test]
fn two_outputs_differ_only_if_more_than_a_spelling_does() {
    let renamed = run(&["compare", "-", "--cpus", "gfx900,gfx1030"], ADD).output();
    assert!(renamed.lines().any(|it| it.starts_with("v_add_u32") && it.contains("  v_add_nc_u32")));
    assert_eq!(run(&["compare", "-", "--cpus", "gfx803,gfx900"], ADD).status, 1);
    run(&["compare", "-", "--cpus", "gfx900"], ADD).assert_fails(2, &["two CPUs"]);

    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other.ll");
    for (text, status) in [
        (ADD.replace("@add", "@plus"), 0),
        (ADD.replace("add i32 %a, %b", "add i32 %a, %a"), 1),
        (format!("{ADD}{}", ADD.replace("@add", "@more")), 1),
    ] {
        fs::write(&other, &text).unwrap();
        assert_eq!(run(&["compare", "-", other.to_str().unwrap()], ADD).status, status, "{text}");
    }
}

fn source(name: &str) -> String {
    format!("{}/tests/sources/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn without_clang_a_source_says_what_to_install() {
    let outcome = finish(program().env("PATH", "").args(["compile", &source("everyday.cu")]), "");
    outcome.assert_fails(2, &["no clang on PATH", "apt install clang"]);
}

#[test]
#[ignore = "needs clang-22"]
fn the_everyday_built_ins_need_no_toolkit() {
    for (file, cpu, instructions) in [
        ("everyday.cu", "sm_80", &["shfl.sync.down", "bar.sync", "atom.", "ex2.approx"][..]),
        ("everyday.cu", "gfx1100", &["ds_bpermute_b32", "s_barrier", "global_atomic", "v_exp_f32"]),
        ("everyday.cl", "gfx90a", &["global_load_dwordx4", "s_barrier", "v_exp_f32"]),
        ("everyday.cl", "sm_90", &["%tid.x", "bar.sync"]),
        ("everyday.cl", "redwood", &["GROUP_BARRIER", "EXP_IEEE"]),
    ] {
        let assembly = run(&["compile", &source(file), "--cpu", cpu], "").output();
        assert_has(&assembly, instructions);
        assert!(
            !["s_swappc", "call", "__clang_ocl"]
                .iter()
                .any(|it| assembly.contains(&format!("\t{it}")))
        );
    }
}

#[test]
#[ignore = "needs clang-22"]
fn clangs_errors_are_located_and_its_inputs_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (file, header) = (path("mein kérnel.hip"), path("own.h"));
    fs::write(&header, "#define TWO 2\n").unwrap();
    fs::write(
        &file,
        "\u{feff}#include \"own.h\"\r\n__global__ void k(int *p) { *p = TWO * N; }\r\n",
    )
    .unwrap();
    run(&["compile", &file], "")
        .assert_fails(2, &["mein kérnel.hip:2:40", "undeclared identifier 'N'"]);
    assert_has(&run(&["compile", &file, "--clang-flags", "-DN=21"], "").output(), &[", 42"]);
    run(&["compile", &file, "--clang-flags", "-DN=1", "-o", &header], "")
        .assert_fails(2, &["is an input"]);
}
