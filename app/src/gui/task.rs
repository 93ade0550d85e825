//! Engine work off the UI thread.
//!
//! A pane asks every frame for the result that belongs to its inputs. When the inputs change, the
//! running work is cancelled and its result dropped; the next starts once it has stopped, so fast
//! typing never piles up threads.

use std::hash::{BuildHasher, Hash};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Context, Id};
use isel_engine::source::Cancel;

use crate::threads::engine_thread;

/// Quicker work shows no sign of being busy, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(300);

/// The error is the message of a panic.
pub type Outcome<T> = Result<T, String>;

pub struct Task<T> {
    /// Of the inputs of the last result that came.
    finished: Option<u64>,
    running: Option<Run<T>>,
    kept: Option<Outcome<T>>,
}

struct Run<T> {
    key: u64,
    cancel: Cancel,
    since: Instant,
    result: Receiver<Outcome<T>>,
}

impl<T> Drop for Run<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self { finished: None, running: None, kept: None }
    }
}

pub fn key_of(inputs: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(inputs)
}

impl<T: Send + 'static> Task<T> {
    /// Hands over the result for `inputs` in the one frame in which it arrives. `prepare` is called
    /// only when work is to start, so it may clone what the work needs.
    pub fn poll<W>(
        &mut self,
        ctx: &Context,
        inputs: impl Hash,
        prepare: impl FnOnce() -> W,
    ) -> Option<Outcome<T>>
    where
        W: FnOnce(&Cancel) -> T + Send + 'static,
    {
        let key = key_of(inputs);
        if let Some(run) = &self.running {
            if run.key != key {
                run.cancel.cancel();
            }
            let Ok(outcome) = run.result.try_recv() else {
                note_activity(ctx, run.since);
                return None;
            };
            let is_wanted = !run.cancel.is_cancelled();
            self.running = None;
            if is_wanted {
                self.finished = Some(key);
                // Panes drawn earlier in this frame have not seen the result.
                ctx.request_repaint();
                return Some(outcome);
            }
        }
        if self.finished != Some(key) {
            self.start(ctx, key, prepare());
        }
        None
    }

    /// The latest result, which is of earlier inputs while [`Task::is_busy`].
    pub fn get<W>(
        &mut self,
        ctx: &Context,
        inputs: impl Hash,
        prepare: impl FnOnce() -> W,
    ) -> Option<&Outcome<T>>
    where
        W: FnOnce(&Cancel) -> T + Send + 'static,
    {
        if let Some(outcome) = self.poll(ctx, inputs, prepare) {
            self.kept = Some(outcome);
        }
        self.kept.as_ref()
    }

    /// What [`Task::get`] gave last.
    pub fn latest(&self) -> Option<&Outcome<T>> {
        self.kept.as_ref()
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    fn start(&mut self, ctx: &Context, key: u64, work: impl FnOnce(&Cancel) -> T + Send + 'static) {
        let (sender, result) = mpsc::channel();
        let run = Run { key, cancel: Cancel::default(), since: Instant::now(), result };
        let (cancel, window, answer) = (run.cancel.clone(), ctx.clone(), sender.clone());
        let spawned = engine_thread().spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&cancel))).map_err(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                format!(
                    "Internal error: {}",
                    text.or(panic.downcast_ref().copied()).unwrap_or("a panic")
                )
            });
            // Nobody listens if the tab has been closed.
            _ = answer.send(outcome);
            window.request_repaint();
        });
        if let Err(error) = spawned {
            _ = sender.send(Err(format!("Cannot start a thread: {error}")));
            ctx.request_repaint();
        }
        note_activity(ctx, run.since);
        self.running = Some(run);
    }
}

/// What the tasks polled in one frame were doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    #[default]
    Idle,
    Busy,
    /// For long enough to tell the user.
    Slow,
}

fn note_activity(ctx: &Context, since: Instant) {
    let left = PATIENCE.checked_sub(since.elapsed());
    left.inspect(|&left| ctx.request_repaint_after(left));
    ctx.data_mut(|data| {
        let activity = data.get_temp_mut_or_default::<Activity>(Id::NULL);
        *activity = (*activity).max(if left.is_some() { Activity::Busy } else { Activity::Slow });
    });
}

/// Since the last call.
pub fn take_activity(ctx: &Context) -> Activity {
    ctx.data_mut(|data| data.remove_temp(Id::NULL)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finish(task: &mut Task<u32>, key: u32, work: fn(&Cancel) -> u32) -> Outcome<u32> {
        let ctx = Context::default();
        loop {
            if let Some(outcome) = task.poll(&ctx, key, || work) {
                return outcome;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn stale_work_is_cancelled_and_its_result_dropped() {
        let mut task = Task::default();
        let endless = |cancel: &Cancel| {
            while !cancel.is_cancelled() {
                std::thread::sleep(Duration::from_millis(1));
            }
            1
        };
        assert_eq!(task.poll(&Context::default(), 1u32, || endless), None);
        assert_eq!(finish(&mut task, 2, |_| 2), Ok(2));
    }

    #[test]
    fn a_panic_becomes_a_message() {
        let outcome = finish(&mut Task::default(), 1, |_| panic!("no such node"));
        assert_eq!(outcome, Err("Internal error: no such node".into()));
    }
}
