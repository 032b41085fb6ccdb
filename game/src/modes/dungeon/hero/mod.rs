//! A hero: a player's or a bot's character during a run.

mod appearance;
pub(super) mod boons;
mod build;
pub(crate) mod goals;
mod inventory;
mod player;
mod pvp;
mod reach;
mod record;
pub(super) mod results;
mod rewards;
mod state;
pub(super) mod team;
mod vitals;

use std::sync::Arc;

use protocol::{
    GameEvent, ItemCard, Loadout, Move, MoveState, NoticeKind, Point, Pose, Rarity, RunBuild, Slot, StatusFlags,
    Teammate, Terrain, Thing, ThingId, can_stand_at,
};

use self::appearance::{HeroArchetypes, standing_archetype};
use self::build::Build;
use self::goals::{GoalState, HeroGoal};
use self::inventory::Inventory;
use self::player::Player;
use self::pvp::PvpState;
pub(super) use self::reach::UseReach;
use self::record::{Exploration, RunRecord};
pub(crate) use self::state::{Activity, Channel, Ending, HeroState, Recall, Revive};
use self::vitals::{DamageSource, Vitals};
use super::combat::area_effect::AreaEffect;
use super::combat::passives::{PassiveState, Rebirth};
use super::combat::projectile::Projectile;
use super::combat::status::StatusEffects;
use super::enemy::health_lost;
use super::world::{Rules, SimContext, digest_fields};
use crate::content::{BuffDef, Content, Stat, Stats, StatusKind, TICK_RATE};
use crate::core::entities::set_pose;
use crate::mode::{Effect, Effects, Seat};
use crate::modes::dungeon::combat::status::duration_ticks;
use crate::progression::character::CharacterSetup;
use crate::progression::item::Item;
use crate::progression::moveset::{Moveset, favoured_names};

/// The duration of a status effect on a hero, as a percentage of its duration on an enemy.
const STATUS_DURATION_PERCENT: i32 = 60;
/// The cap on how much the Resist stat shortens a status effect.
const MAX_RESIST_PERCENT: i32 = 90;
const REVIVE_IFRAME_TICKS: u32 = TICK_RATE;

#[derive(Debug)]
pub(crate) struct Hero {
    pub seat: Seat,
    pub team: u8,
    pub player: Player,
    pub state: HeroState,
    pub reviving: Option<Revive>,
    /// The consumable with which the hero is extracting away from any exit.
    pub recall: Option<Recall>,
    /// Whether the hunter is tracking this hero.
    pub is_hunted: bool,
    /// The hero's own clock: the last tick simulated for it, which follows the tick on its player's screen. Its status
    /// effects, passives and potion cooldown run on this clock.
    pub client_tick: u32,

    pub depth: u8,
    pub body: MoveState,
    /// The hero as other players see it.
    pub thing: Thing,
    pub archetypes: HeroArchetypes,

    pub build: Build,
    pub inventory: Inventory,
    /// The sum of the build's and the gear's stats, as of the last [`Self::recompute_stats`], and of the active buffs.
    pub stats: Stats,
    pub moveset: Moveset,
    /// The hero's moves, gear and team, in the form that is sent to its client.
    pub loadout: Arc<Loadout>,
    /// The hero's boons and consumables, in the form that is sent to its client.
    pub build_card: Arc<RunBuild>,

    pub vitals: Vitals,
    pub attacks: ActiveAttacks,
    pub passives: PassiveState,
    pub pvp: PvpState,

    pub goals: Vec<HeroGoal>,
    pub record: RunRecord,
    pub exploration: Exploration,
}

/// A hero's projectiles and area effects, and the targets that its current move has hit.
#[derive(Debug, Default)]
pub(crate) struct ActiveAttacks {
    /// The targets that the current move has already hit.
    pub already_hit: Vec<ThingId>,
    pub projectiles: Vec<Projectile>,
    /// The number of volleys fired so far, which numbers the next.
    pub volleys: u32,
    pub areas: Vec<AreaEffect>,
    /// The consumable that the player has asked to use on this tick.
    pub queued_consumable: Option<u16>,
}

digest_fields!(Hero {
    seat, team, player, state, reviving, recall, is_hunted, client_tick, depth, body, thing, build, inventory, stats,
    vitals, attacks, passives, pvp, goals, record, exploration,
} except { archetypes, moveset, loadout, build_card });
digest_fields!(ActiveAttacks { already_hit, projectiles, volleys, areas, queued_consumable });

impl ActiveAttacks {
    /// Returns whether no projectile or area effect is in play.
    pub fn is_idle(&self) -> bool {
        self.projectiles.is_empty() && self.areas.is_empty()
    }

