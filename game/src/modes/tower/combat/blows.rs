//! What an enemy's attack does when it lands.

use protocol::{BattleEvent, HitKind, IncomingAttack, IncomingAttackKind, Target};

use super::Combat;
use crate::content::{BattleTicks, TraitRule};
use crate::modes::tower::status::percent_of;

/// The extra damage that a boss deals while enraged by the Shame mechanic.
const SHAME_RAGE_PERCENT: u32 = 50;

impl Combat {
    pub(super) fn resolve_enemy_attack(&mut self, enemy: usize, attack: IncomingAttack) {
        match (attack.kind, attack.animal, &self.mechanic) {
            (IncomingAttackKind::Feint, ..) => self.events.push(BattleEvent::TraitTriggered(enemy as u8)),
            (_, None, Some(mechanic)) => {
                mechanic.hit_marked_player(&mut self.players[usize::from(attack.player)], self.now, &mut self.events)
            }
            _ => self.hit_animal(enemy, attack),
        }
    }

    fn hit_animal(&mut self, enemy: usize, attack: IncomingAttack) {
        let now = self.now;
        let mut damage = percent_of(self.enemies[enemy].damage(now), self.enrage_percent());
        let victim = &mut self.players[usize::from(attack.player)];
        // If the targeted animal has died since the windup, the attack hits the first living one.
        let Some(mut animal) = victim.living().min_by_key(|&other| Some(other) != attack.animal) else { return };
        let has_lost_prey = attack.kind == IncomingAttackKind::Stalking && attack.animal != Some(victim.state.lead);
        if has_lost_prey || std::mem::take(&mut victim.buffs.is_evading) {
            return self.events.push(BattleEvent::Missed(Target::Animal { player: attack.player, animal }));
        }
        if let Some(covering) = victim.covering_animal(now) {
            animal = covering;
            damage = percent_of(damage, 100 - victim.buffs.cover.strength(now));
        }
        let mut guard_percent =
            (now < victim.state.guard_until).then_some(self.content.tower.fight.guarded_damage_percent);
        match self.enemies[enemy].active_trait(now) {
            Some(TraitRule::Stalker { percent }) if attack.kind == IncomingAttackKind::Stalking => {
                damage = percent_of(damage, percent)
            }
            Some(TraitRule::GuardBreaker { percent })
                if attack.kind == IncomingAttackKind::GuardBreaking && guard_percent.is_some() =>
            {
                guard_percent = None;
                damage = percent_of(damage, percent);
                self.events.push(BattleEvent::TraitTriggered(enemy as u8));
            }
            Some(TraitRule::Armour { opens, .. }) if guard_percent.is_some() => {
                self.enemies[enemy].open_armour(now + opens.0);
                self.events.push(BattleEvent::TraitTriggered(enemy as u8));
            }
            _ => {}
        }
        victim.take_hit(animal, damage, guard_percent, now, &mut self.events);
        if victim.buffs.thorns.is_active(now) {
            let thorns = victim.buffs.thorns.strength(now);
            self.damage_enemy(attack.player.into(), enemy, thorns, HitKind::Indirect);
        }
    }

    /// Returns enemy damage as a percentage of normal. It rises in a long battle, and under the Shame mechanic.
    fn enrage_percent(&self) -> u32 {
        let seconds_over = self.now.saturating_sub(self.enrage_tick()) / BattleTicks::PER_SECOND;
        let is_raging = self.mechanic.as_ref().is_some_and(|mechanic| mechanic.is_shame_rage_active(self.now));
        let rage_percent = if is_raging { SHAME_RAGE_PERCENT } else { 0 };
        (100 + rage_percent + seconds_over * u32::from(self.content.tower.fight.enrage_percent_per_second)).min(10_000)
    }
}
