//! llc's options that change selection. Each is taken with one dash or two.

const DENORMAL_MODES: [&str; 4] = ["ieee", "preserve-sign", "positive-zero", "dynamic"];
const SWITCH: [&str; 4] = ["0", "1", "false", "true"];

#[derive(clap::Args)]
pub struct LlcOptions {
    /// -O0 treats every function as `optnone`; the other levels are alike
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3"], overrides_with = "level")]
    level: Option<String>,
    /// `fast` fuses any product with a sum; `off` does not even fuse llvm.fmuladd
    #[arg(long, value_name = "MODE", value_parser = ["fast", "on", "off"])]
    fp_contract: Option<String>,
    /// The denormal mode of functions that state none
    #[arg(long, value_name = "MODE", value_parser = DENORMAL_MODES)]
    denormal_fp_math: Option<String>,
    /// The same for `float` alone
    #[arg(long, value_name = "MODE", value_parser = DENORMAL_MODES)]
    denormal_fp_math_f32: Option<String>,
    /// Above 0, the same as -fp-contract=fast
    #[arg(long, value_name = "N", value_parser = ["0", "1", "2"])]
    nvptx_fma_level: Option<String>,
    /// div.approx, div.full, div.rn, or div.rn without .ftz
    #[arg(long, value_name = "N", value_parser = ["0", "1", "2", "3"])]
    nvptx_prec_divf32: Option<String>,
    /// sqrt.approx or sqrt.rn
    #[arg(long, value_name = "N", value_parser = SWITCH, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "1")]
    nvptx_prec_sqrtf32: Option<String>,
    /// No value is a NaN
    #[arg(long)]
    enable_no_nans_fp_math: bool,
    /// No value is infinite
    #[arg(long)]
    enable_no_infs_fp_math: bool,
    /// The sign of a zero does not matter
    #[arg(long)]
    enable_no_signed_zeros_fp_math: bool,
}

impl LlcOptions {
    pub fn is_named_by(flag: &str) -> bool {
        let starts = ["-fp-contract", "-denormal-fp-math", "-nvptx-", "-enable-no-"];
        starts.iter().any(|start| flag.starts_with(start))
    }

    /// As llc spells them.
    pub fn spelled(&self) -> Vec<String> {
        let with_values = [
            ("-O", &self.level),
            ("-fp-contract=", &self.fp_contract),
            ("-denormal-fp-math=", &self.denormal_fp_math),
            ("-denormal-fp-math-f32=", &self.denormal_fp_math_f32),
            ("-nvptx-fma-level=", &self.nvptx_fma_level),
            ("-nvptx-prec-divf32=", &self.nvptx_prec_divf32),
            ("-nvptx-prec-sqrtf32=", &self.nvptx_prec_sqrtf32),
        ];
        let switches = [
            ("-enable-no-nans-fp-math", self.enable_no_nans_fp_math),
            ("-enable-no-infs-fp-math", self.enable_no_infs_fp_math),
            ("-enable-no-signed-zeros-fp-math", self.enable_no_signed_zeros_fp_math),
        ];
        let given =
            with_values.iter().filter_map(|(start, it)| Some(format!("{start}{}", it.as_ref()?)));
        let switched_on = switches.iter().filter(|(_, is_on)| *is_on);
        given.chain(switched_on.map(|(name, _)| name.to_string())).collect()
    }
}
