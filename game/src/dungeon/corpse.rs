//! Lootable remains: a dead hero's corpse, or the pack of a hero who withdrew.

use protocol::{Figure, Glow, Point, Pose, Role, Thing, Use};

use super::rules::Stage;
use crate::item::Item;
use crate::mode::Seat;

const GLOW: Glow = Glow { colour: [70, 56, 96], radius: 3, flicker: true };

/// An item that can be looted.
#[derive(Clone, Debug, Hash)]
pub(super) struct Spoil {
    pub item: Item,
    /// The dead hero to whom the item is returned. With `None`, whoever takes it keeps it.
    pub owner: Option<Seat>,
}

#[derive(Debug, Hash)]
pub(super) struct Corpse {
    pub thing: Thing,
    pub of: Seat,
    /// The only team that can loot the corpse, or `None` if everyone can.
    pub team: Option<u8>,
    pub spoils: Vec<Spoil>,
}

impl Corpse {
    pub fn thing(is_dead: bool, position: Point, stage: &mut Stage) -> Thing {
        let (art, name) = if is_dead { ("corpse", "Fallen hero") } else { ("pack", "Abandoned pack") };
        let usable = Some(("Search".into(), Use::Act));
        stage
            .lasting(Figure { name: name.into(), usable, glow: Some(GLOW), ..Figure::new(art, Role::Corpse) }, position)
    }

    pub fn opens_for(&self, team: u8) -> bool {
        self.team.is_none_or(|only| only == team)
    }

    /// Returns the corpse as it is sent to clients: open once it is empty.
    pub fn shown(&self) -> Thing {
        Thing { pose: if self.spoils.is_empty() { Pose::Open } else { Pose::Idle }, ..self.thing }
    }
}
