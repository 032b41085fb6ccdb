//! Tower battle feedback: turns acts, events and state changes into animations, particles, numbers and sounds.

use std::ops::Range;

use protocol::{
    BATTLE_TICK_MS, BattleAction, BattleEvent, BattleStage, BattleState, HitKind, IncomingAttackKind, MoveRole,
    SafeWindow, SupplyKind, Target, Tell, TickSpan, TraitKind,
};

use super::animations::{Animation, Animations, flash_id};
use super::backdrop::target_position;
use super::callouts::{Callout, Callouts};
use super::combatants::ANIMAL_CENTRE_HEIGHT;
use crate::audio::{AudioQueue, Sound};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::Colour;
use crate::gfx::effects::{FixedCameraEffects, Number};
use crate::modes::tower::state::ClientBattle;
use crate::ui::colour::{AETHER, BLOOD, CORAL, CREAM, FLAME, GOLD, LIME, RED, SILVER, SKY, WHITE};

/// The height of a boss's centre above its feet, in world pixels.
const BOSS_CENTRE_HEIGHT: i32 = 48;
const TICKS_PER_SECOND: u32 = 1000 / BATTLE_TICK_MS;
/// The interval between a boss's clicking sounds during its `Hearing` mechanic.
const CLICK_PERIOD_TICKS: u32 = 40;
/// The volume of sounds caused by other players.
const OTHERS_VOLUME_PERCENT: u8 = 45;

pub(super) struct Feedback<'a> {
    pub battle: &'a ClientBattle,
    pub atlas: &'a Atlas,
    pub now_ms: u32,
    pub animations: &'a mut Animations,
    pub callouts: &'a mut Callouts,
    pub effects: &'a mut FixedCameraEffects,
    pub sound: &'a mut AudioQueue,
}

