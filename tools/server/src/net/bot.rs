//! Bots that the server starts, and speaks to in lines of JSON on their standard input and output.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::link::{self, Incoming, Outgoing, SEND_TIMEOUT};
use crate::Problem;
use crate::hub::Hub;
use crate::room::RoomHandle;
use crate::tokens::Role;

/// How long a bot has to exit once its input has ended.
const GRACE: Duration = Duration::from_millis(500);

/// The command is split into words as a shell would, but no shell runs it.
pub fn start(
    hub: &Arc<Hub>,
    handle: &Arc<RoomHandle>,
    seat: &str,
    command: &str,
) -> Result<(), Problem> {
    let failed = |why: String| Problem::refused(format!("cannot start the bot `{command}`: {why}"));
    let words = quarrel_analysis::shell::split(command).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| failed("it is empty, or a quote is not closed".into()))?;
    let _within = hub.runtime.enter();
    let child = Command::new(&words[0])
        .args(&words[1..])
        .env_remove(crate::ADMIN_TOKEN)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| failed(error.to_string()))?;
    let role = Role::Player { room: handle.name.clone(), seat: seat.into() };
    let most = hub.config.limits.message_bytes;
    hub.runtime.spawn(carry(
        child,
        most,
        link::join(hub, handle.clone(), role, false, Default::default()),
    ));
    Ok(())
}

async fn carry(mut child: Child, most: usize, (mut incoming, mut outgoing): (Incoming, Outgoing)) {
    let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else { return };
    let mut output = BufReader::new(output);
    let writing = async move {
        while let Some(text) = outgoing.next().await {
            let line = format!("{text}\n");
            match timeout(SEND_TIMEOUT, input.write_all(line.as_bytes())).await {
                Ok(Ok(())) => {}
                Ok(Err(_)) => break,
                Err(_) => return Some(link::too_slow()),
            }
        }
        None
    };
    let reading = async {
        let mut line = Vec::new();
        while let Ok(1..) = (&mut output).take(most as u64 + 1).read_until(b'\n', &mut line).await {
            if line.len() > most {
                return Some(incoming.too_large());
            }
            let blank = line.trim_ascii().is_empty();
            if let Err(problem) = if blank { incoming.count() } else { incoming.deliver(&line) } {
                return Some(problem);
            }
            line.clear();
        }
        None
    };
    let problem = tokio::select! { problem = writing => problem, problem = reading => problem };
    if let Some(problem) = problem {
        incoming.cut_off(problem);
    }
    // It may yet answer its last message, and should not meet a closed pipe.
    let exit = async {
        _ = tokio::io::copy(&mut output, &mut tokio::io::sink()).await;
        child.wait().await
    };
    match timeout(GRACE, exit).await {
        Ok(Ok(status)) if !status.success() => tracing::warn!(%status, "a bot failed"),
        Ok(_) => {}
        Err(_) => _ = child.kill().await,
    }
}
