//! A match's faults, grouped by their line, until they are mended.

use crate::protocol::FaultGroup;

const MOST_GROUPS: usize = 50;
/// A fault that is not seen for this many ticks after a reload was mended by it.
const QUIET_TICKS: u32 = 100;

#[derive(Default)]
pub struct Faults {
    /// Oldest first, each with the tick of the first reload since it was last seen.
    groups: Vec<(FaultGroup, Option<u32>)>,
}

impl Faults {
    pub fn groups(&self) -> impl Iterator<Item = &FaultGroup> {
        self.groups.iter().map(|(group, _)| group)
    }

    /// Returns how many of its group there have now been.
    pub fn count(&mut self, tick: u32, file: &str, line: u32, message: &str) -> u64 {
        let known = self.groups.iter_mut().find(|(it, _)| it.file == file && it.line == line);
        if let Some((group, reloaded)) = known {
            message.clone_into(&mut group.message);
            (group.count, group.last_tick, *reloaded) = (group.count + 1, tick, None);
            return group.count;
        } else if self.groups.len() == MOST_GROUPS {
            return 0;
        }
        let (file, message) = (file.into(), message.into());
        let group = FaultGroup { file, line, message, count: 1, first_tick: tick, last_tick: tick };
        self.groups.push((group, None));
        1
    }

    /// Drops those whose file has been edited. The others may have been mended elsewhere.
    pub fn note_reload(&mut self, tick: u32, changes: &[String]) {
        let is_edited = |file: &str| {
            let is_program = !file.contains("/scripts/");
            let names = |line: &String| {
                line.starts_with(file) || is_program && line.contains("'s program ")
            };
            !file.is_empty() && changes.iter().any(names)
        };
        self.groups.retain(|(group, _)| !is_edited(&group.file));
        for (_, reloaded) in self.groups.iter_mut().filter(|_| !changes.is_empty()) {
            reloaded.get_or_insert(tick);
        }
    }

    pub fn drop_mended(&mut self, tick: u32) {
        self.groups.retain(|(_, reloaded)| {
            reloaded.is_none_or(|at| tick.saturating_sub(at) < QUIET_TICKS)
        });
    }
}