impl Feedback<'_> {
    pub fn on_act(&mut self, player: u8, act: BattleAction) {
        let sound = match act {
            BattleAction::Attack(_) => {
                for animal in self.battle.living_animals(player) {
                    self.animations.start(animal, Animation::Attack, self.now_ms);
                }
                Sound::Claw
            }
            BattleAction::Defend => Sound::Guard,
            BattleAction::Heal(_) => Sound::Mend,
            BattleAction::Lead(_) => Sound::MenuTab,
            BattleAction::Use { supply, .. } => {
                match self.battle.card.supplies.get(usize::from(supply)).map(|it| it.kind) {
                    Some(SupplyKind::Barrier) => Sound::Barrier,
                    Some(SupplyKind::Staff) => Sound::Cast,
                    _ => {
                        for animal in self.battle.living_animals(player) {
                            self.spawn_burst(animal, 10, &[AETHER, SKY, WHITE]);
                        }
                        Sound::Potion
                    }
                }
            }
        };
        self.play_for(player, sound);
    }

    pub fn on_event(&mut self, event: BattleEvent) {
        match event {
            BattleEvent::Acted(player, act) => {
                self.animations.last_actor = player;
                if player != self.battle.card.me {
                    self.on_act(player, act);
                }
            }
            BattleEvent::MoveUsed { player, animal, enemy } => self.on_move(player, animal, enemy),
            BattleEvent::TraitTriggered(enemy) => self.on_trait(enemy),
            BattleEvent::Missed(animal) => {
                self.callouts.start(animal, Callout::Miss, self.now_ms);
                self.spawn_sprite("fx.dust", animal);
                self.sound.play(Sound::Dodge);
            }
            BattleEvent::Hurt(enemy @ Target::Enemy(_), amount, HitKind::Indirect) => {
                self.spawn_burst(enemy, 4, &[FLAME, GOLD]);
                self.spawn_number(enemy, Number::unsigned(amount, FLAME));
            }
            BattleEvent::Hurt(enemy @ Target::Enemy(_), amount, HitKind::Guarded) => {
                self.spawn_sprite("fx.parry", enemy);
                if self.animations.last_actor == self.battle.card.me {
                    self.spawn_number(enemy, Number::unsigned(amount, SILVER));
                }
                self.sound.play(Sound::Clank);
            }
            BattleEvent::Hurt(enemy @ Target::Enemy(_), amount, impact) => {
                let is_critical = impact == HitKind::Critical;
                self.effects.start_flash(flash_id(enemy), WHITE);
                self.spawn_sprite(if is_critical { "fx.crit" } else { "fx.claw" }, enemy);
                self.spawn_burst(enemy, if is_critical { 14 } else { 6 }, &[WHITE, GOLD, CREAM]);
                // Three players' damage numbers would hide the enemy, so allies' hits only flash.
                if self.animations.last_actor == self.battle.card.me {
                    let number = if is_critical {
                        Number::unsigned(amount, GOLD).large()
                    } else {
                        Number::unsigned(amount, WHITE)
                    };
                    self.spawn_number(enemy, number);
                }
                if is_critical {
                    self.effects.start_shake(120);
                }
                self.sound.play(if is_critical { Sound::Crit } else { Sound::Hit });
            }
            BattleEvent::Hurt(animal @ Target::Animal { player, .. }, amount, impact) => {
                let (art, colour, sound, shake_ms) = match impact {
                    HitKind::Guarded => ("fx.parry", SILVER, Sound::Parry, 0),
                    HitKind::Penalty => ("fx.smite", FLAME, Sound::Slam, 300),
                    HitKind::Normal | HitKind::Critical | HitKind::Indirect => ("fx.hit", CORAL, Sound::Hurt, 140),
                };
                if impact != HitKind::Guarded {
                    self.animations.start(animal, Animation::Hurt, self.now_ms);
                    self.effects.start_flash(flash_id(animal), RED);
                    self.spawn_burst(animal, 8, &[RED, BLOOD, CORAL]);
                }
                self.spawn_sprite(art, animal);
                self.spawn_number(animal, Number::loss(amount, colour));
                if player == self.battle.card.me {
                    self.effects.start_shake(shake_ms);
                    self.sound.rumble(shake_ms * 2 / 3);
                }
                self.play_for(player, sound);
            }
            BattleEvent::Healed(enemy @ Target::Enemy(_), amount) => {
                self.spawn_sprite("fx.regrow", enemy);
                let number = Number::gain(amount, LIME);
                self.spawn_number(enemy, if self.is_boss_battle() { number.large() } else { number });
                self.sound.play(Sound::Regrow);
            }
            BattleEvent::Healed(animal, amount) => {
                self.spawn_sprite("fx.heal", animal);
                self.spawn_number(animal, Number::gain(amount, LIME));
            }
            BattleEvent::Revived(animal) => {
                self.spawn_sprite("fx.raise", animal);
                self.sound.play(Sound::Raise);
            }
        }
    }

    /// Plays the feedback for the changes since the state `before`, which is `None` for a battle's first state.
    pub fn on_state_change(&mut self, before: Option<&BattleState>) {
        let state = &self.battle.state;
        let is_boss = self.is_boss_battle();
        let mechanic = |state: &BattleState| state.mechanic.map(|mechanic| mechanic.index);
        if is_boss && before.is_none_or(|before| mechanic(before) != mechanic(state)) {
            self.sound.play(Sound::BossRoar);
            self.effects.start_shake(400);
        }
        let Some(before) = before else { return };
        for (player, (old, new)) in (0..).zip(before.players.iter().zip(&state.players)) {
            for (animal, (&old_health, &new_health)) in (0..).zip(old.health.iter().zip(&new.health)) {
                if old_health > 0 && new_health == 0 {
                    self.animations.start(Target::Animal { player, animal }, Animation::Death, self.now_ms);
                    self.play_for(player, Sound::AnimalDown);
                }
            }
        }
        for (enemy, (old, new)) in (0..).map(Target::Enemy).zip(before.enemies.iter().zip(&state.enemies)) {
            if old.health != Some(0) && new.health == Some(0) {
                self.animations.start(enemy, Animation::Death, self.now_ms);
                self.spawn_burst(enemy, if is_boss { 80 } else { 16 }, &[WHITE, SILVER, GOLD]);
                self.effects.start_shake(if is_boss { 500 } else { 70 });
                self.sound.rumble(if is_boss { 400 } else { 0 });
                self.sound.play(if is_boss { Sound::BossDie } else { Sound::Smash });
            }
            if let Some(attack) = new.attack.filter(|_| old.attack != new.attack && new.has_shadow) {
                self.play_for(attack.player, if is_boss { Sound::BossWindup } else { Sound::BonesWindup });
            }
        }
        let alarm = |state: &BattleState| match state.tell()? {
            Tell::Mirror(SafeWindow::Closing | SafeWindow::Shut, _) => Some(Sound::Taunt),
            Tell::Strings(SafeWindow::Closing | SafeWindow::Shut, _) => Some(Sound::Strings),
            Tell::Illusion { is_shuffling: true } => Some(Sound::Shuffle),
            Tell::Shame { is_enraged: true } => Some(Sound::Wail),
            _ => None,
        };
        if let (None, Some(sound)) = (alarm(before), alarm(state)) {
            self.sound.play(sound);
        }
        match state.stage {
            stage if stage == before.stage => {}
            BattleStage::Won => self.sound.play(Sound::FloorClear),
            BattleStage::Lost => self.sound.play(Sound::Defeat),
            BattleStage::Intermission | BattleStage::Fighting => {}
        }
    }

    /// Plays the timed animations and sounds that fall within `passed`, a range of battle time in milliseconds.
    pub fn on_time_passed(&mut self, passed: Range<u32>) {
        let state = &self.battle.state;
        let is_due = |tick: u32| (passed.start + 1..=passed.end).contains(&tick.saturating_mul(BATTLE_TICK_MS));
        for (index, enemy) in (0..).zip(&state.enemies) {
            if enemy.attack.is_some_and(|attack| attack.kind != IncomingAttackKind::Feint && is_due(attack.windup.end))
            {
                self.animations.start(Target::Enemy(index), Animation::Attack, self.now_ms);
            }
        }
        match state.tell() {
            Some(Tell::Gaze(TickSpan { end, .. }))
                if (1..=4).any(|second| is_due(end.saturating_sub(TICKS_PER_SECOND * second))) =>
            {
                self.sound.play(Sound::Tick)
            }
            Some(Tell::Hearing) if is_due(state.tick - state.tick % CLICK_PERIOD_TICKS) => {
                self.sound.play(Sound::Clicks)
            }
            _ => {}
        }
    }

    fn on_move(&mut self, player: u8, animal: u8, enemy: u8) {
        let battle = self.battle;
        let Some(card) = battle.move_of(player, animal) else { return };
        let user = Target::Animal { player, animal };
        self.callouts.start(user, Callout::Move, self.now_ms);
        self.effects.start_flash(flash_id(user), GOLD);
        self.spawn_burst(user, 12, &[GOLD, CREAM, WHITE]);
        match card.role {
            MoveRole::AreaDamage if !self.is_boss_battle() => {
                for other in (0..battle.state.enemies.len() as u8).filter(|&it| it == enemy || battle.is_targetable(it))
                {
                    self.spawn_sprite(&card.effect, Target::Enemy(other));
                }
            }
            MoveRole::Damage | MoveRole::AreaDamage | MoveRole::Control => {
                self.spawn_sprite(&card.effect, Target::Enemy(enemy))
            }
            MoveRole::Buff | MoveRole::Healing | MoveRole::Revival => self.spawn_sprite(&card.effect, user),
        }
        self.play_for(player, &card.sound);
    }

    fn on_trait(&mut self, enemy: u8) {
        let Some(card) = self.battle.trait_of(enemy) else { return };
        let (art, sound) = match card.kind {
            TraitKind::Armour => ("fx.unseal", Sound::Smash),
            TraitKind::Mender => ("fx.spores", Sound::Cast),
            TraitKind::Fuse => ("fx.fire_ring", Sound::Cannon),
            TraitKind::Shatter => ("fx.frost_ring", Sound::Shatter),
            TraitKind::Feint => ("fx.poof", Sound::Taunt),
            TraitKind::Riposte | TraitKind::GuardBreaker => ("fx.clash", Sound::Clash),
            TraitKind::Momentum | TraitKind::Distant | TraitKind::Stalker => return,
        };
        self.callouts.start(Target::Enemy(enemy), Callout::Trait, self.now_ms);
        self.spawn_sprite(art, Target::Enemy(enemy));
        self.sound.play(sound);
    }

    fn play_for(&mut self, player: u8, sound: impl AsRef<str>) {
        self.sound.play_at_volume(sound, if player == self.battle.card.me { 100 } else { OTHERS_VOLUME_PERCENT });
    }

    fn is_boss_battle(&self) -> bool {
        !self.battle.card.mechanics.is_empty()
    }

    fn centre_height(&self, target: Target) -> i32 {
        match target {
            Target::Enemy(_) if self.is_boss_battle() => BOSS_CENTRE_HEIGHT,
            Target::Enemy(_) => ANIMAL_CENTRE_HEIGHT + 4,
            Target::Animal { .. } => ANIMAL_CENTRE_HEIGHT,
        }
    }

    fn spawn_sprite(&mut self, art: &str, target: Target) {
        let at = target_position(&self.battle.card, target);
        self.effects.spawn_sprite(self.atlas.sprite(art), at, self.centre_height(target));
    }

    fn spawn_burst(&mut self, target: Target, count: usize, colours: &[Colour]) {
        let (x, y) = target_position(&self.battle.card, target);
        self.effects.spawn_burst((x, y + 8 - self.centre_height(target)), count, colours);
    }

    fn spawn_number(&mut self, target: Target, number: Number) {
        let (x, y) = target_position(&self.battle.card, target);
        // A boss's number is drawn beside it, where the boss's own colours cannot hide it.
        let is_boss = matches!(target, Target::Enemy(_)) && self.is_boss_battle();
        let x = if is_boss { x - 52 } else { x };
        self.effects.spawn_number(number, (x, y - self.centre_height(target) - 16));
    }
}
