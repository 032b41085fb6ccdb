//! The schema of `weapons.toml`: the weapon families, which decide a hero's attack.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::actions::ActionDef;
use crate::spec::FileSpec;

pub(crate) const WEAPONS: FileSpec = FileSpec {
    actions: &["family/*/attack|finisher"],
    ..FileSpec::new("content/weapons.toml", &["family/*/name|blurb|held"])
};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weapons {
    /// The extra damage of a weapon that the hero's class favours, in percent.
    pub favoured_bonus: u16,
    #[serde(rename = "family")]
    pub families: BTreeMap<String, Arc<WeaponFamily>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WeaponFamily {
    pub name: String,
    pub blurb: String,
    /// The art name of the weapon in a hero's hand.
    pub held: String,
    /// The number of attacks in a combo, including its finisher.
    pub combo: u8,
    pub attack: Arc<ActionDef>,
    pub finisher: Arc<ActionDef>,
}
