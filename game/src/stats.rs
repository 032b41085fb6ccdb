//! The numbers that make one fighter stronger than another.

use std::collections::BTreeMap;
use std::ops::{Add, Index};

use protocol::StatLine;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stat {
    Hp,
    Atk,
    Def,
    /// Percent faster on foot.
    Spd,
    /// Percent of hits that do double damage.
    Crit,
    /// Percent off every cooldown.
    Cooldown,
    /// Health regained for each kill.
    Leech,
    /// Damage dealt back to whoever lands a blow in melee.
    Thorns,
    /// Percent of hits that set alight.
    Burn,
    /// Percent of hits that slow.
    Chill,
    /// Percent of hits that stun.
    Stun,
}

impl Stat {
    pub const ALL: [Self; 11] = {
        use Stat::*;
        [Hp, Atk, Def, Spd, Crit, Cooldown, Leech, Thorns, Burn, Chill, Stun]
    };

    /// Its label, its unit, its icon, and what a point of it adds to an item's power.
    fn facts(self) -> (&'static str, &'static str, &'static str, i32) {
        match self {
            Self::Hp => ("HP", "", "icon.heart", 2),
            Self::Atk => ("ATK", "", "icon.attack", 10),
            Self::Def => ("DEF", "", "icon.defence", 6),
            Self::Spd => ("SPD", "%", "icon.speed", 3),
            Self::Crit => ("Critical", "%", "icon.critical", 2),
            Self::Cooldown => ("Haste", "%", "icon.cooldown", 2),
            Self::Leech => ("HP on kill", "", "icon.heart", 12),
            Self::Thorns => ("Thorns", "", "icon.defence", 2),
            Self::Burn => ("Burn", "%", "icon.star", 1),
            Self::Chill => ("Slow", "%", "icon.star", 1),
            Self::Stun => ("Stun", "%", "icon.star", 2),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "BTreeMap<Stat, i16>")]
pub struct Stats([i32; Stat::ALL.len()]);

impl Stats {
    pub fn only(stat: Stat, value: i32) -> Self {
        Self(Stat::ALL.map(|other| if other == stat { value } else { 0 }))
    }

    /// Each bonus scaled and rounded. Penalties stay as they are.
    pub fn scaled(self, percent: i32) -> Self {
        Self(self.0.map(|value| if value > 0 { (value * percent + 50) / 100 } else { value }))
    }

    pub fn power(self) -> u16 {
        Stat::ALL.into_iter().map(|stat| self[stat] * stat.facts().3).sum::<i32>().clamp(0, u16::MAX.into()) as u16
    }

    /// What is left of a blow of `force` after this defence. 40 DEF halves it.
    pub fn soften(self, force: i32) -> i32 {
        let armour = 40 + self[Stat::Def].max(0);
        ((force * 40 + armour / 2) / armour).max(1)
    }

    /// A line for each stat that is not zero.
    pub fn lines(self) -> Vec<StatLine> {
        let line = |stat: Stat| {
            let (label, unit, icon, _) = stat.facts();
            StatLine { icon: icon.into(), label: label.into(), value: self[stat], unit: unit.into() }
        };
        Stat::ALL.into_iter().filter(|&stat| self[stat] != 0).map(line).collect()
    }
}

impl From<BTreeMap<Stat, i16>> for Stats {
    fn from(table: BTreeMap<Stat, i16>) -> Self {
        Self(Stat::ALL.map(|stat| table.get(&stat).copied().unwrap_or(0).into()))
    }
}

impl Index<Stat> for Stats {
    type Output = i32;
    fn index(&self, stat: Stat) -> &i32 {
        &self.0[stat as usize]
    }
}

impl Add for Stats {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(Stat::ALL.map(|stat| self[stat] + other[stat]))
    }
}
