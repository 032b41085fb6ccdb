//! Lootable remains: a dead hero's corpse, or the pack of a hero who withdrew.

use protocol::{Archetype, Glow, Point, Pose, Role, Thing, UsePrompt};

use crate::mode::Seat;
use crate::modes::dungeon::world::{SimContext, digest_fields};
use crate::progression::item::Item;

const GLOW: Glow = Glow { colour: [70, 56, 96], radius: 3, flicker: true };

/// An item that can be looted.
#[derive(Clone, Debug)]
pub(crate) struct LootItem {
    pub item: Item,
    /// The dead hero who gets the item back if it is carried out. With `None`, whoever takes it keeps it.
    pub owner: Option<Seat>,
}

#[derive(Debug)]
pub(crate) struct Corpse {
    pub thing: Thing,
    pub seat: Seat,
    /// The only team that can loot the corpse, or `None` if everyone can.
    pub looter_team: Option<u8>,
    pub items: Vec<LootItem>,
}

digest_fields!(LootItem { item, owner });
digest_fields!(Corpse { thing, seat, looter_team, items });

impl Corpse {
    pub fn spawn_thing(is_dead: bool, position: Point, sim: &mut SimContext) -> Thing {
        let (art, name) = if is_dead { ("corpse", "Fallen hero") } else { ("pack", "Abandoned pack") };
        let prompt = Some(UsePrompt::activate("Search"));
        sim.spawn(
            Archetype { name: name.into(), prompt, glow: Some(GLOW), ..Archetype::new(art, Role::Corpse) },
            position,
        )
    }

    pub fn can_be_looted_by(&self, team: u8) -> bool {
        self.looter_team.is_none_or(|only| only == team)
    }

    /// Returns the corpse as it is sent to clients. An empty corpse has the `Open` pose.
    pub fn visible_thing(&self) -> Thing {
        Thing { pose: if self.items.is_empty() { Pose::Open } else { Pose::Idle }, ..self.thing }
    }
}
