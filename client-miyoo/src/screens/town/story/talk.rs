//! The dialogue screen: a keeper's pages, revealed word by word.

use protocol::{Archetype, QuestCard, QuestStage, Request, Scene};

use super::scene::SceneScreen;
use super::typewriter::Typewriter;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Receipt, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{CREAM, GOLD, SILVER};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

pub(crate) struct Talk {
    speaker: String,
    art: String,
    /// The name of the quest that the pages are about. It may be empty.
    topic: String,
    /// The remaining pages in reverse order, so the current page is last.
    pages: Vec<String>,
    typewriter: Typewriter,
    /// The scene to play after the pages.
    scene: Option<Scene>,
    /// The request to send last, even if the player has skipped the rest. The town thus changes after its scene.
    request: Option<Request>,
}

impl Talk {
    pub fn new<'a>(keeper: &Archetype, pages: impl DoubleEndedIterator<Item = &'a str>) -> Self {
        Self {
            speaker: keeper.name.clone(),
            art: keeper.art.clone(),
            topic: String::new(),
            pages: pages.rev().map(String::from).collect(),
            typewriter: Typewriter::default(),
            scene: None,
            request: None,
        }
    }

    /// Creates the talk that gives an offered quest, or that takes back a done one.
    pub fn about_quest(keeper: &Archetype, quest: &QuestCard) -> Self {
        let request = if quest.stage == QuestStage::Done { Request::FinishQuest } else { Request::AcceptQuest };
        Self {
            topic: quest.name.clone(),
            scene: quest.scene.clone(),
            request: Some(request(quest.id.clone())),
            ..Self::new(keeper, quest.pages.iter().map(String::as_str))
        }
    }
}

/// Draws an NPC's portrait at the bottom of `frame`, or its whole sprite if it has no portrait.
pub(crate) fn draw_portrait(ui: &mut Painter, frame: Rect, art: &str) {
    const IDLE_MS: u32 = 2400;
    let Some(face) = ui.atlas.find_suffixed(art, "portrait") else { return ui.fit_sprite(frame.inset(4), art, false) };
    let ms = (ui.now_ms % (IDLE_MS + face.duration_ms())).saturating_sub(IDLE_MS);
    ui.anchored_frame(frame.centre_x(), frame.bottom() - 4, face.frame_at(ms), 2);
}

/// Draws something that a keeper says unprompted, in a banner that takes no input.
pub(crate) fn draw_banner(ui: &mut Painter, banner: Rect, [art, name, text]: [&str; 3]) {
    ui.border(banner, "ui.focus");
    draw_portrait(ui, Rect { width: 92, ..banner }, art);
    let text_area = Rect::new(banner.x + 100, banner.y + 14, banner.width - 108, banner.height - 14);
    ui.text(text_area.x, text_area.y, TextStyle::new(GOLD), name);
    ui.paragraph(text_area.inset_top(LINE_HEIGHT + 2), TextStyle::new(CREAM), text);
}

impl Screen for Talk {
    fn id(&self) -> ScreenId {
        ScreenId::Talk
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if self.pages.last().is_some_and(|page| self.typewriter.update(page, context)) {
            self.pages.pop();
        } else if context.cancels() {
            self.pages.clear();
        }
        if !self.pages.is_empty() {
            return Transition::Stay;
        }
        if let Some(scene) = self.scene.take() {
            return Transition::open(SceneScreen::new(scene));
        }
        if let Some(request) = self.request.take() {
            if matches!(request, Request::AcceptQuest(_)) {
                context.show_receipt(&Receipt { sound: Sound::Quest, text: format!("New quest: {}", self.topic) });
            }
            context.session.request(request);
        }
        Transition::Close
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let Some(page) = self.pages.last() else { return };
        let inside = ui.panel(Rect::centred(button_hints::BAR.y - 132, 624, 128));
        let portrait_box = Rect { width: 92, ..inside };
        ui.border(portrait_box, "ui.inset");
        draw_portrait(ui, portrait_box, &self.art);
        let text_area = Rect { x: portrait_box.right() + 14, width: inside.width - portrait_box.width - 14, ..inside };
        ui.text(text_area.x, text_area.y + 2, TextStyle::new(GOLD), &self.speaker);
        if !self.topic.is_empty() {
            ui.icon_text(text_area.right(), text_area.y + 2, "icon.quest", TextStyle::new(SILVER).right(), &self.topic);
        }
        ui.paragraph(text_area.inset_top(LINE_HEIGHT + 6), TextStyle::PLAIN, self.typewriter.revealed(page));
        let next = if self.pages.len() > 1 || self.scene.is_some() { "More" } else { "Done" };
        button_hints::draw_bar(
            ui,
            &[(Button::A, next), (Button::B, if self.request.is_some() { "Skip" } else { "Leave" })],
        );
    }
}
