//! A room's part in the workbench: what an edit needs of the match, and what it does to it.

use std::sync::Arc;

use quarrel_host::internal::editing::Board;

use super::Room;
use super::change_queue::Work;
use crate::tokens::Role;
use crate::workbench::{Done, Edit, Job, Overview, Step, Then, Workbench};
use crate::{ErrorCode, Problem};

impl Room {
    /// `on_done` hears what was done. An edit that fails leaves everything as it was.
    pub fn edit(
        &mut self,
        edit: Edit,
        on_done: impl FnOnce(&mut Room, Result<String, Problem>) + Send + 'static,
    ) {
        self.queue(Work::Edit(edit), Box::new(on_done));
    }

    pub fn workbench(&mut self) -> &mut Workbench {
        &mut self.workbench
    }

    pub fn overview(&self) -> Overview {
        self.workbench.overview(&self.source, &self.latest, self.spec.ticks)
    }

    pub(super) fn start_edit(&mut self, edit: Edit) {
        let undone = self.workbench.last_step().filter(|_| matches!(edit, Edit::Undo {}));
        let job = self.job_for(&edit);
        self.load_elsewhere(move || job?.run(edit), |room, done| room.finish_edit(done, undone));
    }

    fn job_for(&mut self, edit: &Edit) -> Result<Job, Problem> {
        let takes_match = match edit {
            Edit::OpenBoard { .. } | Edit::Board(_) if self.round.is_replay() => {
                return Err(Problem::refused("a replay cannot be edited; play on from a tick"));
            }
            Edit::OpenBoard { on_show: true } => true,
            // What the inspector changes before the first tick is a part of the board.
            Edit::OpenBoard { .. } | Edit::Board(_) | Edit::SaveScenario { .. } => {
                self.game.tick() == 0 && self.workbench.has_interventions()
            }
            _ => false,
        };
        let is_test = matches!(edit, Edit::SaveTest { .. });
        Ok(Job {
            on_show: takes_match.then(|| Board::on_show(&self.game)).transpose()?,
            recording: is_test.then(|| self.recording(&Role::Admin)).transpose()?,
            hub: self.hub.clone(),
            source: self.source.clone(),
            seen: self.latest.clone(),
            last_step: self.workbench.last_step(),
        })
    }

    fn finish_edit(
        &mut self,
        done: Result<Done, Problem>,
        undone: Option<Arc<Step>>,
    ) -> Result<String, Problem> {
        let result = done.and_then(|done| self.apply_edit(done));
        // A step that can never be undone would bar the way to those before it. Broken files can be mended.
        if let Some(step) = undone
            && !result.as_ref().is_err_and(|problem| problem.code == ErrorCode::BadContent)
        {
            self.workbench.forget(&step);
        }
        self.workbench.prune_trials(self.source.unkept());
        result
    }

    fn apply_edit(&mut self, done: Done) -> Result<String, Problem> {
        let Done { action, message, then, reversal, has_written } = done;
        match then {
            Then::Nothing => self.note(action, &message),
            Then::Intervene(change) => self.intervene(action, change, &message)?,
            Then::Reload(source, content) => {
                match self.reload(&content) {
                    Err(error) if has_written => self.notices.set_broken(&error),
                    reloaded => reloaded?,
                }
                self.source = source;
                self.note(action, &message);
                self.watch_files();
            }
            Then::Restart(source, content) => {
                self.restart(source, &content)?;
                self.clock.pause();
                self.note(action, &message);
                self.watch_files();
            }
        }
        if let Some(reversal) = reversal {
            self.workbench.remember(Step { label: message.clone(), reversal });
        }
        Ok(message)
    }
}
