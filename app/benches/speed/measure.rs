//! Times work and whole processes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt};

/// A measure is repeated until it has had this long, and the best run counts.
const PATIENCE: Duration = Duration::from_millis(700);

/// Whether the title of a row has the text in `ROWS`, if that is set.
pub fn is_wanted(title: &str) -> bool {
    env::var("ROWS").ok().is_none_or(|part| title.contains(&part))
}

pub fn best_time<T>(mut work: impl FnMut() -> T) -> Duration {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < PATIENCE {
        let lap = Instant::now();
        work();
        best = best.min(lap.elapsed());
    }
    best
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub peak_kib: Option<u64>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1?}", self.time)?;
        self.peak_kib.iter().try_for_each(|peak| write!(f, ", {} MiB", peak / 1024))
    }
}

/// `None` if the program is missing or fails. The first run also fills the caches.
pub fn measure(command: &mut Command) -> Option<Cost> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.status().ok().filter(|status| status.success())?;
    let time = best_time(|| command.status());
    let mut timed = Command::new("time");
    timed
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .stdout(Stdio::null());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let report = timed.output().ok().and_then(|output| String::from_utf8(output.stderr).ok());
    Some(Cost { time, peak_kib: report.and_then(|text| text.lines().last()?.parse().ok()) })
}

pub fn print_row(title: &str, ours: Option<Cost>, theirs: Option<Cost>) {
    let ratio = ours
        .zip(theirs)
        .map(|(ours, theirs)| format!("{:.2}", ours.time.div_duration_f64(theirs.time)));
    let [ours, theirs] =
        [ours, theirs].map(|cost| cost.map_or("did not run".into(), |cost| cost.to_string()));
    println!("| {title} | {ours} | {theirs} | {} |", ratio.unwrap_or_default());
}
