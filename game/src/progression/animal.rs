//! The animals that fight in the Tower: their stats, random generation and training.

use protocol::{AnimalCard, AnimalId, Gauge, Prize, Rarity};
use serde::{Deserialize, Serialize};

use crate::content::{Content, Stat, Stats};
use crate::core::rng::Rng;
use crate::progression::item::Item;

/// The stats that an animal's weapon adds directly. The weapon's ATK is a percentage bonus instead.
const INHERITED_WEAPON_STATS: [Stat; 5] = [Stat::Hp, Stat::Def, Stat::Crit, Stat::Ferocity, Stat::Drain];

/// An animal that has been found but is not yet in a stable, so it has no id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewAnimal {
    pub species: String,
    pub rarity: Rarity,
}

impl NewAnimal {
    /// Rolls a species by drop weight. A species with a weight of 0 is never picked.
    pub fn roll_wild(rarity: Rarity, content: &Content, rng: &mut Rng) -> Self {
        let species = rng.weighted(content.animals.iter().map(|(id, def)| (id, def.weight)));
        Self { species: species.expect("content has an animal with a weight").clone(), rarity }
    }

    pub fn prize(&self, source: &str, content: &Content) -> Prize {
        let species = content.animal_def(&self.species);
        Prize {
            name: species.name.clone(),
            art: species.art.clone(),
            rarity: self.rarity,
            is_animal: true,
            source: source.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Animal {
    pub id: AnimalId,
    pub species: String,
    pub rarity: Rarity,
    pub level: u8,
    pub weapon: Option<Item>,
}

impl Animal {
    pub fn stats(&self, content: &Content) -> Stats {
        let rules = content.stable();
        let base = content.animal_def(&self.species).stats;
        let weapon = self.weapon.as_ref().map(|weapon| weapon.stats(content)).unwrap_or_default();
        let rarity = i64::from(rules.stat_percent[self.rarity as usize]);
        let levels = i64::from(self.level) - 1;
        let scaled =
            |stat| i64::from(base[stat]) * rarity * (100 + levels * i64::from(rules.percent_per_level)) / 10_000;
        let weapon_percent = 100 + i64::from(weapon[Stat::Atk]) * i64::from(rules.percent_per_weapon_point);
        let own = |stat| match stat {
            Stat::Hp => scaled(stat),
            Stat::Atk => (scaled(stat) * weapon_percent / 100).max(1),
            Stat::Def => i64::from(base[stat]) * rarity / 100 + levels / 3,
            _ => base[stat].into(),
        };
        let total = |stat| own(stat) + if INHERITED_WEAPON_STATS.contains(&stat) { weapon[stat].into() } else { 0 };
        // The clamp keeps all combat arithmetic within 32 bits, whatever the content says.
        let clamped = |stat| Stats::only(stat, total(stat).clamp((stat == Stat::Hp).into(), 99_999) as i32);
        [Stat::Atk].into_iter().chain(INHERITED_WEAPON_STATS).map(clamped).sum()
    }

    pub fn max_health(&self, content: &Content) -> u32 {
        self.stats(content)[Stat::Hp].cast_unsigned()
    }

    /// Returns the token cost of the next level, or `None` at the maximum level.
    pub fn training_cost(&self, content: &Content) -> Option<u32> {
        let rules = content.stable();
        let [flat, quadratic] = rules.training_cost.map(u32::from);
        (self.level < rules.max_level[self.rarity as usize])
            .then(|| flat.saturating_add(quadratic.saturating_mul(u32::from(self.level).pow(2))))
    }

    /// Returns the tokens paid for releasing the animal. Its level adds nothing, so that training is never profitable.
    pub fn release_reward(&self, content: &Content) -> u32 {
        content.stable().release_tokens[self.rarity as usize].into()
    }

    pub fn card(&self, team_slot: Option<u8>, content: &Content) -> AnimalCard {
        let species = content.animal_def(&self.species);
        AnimalCard {
            id: self.id,
            name: species.name.clone(),
            art: species.art.clone(),
            blurb: species.blurb.clone(),
            lead_move: species.lead_move.as_ref().map(|lead_move| lead_move.card()),
            rarity: self.rarity,
            level: Gauge::new(self.level, content.stable().max_level[self.rarity as usize]),
            stats: self.stats(content).lines(),
            weapon: self.weapon.as_ref().map(|weapon| weapon.card(content)),
            team_slot,
            train_cost: self.training_cost(content),
            release_value: self.release_reward(content),
        }
    }
}
