//! Tower battle feedback: turns acts, events and state changes into animations, particles, numbers and sounds.

use std::ops::Range;

use protocol::{Act, BATTLE_TICK_MS, BattleStage, BattleState, Happening, Impact, SupplyKind, Target, Tell, Window};

use super::set::spot;
use super::troupe::{HEART, Move, Troupe, thing};
use crate::art::Atlas;
use crate::audio::Soundtrack;
use crate::effects::{Effects, Flourish, Number};
use crate::scene::{Colour, Style};
use crate::session::Fight;
use crate::ui::Pen;
use crate::ui::colour::{AETHER, BLOOD, CORAL, CREAM, FLAME, GOLD, LIME, RED, SILVER, SKY, WHITE};

/// The height of a boss's centre above its feet, in pixels.
const BOSS_HEART: i32 = 48;
/// The volume of sounds caused by other players.
const ASIDE: u8 = 45;

pub(super) struct Feedback<'a> {
    pub fight: &'a Fight,
    pub atlas: &'a Atlas,
    pub now: u32,
    pub troupe: &'a mut Troupe,
    pub effects: &'a mut Effects,
    pub sound: &'a mut Soundtrack,
}

impl Feedback<'_> {
    pub fn act(&mut self, player: u8, act: Act) {
        let sound = match act {
            Act::Attack(_) => {
                self.fight.living(player).for_each(|animal| self.troupe.start(animal, Move::Attack, self.now));
                "claw"
            }
            Act::Defend => "guard",
            Act::Heal(_) => "mend",
            Act::Lead(_) => "menu_tab",
            Act::Use { supply, .. } => match self.fight.card.supplies.get(usize::from(supply)).map(|it| it.kind) {
                Some(SupplyKind::Barrier) => "barrier",
                Some(SupplyKind::Staff) => "cast",
                _ => {
                    self.fight.living(player).for_each(|animal| self.burst(animal, 10, &[AETHER, SKY, WHITE]));
                    "potion"
                }
            },
        };
        self.play_for(player, sound);
    }

    pub fn happening(&mut self, happening: Happening) {
        match happening {
            Happening::Acted(player, act) => {
                self.troupe.striker = player;
                if player != self.fight.card.me {
                    self.act(player, act);
                }
            }
            Happening::Hurt(foe @ Target::Foe(_), amount, impact) => {
                let is_critical = impact == Impact::Critical;
                self.effects.start_flash(thing(foe), WHITE);
                self.flourish(if is_critical { "fx.crit" } else { "fx.claw" }, foe);
                self.burst(foe, if is_critical { 14 } else { 6 }, &[WHITE, GOLD, CREAM]);
                // Three players' damage numbers would hide the enemy, so allies' hits only flash.
                if self.troupe.striker == self.fight.card.me {
                    self.number(foe, "", amount, if is_critical { Pen::of(GOLD).large() } else { Pen::PLAIN });
                }
                self.effects.jolt(0, if is_critical { 120 } else { 0 });
                self.sound.play(if is_critical { "crit" } else { "hit" });
            }
            Happening::Hurt(animal @ Target::Animal(player, _), amount, impact) => {
                let (art, colour, sound, shake_ms) = match impact {
                    Impact::Guarded => ("fx.parry", SILVER, "parry", 0),
                    Impact::Punishing => ("fx.smite", FLAME, "slam", 300),
                    Impact::Plain | Impact::Critical => ("fx.hit", CORAL, "hurt", 140),
                };
                if impact != Impact::Guarded {
                    self.troupe.start(animal, Move::Hurt, self.now);
                    self.effects.start_flash(thing(animal), RED);
                    self.burst(animal, 8, &[RED, BLOOD, CORAL]);
                }
                self.flourish(art, animal);
                self.number(animal, "-", amount, Pen::of(colour));
                if player == self.fight.card.me {
                    self.effects.jolt(0, shake_ms);
                    self.sound.rumble(shake_ms * 2 / 3);
                }
                self.play_for(player, sound);
            }
            Happening::Healed(foe @ Target::Foe(_), amount) => {
                self.flourish("fx.regrow", foe);
                self.number(foe, "+", amount, Pen::of(LIME).large());
                self.sound.play("regrow");
            }
            Happening::Healed(animal, amount) => {
                self.flourish("fx.heal", animal);
                self.number(animal, "+", amount, Pen::of(LIME));
            }
            Happening::Raised(animal) => {
                self.flourish("fx.raise", animal);
                self.sound.play("raise");
            }
        }
    }

    /// Plays the feedback for the changes since the state `before`, which is `None` for a battle's first state.
    pub fn change(&mut self, before: Option<&BattleState>) {
        let (state, is_boss) = (&self.fight.state, !self.fight.card.riddles.is_empty());
        let riddle = |state: &BattleState| state.tell.map(|(place, _)| place);
        if is_boss && before.is_none_or(|before| riddle(before) != riddle(state)) {
            self.sound.play("boss_roar");
            self.effects.jolt(0, 400);
        }
        let Some(before) = before else { return };
        for (player, (old, new)) in (0..).zip(before.players.iter().zip(&state.players)) {
            for (animal, _) in (0..).zip(old.health.iter().zip(&new.health)).filter(|(_, it)| *it.0 > 0 && *it.1 == 0) {
                self.troupe.start(Target::Animal(player, animal), Move::Fall, self.now);
                self.play_for(player, "animal_down");
            }
        }
        for (foe, (old, new)) in (0..).map(Target::Foe).zip(before.foes.iter().zip(&state.foes)) {
            if old.health != Some(0) && new.health == Some(0) {
                self.troupe.start(foe, Move::Fall, self.now);
                self.burst(foe, if is_boss { 80 } else { 16 }, &[WHITE, SILVER, GOLD]);
                self.effects.jolt(0, if is_boss { 500 } else { 70 });
                self.sound.rumble(if is_boss { 400 } else { 0 });
                self.sound.play(if is_boss { "boss_die" } else { "smash" });
            }
            if let Some(blow) = new.blow.filter(|_| old.blow != new.blow && new.has_shadow) {
                self.play_for(blow.player, if is_boss { "boss_windup" } else { "bones_windup" });
            }
        }
        let alarm = |state: &BattleState| match state.tell?.1 {
            Tell::Mirror(Window::Closing | Window::Shut, _) => Some("taunt"),
            Tell::Strings(Window::Closing | Window::Shut, _) => Some("strings"),
            Tell::Illusion { is_shuffling: true } => Some("shuffle"),
            Tell::Shame { is_enraged: true } => Some("wail"),
            _ => None,
        };
        alarm(state).filter(|_| alarm(before).is_none()).into_iter().for_each(|sound| self.sound.play(sound));
        match state.stage {
            stage if stage == before.stage => {}
            BattleStage::Won => self.sound.play("floor_clear"),
            BattleStage::Lost => self.sound.play("defeat"),
            BattleStage::Lull | BattleStage::Fighting => {}
        }
    }

    /// Plays the timed animations and sounds that fall within `passed`, a range of battle time in milliseconds.
    pub fn keep_time(&mut self, passed: Range<u32>) {
        let state = &self.fight.state;
        let is_due = |tick: u32| (passed.start + 1..=passed.end).contains(&tick.saturating_mul(BATTLE_TICK_MS));
        for (foe, _) in (0..).zip(&state.foes).filter(|(_, foe)| foe.blow.is_some_and(|blow| is_due(blow.windup.1))) {
            self.troupe.start(Target::Foe(foe), Move::Attack, self.now);
        }
        match state.tell {
            Some((_, Tell::Gaze((_, end)))) if (1..=4).any(|second| is_due(end.saturating_sub(10 * second))) => {
                self.sound.play("tick")
            }
            Some((_, Tell::Hearing)) if is_due(state.tick / 40 * 40) => self.sound.play("clicks"),
            _ => {}
        }
    }

    fn play_for(&mut self, player: u8, sound: &str) {
        self.sound.play_softly(sound, if player == self.fight.card.me { 100 } else { ASIDE });
    }

    fn heart(&self, target: Target) -> i32 {
        match target {
            Target::Foe(_) if !self.fight.card.riddles.is_empty() => BOSS_HEART,
            Target::Foe(_) => HEART + 4,
            Target::Animal(..) => HEART,
        }
    }

    fn flourish(&mut self, art: &str, target: Target) {
        let (at, lift) = (Some(spot(&self.fight.card, target)), self.heart(target));
        self.effects.flourish(Flourish { sprite: self.atlas.sprite(art), style: Style::default(), at, lift });
    }

    fn burst(&mut self, target: Target, count: usize, colours: &[Colour]) {
        let (x, y) = spot(&self.fight.card, target);
        self.effects.burst((x, y + 8 - self.heart(target)), count, None, colours);
    }

    fn number(&mut self, target: Target, sign: &'static str, amount: u32, pen: Pen) {
        let (x, y) = spot(&self.fight.card, target);
        // A boss's number is drawn beside it, where the boss's own colours cannot hide it.
        let x = if self.heart(target) == BOSS_HEART { x - 52 } else { x };
        self.effects.number(Number { sign, amount, pen, at: (x, y - self.heart(target) - 16) });
    }
}
