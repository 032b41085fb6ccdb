//! Offers: things in special rooms that give a reward for a stated price. Also the lock-in fights that some start.

use std::sync::Arc;

use protocol::{Archetype, OfferTerms, Pose, Role, Thing, ThingId, Tile, UsePrompt};

use crate::content::OfferDef;
use crate::core::rng::Rng;
use crate::core::text::comma_list;
use crate::mode::Seat;
use crate::modes::dungeon::hero::boons::{curse_card, roll_curse};
use crate::modes::dungeon::level::loot::roll_consumable;
use crate::modes::dungeon::world::{Rules, SimContext, digest_fields};
use crate::progression::item::Item;
use crate::progression::pouch;

const POTION_ICON: &str = "item.potion";

#[derive(Debug)]
pub(crate) struct Offer {
    thing: Thing,
    pub def: Arc<OfferDef>,
    /// The index of the room that the offer is in.
    pub room: usize,
    /// The price in Crux.
    pub crux: u32,
    /// The numbers of the curse in the price, and of the consumable on display.
    pub curse: Option<u16>,
    pub consumable: Option<u16>,
    pub weapon: Option<Item>,
    /// A bit for each seat that can no longer accept the offer.
    closed_to: u8,
    /// The tick on which the offer was last accepted.
    accepted_at: u32,
}

/// A fight behind barred doors, which pays an offer's reward when it is won.
#[derive(Debug)]
pub(crate) struct LockIn {
    /// The index of the offer that started the fight.
    pub offer: usize,
    pub waves_left: u8,
    /// The enemies of the current wave.
    pub enemies: Vec<ThingId>,
    /// The indices of the barred doors. It is empty once they have been opened.
    pub doors: Vec<usize>,
}

digest_fields!(Offer { thing, room, crux, curse, consumable, weapon, closed_to, accepted_at } except { def });
digest_fields!(LockIn { offer, waves_left, enemies, doors });

impl Offer {
    /// Creates an offer, and rolls its goods and its curse.
    pub fn new(
        def: &Arc<OfferDef>,
        room: usize,
        tile: Tile,
        rules: &Rules,
        rng: &mut Rng,
        sim: &mut SimContext,
    ) -> Self {
        let content = &rules.content;
        let mut offer = Self {
            thing: Thing::default(),
            def: def.clone(),
            room,
            crux: rules.scale_price(def.price.crux),
            curse: def.price.curse.then(|| roll_curse(&content.boons, rng)),
            consumable: def.gives.consumable.then(|| roll_consumable(content, rng)).flatten(),
            weapon: def.gives.weapon.and_then(|rarity| Item::roll_weapon(sim.allocate_item_id(), rarity, content, rng)),
            closed_to: 0,
            accepted_at: 0,
        };
        offer.thing = sim.spawn(offer.archetype(rules), tile.centre());
        offer
    }

    /// Returns the offer as `seat` sees it: in the `Open` pose once that seat can no longer accept it.
    pub fn thing_for(&self, seat: Seat) -> Thing {
        if self.closed_to & 1 << seat.0 == 0 {
            return self.thing;
        }
        Thing { pose: Pose::Open, pose_tick: self.accepted_at, ..self.thing }
    }

    /// Closes the offer to `seat`, and to everyone else too unless each hero may accept it.
    pub fn close(&mut self, seat: Seat, now: u32) {
        self.closed_to |= if self.def.each_hero { 1 << seat.0 } else { u8::MAX };
        self.accepted_at = now;
    }

    fn archetype(&self, rules: &Rules) -> Archetype {
        let content = &rules.content;
        let def = &*self.def;
        let consumable = self.consumable.and_then(|number| pouch::kind(number, content));
        let (name, held, reward) = if let Some(weapon) = &self.weapon {
            let card = weapon.card(content);
            let bonuses = weapon.stats(content).format_bonuses().join(", ");
            (card.name, card.icon, format!("{} {}: {bonuses}.", card.rarity.name(), card.family.to_lowercase()))
        } else if let Some((_, kind)) = consumable {
            (kind.name.clone(), kind.icon.clone(), kind.text.clone())
        } else {
            let reward = if def.text.is_empty() { String::new() } else { format!("Get {}.", def.text) };
            (def.name.clone(), if def.gives.potion { POTION_ICON.into() } else { String::new() }, reward)
        };
        let terms = OfferTerms {
            crux: self.crux,
            health_percent: def.price.health,
            is_dangerous: def.price.curse || def.price.fight.is_some(),
            heals: def.gives.heal > 0 || def.gives.potion,
        };
        let detail = format!("{} {reward}", self.price_text(rules));
        Archetype {
            name,
            held,
            prompt: Some(UsePrompt::activate(&def.verb).with_detail(detail.trim())),
            glow: Some(def.glow.into()),
            sounds: vec![(Pose::Open, def.sound.clone())],
            ..Archetype::new(&def.art, Role::Offer(terms))
        }
    }

    fn price_text(&self, rules: &Rules) -> String {
        let price = self.def.price;
        let curse = self.curse.and_then(|number| curse_card(number, &rules.content.boons));
        let parts = [
            (self.crux > 0).then(|| format!("{} Crux", self.crux)),
            (price.health > 0).then(|| format!("{}% of your health", price.health)),
            curse.map(|curse| format!("a curse ({})", curse.text)),
            price.fight.map(|fight| match fight.waves {
                ..=1 => "a fight, locked in".into(),
                waves => format!("{waves} waves, locked in"),
            }),
        ];
        if parts.iter().all(Option::is_none) {
            return String::new();
        }
        format!("Price: {}.", comma_list(parts.into_iter().flatten()))
    }
}
