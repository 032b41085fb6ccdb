//! How the campaign's bot chooses its next run, from what the journal and the portals' cards tell a player.

use protocol::Danger;

use super::town::{Character, game_time};
use crate::content::{Content, PortalTier, QuestDef};
use crate::progression::campaign::quests;
use crate::progression::portal::{Place, place_for, places_on_offer};

pub(super) struct RunPlan<'a> {
    pub portal: &'a PortalTier,
    pub place: Place<'a>,
    pub quest: Option<&'a QuestDef>,
}

/// Picks the first quest in the journal whose portal the hero can pay for and is strong enough for. With no such
/// quest, it picks the deepest portal whose danger is at most fair. It never fights rivals.
pub(super) fn choose<'a>(
    character: &Character,
    seconds: u32,
    has_just_died: bool,
    content: &'a Content,
) -> RunPlan<'a> {
    let now = game_time(seconds);
    // After a death the bot is more careful for one run.
    let bravery = if has_just_died { Danger::Fair } else { Danger::High };
    let open = || content.portals.iter().filter(|portal| character.can_enter(portal));
    let today = places_on_offer(now, content)[0];
    let for_quest = quests::in_dungeons(&character.progress, content).find_map(|quest| {
        let portal = open().find(|portal| content.portal_counts_for(quest, portal))?;
        let place = place_for(portal, quest.biome.as_deref().unwrap_or(today.biome), now, content);
        (character.danger(portal) <= bravery).then_some(RunPlan { portal, place, quest: Some(quest) })
    });
    for_quest.unwrap_or_else(|| {
        let portal = open().rfind(|portal| character.danger(portal) <= Danger::Fair).unwrap_or(&content.portals[0]);
        RunPlan { portal, place: place_for(portal, today.biome, now, content), quest: None }
    })
}
