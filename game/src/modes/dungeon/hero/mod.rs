//! A hero: the state of a player's or a bot's character during a run.

pub(crate) mod inventory;
pub(crate) mod results;
pub(crate) mod team;

use std::ops::Range;
use std::sync::Arc;

use protocol::{
    ActionCard, Archetype, ArchetypeId, ContestCard, GameEvent, Glow, Interaction, ItemCard, Loadout, Move, MoveState,
    NoticeKind, Ping, Point, Pose, Rarity, Role, RunOutcome, StatusFlags, TILE, Teammate, Thing, ThingId, Tile,
};

use super::combat::damage::KillReward;
use super::combat::hero_attack::Projectile;
use super::combat::passives::{PassiveState, Rebirth};
use super::combat::rewind::RewindBuffer;
use super::combat::status::StatusEffects;
use super::enemy::wound_level;
use super::hero::inventory::Inventory;
use super::level::corpse::LootItem;
use super::setup::SimContext;
use crate::content::{Class, Content, StatusKind, TICK_RATE};
use crate::mode::{Effect, Effects, Seat};
use crate::progression::character::{self, CharacterSetup, LevelProgress};
use crate::progression::codex::Encounters;
use crate::progression::item::Item;
use crate::progression::stats::{Stat, Stats};

const LANTERN_GLOW: Glow = Glow { colour: [118, 98, 70], radius: 7, flicker: false };
/// The minimum distance between the points of a hero's trail, in sub-pixels.
const TRAIL_SPACING: i32 = 2 * TILE;
/// The duration of a status effect on a hero, as a percentage of its duration on an enemy.
const STATUS_DURATION_PERCENT: i32 = 60;
/// The cap on how much the Resist stat shortens a status effect.
const MAX_RESIST_PERCENT: i32 = 90;
/// How long a hero is audible to rivals after it uses a move, takes damage or falls.
const NOISE_TICKS: u32 = TICK_RATE / 2;

/// The stage that a hero's run has reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HeroState {
    Playing,
    /// The run has ended for this hero, who is frozen until the store has committed the result.
    Committing(RunOutcome),
    /// The result is committed, and the death or exit animation is playing.
    Leaving {
        until: u32,
    },
    /// The hero is dead, and its player is spectating the hero in this seat.
    Spectating(Seat),
    Gone,
}

/// A hero's most recent ping. It stays on the level where it was made.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct LastPing {
    pub ping: Ping,
    pub depth: u8,
    pub since: u32,
}

