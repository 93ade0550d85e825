//! The engine recurses on nested input up to its stated limits, which needs more stack than a
//! thread has by default. Stack that is never touched costs no memory.

use std::thread;

const STACK_BYTES: usize = 64 << 20;

/// Gives rayon's threads large stacks.
#[cfg(feature = "gui")]
pub fn configure_pool() {
    start(rayon::ThreadPoolBuilder::new());
}

fn start(pool: rayon::ThreadPoolBuilder) {
    // This fails only if the pool exists already, as in a second call.
    _ = pool.stack_size(STACK_BYTES).build_global();
}

/// A builder for any thread that calls the engine.
pub fn engine_thread() -> thread::Builder {
    thread::Builder::new().name("engine".into()).stack_size(STACK_BYTES)
}

/// Runs a command on an engine thread that is one of the pool's, which saves a short command the
/// start of one thread and a handover.
pub fn run_command<T: Send>(command: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    on_engine_thread(|| {
        start(rayon::ThreadPoolBuilder::new().use_current_thread());
        command()
    })
}

/// Runs `work` on an engine thread and waits for it.
pub fn on_engine_thread<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    thread::scope(|scope| {
        let outcome = engine_thread().spawn_scoped(scope, work)?.join();
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