    pub fn things(&self) -> impl Iterator<Item = Thing> {
        self.projectiles.iter().map(|it| it.thing).chain(self.areas.iter().map(|it| it.thing))
    }
}

impl Hero {
    pub fn new(seat: Seat, character: &CharacterSetup, position: Point, rules: &Rules, sim: &mut SimContext) -> Self {
        let content = &rules.content;
        let build = Build::new(character, rules);
        let inventory = Inventory::new(character, rules);
        let moveset = build.moveset(inventory.worn.get(&Slot::Weapon), content);
        let standing = standing_archetype(&build, &moveset);
        let thing = sim.spawn(standing.clone(), position);
        let archetypes = HeroArchetypes::new(standing, sim);
        let mut hero = Self {
            seat,
            team: character.team,
            player: Player::new(character),
            state: HeroState::Playing(Activity::Standing),
            reviving: None,
            recall: None,
            is_hunted: false,
            client_tick: 0,
            depth: 0,
            body: MoveState::at(position),
            thing,
            archetypes,
            build,
            inventory,
            stats: Stats::default(),
            moveset,
            loadout: Arc::new(Loadout { collapse: rules.collapse, ..Loadout::default() }),
            build_card: Arc::default(),
            vitals: Vitals::default(),
            attacks: ActiveAttacks::default(),
            passives: PassiveState::default(),
            pvp: PvpState::new(position),
            goals: character.goals.iter().map(|def| HeroGoal { def: def.clone(), state: GoalState::Lost }).collect(),
            record: RunRecord::default(),
            exploration: Exploration::default(),
        };
        hero.recompute_stats(content);
        hero.update_build_card(content);
        hero.vitals.health = hero.stats[Stat::Hp];
        hero
    }