#[derive(Debug, Hash)]
pub(crate) struct Hero {
    pub seat: Seat,
    pub name: String,
    pub is_bot: bool,
    pub team: u8,
    pub teammates: Vec<Teammate>,
    /// Whether the hero is a bot on a team with human players. Such a bot leaves all loot to them.
    pub is_ally_bot: bool,
    pub class: Arc<Class>,
    pub state: HeroState,
    /// How the hero's run ended. It is set once the result is committed.
    pub outcome: Option<RunOutcome>,
    pub depth: u8,
    pub body: MoveState,
    pub thing: Thing,
    /// The hero's archetypes: (standing, downed).
    pub archetypes: (ArchetypeId, ArchetypeId),
    /// The hero's recent positions, each with whether rivals could not hit it then.
    history: RewindBuffer<(Point, bool)>,
    pub stats: Stats,
    perks: Vec<String>,
    /// Stat bonuses from shrines, which last until the run ends.
    pub shrine_buffs: Stats,
    pub passives: PassiveState,
    pub health: i32,
    pub statuses: StatusEffects,
    /// The source of the hero's damage over time: the killer's name to report, and its seat if it is a rival.
    pub dot_source: (String, Option<Seat>),
    pub projectiles: Vec<Projectile>,
    pub inventory: Inventory,
    pub loadout: Arc<Loadout>,
    /// The hero's experience: (on entering, gained in this run).
    pub experience: (u32, u32),
    pub kills: u32,
    /// The number of drops that this hero was the first to pick up, indexed by rarity.
    pub drops_by_rarity: [u16; 5],
    pub encounters: Encounters,
    /// The hero's own clock: the last tick simulated for it, which follows the tick on its player's screen. Its status
    /// effects, passives and potion cooldown run on this clock.
    pub client_tick: u32,
    /// Hazards miss the hero until `client_tick` reaches this tick.
    pub invulnerable_until: u32,
    /// The server ticks on which the hero's last dash makes rivals' attacks miss. Late inputs can make the dash last
    /// longer, but do not extend this range.
    pub pvp_iframes: Range<u32>,
    /// The server tick from which a dodge can give i-frames against rivals again.
    pub pvp_dodge_ready_at: u32,
    /// The server tick until which rivals cannot hit the hero, after a rebirth or an automatic revive.
    pub pvp_invulnerable_until: u32,
    /// The server tick until which rivals in earshot hear the hero.
    pub audible_until: u32,
    /// The targets that the current move has already hit.
    pub already_hit: Vec<ThingId>,
    /// The potion cooldown as it is shown to the player, in server ticks: (start, end).
    pub potion_cooldown: (u32, u32),
    /// The client tick on which the potion cooldown ends.
    pub potion_ready_at: u32,
    /// The server tick on which extraction began. Extraction must last its full time on both the server's clock and the
    /// hero's.
    pub extracting_since: Option<u32>,
    pub extracting_since_client_tick: u32,
    pub disconnected_since: Option<u32>,
    pub trail: Arc<Vec<Tile>>,
    pub exits_found: Vec<Tile>,
    /// The name of whatever took the last of the hero's health.
    pub killer: Option<String>,
    /// The server tick on which the hero was downed, if it is downed now.
    pub downed_since: Option<u32>,
    /// Whether the hero has been downed at any time in this run.
    pub was_downed: bool,
    /// The teammate whom the hero is reviving, and the server tick on which that began.
    pub reviving: Option<(Seat, u32)>,
    pub reviving_since_client_tick: u32,
    pub ping: Option<LastPing>,
    pub is_searching: bool,
    /// The description of the arena match, if the run is one.
    pub contest: Option<ContestCard>,
    /// Whether the player gave up or was disconnected for too long. In the arena this forfeits the match.
    pub has_given_up: bool,
    /// The items that go on the hero's corpse or pack once its result is committed.
    pub corpse_loot: Vec<LootItem>,
}

impl Hero {
    pub fn new(
        seat: Seat,
        character: &CharacterSetup,
        position: Point,
        content: &Content,
        sim: &mut SimContext,
    ) -> Self {
        let class = content.class(&character.class).clone();
        let sounds = Move::ALL.map(|which| (which.pose(), class.action(which).sound.clone()));
        let archetype = Archetype {
            glow: Some(LANTERN_GLOW),
            sounds: sounds.into_iter().chain([(Pose::Die, "death".into())]).collect(),
            effects: Move::ALL.map(|which| (which.pose(), class.action(which).effect.clone())).into(),
            ..Archetype::new(character::art(&class, character.look), Role::Hero)
        };
        let downed = Archetype {
            sounds: vec![(Pose::Die, "downed".into())],
            interaction: Some(("Help up".into(), Interaction::Activate)),
            ..archetype.clone()
        };
        let thing = sim.spawn(archetype, position);
        let mut hero = Self {
            seat,
            name: character.name.clone(),
            is_bot: character.bot,
            team: character.team,
            teammates: Vec::new(),
            is_ally_bot: false,
            class,
            state: HeroState::Playing,
            outcome: None,
            depth: 0,
            body: MoveState::at(position),
            thing,
            archetypes: (thing.archetype, sim.archetypes.intern(downed)),
            history: RewindBuffer::new((position, false)),
            stats: Stats::default(),
            perks: character.perks.clone(),
            shrine_buffs: Stats::default(),
            passives: PassiveState::default(),
            health: 0,
            statuses: StatusEffects::default(),
            dot_source: Default::default(),
            projectiles: Vec::new(),
            inventory: Inventory::new(&character.worn, character.potions),
            loadout: Arc::default(),
            experience: (character.experience, 0),
            kills: 0,
            drops_by_rarity: [0; 5],
            encounters: Encounters::new(),
            client_tick: 0,
            invulnerable_until: 0,
            pvp_iframes: 0..0,
            pvp_dodge_ready_at: 0,
            pvp_invulnerable_until: 0,
            audible_until: 0,
            already_hit: Vec::new(),
            potion_cooldown: (0, 0),
            potion_ready_at: 0,
            extracting_since: None,
            extracting_since_client_tick: 0,
            disconnected_since: (!character.bot).then_some(0),
            trail: Arc::default(),
            exits_found: Vec::new(),
            killer: None,
            downed_since: None,
            was_downed: false,
            reviving: None,
            reviving_since_client_tick: 0,
            ping: None,
            is_searching: false,
            contest: None,
            has_given_up: false,
            corpse_loot: Vec::new(),
        };
        hero.recompute_stats(content);
        hero.health = hero.stats[Stat::Hp];
        hero
    }

