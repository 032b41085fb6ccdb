//! The enemy traits that act on other combatants: mending, fuses, ripostes and shattering.

use protocol::{BattleEvent, HitKind, Target};

use super::Combat;
use crate::content::TraitRule;
use crate::modes::tower::enemy::Enemy;
use crate::modes::tower::status::percent_of;

impl Combat {
    /// Fires an enemy's trait if it has a timer, and that is due.
    pub(super) fn update_trait(&mut self, enemy: usize) {
        match self.enemies[enemy].take_due_trait(self.now) {
            Some(TraitRule::Mender { heals, .. }) => self.mend(enemy, heals),
            Some(TraitRule::Fuse { blast, .. }) => {
                self.events.push(BattleEvent::TraitTriggered(enemy as u8));
                for player in &mut self.players {
                    player.damage_percent(blast, HitKind::Penalty, &mut self.events);
                }
            }
            _ => {}
        }
    }

    /// Hurts the lead animal of a player who has attacked into a `Riposte`, unless that killed or stunned the enemy.
    pub(super) fn riposte(&mut self, enemy: usize, attacker: usize, percent: u16) {
        let player = &mut self.players[attacker];
        if self.enemies[enemy].riposte_percent(self.now).is_some() && player.is_alive() {
            self.events.push(BattleEvent::TraitTriggered(enemy as u8));
            let damage = percent_of(self.enemies[enemy].base_damage, percent);
            player.take_hit(player.state.lead, damage, None, self.now, &mut self.events);
        }
    }

    /// Fires the trait of an enemy that the player `killer` has just killed.
    pub(super) fn trigger_death_trait(&mut self, enemy: usize, killer: usize) {
        let Some(TraitRule::Shatter { blast }) = self.enemies[enemy].active_trait(self.now) else { return };
        let is_other_kind = |other: &Enemy| !matches!(other.trait_rule, Some(TraitRule::Shatter { .. }));
        if self.enemies.iter().any(|other| other.health > 0 && is_other_kind(other)) {
            self.events.push(BattleEvent::TraitTriggered(enemy as u8));
            self.players[killer].damage_percent(blast, HitKind::Penalty, &mut self.events);
        }
    }

    /// Heals the enemy that has lost the most health, unless it is poisoned. Menders are never healed, because a pair
    /// could keep each other alive for ever.
    fn mend(&mut self, mender: usize, percent: u8) {
        let now = self.now;
        let patients = self.enemies.iter_mut().enumerate().filter(|(_, enemy)| {
            (1..enemy.max_health).contains(&enemy.health)
                && !matches!(enemy.trait_rule, Some(TraitRule::Mender { .. }))
                && !enemy.debuffs.poison.damage.is_active(now)
        });
        let Some((index, patient)) = patients.max_by_key(|(_, enemy)| enemy.max_health - enemy.health) else { return };
        let amount = percent_of(patient.max_health, percent).min(patient.max_health - patient.health);
        patient.health += amount;
        self.events.push(BattleEvent::TraitTriggered(mender as u8));
        self.events.push(BattleEvent::Healed(Target::Enemy(index as u8), amount));
    }
}
