//! A hero's interactions outside combat: potions, pickups, chests, looting, shrines, selling, stairs and extraction.

use protocol::{
    Controls, Currency, CurrencyAmount, GameEvent, ItemId, NoticeKind, PIXEL, Pose, Rarity, SellValue, TILE, Thing,
    move_and_slide,
};

use crate::content::{Stat, StatusKind, TICK_RATE};
use crate::mode::{Commit, Effect, Effects, Seat};
use crate::modes::dungeon::hero::{Activity, Channel, Hero, HeroState, Revive, UseReach};
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::corpse::LootItem;
use crate::modes::dungeon::level::loot::{DropOrigin, Pickup};
use crate::modes::dungeon::level::props::Cage;
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::{Rules, SimContext, World};
use crate::progression::codex::CodexSubject;
use crate::progression::item::Item;

/// The distance from an exit's centre within which an extracting hero must stay, in world units.
pub(crate) const EXIT_RADIUS: i32 = 22 * PIXEL;
const EXIT_DISCOVERY_RANGE: i32 = 9 * TILE;
/// A pickup bounces for this long, and then flies to a hero within `PICKUP_MAGNET_RANGE`.
const PICKUP_BOUNCE_TICKS: u32 = 12;
const PICKUP_MAGNET_RANGE: i32 = 2 * TILE;
/// The speed at which a pickup flies to a hero, in world units per tick.
const PICKUP_SPEED: i32 = 5 * PIXEL;

/// The context for one hero's interactions with its level on one tick.
pub(crate) struct InteractContext<'a> {
    pub hero: &'a mut Hero,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
    pub effects: &'a mut Effects,
}

#[derive(Clone, Copy)]
pub(crate) struct DownedTeammate {
    pub seat: Seat,
    pub thing: Thing,
}

enum Usable {
    Chest(usize),
    Item(ItemId),
    Corpse(usize),
    Teammate(Seat),
    Stairs,
    Shrine(usize),
    Gate,
    Cage,
}

impl<'a> InteractContext<'a> {
    pub fn new(world: &'a mut World, seat: Seat, effects: &'a mut Effects) -> Self {
        let hero = &mut world.heroes[seat.index()];
        let level = &mut world.levels[usize::from(hero.depth)];
        Self { hero, level, rules: &world.rules, sim: &mut world.sim, effects }
    }

    /// Runs the hero's interactions for this tick. Returns whether the hero took the stairs.
    pub fn update(&mut self, controls: Controls, downed: &[DownedTeammate], objective: &mut dyn Objective) -> bool {
        if !self.hero.player.is_ally_bot {
            self.collect_pickups();
        }
        self.discover_exits(objective);
        self.update_extraction(controls.has(Controls::EXTRACT));
        if controls.has(Controls::POTION) {
            self.drink_potion();
        }
        controls.has(Controls::USE) && self.use_nearest(downed)
    }

