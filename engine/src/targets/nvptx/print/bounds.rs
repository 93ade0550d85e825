//! What a kernel promises about its launch.

use crate::codegen::Environment;
use crate::ir;
use crate::patterns::contract::nvptx::Query;

/// Each is empty where the kernel says nothing.
pub struct LaunchBounds {
    required_threads: Vec<u64>,
    most_threads: Vec<u64>,
    least_blocks: Vec<u64>,
    most_registers: Vec<u64>,
    /// Zeros leave the shape of the cluster to the launch.
    cluster: Vec<u64>,
    most_cluster_blocks: Vec<u64>,
    /// The launch's grid counts clusters.
    blocks_are_clusters: bool,
}

fn product(numbers: &[u64]) -> u64 {
    numbers.iter().copied().fold(1, u64::saturating_mul)
}

impl LaunchBounds {
    pub fn of(env: &Environment, kernel: &ir::Function) -> Self {
        // LLVM 20 moved these from !nvvm.annotations, with a key for each axis, into attributes.
        let numbers = |key: &str, old_keys: &[&str]| -> Vec<u64> {
            if let Some(text) = kernel.attributes.text(&format!("nvvm.{key}")) {
                return text.split(',').map(|number| number.trim().parse().unwrap_or(0)).collect();
            }
            let find = |key: &&str| {
                env.module.annotations(&kernel.name, key).find_map(ir::Metadata::as_u64)
            };
            let found: Vec<Option<u64>> = old_keys.iter().map(find).collect();
            let count = found.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
            found[..count].iter().map(|number| number.unwrap_or(1)).collect()
        };
        // Like llc, let one source serve levels with and without clusters.
        let of_clusters = |key: &str, old_keys: &[&str]| match env.has(Query::hasClusters) {
            true => numbers(key, old_keys),
            false => Vec::new(),
        };
        Self {
            required_threads: numbers("reqntid", &["reqntidx", "reqntidy", "reqntidz"]),
            most_threads: numbers("maxntid", &["maxntidx", "maxntidy", "maxntidz"]),
            least_blocks: numbers("minctasm", &["minctasm"]),
            most_registers: numbers("maxnreg", &["maxnreg"]),
            cluster: of_clusters(
                "cluster_dim",
                &["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"],
            ),
            most_cluster_blocks: of_clusters(
                "maxclusterrank",
                &["maxclusterrank", "cluster_max_blocks"],
            ),
            blocks_are_clusters: kernel.attributes.has("nvvm.blocksareclusters"),
        }
    }

    fn required_cluster(&self) -> &[u64] {
        if self.cluster.contains(&0) { &[] } else { &self.cluster }
    }

    /// Each directive with its numbers, and how many it may have.
    fn all(&self) -> [(&'static str, &[u64], usize); 6] {
        // ptxas refuses a limit beside an exact size, which implies it.
        let unless = |exact: &[u64]| if exact.is_empty() { usize::MAX } else { 0 };
        let most_threads = self.most_threads.len().min(unless(&self.required_threads));
        let most_blocks = self.most_cluster_blocks.len().min(unless(self.required_cluster()));
        [
            ("reqntid", &self.required_threads, 3),
            ("maxntid", &self.most_threads[..most_threads], 3),
            ("minnctapersm", &self.least_blocks, 1),
            ("maxnreg", &self.most_registers, 1),
            ("reqnctapercluster", self.required_cluster(), 3),
            ("maxclusterrank", &self.most_cluster_blocks[..most_blocks], 1),
        ]
    }

    pub fn check(&self, env: &Environment) -> Result<(), String> {
        for (directive, numbers, most) in self.all() {
            if numbers.len() > most || numbers.iter().any(|&it| it == 0 || it > u32::MAX.into()) {
                let count = if most == 1 { "one number" } else { "up to three numbers" };
                return Err(format!("the launch bound .{directive} takes {count} above zero"));
            }
        }
        let exceeds =
            |exact: &[u64], most: &[u64]| !most.is_empty() && product(exact) > product(most);
        if exceeds(&self.required_threads, &self.most_threads) {
            return Err("`nvvm.reqntid` asks for more threads than `nvvm.maxntid` allows".into());
        }
        if exceeds(self.required_cluster(), &self.most_cluster_blocks) {
            return Err(
                "`nvvm.cluster_dim` has more blocks than `nvvm.maxclusterrank` allows".into()
            );
        }
        let has_shapes = !self.required_threads.is_empty() && !self.required_cluster().is_empty();
        if self.blocks_are_clusters && !(has_shapes && env.query(Query::getPTXVersion) >= 90) {
            return Err("`nvvm.blocksareclusters` needs sm_90, PTX 9.0, `nvvm.reqntid` and \
                        `nvvm.cluster_dim`"
                .into());
        }
        Ok(())
    }

    pub fn directives(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.blocks_are_clusters {
            lines.push(".blocksareclusters".to_owned());
        } else if !self.cluster.is_empty() {
            lines.push(".explicitcluster".to_owned());
        }
        for (directive, numbers, _) in self.all().into_iter().filter(|it| !it.1.is_empty()) {
            let numbers: Vec<String> = numbers.iter().map(u64::to_string).collect();
            lines.push(format!(".{directive} {}", numbers.join(", ")));
        }
        lines
    }
}
