//! The schema of the files in `rulesets/`. A mode that runs on the dungeon simulation, such as the arena, keeps its
//! settings in an optional field of `Ruleset`.

use protocol::WinCondition;
use serde::Deserialize;

use super::arena::ArenaRules;
use super::defaults::default_count;
use super::portals::PortalTier;
use crate::spec::FileSpec;
use crate::units::{RollRange, Ticks};

pub(crate) const RULESETS: FileSpec = FileSpec::new("content/rulesets/", &["name|blurb", "arena/art|order|aim"]);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruleset {
    pub name: String,
    pub blurb: String,
    /// Whether the heroes are split into opposing teams. Otherwise they all form one team.
    pub rivals: bool,
    /// The maximum number of heroes in a run, including bots.
    pub seats: u8,
    /// The number of heroes to fill a run up to with bots. With `rivals`, more may be added to make teams equal.
    pub bots_fill_to: u8,
    /// The maximum number of heroes per team in an arena match with `rivals`. A portal's ruleset must use 4.
    #[serde(default = "default_team_size")]
    pub team_size: u8,
    #[serde(default)]
    pub friendly_fire: bool,
    /// The columns and rows of rooms added to the portal's map. The arena ignores them.
    #[serde(default)]
    pub extra_rooms: [u8; 2],
    /// The number of dungeon levels, which are joined by stairs.
    #[serde(default = "default_count")]
    pub levels: u8,
    /// The number of exits per level. An arena game may place them differently.
    pub exits: u8,
    /// The time from the start of the run until the exits can be used.
    #[serde(default)]
    pub exits_open: Ticks,
    /// How long a hero must wait in an exit, uninterrupted, to leave the dungeon.
    #[serde(default)]
    pub extraction: Ticks,
    /// How long a downed hero can wait for a teammate to revive it, once per run. With 0, a hero dies at once.
    #[serde(default)]
    pub downed: Ticks,
    /// The percentage of a hero's worn items that its death destroys. The number of items is rounded down.
    #[serde(default)]
    pub worn_destroyed: u8,
    /// The percentage of a character's unbanked Crux that is lost when its hero dies.
    #[serde(default)]
    pub purse_lost: RollRange,
    #[serde(default)]
    pub corpses: CorpseRule,
    /// How long a disconnected hero stays in the run before `when_abandoned` applies.
    #[serde(default = "default_grace")]
    pub grace: Ticks,
    #[serde(default)]
    pub when_abandoned: DisconnectRule,
    pub arena: Option<ArenaRules>,
}

fn default_team_size() -> u8 {
    4
}

fn default_grace() -> Ticks {
    60_000.into()
}

impl Ruleset {
    /// Returns whether a portal may offer this ruleset. Portals cannot offer the arena's rulesets.
    pub(crate) fn is_for_portals(&self) -> bool {
        self.arena.is_none()
    }

    /// Returns whether a run can end with a hero leaving by an exit.
    pub(crate) fn needs_exits(&self) -> bool {
        self.arena
            .as_ref()
            .is_none_or(|arena| matches!(arena.win_condition, WinCondition::Exit | WinCondition::Treasure))
    }

    /// Returns the map's size in rooms, as columns and rows.
    pub fn map_size(&self, portal: &PortalTier) -> [u8; 2] {
        [0, 1].map(|side| portal.rooms[side].saturating_add(self.extra_rooms[side]))
    }
}

/// Who may take a dead hero's items: a teammate, for their owner (`Rescue`), or anyone (`Plunder`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CorpseRule {
    Rescue,
    #[default]
    Plunder,
}

/// What happens to a hero that stays disconnected past the grace period.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DisconnectRule {
    /// The hero leaves alive with the items that it brought, and loses those that it found.
    Withdraw,
    #[default]
    Die,
}
