//! `UseReach`: which things a hero is near enough to use or take.

use protocol::{Point, Thing};

use super::Hero;
use crate::mode::Seat;
use crate::modes::dungeon::level::Level;
use crate::progression::item::Item;
use crate::progression::moveset::USE_REACH;

/// The area in which a hero can use and take things.
#[derive(Clone, Copy)]
pub(crate) struct UseReach<'a> {
    here: Point,
    team: u8,
    level: &'a Level,
}

impl<'a> UseReach<'a> {
    pub fn of(hero: &Hero, level: &'a Level) -> Self {
        Self { here: hero.body.position, team: hero.team, level }
    }

    /// Returns each item that the hero could take, with the dead hero to whom it would be returned.
    pub fn lootable_items(self) -> impl Iterator<Item = (&'a Item, Option<Seat>)> {
        let loot = &self.level.loot;
        let corpses = loot.corpses.iter().filter(move |it| it.can_be_looted_by(self.team) && self.contains(&it.thing));
        let loose = loot.items.iter().filter(move |(thing, _)| self.contains(thing)).map(|(_, item)| (item, None));
        corpses.flat_map(|corpse| &corpse.items).map(|loot_item| (&loot_item.item, loot_item.owner)).chain(loose)
    }

    /// Returns whether a thing is in reach. It uses the rounded position that the client was sent, so that client and
    /// server agree.
    pub fn contains(self, thing: &Thing) -> bool {
        self.here.within(thing.position.floor_to_pixel(), USE_REACH)
            && self.level.terrain.code(thing.position.tile()) != self.level.rubble_code
            && self.level.terrain.in_sight(self.here.tile(), thing.position.tile())
    }
}
