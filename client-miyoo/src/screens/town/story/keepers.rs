//! What the keepers have to say: the marks over their heads, their remarks to a passing player, and their talks.

use protocol::{
    Archetype, CampaignCard, ClientMessage, Interaction, KeeperLine, PIXEL, Profile, QuestCard, QuestStage, ThingId,
};

use super::talk::{self, Talk};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::screens::Context;
use crate::screens::town::tips;
use crate::ui::Painter;

const REMARK_BANNER: Rect = Rect::centred(48, 624, 92);
/// A remark counts as heard once it has shown for this long.
const HEARD_MS: u32 = 1200;
/// The height of a mark above its keeper's feet, in world units.
const MARK_HEIGHT: i32 = 26 * PIXEL;

/// Returns the quest that a keeper has to take back or, failing that, to offer.
pub(crate) fn quest_of(keeper: ThingId, campaign: &CampaignCard) -> Option<&QuestCard> {
    let at = |stage| campaign.quests.iter().find(|quest| quest.keeper == keeper && quest.stage == stage);
    at(QuestStage::Done).or_else(|| at(QuestStage::Offered))
}

pub(crate) fn line_of(keeper: ThingId, campaign: &CampaignCard) -> Option<&KeeperLine> {
    campaign.lines.iter().find(|line| line.keeper == keeper)
}

/// Starts a talk with a keeper: about a quest, or else its current line and whatever it always says. Returns `None` if
/// it has nothing to say.
pub(crate) fn start_talk(id: ThingId, keeper: &Archetype, profile: &Profile) -> Option<(Talk, Option<ClientMessage>)> {
    if let Some(quest) = quest_of(id, &profile.campaign) {
        return Some((Talk::about_quest(keeper, quest), None));
    }
    let line = line_of(id, &profile.campaign);
    let tip = (keeper.art == tips::PORTAL_KEEPER_ART).then(|| tips::current_tip(profile).text);
    let usual = match &keeper.prompt.as_ref()?.interaction {
        Interaction::Talk(lines) => &lines[..],
        _ => &[],
    };
    let mut pages =
        tip.into_iter().chain(line.map(|it| it.text.as_str())).chain(usual.iter().map(String::as_str)).peekable();
    pages.peek()?;
    Some((Talk::new(keeper, pages), line.map(|line| ClientMessage::MarkLineHeard(line.id.clone()))))
}

/// The fresh line that a keeper says when the player walks up. Each keeper makes one such remark for each visit to town.
#[derive(Default)]
pub(crate) struct Remarks {
    showing: Option<KeeperLine>,
    shown_ms: u32,
    /// The keepers whose remark has been heard.
    have_spoken: Vec<ThingId>,
}

impl Remarks {
    /// Starts, advances or ends a remark. `near` is the thing that the player could use.
    pub fn update(&mut self, near: Option<ThingId>, context: &mut Context) {
        self.showing.take_if(|line| Some(line.keeper) != near);
        if let Some(line) = &self.showing {
            self.shown_ms = self.shown_ms.saturating_add(context.elapsed_ms);
            if self.shown_ms >= HEARD_MS && !self.have_spoken.contains(&line.keeper) {
                self.have_spoken.push(line.keeper);
                context.session.send(&ClientMessage::MarkLineHeard(line.id.clone()));
            }
        } else if let Some((keeper, profile)) = near.zip(context.session.profile.as_ref())
            // A pending request, such as handing in a quest, may be about to change what the keeper would say.
            && !context.session.has_pending_request()
            && let Some(line) = self.due(keeper, &profile.campaign)
        {
            self.showing = Some(line.clone());
            self.shown_ms = 0;
            context.sound.play(Sound::Talk);
        }
    }

    /// Ends the remark, because the player has opened a screen.
    pub fn dismiss(&mut self) {
        self.showing = None;
    }

    /// Draws the remark, and returns whether there is one.
    pub fn draw(&self, ui: &mut Painter, context: &Context) -> bool {
        let replica = context.session.replica();
        let Some(line) = &self.showing else { return false };
        let Some(keeper) = replica.thing(line.keeper).and_then(|it| replica.archetype(it.archetype)) else {
            return false;
        };
        talk::draw_banner(ui, REMARK_BANNER, [&keeper.art, &keeper.name, &line.text]);
        true
    }

    /// Draws a mark over each keeper who has a quest to give or take back, or something to say about the last run.
    pub fn draw_marks(&self, ui: &mut Painter, context: &Context, campaign: &CampaignCard) {
        for (thing, _) in context.world.visible_things(context.session.replica()) {
            let art = match quest_of(thing.id, campaign).map(|quest| quest.stage) {
                Some(QuestStage::Done) => "mark.reward",
                Some(_) => "mark.quest",
                None if self.due(thing.id, campaign).is_some_and(|line| line.is_reaction) => "mark.news",
                None => continue,
            };
            let (x, y) = context.world.project(thing.position, MARK_HEIGHT);
            ui.anchored_frame(x, y, ui.atlas.sprite(art).frame_at(ui.now_ms), 2);
        }
    }

    fn due<'a>(&self, keeper: ThingId, campaign: &'a CampaignCard) -> Option<&'a KeeperLine> {
        line_of(keeper, campaign).filter(|line| line.is_fresh && !self.have_spoken.contains(&keeper))
    }
}

#[cfg(test)]
mod tests {
    use game::content::Content;

    use super::*;
    use crate::gfx::atlas::Atlas;
    use crate::gfx::draw_list::{DrawList, UiCommand};

    #[test]
    fn every_line_fits_the_remark_banner() {
        let (atlas, content) = (Atlas::embedded().unwrap(), Content::embedded().unwrap());
        let longest =
            |names: Vec<&String>| names.into_iter().max_by_key(|name| atlas.text_width(name)).unwrap().clone();
        let killer = longest(content.killers().map(|(_, name)| name).collect());
        let item = longest(content.uniques.values().map(|unique| &unique.name).collect());
        let is_cut_short = |text: &str| {
            let text = text.replace("{name}", "WWWWWWWWWWWW").replace("{killer}", &killer).replace("{item}", &item);
            let draw_list = &mut DrawList::default();
            let ui = &mut Painter { draw_list, atlas: &atlas, key_names: None, bindings: <_>::default(), now_ms: 0 };
            talk::draw_banner(ui, REMARK_BANNER, ["cat", "", &text]);
            let last = draw_list.ui_commands.iter().rev().find_map(|(_, command)| match command {
                UiCommand::Text { text, .. } => Some(draw_list.text(text)),
                _ => None,
            });
            !text.ends_with(last.unwrap())
        };
        let too_long = content.campaign.dialogue.iter().filter(|(_, line)| is_cut_short(&line.text));
        assert_eq!(Vec::from_iter(too_long.map(|(id, _)| id)), [""; 0]);
    }
}
