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
    pub rivals: bool,
    pub seats: u8,
    pub bots_fill_to: u8,
    #[serde(default = "default_team_size")]
    pub team_size: u8,
    #[serde(default)]
    pub friendly_fire: bool,
    #[serde(default)]
    pub extra_rooms: [u8; 2],
    #[serde(default = "default_count")]
    pub levels: u8,
    pub exits: u8,
    #[serde(default)]
    pub exits_open: Ticks,
    #[serde(default)]
    pub extraction: Ticks,
    #[serde(default)]
    pub downed: Ticks,
    #[serde(default)]
    pub worn_destroyed: u8,
    #[serde(default)]
    pub purse_lost: RollRange,
    #[serde(default)]
    pub corpses: CorpseRule,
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
        self.arena.as_ref().is_none_or(|arena| matches!(arena.wins, WinCondition::Exit | WinCondition::Treasure))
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
    Withdraw,
    #[default]
    Die,
}
