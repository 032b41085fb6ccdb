//! `Moveset`: the action behind each of a hero's moves. The weapon decides the attack, and the class the rest.

use std::sync::Arc;

use protocol::{ActionCard, Move, MoveConfig, MoveTuning, PIXEL};

use super::item::Item;
use crate::content::{ActionDef, Class, Content, Stat, Stats, WeaponFamily};

/// The distance from which a hero can use a chest, an item or a keeper in town, in world units.
pub(crate) const USE_REACH: i32 = 24 * PIXEL;

#[derive(Clone, Debug)]
pub struct Moveset {
    class: Arc<Class>,
    family: Option<Arc<WeaponFamily>>,
    ability: Arc<ActionDef>,
    /// The multiplier for the damage of the weapon's attacks, in percent.
    pub weapon_percent: i32,
}

impl Moveset {
    /// Builds a hero's moveset. An `ability` that the class lacks gives the class's first.
    pub fn new(class: &Arc<Class>, ability: &str, weapon: Option<&Item>, content: &Content) -> Self {
        let family = weapon.and_then(|weapon| weapon.family(content).or(class.favours.first()));
        let is_favoured = family.is_some_and(|id| class.favours.contains(id));
        Self {
            class: class.clone(),
            family: family.map(|id| content.weapons.families[id].clone()),
            ability: class.abilities.get(ability).unwrap_or(&class.ability).clone(),
            weapon_percent: 100 + if is_favoured { content.weapons.favoured_bonus.into() } else { 0 },
        }
    }

    pub fn action(&self, which: Move) -> &Arc<ActionDef> {
        match (which, &self.family) {
            (Move::Skill, _) => &self.class.skill,
            (Move::Dodge, _) => &self.class.dodge,
            (Move::Ability, _) => &self.ability,
            (Move::Attack, Some(family)) => &family.attack,
            (Move::Finisher, Some(family)) => &family.finisher,
            (Move::Attack | Move::Finisher, None) => &self.class.attack,
        }
    }

    /// Returns the art name of the weapon in the hero's hand. It is empty for no weapon.
    pub fn held_art(&self) -> &str {
        self.family.as_ref().map_or("", |family| &family.held)
    }

    pub fn card(&self, which: Move, stats: Stats) -> ActionCard {
        let action = self.action(which);
        ActionCard {
            name: action.name.clone(),
            icon: action.icon.clone(),
            effect: action.effect.clone(),
            sound: action.sound.clone(),
            reach: action.reach(stats[Stat::Reach]) as u16,
        }
    }

    pub fn move_config(&self, stats: Stats) -> MoveConfig {
        let cooldown_percent = (100 - stats[Stat::Cooldown].clamp(-50, 50)).cast_unsigned();
        let tuning = |which| {
            let action = self.action(which);
            MoveTuning {
                ticks: action.duration.0.min(255) as u8,
                cooldown: ((action.cooldown.0.min(65_535) * cooldown_percent + 50) / 100).min(65_535) as u16,
                speed: action.speed.0,
            }
        };
        let walk_speed = i32::from(self.class.walk.0) * (100 + stats[Stat::Spd].clamp(-50, 50)) / 100;
        MoveConfig {
            walk_speed: walk_speed.min(255) as u8,
            moves: Move::ALL.map(tuning),
            combo_length: self.family.as_ref().map_or(0, |family| family.combo),
            attack_reach: self.action(Move::Attack).reach(stats[Stat::Reach]) as u16,
            use_reach: USE_REACH as u16,
        }
    }
}

/// Returns the display names of the weapon families that a class favours.
pub fn favoured_names(class: &Class, content: &Content) -> Vec<String> {
    class.favours.iter().map(|id| content.weapons.families[id].name.clone()).collect()
}
