//! The signals that stop the server. They are caught from before it says that it is listening.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{self, CtrlBreak, CtrlC, CtrlClose, CtrlShutdown};

pub struct Stop {
    #[cfg(unix)]
    signals: Vec<Signal>,
    #[cfg(windows)]
    signals: (CtrlC, CtrlBreak, CtrlClose, CtrlShutdown),
}

#[cfg(unix)]
impl Stop {
    pub fn listen() -> io::Result<Self> {
        // Once this is caught, a write past `ulimit -f` fails as on a full disk, and kills nothing.
        drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
        let mut kinds = vec![SignalKind::terminate(), SignalKind::interrupt()];
        kinds.extend((!ignores_hangups()).then(SignalKind::hangup));
        Ok(Self { signals: kinds.into_iter().map(signal).collect::<io::Result<_>>()? })
    }

    pub async fn wait(mut self) {
        std::future::poll_fn(|context| {
            let has_come = self.signals.iter_mut().any(|it| it.poll_recv(context).is_ready());
            if has_come { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        })
        .await;
    }
}

/// Whether it was started to outlive its terminal, as by `nohup`.
#[cfg(unix)]
#[allow(unsafe_code, reason = "only libc can say how a signal is handled")]
fn ignores_hangups() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// When its window is closed or the machine shuts down, Windows gives it a few seconds to save.
#[cfg(windows)]
impl Stop {
    pub fn listen() -> io::Result<Self> {
        let (c, pause) = (windows::ctrl_c()?, windows::ctrl_break()?);
        Ok(Self { signals: (c, pause, windows::ctrl_close()?, windows::ctrl_shutdown()?) })
    }

    pub async fn wait(mut self) {
        let (c, pause, close, shutdown) = &mut self.signals;
        tokio::select! {
            _ = c.recv() => {}
            _ = pause.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    }
}
