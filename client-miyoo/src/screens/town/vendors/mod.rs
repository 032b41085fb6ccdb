//! The screens that are opened by using an NPC or object in town.

mod bank;
mod bounties;
mod codex;
mod compactor;
mod forge;
mod keeper;
mod legend;
mod tailor;
mod trader;
mod upgrades;

pub(crate) use self::compactor::{draw_sell_price, sale_receipt, sell_all_dialog, sell_dialog};
pub(crate) use self::keeper::{Keeper, TownScreen};
use super::gear::Stash;
use super::portal;
use crate::modes::registry::MODES;
use crate::screens::ScreenId;

/// The town screens that belong to no mode. Modes add theirs with `ClientMode::town_screens`.
const TOWN_SCREENS: &[TownScreen] = &[
    TownScreen { id: ScreenId::Portal, open: |_, session| portal::open(session) },
    TownScreen { id: ScreenId::Stash, open: |_, _| Box::new(Stash::open_stash()) },
    TownScreen { id: ScreenId::Bounties, open: |keeper, _| Box::new(bounties::Bounties::new(keeper)) },
    TownScreen { id: ScreenId::Codex, open: |keeper, _| Box::new(codex::Codex::new(keeper)) },
    TownScreen { id: ScreenId::Compactor, open: |keeper, _| Box::new(compactor::Compactor::new(keeper)) },
    TownScreen { id: ScreenId::Forge, open: |keeper, _| Box::new(forge::Forge::new(keeper)) },
    TownScreen { id: ScreenId::Tailor, open: |keeper, _| Box::new(tailor::Tailor::new(keeper)) },
    TownScreen { id: ScreenId::Trader, open: |keeper, _| Box::new(trader::Trader::new(keeper)) },
    TownScreen {
        id: ScreenId::Upgrades,
        open: |keeper, session| Box::new(upgrades::Upgrades::new(keeper, session.profile.as_ref())),
    },
];

/// Returns the town screen with this id, from the town's own or any mode's, or `None` if there is none.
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
