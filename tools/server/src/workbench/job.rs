//! Carrying out one edit, away from the match's thread.

use std::sync::Arc;

use quarrel_host::internal::editing::{
    Board, BoardEdit, FileChange, NewFile, OwnPack, Tuning, keep, own_packs, scenario_file,
    test_file, value_at, write_all,
};
use quarrel_host::internal::{Intervention, same};
use quarrel_host::{Content, Error, Severity};

use super::{Edit, Reversal, Step, Unkept};
use crate::content_source::ContentSource;
use crate::hub::Hub;
use crate::recording::Recording;
use crate::{ErrorCode, Problem};

/// Each is a line of every replay's settings, and a patch of every load.
const MOST_TUNINGS: usize = 1000;

/// All that an edit needs of its room.
pub struct Job {
    pub hub: Arc<Hub>,
    pub source: ContentSource,
    /// The content that the designer is looking at.
    pub seen: Content,
    pub last_step: Option<Arc<Step>>,
    /// The match as it stands, where that is to take the place of its scenario's board.
    pub on_show: Option<Board>,
    /// For a test.
    pub recording: Option<Recording>,
}

/// What is left for the room to do.
pub struct Done {
    /// As an `admin` event has them.
    pub action: &'static str,
    pub message: String,
    pub then: Then,
    pub reversal: Option<Reversal>,
    /// Files have changed, so the rest holds even if the match cannot take it.
    pub has_written: bool,
}

pub enum Then {
    Nothing,
    Reload(ContentSource, Content),
    /// The match starts again, paused.
    Restart(ContentSource, Content),
    Intervene(Intervention),
}

impl Done {
    fn new(action: &'static str, message: String, then: Then, reversal: Option<Reversal>) -> Self {
        Self { action, message, then, reversal, has_written: false }
    }
}

/// The packs that an admin may write to.
pub fn writable(
    hub: &Hub,
    source: &ContentSource,
    content: &Content,
) -> Result<Vec<OwnPack>, Problem> {
    if !hub.config.write_packs {
        let why =
            "this server writes to no pack, since its configuration lacks `write_packs = true`";
        return Err(Problem::forbidden(why));
    }
    Ok(own_packs(&source.loader(), content)?)
}

impl Job {
    pub fn run(mut self, edit: Edit) -> Result<Done, Problem> {
        let unkept = self.source.unkept().clone();
        match edit {
            Edit::Tune { path, value } => self.tune(&path, &value),
            Edit::Discard { path } => {
                let message = format!("discarded {}", self.chosen(path.as_deref())?);
                self.switch("discard", message, unkept.without(path.as_deref()))
            }
            Edit::Keep { path } => self.keep(path.as_deref()),
            Edit::Undo {} => self.undo(),
            Edit::OpenBoard { .. } => self.edit_board(None),
            Edit::Board(edit) => self.edit_board(Some(edit)),
            Edit::DiscardBoard {} if unkept.board.is_empty() => {
                Err(Problem::refused("the board has not been edited"))
            }
            Edit::DiscardBoard {} => {
                let unkept = Unkept { board: Arc::default(), ..unkept };
                self.switch("board", "discarded the edited board".into(), unkept)
            }
            Edit::SaveScenario { name, pack } => {
                let (content, pack) = self.home(pack.as_deref())?;
                let board = self.on_show.take().unwrap_or_else(|| Board::as_written(&content));
                self.save(
                    scenario_file((&self.source.loader(), &content), &pack, &name, board)?,
                    "",
                )
            }
            Edit::SaveTest { name, pack, from, to } => {
                self.save_test(&name, pack.as_deref(), from, to)
            }
        }
    }

    fn tune(&self, path: &str, value: &str) -> Result<Done, Problem> {
        let unkept = self.source.unkept();
        // A setting may be just what the files need in order to load.
        let untuned = self.source.with_unkept(unkept.without(None)).load();
        let tuning = Tuning::new(untuned.as_ref().unwrap_or(&self.seen), path, value);
        let message = format!("set {} to {}", tuning.path, tuning.value);
        let mut next = unkept.without(Some(&tuning.path));
        if next.tunings.len() >= MOST_TUNINGS {
            return Err(Problem::refused(format!(
                "{MOST_TUNINGS} changes wait to be kept already"
            )));
        }
        // Typing the file's own value back leaves nothing to keep.
        let is_as_before = serde_json::from_str(&tuning.value)
            .is_ok_and(|it| same(&it, &tuning.was))
            && (self.source.with_unkept(next.clone()).load())
                .is_ok_and(|without| value_at(&without, &tuning.path) == tuning.was);
        if !is_as_before {
            next.tunings.push(tuning);
        }
        self.switch("tune", message, next)
    }

    /// What a path stands for, in words, unless that is nothing.
    fn chosen(&self, path: Option<&str>) -> Result<String, Problem> {
        let tunings = self.source.unkept().tunings.iter();
        let chosen = Vec::from_iter(tunings.filter(|it| path.is_none_or(|path| it.path == path)));
        match (&chosen[..], path) {
            ([], Some(path)) => Err(Problem::unknown(format!("`{path}` has not been changed"))),
            ([], None) => Err(Problem::refused("no number has been changed")),
            ([one], _) => Ok(format!("{} = {}", one.path, one.value)),
            (many, _) => Ok(format!("{} changes", many.len())),
        }
    }

