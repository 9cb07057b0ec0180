//! Alliances, and the stats of teams and of the match.

use mlua::Result;
use quarrel_rules::{Fixed, Holder, Id, Name, Stat};
use quarrel_sim::teams::{NO_TEAM, shared};
use quarrel_sim::{Command, TeamId, perception};

use crate::api::declare::{Topic, methods};
use crate::api::{Env, fail};

pub const TOPIC: Topic = Topic {
    title: "Teams",
    classes: &[],
    methods: methods! {
        /// The alliance of a team, which is its own name unless it has been given another.
        Anyone fn alliance_of(env, team: TeamId) -> Option<Name> {
            Ok(env.world.teams.alliance(team).cloned())
        }

        /// Puts a team in an alliance. With nil, it stands alone again.
        NotBrains fn set_alliance(env, team: TeamId, alliance: Option<Name>) -> () {
            env.queue(Command::Ally { team, alliance })
        }

        /// A stat of a team, or of the match with nil for the team. A unit's `stats` has its own team's
        /// too. Nil for a brain outside its audience.
        Anyone fn team_stat(env, team: Option<TeamId>, stat: Id<Stat>) -> Option<Fixed> {
            let team = holder(env, team, stat)?;
            if let Some(side) = env.frame.side.filter(|&side| side != team) {
                env.charge_scans(1)?;
                if !perception::knows_team_stat(env.world, side, team, stat) {
                    return Ok(None);
                }
            }
            Ok(Some(shared::value(env.world, team, stat)))
        }

        /// Adds to such a stat, or takes from it. For a pool, that is its current value.
        NotBrains fn add_team_stat(env, team: Option<TeamId>, stat: Id<Stat>, change: Fixed) -> () {
            env.queue(Command::AddToTeam { team: holder(env, team, stat)?, stat, change })
        }
    },
};

fn holder(env: Env, team: Option<TeamId>, stat: Id<Stat>) -> Result<TeamId> {
    let name = env.rules().name(stat);
    match (env.rules()[stat].of, team) {
        (Holder::Unit, _) => {
            fail(format!("each unit has its own `{name}`; give the stat `of = \"team\"`"))
        }
        (Holder::Team, None) => fail(format!("each team has its own `{name}`, so name one")),
        (_, team) => Ok(team.unwrap_or(NO_TEAM)),
    }
}
