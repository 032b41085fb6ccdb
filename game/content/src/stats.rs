//! Combat stats. A hero's stats start from its class's. Gear, perks, shrines, boons and curses add to them.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, Index, Sub};

use protocol::StatLine;
use serde::Deserialize;

/// A stat's display text and icon, and how much each point adds to an item's power rating (`power`, in tenths).
struct StatInfo {
    label: &'static str,
    unit: &'static str,
    icon: &'static str,
    power: i32,
    description: &'static str,
}

macro_rules! stats {
    ($($name:ident: $label:literal, $unit:literal, $icon:literal, $power:literal, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Stat {
            $(#[doc = $description] $name,)*
        }

        impl Stat {
            pub const ALL: [Self; STAT_INFO.len()] = [$(Self::$name),*];
        }

        const STAT_INFO: &[StatInfo] = &[$(StatInfo { label: $label, unit: $unit, icon: $icon, power: $power, description: $description }),*];
    };
}

// Columns: label, unit, icon, power per point (in tenths), description.
stats! {
    Hp: "HP", "", "icon.heart", 20, "Health.";
    Atk: "ATK", "", "icon.attack", 100, "The force of every blow.";
    Def: "DEF", "", "icon.defence", 60, "Softens every blow. 40 halves them.";
    Spd: "SPD", "%", "icon.speed", 30, "Faster on foot, by half at most.";
    Crit: "Critical", "%", "icon.critical", 20, "The share of hits that do double damage.";
    Cooldown: "Haste", "%", "icon.cooldown", 25, "Shortens every cooldown, the attack's too, by half at most.";
    Leech: "HP on kill", "", "icon.heart", 120, "Health regained for each kill.";
    Thorns: "Thorns", "", "icon.defence", 20, "Damage dealt back to an enemy that lands a blow in melee.";
    Burn: "Burn", "%", "icon.burn", 10, "The share of hits that set alight. Fire is quick, and a dodge puts it out.";
    Poison: "Poison", "%", "icon.poison", 10, "The share of hits that poison. It builds up, and a potion cures it.";
    Chill: "Slow", "%", "icon.slow", 8, "The share of hits that slow.";
    Stun: "Stun", "%", "icon.stun", 20, "The share of hits that stun. Only a stun breaks off an attack.";
    Ferocity: "Crit damage", "%", "icon.critical", 4, "Added to the damage of critical hits.";
    Execute: "vs wounded", "%", "icon.attack", 6, "More damage to a foe with a third of its health or less.";
    Opener: "vs unhurt", "%", "icon.attack", 6, "More damage to a foe at full health.";
    Slayer: "vs elites", "%", "icon.attack", 8, "More damage to elites, bosses and rivals.";
    Torment: "vs ailing", "%", "icon.attack", 8, "More damage to a foe that is burning, poisoned, slowed or stunned.";
    Fury: "when hurt", "%", "icon.attack", 7, "More damage while you have half your health or less.";
    Riposte: "after dodge", "%", "icon.attack", 5, "More damage for a second after a dodge.";
    Poise: "when still", "%", "icon.attack", 7, "More damage once you have stood still for a second.";
    Might: "Ability", "%", "icon.attack", 5, "More damage from your ability and your movement skill.";
    Avarice: "Avarice", "%", "icon.crux", 8, "1% more damage for each 10 Crux found in this run, up to this much.";
    Reach: "Reach", "%", "icon.reach", 12, "Longer blows and shots, and wider blasts.";
    Shove: "Knockback", "%", "icon.reach", 3, "Enemies are thrown further.";
    Shots: "Extra shots", "", "icon.reach", 400, "More missiles in each fan. A foe is hit by one of them.";
    Chain: "Lightning", "%", "icon.bolt", 12, "The share of hits that leap to a second enemy.";
    Echo: "Echo", "%", "icon.attack", 20, "Each hit lands again, for this share of its damage.";
    Wave: "Wave", "%", "icon.reach", 15, "Each attack throws a piercing wave, with this share of your ATK.";
    Burst: "Death blast", "%", "icon.burn", 8, "What you kill explodes, with this share of your ATK.";
    Wake: "Fiery dodge", "%", "icon.burn", 8, "A dodge burns what it passes, with this share of your ATK.";
    Quaff: "Potion blast", "%", "icon.potion", 2, "A potion stuns all round you, with this share of your ATK.";
    Aura: "Frost aura", "", "icon.slow", 150, "Each second, enemies beside you are slowed and take this much.";
    Contagion: "Contagion", "%", "icon.poison", 4, "The share of kills that poison the enemies nearby.";
    Tempo: "Tempo", "%", "icon.cooldown", 15, "Each kill takes this share off the wait for your ability and skill.";
    Drain: "Life drain", "%", "icon.drop", 120, "The share of the damage of your hits that you regain as health.";
    Regen: "Recovery", "", "icon.heart", 120, "Health regained every ten seconds.";
    Potency: "Potions", "%", "icon.potion", 8, "Potions heal this much more.";
    Block: "Block", "%", "icon.defence", 40, "The share of blows that glance off, half at most.";
    Aegis: "Aegis", "", "icon.defence", 250, "Turns aside this many blows a minute, evenly spaced.";
    Ward: "vs missiles", "%", "icon.defence", 10, "Less damage from missiles, by three quarters at most.";
    Resist: "Resist", "%", "icon.defence", 5, "Burns, poisons, slows and stuns end sooner.";
    Rebirth: "Rebirth", "%", "icon.burn", 25, "Once a run, a killing blow leaves you this share of your health.";
    Return: "Returning shots", "%", "icon.reach", 10, "The share of your weapon's shots that fly back, and hit again.";
    Greed: "Crux found", "%", "icon.crux", 6, "More Crux from what you pick up.";
}

impl Stat {
    pub fn line(self, value: i32) -> StatLine {
        let StatInfo { label, unit, icon, .. } = STAT_INFO[self as usize];
        StatLine { icon: icon.into(), label: label.into(), value, unit: unit.into() }
    }

    /// Formats a bonus, such as "+3% SPD".
    pub fn format_bonus(self, value: i32) -> String {
        format!("{value:+}{} {}", STAT_INFO[self as usize].unit, STAT_INFO[self as usize].label)
    }

    pub fn description(self) -> &'static str {
        STAT_INFO[self as usize].description
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "BTreeMap<Stat, i16>")]
pub struct Stats([i32; Stat::ALL.len()]);

impl Stats {
    pub fn only(stat: Stat, value: i32) -> Self {
        Self(Stat::ALL.map(|other| if other == stat { value } else { 0 }))
    }

    /// Scales each positive stat by `percent`, with rounding. Negative stats are unchanged.
    pub fn scaled(self, percent: i32) -> Self {
        Self(self.0.map(|value| if value > 0 { (value * percent + 50) / 100 } else { value }))
    }

    /// Returns the power rating by which items are compared: a weighted sum of the stats.
    pub fn power(self) -> u16 {
        let tenths: i32 = self.0.iter().zip(STAT_INFO).map(|(value, info)| value * info.power).sum();
        (tenths / 10).clamp(0, u16::MAX.into()) as u16
    }

    /// Returns a display line for each non-zero stat.
    pub fn lines(self) -> Vec<StatLine> {
        // Every item that a hero carries keeps its lines, so they get no spare capacity.
        let mut lines = Vec::with_capacity(self.non_zero().count());
        lines.extend(self.non_zero().map(|stat| stat.line(self[stat])));
        lines
    }

    pub fn format_bonuses(self) -> Vec<String> {
        self.non_zero().map(|stat| stat.format_bonus(self[stat])).collect()
    }

    pub fn descriptions(self) -> Vec<&'static str> {
        self.non_zero().map(Stat::description).collect()
    }

    fn non_zero(self) -> impl Iterator<Item = Stat> {
        Stat::ALL.into_iter().filter(move |&stat| self[stat] != 0)
    }
}

impl Default for Stats {
    fn default() -> Self {
        Self([0; _])
    }
}

impl From<BTreeMap<Stat, i16>> for Stats {
    fn from(table: BTreeMap<Stat, i16>) -> Self {
        Self(Stat::ALL.map(|stat| table.get(&stat).copied().unwrap_or(0).into()))
    }
}

impl Index<Stat> for Stats {
    type Output = i32;
    #[inline]
    fn index(&self, stat: Stat) -> &i32 {
        &self.0[stat as usize]
    }
}

impl Add for Stats {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(Stat::ALL.map(|stat| self[stat] + other[stat]))
    }
}

impl Sub for Stats {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(Stat::ALL.map(|stat| self[stat] - other[stat]))
    }
}

impl Sum for Stats {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
