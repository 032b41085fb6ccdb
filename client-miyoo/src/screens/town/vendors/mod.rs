//! The screens that the town's keepers and fixtures open.

mod bank;
mod bounties;
mod codex;
mod compactor;
mod forge;
mod keeper;
mod trader;

pub(crate) use self::compactor::{draw_offer, sell_dialog};
pub(crate) use self::keeper::{Keeper, TownScreen};
use super::portal;
use super::stash::Stash;
use crate::modes::registry::MODES;
use crate::screens::ScreenId;

/// The town's own screens. Each mode lists its own too.
const TOWN_SCREENS: &[TownScreen] = &[
    TownScreen { id: ScreenId::Portal, open: |_, session| portal::open(session) },
    TownScreen { id: ScreenId::Stash, open: |_, _| Box::new(Stash::open_stash()) },
    TownScreen { id: ScreenId::Bounties, open: |keeper, _| Box::new(bounties::Bounties::new(keeper)) },
    TownScreen { id: ScreenId::Codex, open: |keeper, _| Box::new(codex::Codex::new(keeper)) },
    TownScreen { id: ScreenId::Compactor, open: |keeper, _| Box::new(compactor::Compactor::new(keeper)) },
    TownScreen { id: ScreenId::Forge, open: |keeper, _| Box::new(forge::Forge::new(keeper)) },
    TownScreen { id: ScreenId::Trader, open: |keeper, _| Box::new(trader::Trader::new(keeper)) },
];

/// Returns how to open a screen from town, or `None` if nothing there opens it.
pub(crate) fn find(id: ScreenId) -> Option<&'static TownScreen> {
    TOWN_SCREENS.iter().chain(MODES.iter().flat_map(|mode| mode.town_screens())).find(|screen| screen.id == id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_screen_that_the_town_names_can_be_opened() {
        let lines = include_str!("../../../../../assets/content/town.toml").lines();
        let names: Vec<&str> = lines.filter_map(|line| line.strip_prefix("screen = \"")?.strip_suffix('"')).collect();
        assert!(names.len() >= TOWN_SCREENS.len());
        for name in names {
            assert!(name.parse().ok().and_then(find).is_some(), "{name}");
        }
    }
}