    pub fn is_playing(&self) -> bool {
        self.state == HeroState::Playing
    }

    /// Returns whether the hero is playing and not downed.
    pub fn is_up(&self) -> bool {
        self.is_playing() && self.downed_since.is_none()
    }

    pub fn is_downed(&self) -> bool {
        self.is_playing() && self.downed_since.is_some()
    }

    /// Returns whether the hero's body is still visible in the world.
    pub fn is_present(&self) -> bool {
        !matches!(self.state, HeroState::Spectating(_) | HeroState::Gone)
    }

    pub fn is_dead(&self) -> bool {
        matches!(self.outcome, Some(RunOutcome::Died { .. }))
    }

    /// Returns the hero's position at `tick`, or `None` if it had i-frames against rivals then.
    pub fn hittable_position(&self, tick: u32, now: u32) -> Option<Point> {
        let (position, has_iframes) = self.history.at(tick, now).unwrap_or(self.rewind_sample(now));
        (!has_iframes).then_some(position)
    }

    /// Clears the rewind buffer, so that no rival's attack can be rewound to an earlier position.
    pub fn clear_history(&mut self) {
        self.history = RewindBuffer::new((self.body.position, true));
    }

    /// Subtracts health, triggers a rebirth if one is due, and interrupts extraction. `by` names the killer.
    pub fn take_damage(&mut self, amount: i32, by: &str, effects: &mut Effects) {
        self.health -= amount;
        if self.health <= 0 && self.stats[Stat::Rebirth] > 0 && self.passives.rebirth == Rebirth::Unused {
            self.health = (self.stats[Stat::Hp] * self.stats[Stat::Rebirth].min(100) / 100).max(1);
            (self.passives.rebirth, self.statuses) = (Rebirth::Triggered, StatusEffects::default());
        }
        if self.health <= 0 {
            self.killer.get_or_insert_with(|| by.into());
        }
        if self.extracting_since.take().is_some() {
            self.notify("Extraction interrupted!", NoticeKind::Refusal, None, effects);
        }
    }

    /// Applies a status effect. A slow or a stun is also set in the movement state, so that the client predicts it.
    pub fn apply_status(&mut self, status: StatusKind, attack: i32, (by, seat): (&str, Option<Seat>)) {
        let share = STATUS_DURATION_PERCENT * (100 - self.stats[Stat::Resist].clamp(-100, MAX_RESIST_PERCENT));
        let ticks = status.duration_ticks() * share.cast_unsigned() / 10_000;
        self.statuses.apply(status, attack / 2, ticks, self.client_tick);
        match status {
            StatusKind::Burn | StatusKind::Poison => self.dot_source = (by.into(), seat),
            StatusKind::Slow => self.body.slow_ticks = ticks as u8,
            StatusKind::Stun => self.body.stun_ticks = ticks as u8,
        }
    }

    /// Recomputes the stats and the loadout from level, equipment and shrine buffs. Call it when any of them changes.
    pub fn recompute_stats(&mut self, content: &Content) {
        let own =
            character::stats(&self.class, self.total_experience(), &self.perks, self.inventory.worn.values(), content);
        self.stats = own + self.shrine_buffs;
        self.health = self.health.min(self.stats[Stat::Hp]);
        let card = |which| {
            let action = self.class.action(which);
            let [name, icon, effect, sound] =
                [&action.name, &action.icon, &action.effect, &action.sound].map(String::clone);
            ActionCard { name, icon, effect, sound, reach: character::reach(&self.class, which, self.stats) }
        };
        let item_card = |item: &Item| ItemCard { sell_value: item.dungeon_sell_value(content), ..item.card(content) };
        self.loadout = Arc::new(Loadout {
            move_config: character::move_config(&self.class, self.stats),
            actions: Move::ALL.map(card),
            stats: self.stats.lines(),
            worn: self.inventory.worn.values().map(item_card).collect(),
            bag: self.inventory.bag.iter().map(item_card).collect(),
            bag_size: content.loot.bag,
            rescued: self.inventory.rescued.len() as u16,
            team: self.teammates.clone(),
            contest: self.contest.clone(),
        });
    }