    pub fn set_teammates(&mut self, teammates: Vec<Teammate>) {
        self.player.is_ally_bot = self.player.is_bot && teammates.iter().any(|mate| !mate.is_bot);
        Arc::make_mut(&mut self.loadout).team = teammates;
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.state, HeroState::Playing(_))
    }

    /// Returns whether the hero is playing and not downed.
    pub fn is_up(&self) -> bool {
        matches!(self.state, HeroState::Playing(Activity::Standing | Activity::Extracting(_)))
    }

    pub fn is_downed(&self) -> bool {
        matches!(self.state, HeroState::Playing(Activity::Downed { .. }))
    }

    /// Returns whether the hero's body is still visible in the world.
    pub fn is_present(&self) -> bool {
        !matches!(self.state, HeroState::Spectating(_) | HeroState::Gone(_))
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.state, HeroState::Gone(_))
    }

    pub fn is_dead(&self) -> bool {
        self.state.ending() == Some(Ending::Died)
    }

    pub fn has_extracted(&self) -> bool {
        self.state.ending() == Some(Ending::Extracted)
    }

    /// Returns whether enemies cannot see the hero.
    pub fn is_hidden(&self, now: u32) -> bool {
        self.vitals.hidden_until.is_some_and(|until| now < until)
    }

    /// Returns how long the hero's extraction takes.
    pub fn extraction_ticks(&self, rules: &Rules) -> u32 {
        self.recall.map_or(rules.ruleset.extraction.0, |recall| recall.ticks)
    }

    /// Returns the hero's position at `tick`, or `None` if it had i-frames against rivals then.
    pub fn hittable_position(&self, tick: u32, now: u32) -> Option<Point> {
        self.pvp.hittable_position(&self.body, tick, now)
    }

    /// Returns the health to show to players. While a hero's result awaits its commit this is at least 1, so that a
    /// death is not shown before it is stored. A hero who was already downed still shows 0.
    pub fn shown_health(&self) -> i32 {
        let hides_death = matches!(self.state, HeroState::Committing { shown, .. } if shown.downed_since().is_none());
        self.vitals.health.max(hides_death.into())
    }

    pub fn knock_down(&mut self, now: u32) {
        self.state = HeroState::Playing(Activity::Downed { since: now });
        self.vitals.health = 0;
        self.vitals.was_downed = true;
        self.body.active_move = None;
        self.thing.archetype = self.archetypes.downed;
        set_pose(&mut self.thing, Pose::Die, now);
    }

    /// Kills the hero outright. No barrier, rebirth or teammate can save it.
    pub fn crush(&mut self, by: &str) {
        self.vitals.health = 0;
        self.vitals.killer = Some(by.into());
        self.vitals.is_crushed = true;
    }

    /// Moves the hero to the middle of its tile, if a neighbouring tile that it overlaps has become solid.
    pub fn step_clear_of_walls(&mut self, terrain: &Terrain) {
        if !can_stand_at(terrain, self.body.position) {
            self.body.position = self.body.position.tile().centre();
        }
    }

    /// Revives a downed hero with `percent` of its maximum health.
    pub fn stand_up(&mut self, percent: i32, now: u32) {
        self.state = HeroState::Playing(Activity::Standing);
        self.vitals.health = (self.stats[Stat::Hp] * percent / 100).max(1);
        self.vitals.killer = None;
        self.vitals.invulnerable_until = now + REVIVE_IFRAME_TICKS;
        self.thing.archetype = self.archetypes.standing;
        set_pose(&mut self.thing, Pose::Idle, now);
    }

    /// Moves the hero to `arrival` on the next level down.
    pub fn descend(&mut self, arrival: Point, now: u32, effects: &mut Effects) {
        self.depth += 1;
        self.body.position = arrival;
        self.thing.position = arrival;
        self.exploration = Exploration::default();
        self.attacks.projectiles.clear();
        self.attacks.areas.clear();
        self.state.cancel_extraction();
        self.player.is_searching = false;
        self.pvp.clear_history();
        // A lagging hero still has to simulate ticks from before it arrived, whose hazards must not hit it.
        self.vitals.invulnerable_until = self.vitals.invulnerable_until.max(now + 1);
        self.notify(format!("Depth {}", self.depth + 1), NoticeKind::Stairs, None, effects);
    }

    /// Removes the hero from the world. Its player is sent no more views or events.
    pub fn leave(&mut self) {
        self.state = HeroState::Gone(self.state.ending());
        // The run may go on for minutes, and nobody is sent these again.
        let Loadout { stats, worn, bag, .. } = Arc::make_mut(&mut self.loadout);
        (*stats, *worn, *bag) = Default::default();
        self.build_card = Arc::default();
    }

    /// Subtracts health and interrupts extraction, unless a barrier absorbs all the damage. The Rebirth stat cancels
    /// one killing blow per run. `by` is the name recorded as the killer if the hero has no health left.
    pub fn take_damage(&mut self, amount: i32, by: &str, effects: &mut Effects) {
        let vitals = &mut self.vitals;
        let absorbed = amount.min(vitals.barrier.amount);
        vitals.barrier.amount -= absorbed;
        if absorbed == amount {
            return;
        }
        vitals.health -= amount - absorbed;
        if vitals.health <= 0
            && !vitals.is_crushed
            && self.stats[Stat::Rebirth] > 0
            && self.passives.rebirth == Rebirth::Unused
        {
            vitals.health = (self.stats[Stat::Hp] * self.stats[Stat::Rebirth].min(100) / 100).max(1);
            vitals.statuses = StatusEffects::default();
            self.passives.rebirth = Rebirth::Triggered;
        }
        if vitals.health <= 0 {
            vitals.killer.get_or_insert_with(|| by.into());
        }
        if self.state.cancel_extraction() {
            self.notify("Extraction interrupted!", NoticeKind::Refusal, None, effects);
        }
    }

    /// Applies a status effect from the source named `by`, whose seat is `rival` if it is a hero. A slow or a stun is
    /// also set in the movement state, so that the client predicts it.
    pub fn apply_status(&mut self, status: StatusKind, attack: i32, by: &str, rival: Option<Seat>) {
        let share = STATUS_DURATION_PERCENT * (100 - self.stats[Stat::Resist].clamp(-100, MAX_RESIST_PERCENT));
        let ticks = duration_ticks(status) * share.cast_unsigned() / 10_000;
        self.vitals.statuses.apply(status, attack / 2, ticks, self.client_tick);
        match status {
            StatusKind::Burn | StatusKind::Poison => self.vitals.dot_source = DamageSource { name: by.into(), rival },
            StatusKind::Slow => self.body.slow_ticks = ticks as u8,
            StatusKind::Stun => self.body.stun_ticks = ticks as u8,
        }
    }

    /// Recomputes the stats and the loadout. Call it when the build or the inventory's items change.
    pub fn recompute_stats(&mut self, content: &Content) {
        let stats = self.build.stats(self.inventory.worn.values(), content);
        self.stats = stats + self.vitals.buffs.iter().map(|buff| buff.stats).sum();
        self.vitals.health = self.vitals.health.min(self.stats[Stat::Hp].max(1));
        self.moveset = self.build.moveset(self.inventory.worn.get(&Slot::Weapon), content);
        self.archetypes.are_stale = true;
        let item_card = |item: &Item| ItemCard { sell_value: item.dungeon_sell_value(content), ..item.card(content) };
        self.loadout = Arc::new(Loadout {
            move_config: self.moveset.move_config(stats),
            actions: Move::ALL.map(|which| self.moveset.card(which, stats)),
            stats: stats.lines(),
            worn: self.inventory.worn.values().map(item_card).collect(),
            bag: self.inventory.bag.iter().map(item_card).collect(),
            bag_size: self.inventory.bag_size,
            rescued_count: self.inventory.rescued.len() as u16,
            favoured: favoured_names(&self.build.class, content),
            // These four are set when the run starts, and never change.
            team: self.loadout.team.clone(),
            contest: self.loadout.contest.clone(),
            collapse: self.loadout.collapse,
            tracker_texts: self.loadout.tracker_texts.clone(),
            name_tags: Vec::new(),
        });
    }

    /// Rebuilds `build_card`. Call it when the boons, the curses, the offer or the pouch change.
    pub fn update_build_card(&mut self, content: &Content) {
        let boons = &self.build.boons;
        self.build_card = Arc::new(RunBuild {
            pouch: self.inventory.pouch.cards(content),
            pouch_size: content.consumables.pouch_size,
            boons: boons.held_cards(&content.boons),
            offer: boons.offer_cards(&content.boons),
            families: boons.family_cards(&content.boons),
        });
    }

    /// Adds temporary stats, or restarts their time if the hero has them already.
    pub fn add_buff(&mut self, BuffDef { stats, lasts }: BuffDef, now: u32) {
        if self.vitals.add_buff(stats, now + lasts.0) {
            self.stats = self.stats + stats;
        }
    }

    pub fn heal(&mut self, amount: i32, effects: &mut Effects) {
        let healed = amount.min(self.stats[Stat::Hp] - self.vitals.health);
        if healed > 0 && self.vitals.health > 0 {
            self.vitals.health += healed;
            self.send_event(GameEvent::Healed(healed as u16), effects);
        }
    }

    /// Heals by a percentage of maximum health or, if that is negative, hurts. It never kills.
    pub fn change_health_by_percent(&mut self, percent: i32, effects: &mut Effects) {
        let amount = (self.stats[Stat::Hp] * percent.abs() + 99) / 100;
        if percent > 0 {
            self.heal(amount, effects);
        } else {
            self.vitals.health -= amount.min(self.vitals.health - 1).max(0);
        }
    }

    /// Heals the hero by the Drain stat's percentage of the damage dealt.
    pub fn apply_lifesteal(&mut self, damage: i32, effects: &mut Effects) {
        self.passives.lifesteal_remainder += damage * self.stats[Stat::Drain].max(0);
        self.heal(self.passives.lifesteal_remainder / 100, effects);
        self.passives.lifesteal_remainder %= 100;
    }

    pub fn send_event(&self, event: GameEvent, effects: &mut Effects) {
        if !self.is_gone() && !self.player.is_bot {
            effects.push((self.seat, Effect::Event(event)));
        }
    }

    pub fn notify(&self, text: impl Into<String>, kind: NoticeKind, rarity: Option<Rarity>, effects: &mut Effects) {
        self.send_event(GameEvent::Notice { text: text.into(), kind, rarity }, effects);
    }

    pub fn end_tick(&mut self, content: &Content, sim: &mut SimContext) {
        let now = sim.now;
        if let Some(expired) = self.vitals.expire(now) {
            self.stats = self.stats - expired;
        }
        if self.is_up() && self.build.boons.roll_offer(&content.boons, &mut sim.boon_rng) {
            self.update_build_card(content);
        }
        if self.archetypes.are_stale && self.is_up() {
            self.archetypes = HeroArchetypes::new(standing_archetype(&self.build, &self.moveset), sim);
            self.thing.archetype = self.archetypes.standing;
        }
        if self.thing.pose_tick == now && !matches!(self.thing.pose, Pose::Idle | Pose::Walk) {
            self.pvp.make_noise(now);
        }
        self.pvp.record(&self.body, now);
        self.thing.health_lost = health_lost(self.shown_health(), self.stats[Stat::Hp]);
        if !self.is_up() {
            self.vitals.statuses = StatusEffects::default();
        }
        let activity = self.state.shown_activity();
        self.thing.flags = (self.vitals.statuses.flags(self.client_tick))
            .with(StatusFlags::EXTRACTING, activity.extracting_since().is_some())
            .with(StatusFlags::DOWNED, activity.downed_since().is_some())
            .with(StatusFlags::HUNTED, self.is_hunted)
            .with(StatusFlags::SHIELDED, self.vitals.barrier.amount > 0)
            .with(StatusFlags::HIDDEN, self.is_hidden(now))
            .with(StatusFlags::BOT, self.player.is_bot);
        self.exploration.visit(self.body.position);
    }
}