    /// Uses the nearest thing in reach. Returns whether it was the stairs.
    fn use_nearest(&mut self, downed: &[DownedTeammate]) -> bool {
        match self.nearest_usable(downed) {
            Some(Usable::Chest(index)) if self.level.loot.chests[index].seal.is_some() => {
                self.refuse("It is sealed while its master lives.");
            }
            Some(Usable::Chest(index)) => {
                let drop_origin =
                    DropOrigin { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
                self.level.loot.open_chest(index, drop_origin, self.sim);
            }
            Some(Usable::Item(id)) => self.take_item(id),
            Some(Usable::Corpse(index)) => {
                let items = &self.level.loot.corpses[index].items;
                let best = items
                    .iter()
                    .find(|loot_item| self.has_room_for(&loot_item.item, loot_item.owner))
                    .or(items.first());
                if let Some(id) = best.map(|loot_item| loot_item.item.id) {
                    self.take_item(id);
                }
            }
            Some(Usable::Teammate(seat)) if self.hero.reviving.is_none() => {
                let channel = Channel::start(self.sim.now, self.hero.client_tick);
                self.hero.reviving = Some(Revive { target: seat, channel });
            }
            Some(Usable::Stairs) => {
                // The key stays behind, because it opens only this level's vault.
                if std::mem::take(&mut self.hero.inventory.has_key) {
                    self.level.loot.add_key(self.hero.body.position, self.sim);
                }
                return true;
            }
            Some(Usable::Shrine(index)) => self.use_shrine(index),
            Some(Usable::Gate) if self.hero.inventory.has_key => {
                self.hero.inventory.has_key = false;
                self.level.props.open_gate(&mut self.level.terrain, self.sim.now);
                self.hero.notify("The vault is open.", NoticeKind::VaultOpened, Some(Rarity::Legendary), self.effects);
            }
            Some(Usable::Gate) => self.refuse("Locked. An elite guards the key."),
            Some(Usable::Cage) => self.open_cage(),
            Some(Usable::Teammate(_)) | None => {}
        }
        false
    }

    pub fn drop_item(&mut self, id: ItemId) {
        if let Some(item) = self.hero.inventory.remove(id) {
            let drop_origin =
                DropOrigin { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
            self.level.loot.add_item(item, drop_origin, self.sim);
            self.hero.recompute_stats(&self.rules.content);
        }
    }

    /// Sells an unlocked item to the Dungeon Compactor, if that machine is in reach. The hero is paid in
    /// `complete_sale`.
    pub fn sell(&mut self, id: ItemId) {
        let reach = UseReach::of(self.hero, self.level);
        let inventory = &self.hero.inventory;
        if inventory.worn.values().chain(&inventory.bag).any(|item| item.id == id && item.locked) {
            self.refuse("That item is locked.");
        } else if self.level.props.compactor.is_some_and(|compactor| reach.contains(&compactor))
            && !self.hero.player.is_bot
            && let Some(item) = self.hero.inventory.remove(id)
        {
            self.effects.push((self.hero.seat, Effect::Commit(Commit::Sale(Box::new(item.clone())))));
            self.hero.inventory.brought.retain(|&other| other != id);
            self.hero.inventory.pending_sales.push(item);
            self.hero.recompute_stats(&self.rules.content);
        }
    }

    /// Pays for a sale that the store has committed, unless the end of the run has already paid for it.
    pub fn complete_sale(&mut self, id: ItemId) {
        let Some(item) = self.hero.inventory.pending_sales.extract_if(.., |item| item.id == id).next() else { return };
        let worth = item.dungeon_sell_value(&self.rules.content);
        self.hero.inventory.add_currency(worth);
        let aether = if worth.aether > 0 { format!(" and {} Aether", worth.aether) } else { String::new() };
        self.hero.notify(format!("Sold for {} Crux{aether}.", worth.crux), NoticeKind::Sale, None, self.effects);
    }

    /// Takes an item, if it is in reach and this hero may loot it. An item for an empty slot is equipped at once,
    /// unless it is being rescued for a teammate.
    pub fn take_item(&mut self, id: ItemId) {
        // A bot's result is not stored, so a teammate's gear would be lost if a bot carried it.
        if self.hero.player.is_ally_bot {
            return;
        }
        let Some((item, owner)) = UseReach::of(self.hero, self.level).lootable_items().find(|(item, _)| item.id == id)
        else {
            return;
        };
        if !self.has_room_for(item, owner) {
            return self.refuse("Your bag is full.");
        }
        let Some(LootItem { item, owner }) = self.level.loot.remove(id) else { return };
        let inventory = &mut self.hero.inventory;
        let content = &self.rules.content;
        self.hero.record.finds_by_rarity[item.rarity as usize] +=
            u16::from(self.level.loot.unclaimed_drops.remove(&id));
        if content.uniques.contains_key(&item.base) {
            self.hero.record.encounters.insert((CodexSubject::Unique, item.base.clone()), 1);
        }
        let name = item.name(content);
        let rarity = item.rarity;
        let slot_is_empty = !inventory.worn.contains_key(&item.slot);
        let text = if owner.is_some() {
            inventory.rescued.push(LootItem { item, owner });
            format!("{name} (rescued)")
        } else if slot_is_empty {
            inventory.worn.insert(item.slot, item);
            format!("{name} (worn)")
        } else {
            inventory.bag.push(item);
            name
        };
        self.hero.recompute_stats(content);
        let kind = if rarity >= Rarity::Rare { NoticeKind::RarePickup } else { NoticeKind::Pickup };
        self.hero.notify(text, kind, Some(rarity), self.effects);
    }

    /// Frees the caged animal. Bots leave cages to human players, because a bot's result is not stored.
    fn open_cage(&mut self) {
        let Some(Cage { thing, animal }) = self.level.props.cage.as_mut().filter(|_| !self.hero.player.is_bot) else {
            return;
        };
        thing.pose = Pose::Open;
        thing.pose_tick = self.sim.now;
        self.hero.inventory.animals.push(animal.clone());
        let text =
            format!("{} {}! Carry it out.", animal.rarity.name(), self.rules.content.animal_def(&animal.species).name);
        self.hero.notify(text, NoticeKind::RarePickup, Some(animal.rarity), self.effects);
    }

    fn use_shrine(&mut self, index: usize) {
        let hero = &mut *self.hero;
        let shrine = &mut self.level.props.shrines[index];
        shrine.used_by |= 1 << hero.seat.0;
        hero.build.shrine_buffs = hero.build.shrine_buffs + shrine.kind.stats;
        hero.recompute_stats(&self.rules.content);
        let change = hero.stats[Stat::Hp] * i32::from(shrine.kind.heal_percent) / 100;
        hero.vitals.health = (hero.vitals.health + change.min(0)).max(1);
        hero.heal(change, self.effects);
        hero.notify(&shrine.kind.message, NoticeKind::Shrine, Some(Rarity::Rare), self.effects);
    }

    fn refuse(&mut self, reason: &str) {
        self.hero.notify(reason, NoticeKind::Refusal, None, self.effects);
    }

    /// Returns whether the hero can carry an item. An item carried for a teammate takes no bag space.
    fn has_room_for(&self, item: &Item, owner: Option<Seat>) -> bool {
        owner.is_some() || self.hero.inventory.has_room_for(item, self.rules.content.loot.bag)
    }

    /// Returns the nearest usable thing in reach, which is the one that the client's prompt names.
    fn nearest_usable(&self, downed: &[DownedTeammate]) -> Option<Usable> {
        let reach = UseReach::of(self.hero, self.level);
        let loot = &self.level.loot;
        let chests = loot.chests.iter().enumerate().map(|(index, chest)| (chest.thing, Usable::Chest(index)));
        let items = loot.items.iter().map(|(thing, item)| (*thing, Usable::Item(item.id)));
        let corpses = loot.corpses.iter().enumerate().map(|(index, it)| (it.visible_thing(), Usable::Corpse(index)));
        let downed_teammates = downed.iter().map(|mate| (mate.thing, Usable::Teammate(mate.seat)));
        let stairs = self.level.stairs.map(|thing| (thing, Usable::Stairs));
        let props = &self.level.props;
        let seat = self.hero.seat;
        let shrines = props.shrines.iter().enumerate().map(|(index, it)| (it.thing_for(seat), Usable::Shrine(index)));
        let gate = props.gate.iter().map(|half| (half.thing, Usable::Gate));
        let cage = props.cage.as_ref().map(|cage| (cage.thing, Usable::Cage));
        (chests
            .chain(items)
            .chain(corpses)
            .chain(downed_teammates)
            .chain(stairs)
            .chain(shrines)
            .chain(gate)
            .chain(cage))
        .filter(|(thing, _)| thing.pose != Pose::Open && reach.contains(thing))
        .min_by_key(|(thing, _)| (self.hero.body.position.distance(thing.position.floor_to_pixel()), thing.id))
        .map(|(_, usable)| usable)
    }

    fn collect_pickups(&mut self) {
        let hero = &mut *self.hero;
        let terrain = &self.level.terrain;
        let now = self.sim.now;
        let here = hero.body.position;
        self.level.loot.pickups.retain_mut(|(thing, pickup)| {
            let is_potion = matches!(pickup, Pickup::Currency(CurrencyAmount { currency: Currency::Potion, .. }));
            let wanted = !is_potion || hero.inventory.potions < self.rules.content.loot.max_potions;
            if !wanted
                || now < thing.pose_tick + PICKUP_BOUNCE_TICKS
                || !here.within(thing.position, PICKUP_MAGNET_RANGE)
            {
                return true;
            }
            if !here.within(thing.position, TILE / 2) {
                thing.position =
                    move_and_slide(terrain, thing.position, thing.position.angle_to(here).vector(PICKUP_SPEED));
                return true;
            }
            apply_pickup(hero, *pickup, self.effects);
            false
        });
    }

    fn drink_potion(&mut self) {
        let hero = &mut *self.hero;
        let max_health = hero.stats[Stat::Hp];
        if hero.client_tick < hero.vitals.potion_cooldown.ready_at {
            return;
        }
        if hero.inventory.potions == 0 {
            return self.refuse("No potions left.");
        }
        if hero.vitals.health == max_health {
            return self.refuse("You are not hurt.");
        }
        hero.inventory.potions -= 1;
        if hero.inventory.potions_brought > 0 && !hero.player.is_bot {
            hero.inventory.potions_brought -= 1;
            self.effects.push((hero.seat, Effect::Commit(Commit::PotionSpent)));
        }
        let loot_rules = &self.rules.content.loot;
        hero.vitals.potion_cooldown.start(loot_rules.potion_cooldown.0, self.sim.now, hero.client_tick);
        hero.vitals.statuses.cure(StatusKind::Poison);
        hero.passives.is_potion_blast_due = true;
        let percent = i32::from(loot_rules.potion_heal_percent) * (100 + hero.stats[Stat::Potency]) / 100;
        hero.heal(max_health * percent / 100, self.effects);
    }

    /// Records the exits that the hero sees for the first time. If the whole map is shown from the start, it sees them
    /// all.
    fn discover_exits(&mut self, objective: &mut dyn Objective) {
        let here = self.hero.body.position;
        for exit in self.level.exits.iter().map(|exit| exit.position) {
            let found = &mut self.hero.exploration.exits_found;
            if !found.contains(&exit.tile())
                && (!self.level.zone.is_dark || self.level.is_in_view(here, exit, EXIT_DISCOVERY_RANGE))
            {
                found.push(exit.tile());
                objective.on_exit_found(self.hero, self.effects);
            }
        }
    }

    /// Starts or cancels the hero's extraction.
    fn update_extraction(&mut self, wants_to_extract: bool) {
        let here = self.hero.body.position;
        let now = self.sim.now;
        let opens_at = self.rules.ruleset.exits_open.0;
        if !self.level.exits.iter().any(|exit| here.within(exit.position, EXIT_RADIUS)) {
            self.hero.state.cancel_extraction();
        } else if wants_to_extract && now < opens_at {
            self.refuse(&format!("The exit wakes in {} s.", (opens_at - now).div_ceil(TICK_RATE)));
        } else if wants_to_extract && self.hero.state == HeroState::Playing(Activity::Standing) {
            self.hero.state = HeroState::Playing(Activity::Extracting(Channel::start(now, self.hero.client_tick)));
        }
    }
}

fn apply_pickup(hero: &mut Hero, pickup: Pickup, effects: &mut Effects) {
    let CurrencyAmount { currency, mut amount } = match pickup {
        Pickup::Currency(price) => price,
        Pickup::Key => {
            hero.inventory.has_key = true;
            return hero.notify("The vault's key!", NoticeKind::VaultKey, Some(Rarity::Legendary), effects);
        }
        Pickup::Treasure => {
            hero.inventory.has_treasure = true;
            return hero.notify("You have it! Now get out.", NoticeKind::Treasure, Some(Rarity::Legendary), effects);
        }
    };
    match currency {
        Currency::Potion => hero.inventory.potions += 1,
        Currency::Aether => hero.inventory.add_currency(SellValue { crux: 0, aether: amount }),
        _ => {
            amount = (amount * (100 + hero.stats[Stat::Greed]).max(0).cast_unsigned() + 50) / 100;
            hero.inventory.add_currency(SellValue { crux: amount, aether: 0 });
        }
    }
    hero.send_event(GameEvent::Gained(CurrencyAmount { currency, amount }), effects);
}