    pub fn heal(&mut self, amount: i32, effects: &mut Effects) {
        let healed = amount.min(self.stats[Stat::Hp] - self.health);
        if healed > 0 && self.health > 0 {
            self.health += healed;
            self.send_event(GameEvent::Healed(healed as u16), effects);
        }
    }

    /// Heals the hero by the Drain stat's percentage of the damage dealt.
    pub fn apply_lifesteal(&mut self, damage: i32, effects: &mut Effects) {
        self.passives.lifesteal_remainder += damage * self.stats[Stat::Drain].max(0);
        self.heal(self.passives.lifesteal_remainder / 100, effects);
        self.passives.lifesteal_remainder %= 100;
    }

    /// Credits a kill: its reward, Leech healing and Tempo cooldown refund. A hero whose run has ended gets nothing,
    /// because its result has already been sent to the store.
    pub fn credit_kill(&mut self, reward: KillReward, content: &Content, effects: &mut Effects) {
        if !self.is_playing() {
            return;
        }
        self.kills += 1;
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
        let before = LevelProgress::from_experience(self.total_experience()).level;
        self.experience.1 += experience;
        let level = LevelProgress::from_experience(self.total_experience()).level;
        if level > before {
            self.recompute_stats(content);
            self.notify(format!("Level {level}!"), NoticeKind::LevelUp, Some(Rarity::Legendary), effects);
        }
    }

    pub fn send_event(&self, event: GameEvent, effects: &mut Effects) {
        if self.state != HeroState::Gone && !self.is_bot {
            effects.push((self.seat, Effect::Event(event)));
        }
    }

    pub fn notify(&self, text: impl Into<String>, kind: NoticeKind, rarity: Option<Rarity>, effects: &mut Effects) {
        self.send_event(GameEvent::Notice { text: text.into(), kind, rarity }, effects);
    }

    /// Returns the health that players may see: no hero is shown dead before its death is committed.
    pub fn shown_health(&self) -> i32 {
        self.health.max(i32::from(matches!(self.state, HeroState::Committing(_)) && self.downed_since.is_none()))
    }

    pub fn make_noise(&mut self, now: u32) {
        self.audible_until = now + NOISE_TICKS;
    }

    pub fn end_tick(&mut self, now: u32) {
        if self.thing.pose_tick == now && !matches!(self.thing.pose, Pose::Idle | Pose::Walk) {
            self.make_noise(now);
        }
        self.history.record(now, self.rewind_sample(now));
        self.thing.health_lost = wound_level(self.shown_health(), self.stats[Stat::Hp]);
        if !self.is_up() {
            self.statuses = StatusEffects::default();
        }
        self.thing.flags = (self.statuses.flags(self.client_tick))
            .with(StatusFlags::EXTRACTING, self.extracting_since.is_some())
            .with(StatusFlags::DOWNED, self.downed_since.is_some())
            .with(StatusFlags::BOT, self.is_bot);
        let here = self.body.position;
        if self.trail.iter().rev().all(|tile| !tile.centre().within(here, TRAIL_SPACING)) {
            Arc::make_mut(&mut self.trail).push(here.tile());
        }
    }

    /// Returns the hero's position, and whether it has i-frames against rivals.
    fn rewind_sample(&self, now: u32) -> (Point, bool) {
        let has_iframes =
            matches!(self.body.current_move(), Some(Move::Dodge | Move::Skill)) && self.pvp_iframes.contains(&now);
        (self.body.position, has_iframes || now < self.pvp_invulnerable_until)
    }

    fn total_experience(&self) -> u32 {
        self.experience.0.saturating_add(self.experience.1)
    }
}
