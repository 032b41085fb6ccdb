//! A hero's boons and curses: choosing them, the stats that they add, and the events that trigger them.

use std::sync::Arc;

use protocol::{BoonCard, BoonFamilyCard, Point, StatusFlags};

use crate::content::{BoonDef, Boons, Stats, Trigger};
use crate::core::rng::Rng;
use crate::modes::dungeon::world::digest_fields;

const OFFER_SIZE: usize = 3;
/// The relative chance that a boon is offered: of a family that the hero lacks, of one that it has, and of two.
const NEW_FAMILY_WEIGHT: u16 = 2;
const HELD_FAMILY_WEIGHT: u16 = 4;
const TWO_FAMILY_WEIGHT: u16 = 14;
const CURSE_ICON: &str = "boon.curse";

/// Boons and curses are named by their index in the content's tables.
#[derive(Debug, Default)]
pub(crate) struct BoonState {
    pub held: Vec<HeldBoon>,
    pub curses: Vec<u16>,
    /// The boons of which the hero may now choose one.
    offer: Vec<u16>,
    /// The number of choices that wait behind `offer`.
    pub choices_waiting: u8,
    /// The events since the boons were last triggered.
    pub events: Vec<TriggerEvent>,
}

#[derive(Debug)]
pub(crate) struct HeldBoon {
    number: u16,
    pub def: Arc<BoonDef>,
    /// The tick from which the boon can cast its spell again.
    pub ready_at: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TriggerEvent {
    pub trigger: Trigger,
    /// The position of the enemy or rival that the event concerns, if there is one.
    pub target: Option<Point>,
    /// That target's status effects.
    pub statuses: StatusFlags,
}

digest_fields!(BoonState { held, curses, offer, choices_waiting, events });
digest_fields!(HeldBoon { number, ready_at } except { def });
digest_fields!(TriggerEvent { target } except { trigger, statuses });

impl BoonState {
    /// Creates the state of a hero who has the boons with these ids.
    pub fn with_boons(ids: &[String], table: &Boons) -> Self {
        let chosen = (0..).zip(&table.boons).filter(|(_, (id, _))| ids.contains(id));
        let held = chosen.map(|(number, (_, def))| HeldBoon { number, def: def.clone(), ready_at: 0 }).collect();
        Self { held, ..Self::default() }
    }

    pub fn listens_for(&self, trigger: Trigger) -> bool {
        self.held.iter().any(|boon| boon.def.trigger == Some(trigger))
    }

    /// Records an event that concerns no target.
    pub fn notify(&mut self, trigger: Trigger) {
        self.record(TriggerEvent { trigger, target: None, statuses: StatusFlags::default() });
    }

    pub fn notify_about(&mut self, trigger: Trigger, target: Point, statuses: StatusFlags) {
        self.record(TriggerEvent { trigger, target: Some(target), statuses });
    }

    /// Rolls the next offer, if a choice is waiting and none is open. Returns whether it did.
    pub fn roll_offer(&mut self, table: &Boons, rng: &mut Rng) -> bool {
        if self.choices_waiting == 0 || !self.offer.is_empty() {
            return false;
        }
        self.choices_waiting -= 1;
        let mut weights: Vec<u16> = (0..).zip(table.boons.values()).map(|(it, def)| self.weight(it, def)).collect();
        while self.offer.len() < OFFER_SIZE
            && let Some(number) = rng.weighted((0..).zip(weights.iter().copied()))
        {
            weights[usize::from(number)] = 0;
            self.offer.push(number);
        }
        true
    }

    /// Takes a boon from the offer and returns it, or returns `None` if it is not on offer.
    pub fn choose(&mut self, number: u16, table: &Boons) -> Option<Arc<BoonDef>> {
        let def = table.boons.values().nth(number.into()).filter(|_| self.offer.contains(&number))?;
        self.offer.clear();
        self.held.push(HeldBoon { number, def: def.clone(), ready_at: 0 });
        Some(def.clone())
    }

    /// Returns the sum of the boons' stats, the bonuses of complete sets, and the curses.
    pub fn stats(&self, table: &Boons) -> Stats {
        let sets = table.families.iter().filter(|(id, _)| self.count_in_family(id) >= table.set_size.into());
        let curses = self.curses.iter().filter_map(|&number| table.curses.values().nth(number.into()));
        let of_boons = self.held.iter().map(|boon| boon.def.stats);
        of_boons.chain(sets.map(|(_, family)| family.bonus)).chain(curses.map(|curse| curse.stats)).sum()
    }

    pub fn held_cards(&self, table: &Boons) -> Vec<BoonCard> {
        let boons = self.held.iter().filter_map(|boon| boon_card(boon.number, table));
        boons.chain(self.curses.iter().filter_map(|&number| curse_card(number, table))).collect()
    }

    pub fn offer_cards(&self, table: &Boons) -> Vec<BoonCard> {
        self.offer.iter().filter_map(|&number| boon_card(number, table)).collect()
    }

    /// Returns every family, or none if the hero has no boon and no offer.
    pub fn family_cards(&self, table: &Boons) -> Vec<BoonFamilyCard> {
        let families = table.families.values().filter(|_| !(self.held.is_empty() && self.offer.is_empty()));
        families
            .map(|family| BoonFamilyCard {
                name: family.name.clone(),
                icon: family.icon.clone(),
                colour: family.colour.0,
                set_size: table.set_size,
                bonus: family.bonus.format_bonuses().join(", "),
            })
            .collect()
    }

    fn record(&mut self, event: TriggerEvent) {
        if self.listens_for(event.trigger) {
            self.events.push(event);
        }
    }

    fn count_in_family(&self, family: &str) -> usize {
        self.held.iter().filter(|boon| boon.def.family == family).count()
    }

    fn weight(&self, number: u16, def: &BoonDef) -> u16 {
        let has_family = |family: &str| self.count_in_family(family) > 0;
        match &def.second_family {
            _ if self.held.iter().any(|boon| boon.number == number) => 0,
            Some(second) if has_family(second) && has_family(&def.family) => TWO_FAMILY_WEIGHT,
            Some(_) => 0,
            None if has_family(&def.family) => HELD_FAMILY_WEIGHT,
            None => NEW_FAMILY_WEIGHT,
        }
    }
}

pub(crate) fn roll_curse(table: &Boons, rng: &mut Rng) -> u16 {
    rng.below(table.curses.len() as u32) as u16
}

pub(crate) fn curse_card(number: u16, table: &Boons) -> Option<BoonCard> {
    let curse = table.curses.values().nth(number.into())?;
    Some(BoonCard {
        number,
        name: curse.name.clone(),
        icon: CURSE_ICON.into(),
        text: curse.stats.format_bonuses().join(", "),
        family: None,
        second_family: None,
    })
}

fn boon_card(number: u16, table: &Boons) -> Option<BoonCard> {
    let def = table.boons.values().nth(number.into())?;
    let index_of = |family: &String| table.families.keys().position(|id| id == family).map(|index| index as u8);
    Some(BoonCard {
        number,
        name: def.name.clone(),
        icon: def.icon.clone(),
        text: def.text.clone(),
        family: index_of(&def.family),
        second_family: def.second_family.as_ref().and_then(index_of),
    })
}