    /// Lays something else over the files.
    fn switch(&self, action: &'static str, message: String, next: Unkept) -> Result<Done, Problem> {
        let before = self.source.unkept().clone();
        let reversal =
            (next != before).then(|| Reversal::Content { unkept: before, files: Vec::new() });
        Ok(Done::new(action, message, self.load(next)?, reversal))
    }

    fn load(&self, next: Unkept) -> Result<Then, Error> {
        let has_same_board = next.board == self.source.unkept().board;
        let source = self.source.with_unkept(next);
        let content = source.load()?;
        Ok(if has_same_board {
            Then::Reload(source, content)
        } else {
            Then::Restart(source, content)
        })
    }

    fn keep(&self, path: Option<&str>) -> Result<Done, Problem> {
        let unkept = self.source.unkept().clone();
        let untuned = self.source.with_unkept(unkept.without(None)).load()?;
        let (own, what) = (writable(&self.hub, &self.source, &untuned)?, self.chosen(path)?);
        let is_chosen = |tuning: &Tuning| path.is_none_or(|path| tuning.path == path);
        let kept = keep([&untuned, &self.seen], &own, &unkept.tunings, is_chosen)?;
        let next = Unkept { tunings: kept.rest, ..unkept.clone() };
        let then = write_all(&kept.files, || self.load(next))?;
        let message = match kept.places.is_empty() {
            true => format!("kept {what}, which the files had already"),
            false => format!("kept {what} in {}", kept.places.join(", ")),
        };
        let reversal = Reversal::Content { unkept, files: kept.files };
        Ok(Done { has_written: true, ..Done::new("keep", message, then, Some(reversal)) })
    }

    fn undo(&self) -> Result<Done, Problem> {
        let step =
            self.last_step.as_ref().ok_or_else(|| Problem::refused("there is nothing to undo"))?;
        let reversed =
            |files: &[FileChange]| Vec::from_iter(files.iter().map(FileChange::reversed));
        let (then, has_written) = match &step.reversal {
            Reversal::Content { unkept, files } => {
                (write_all(&reversed(files), || self.load(unkept.clone()))?, !files.is_empty())
            }
            Reversal::NewFiles(files) => (write_all(&reversed(files), || Ok(Then::Nothing))?, true),
            Reversal::Intervention(change) => (Then::Intervene(change.clone()), false),
        };
        Ok(Done { has_written, ..Done::new("undo", format!("undid: {}", step.label), then, None) })
    }

    fn edit_board(&mut self, edit: Option<BoardEdit>) -> Result<Done, Problem> {
        let with = |board: &Board| Unkept {
            board: board.settings().into(),
            ..self.source.unkept().clone()
        };
        let (mut board, content) = match self.on_show.take() {
            Some(board) => {
                let content = self.source.with_unkept(with(&board)).load().map_err(in_words)?;
                (board, content)
            }
            None => self.source.load().and_then(|it| Ok((Board::at_start(&it)?, it)))?,
        };
        let message = match edit {
            Some(edit) => board.edit(&content, edit)?,
            None => "began to edit the board".into(),
        };
        let (unkept, source) =
            (self.source.unkept().clone(), self.source.with_unkept(with(&board)));
        let content = source.load().map_err(in_words)?;
        let reversal =
            (*source.unkept() != unkept).then(|| Reversal::Content { unkept, files: Vec::new() });
        Ok(Done::new("board", message, Then::Restart(source, content), reversal))
    }

    /// The content as it now loads, and the pack that a new file goes to: by default, the last.
    fn home(&self, name: Option<&str>) -> Result<(Content, OwnPack), Problem> {
        let content = self.source.load()?;
        let mut own = writable(&self.hub, &self.source, &content)?.into_iter();
        let pack = own.rfind(|pack| name.is_none_or(|name| pack.name == name));
        let unknown =
            || Problem::refused(format!("`{}` is no pack of yours", name.unwrap_or_default()));
        Ok((content, pack.ok_or_else(unknown)?))
    }

    fn save_test(
        &self,
        name: &str,
        pack: Option<&str>,
        from: Option<u32>,
        to: Option<u32>,
    ) -> Result<Done, Problem> {
        let (content, pack) = self.home(pack)?;
        let recording =
            self.recording.as_ref().ok_or_else(|| Problem::refused("there is no recording"))?;
        let replay = recording.through(to.unwrap_or(u32::MAX))?;
        let (first, last) = replay.ticks().into_inner();
        let ticks = from.unwrap_or(first.saturating_add(1))..=to.unwrap_or(last);
        let test = test_file((&self.source.loader(), &content), &pack, name, &replay, ticks)?;
        let caveat = ", which plays differently from the match: it starts from the board alone, \
                      under the present rules, and with other rolls";
        self.save(test.file, if test.is_exact { "" } else { caveat })
    }

    fn save(&self, file: NewFile, caveat: &str) -> Result<Done, Problem> {
        file.write(&self.hub.built_ins.loader)?;
        let message = format!("saved {}{caveat}", file.change.shown);
        let reversal = Reversal::NewFiles(vec![file.change]);
        Ok(Done { has_written: true, ..Done::new("save", message, Then::Nothing, Some(reversal)) })
    }
}

/// A board is in no file, so the places of its mistakes would tell nobody anything.
fn in_words(error: Error) -> Problem {
    let Error::Content(found) = error else { return error.into() };
    let errors = found.iter().filter(|it| it.severity == Severity::Error);
    let messages = Vec::from_iter(errors.take(3).map(|it| &*it.message));
    Problem::new(ErrorCode::BadContent, messages.join("; "))
}
