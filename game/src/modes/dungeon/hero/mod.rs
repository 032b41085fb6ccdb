//! A hero: a player's or a bot's character during a run.

mod build;
mod inventory;
mod player;
mod pvp;
mod reach;
mod record;
pub(super) mod results;
mod state;
pub(super) mod team;
mod vitals;

use std::sync::Arc;

use protocol::{
    Archetype, ArchetypeId, GameEvent, Glow, ItemCard, Loadout, Move, MoveState, NoticeKind, Point, Pose, Rarity, Role,
    StatusFlags, Teammate, Thing, ThingId, UsePrompt,
};

use self::build::Build;
use self::inventory::Inventory;
use self::player::Player;
use self::pvp::PvpState;
pub(super) use self::reach::UseReach;
use self::record::{Exploration, RunRecord};
pub(crate) use self::state::{Activity, Channel, Ending, HeroState, Revive};
use self::vitals::{DamageSource, Vitals};
use super::combat::attack::KillReward;
use super::combat::passives::{PassiveState, Rebirth};
use super::combat::projectile::Projectile;
use super::combat::status::StatusEffects;
use super::enemy::health_lost;
use super::world::{SimContext, digest_fields};
use crate::content::{Class, Content, Stat, Stats, StatusKind, TICK_RATE};
use crate::core::entities::set_pose;
use crate::mode::{Effect, Effects, Seat};
use crate::modes::dungeon::combat::status::duration_ticks;
use crate::progression::character::{self, CharacterSetup};
use crate::progression::item::Item;

const LANTERN_GLOW: Glow = Glow { colour: [118, 98, 70], radius: 7, flicker: false };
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
    /// The sum of the build's and the gear's stats, as of the last [`Self::recompute_stats`].
    pub stats: Stats,
    /// The hero's moves, gear and team, in the form that is sent to its client.
    pub loadout: Arc<Loadout>,

    pub vitals: Vitals,
    pub attacks: ActiveAttacks,
    pub passives: PassiveState,
    pub pvp: PvpState,

    pub record: RunRecord,
    pub exploration: Exploration,
}

#[derive(Debug)]
pub(crate) struct HeroArchetypes {
    pub standing: ArchetypeId,
    downed: ArchetypeId,
}

/// A hero's projectiles in flight, and the targets that its current move has hit.
#[derive(Debug, Default)]
pub(crate) struct ActiveAttacks {
    /// The targets that the current move has already hit.
    pub already_hit: Vec<ThingId>,
    pub projectiles: Vec<Projectile>,
}

digest_fields!(Hero {
    seat, team, player, state, reviving, client_tick, depth, body, thing, build, inventory, stats, vitals, attacks,
    passives, pvp, record, exploration,
} except { archetypes, loadout });
digest_fields!(ActiveAttacks { already_hit, projectiles });

impl Hero {
    pub fn new(
        seat: Seat,
        character: &CharacterSetup,
        position: Point,
        content: &Content,
        sim: &mut SimContext,
    ) -> Self {
        let build = Build::new(character, content);
        let standing = standing_archetype(&build.class, character.look);
        let downed = Archetype {
            sounds: vec![(Pose::Die, "downed".into())],
            prompt: Some(UsePrompt::activate("Help up")),
            ..standing.clone()
        };
        let thing = sim.spawn(standing, position);
        let mut hero = Self {
            seat,
            team: character.team,
            player: Player::new(character),
            state: HeroState::Playing(Activity::Standing),
            reviving: None,
            client_tick: 0,
            depth: 0,
            body: MoveState::at(position),
            thing,
            archetypes: HeroArchetypes { standing: thing.archetype, downed: sim.archetypes.intern(downed) },
            build,
            inventory: Inventory::new(&character.worn, character.potions),
            stats: Stats::default(),
            loadout: Arc::default(),
            vitals: Vitals::default(),
            attacks: ActiveAttacks::default(),
            passives: PassiveState::default(),
            pvp: PvpState::new(position),
            record: RunRecord::default(),
            exploration: Exploration::default(),
        };
        hero.recompute_stats(content);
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
    }

