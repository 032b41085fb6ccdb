//! `Attire`: the cosmetics that a hero wears in a world.

use protocol::CosmeticKind;
use serde::{Deserialize, Serialize};

use crate::content::CosmeticDef;

/// What a hero shows to others: three art names and a title, each empty for none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attire {
    pub outfit: String,
    pub trail: String,
    pub pet: String,
    pub title: String,
}

impl Attire {
    pub fn of<'a>(worn: impl IntoIterator<Item = &'a CosmeticDef>) -> Self {
        let mut attire = Self::default();
        for CosmeticDef { kind, name, art, .. } in worn {
            match kind {
                CosmeticKind::Outfit => attire.outfit.clone_from(art),
                CosmeticKind::Trail => attire.trail.clone_from(art),
                CosmeticKind::Pet => attire.pet.clone_from(art),
                CosmeticKind::Title => attire.title.clone_from(name),
                CosmeticKind::Pack | CosmeticKind::Style => {}
            }
        }
        attire
    }

    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}
