//! A player's attack, and the lead animal's move that replaces every few of them.

use protocol::{BattleEvent, HitKind};

use super::Combat;
use crate::content::{MoveEffect, Stat};
use crate::modes::tower::status::{DamageOverTime, Timed, percent_of};

/// How long after a stun a boss cannot be stunned again, so that a squad cannot stop it from ever attacking.
const BOSS_STUN_IMMUNITY_TICKS: u32 = 80;

impl Combat {
    /// Resolves an attack that the boss's mechanic, if any, has allowed.
    pub(super) fn attack(&mut self, actor: usize, target: usize) {
        let player = &mut self.players[actor];
        let lead = player.state.lead;
        let riposte_percent = self.enemies[target].riposte_percent(self.now);
        player.state.charge = player.state.charge.saturating_add(1);
        match player.moves[usize::from(lead)].filter(|lead_move| player.state.charge >= lead_move.every) {
            Some(lead_move) => {
                player.state.charge = 0;
                self.events.push(BattleEvent::MoveUsed { player: actor as u8, animal: lead, enemy: target as u8 });
                self.use_move(actor, target, lead_move.effect, lead_move.power.into());
            }
            None => _ = self.strike(actor, target, 100, false),
        }
        if let Some(percent) = riposte_percent {
            self.riposte(target, actor, percent);
        }
    }

    /// Hits an enemy for `power` percent of the team's ATK, and returns the damage dealt.
    fn strike(&mut self, actor: usize, target: usize, power: u32, is_sure_critical: bool) -> u32 {
        // An earlier hit of the same move may have killed the target, or ended a boss's phase.
        if self.enemies[target].health == 0 || self.now < self.resume_tick {
            return 0;
        }
        let player = &self.players[actor];
        let lead = player.state.lead;
        let stats = player.lead_stats();
        let is_critical = self.rng.percent(stats[Stat::Crit]) || is_sure_critical;
        let roll = if is_critical { 200 + stats[Stat::Ferocity].min(800) } else { self.rng.between(92, 108) };
        let attack = percent_of(player.total_attack(), 100 + player.buffs.rally.strength(self.now));
        let damage = percent_of(percent_of(attack, roll.cast_unsigned()), power);
        self.enemies[target].record_attacked(self.now);
        let dealt =
            self.damage_enemy(actor, target, damage, if is_critical { HitKind::Critical } else { HitKind::Normal });
        self.players[actor].heal(
            lead,
            percent_of(dealt, stats[Stat::Drain].min(100).cast_unsigned()),
            &mut self.events,
        );
        dealt
    }

    fn use_move(&mut self, actor: usize, target: usize, effect: MoveEffect, power: u32) {
        self.apply_debuff(actor, target, effect);
        let dealt = self.deal_move_damage(actor, target, effect, power);
        // A move that kills a `Shatter` enemy may have killed its own team.
        if self.players[actor].is_alive() {
            self.apply_to_squad(actor, effect, dealt);
        }
    }

    /// Applies the part of a move that hinders enemies. It comes before the damage, which it may affect.
    fn apply_debuff(&mut self, actor: usize, target: usize, effect: MoveEffect) {
        let now = self.now;
        let attack = self.players[actor].total_attack();
        let over_time = |percent: u8, lasts| DamageOverTime {
            damage: Timed::new(percent_of(attack, percent), now, lasts),
            source: actor as u8,
        };
        let enemy = &mut self.enemies[target];
        match effect {
            MoveEffect::Expose { percent, lasts } => enemy.debuffs.exposed = Timed::new(percent, now, lasts),
            MoveEffect::Weaken { percent, lasts } => enemy.debuffs.weakened = Timed::new(percent, now, lasts),
            MoveEffect::Poison { percent, lasts } => enemy.debuffs.poison = over_time(percent, lasts),
            MoveEffect::Suppress { lasts } => enemy.suppress_trait(now + lasts.0),
            MoveEffect::Stun { lasts } => {
                let last_stun = enemy.debuffs.stunned_until;
                if self.mechanic.is_none() || last_stun == 0 || now >= last_stun + BOSS_STUN_IMMUNITY_TICKS {
                    enemy.stun(now + lasts.0);
                }
            }
            MoveEffect::Burn { percent, lasts } => {
                for enemy in &mut self.enemies {
                    enemy.debuffs.burn = over_time(percent, lasts);
                }
            }
            _ => {}
        }
    }

    /// Deals a move's hits, and returns their total damage.
    fn deal_move_damage(&mut self, actor: usize, target: usize, effect: MoveEffect, power: u32) -> u32 {
        let enemy = &self.enemies[target];
        match effect {
            MoveEffect::Flurry { hits } => (0..hits).map(|_| self.strike(actor, target, power, false)).sum(),
            MoveEffect::Sweep => (0..self.enemies.len()).map(|enemy| self.strike(actor, enemy, power, false)).sum(),
            MoveEffect::Ambush => self.strike(actor, target, power, enemy.attack.is_none()),
            MoveEffect::Execute { below, percent } if enemy.health < percent_of(enemy.max_health, below) => {
                self.strike(actor, target, percent_of(power, percent), false)
            }
            MoveEffect::Grudge { most } => {
                let bonus = percent_of(most.into(), self.players[actor].lost_health_percent());
                self.strike(actor, target, percent_of(power, 100 + bonus), false)
            }
            _ => self.strike(actor, target, power, false),
        }
    }

    /// Applies the part of a move that affects animals. `dealt` is the move's damage.
    fn apply_to_squad(&mut self, actor: usize, effect: MoveEffect, dealt: u32) {
        // If the move has ended a boss's phase, a duration starts when combat resumes.
        let now = self.now.max(self.resume_tick);
        let player = &mut self.players[actor];
        let lead = player.state.lead;
        match effect {
            MoveEffect::Evade => player.buffs.is_evading = true,
            MoveEffect::Thorns { percent, lasts } => {
                player.buffs.thorns = Timed::new(percent_of(player.total_attack(), percent), now, lasts)
            }
            MoveEffect::Barrier { lasts } => player.state.barrier_until = player.state.barrier_until.max(now + lasts.0),
            MoveEffect::Cover { percent, lasts } => {
                player.buffs.cover = Timed::new(percent, now, lasts);
                player.buffs.covering_animal = lead;
            }
            MoveEffect::Feed { percent } => {
                if let Some(animal) = player.most_hurt() {
                    player.heal(animal, percent_of(dealt, percent), &mut self.events);
                }
            }
            MoveEffect::Recoil { percent } => {
                let cost = percent_of(player.max_health(lead), percent).min(player.state.health[usize::from(lead)] - 1);
                if cost > 0 {
                    player.take_damage(lead, cost, HitKind::Normal, &mut self.events);
                }
            }
            MoveEffect::Revive { percent } => {
                if let Some(animal) = player.first_dead().filter(|_| !player.has_revived) {
                    player.has_revived = true;
                    player.revive(animal, percent, &mut self.events);
                }
            }
            MoveEffect::Rally { percent, lasts } => {
                for player in &mut self.players {
                    player.buffs.rally = Timed::new(percent, now, lasts);
                }
            }
            MoveEffect::Mend { percent } => {
                for player in &mut self.players {
                    for animal in player.living().collect::<Vec<_>>() {
                        player.heal(animal, percent_of(player.max_health(animal), percent), &mut self.events);
                    }
                }
            }
            _ => {}
        }
    }
}