    /// Subtracts health and interrupts extraction. The Rebirth stat cancels one killing blow per run. `by` is the name
    /// recorded as the killer if the hero has no health left.
    pub fn take_damage(&mut self, amount: i32, by: &str, effects: &mut Effects) {
        let vitals = &mut self.vitals;
        vitals.health -= amount;
        if vitals.health <= 0 && self.stats[Stat::Rebirth] > 0 && self.passives.rebirth == Rebirth::Unused {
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
        self.stats = self.build.stats(self.inventory.worn.values(), content);
        self.vitals.health = self.vitals.health.min(self.stats[Stat::Hp]);
        let item_card = |item: &Item| ItemCard { sell_value: item.dungeon_sell_value(content), ..item.card(content) };
        self.loadout = Arc::new(Loadout {
            move_config: character::move_config(&self.build.class, self.stats),
            actions: Move::ALL.map(|which| self.build.action_card(which, self.stats)),
            stats: self.stats.lines(),
            worn: self.inventory.worn.values().map(item_card).collect(),
            bag: self.inventory.bag.iter().map(item_card).collect(),
            bag_size: content.loot.bag,
            rescued_count: self.inventory.rescued.len() as u16,
            // These two are set when the run starts, and never change.
            team: self.loadout.team.clone(),
            contest: self.loadout.contest.clone(),
        });
    }

    pub fn heal(&mut self, amount: i32, effects: &mut Effects) {
        let healed = amount.min(self.stats[Stat::Hp] - self.vitals.health);
        if healed > 0 && self.vitals.health > 0 {
            self.vitals.health += healed;
            self.send_event(GameEvent::Healed(healed as u16), effects);
        }
    }

    /// Heals the hero by the Drain stat's percentage of the damage dealt.
    pub fn apply_lifesteal(&mut self, damage: i32, effects: &mut Effects) {
        self.passives.lifesteal_remainder += damage * self.stats[Stat::Drain].max(0);
        self.heal(self.passives.lifesteal_remainder / 100, effects);
        self.passives.lifesteal_remainder %= 100;
    }

    /// Credits a kill: counts it, grants its reward, heals (Leech stat) and shortens cooldowns (Tempo stat). A hero
    /// whose run has ended gets nothing, because its result is already final.
    pub fn credit_kill(&mut self, reward: KillReward, content: &Content, effects: &mut Effects) {
        if !self.is_playing() {
            return;
        }
        self.record.kills += 1;
        self.grant_reward(reward, content, effects);
        self.heal(self.stats[Stat::Leech], effects);
        for which in [Move::Skill, Move::Ability].map(|which| which as usize) {
            let refund =
                i32::from(self.loadout.move_config.moves[which].cooldown) * self.stats[Stat::Tempo].clamp(0, 100) / 100;
            self.body.cooldowns[which] = self.body.cooldowns[which].saturating_sub(refund as u16);
        }
    }

    pub fn grant_reward(
        &mut self,
        KillReward { experience, cores }: KillReward,
        content: &Content,
        effects: &mut Effects,
    ) {
        if cores > 0 {
            self.inventory.cores = self.inventory.cores.saturating_add(cores);
            self.notify("An Aether Core! Now get it out.", NoticeKind::Core, Some(Rarity::Epic), effects);
        }
        let old_level = self.build.level();
        self.record.experience += experience;
        self.build.experience = self.build.experience.saturating_add(experience);
        let level = self.build.level();
        if level > old_level {
            self.recompute_stats(content);
            self.notify(format!("Level {level}!"), NoticeKind::LevelUp, Some(Rarity::Legendary), effects);
        }
    }

    pub fn send_event(&self, event: GameEvent, effects: &mut Effects) {
        if !self.is_gone() && !self.player.is_bot {
            effects.push((self.seat, Effect::Event(event)));
        }
    }

    pub fn notify(&self, text: impl Into<String>, kind: NoticeKind, rarity: Option<Rarity>, effects: &mut Effects) {
        self.send_event(GameEvent::Notice { text: text.into(), kind, rarity }, effects);
    }

    pub fn end_tick(&mut self, now: u32) {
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
            .with(StatusFlags::BOT, self.player.is_bot);
        self.exploration.visit(self.body.position);
    }
}

fn standing_archetype(class: &Class, look: u8) -> Archetype {
    let sounds = Move::ALL.map(|which| (which.pose(), class.action(which).sound.clone()));
    Archetype {
        glow: Some(LANTERN_GLOW),
        sounds: sounds.into_iter().chain([(Pose::Die, "death".into())]).collect(),
        effects: Move::ALL.map(|which| (which.pose(), class.action(which).effect.clone())).into(),
        ..Archetype::new(character::art(class, look), Role::Hero)
    }
}
