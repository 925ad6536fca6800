//! Ctrl-C, or a CI job that is cancelled.

use std::time::Duration;

use tokio::sync::watch;

/// How long attempts get to wind up before they are left behind.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Stage {
    #[default]
    Running,
    /// Attempts stop, and clean up in a hurry.
    Stopping,
    /// The reports are written without those that have not stopped.
    Abandoning,
}

#[derive(Clone)]
pub struct Interrupt(watch::Receiver<Stage>);

impl Interrupt {
    /// One that the caller raises.
    pub fn manual() -> (watch::Sender<Stage>, Self) {
        let (sender, receiver) = watch::channel(Stage::Running);
        (sender, Self(receiver))
    }

    /// Signals get a thread of their own, so that no case can keep them from being noticed.
    pub fn on_signal() -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_io()
            .build()?;
        let mut signals = {
            let _entered = runtime.enter();
            signals()?
        };
        let (sender, interrupt) = Self::manual();
        std::thread::Builder::new().spawn(move || {
            runtime.block_on(futures_util::future::select_all(
                signals.iter_mut().map(|signal| Box::pin(signal.recv())),
            ));
            sender.send_replace(Stage::Stopping);
            std::thread::sleep(GRACE);
            sender.send_replace(Stage::Abandoning);
        })?;
        Ok(interrupt)
    }

    pub fn has_come(&self) -> bool {
        *self.0.borrow() >= Stage::Stopping
    }

    pub async fn reaches(&self, stage: Stage) {
        if self.0.clone().wait_for(|now| *now >= stage).await.is_err() {
            std::future::pending().await
        }
    }
}

#[cfg(unix)]
fn signals() -> std::io::Result<Vec<tokio::signal::unix::Signal>> {
    use tokio::signal::unix::{SignalKind, signal};
    // `nohup` asks that a hang-up be ignored.
    let ignores_hang_up = {
        // SAFETY: with no new action, this only fills in the old one, for which zeros are a valid value.
        unsafe {
            let mut old: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut old) == 0
                && old.sa_sigaction == libc::SIG_IGN
        }
    };
    let kinds = [
        SignalKind::interrupt(),
        SignalKind::terminate(),
        SignalKind::quit(),
    ];
    kinds
        .into_iter()
        .chain((!ignores_hang_up).then(SignalKind::hangup))
        .map(signal)
        .collect()
}

#[cfg(windows)]
fn signals() -> std::io::Result<Vec<tokio::signal::windows::CtrlC>> {
    Ok(vec![tokio::signal::windows::ctrl_c()?])
}
