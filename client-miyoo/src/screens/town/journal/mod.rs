//! The journal: what to do next, the story so far, trophies, and the gifts of levels.

mod milestones;
mod quests;

use protocol::{MilestoneCard, Request, Scene};

use super::story::scene::SceneScreen;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::listing::ListingRequest;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::{List, Painter, ROW_HEIGHT, Tabs, button_hints};

const PANEL: Rect = Rect::centred(50, 636, 394);
const SCENE_ROWS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Quests,
    Story,
    Trophies,
    Levels,
}

pub(super) struct JournalScreen {
    tabs: Tabs<Page>,
    list: List,
    request: ListingRequest,
}

impl JournalScreen {
    pub fn new() -> Self {
        let pages =
            [(Page::Quests, "Quests"), (Page::Story, "Story"), (Page::Trophies, "Trophies"), (Page::Levels, "Levels")];
        Self { tabs: Tabs::new(&pages, 0), list: List::default(), request: ListingRequest::default() }
    }

    fn milestones<'a>(&self, context: &'a Context) -> &'a [MilestoneCard] {
        match (&context.session.listings.journal, self.tabs.page()) {
            (Some(journal), Page::Trophies) => &journal.trophies,
            (Some(journal), Page::Levels) => &journal.levels,
            _ => &[],
        }
    }

    /// Returns the number of the page's rows, and how many of them fit.
    fn rows(&self, context: &Context) -> (usize, usize) {
        match self.tabs.page() {
            Page::Quests => (context.session.profile.as_ref().map_or(0, |it| it.campaign.quests.len()), quests::ROWS),
            Page::Story => (scenes(context).len(), SCENE_ROWS),
            Page::Trophies | Page::Levels => (self.milestones(context).len(), milestones::ROWS),
        }
    }

    /// Moves to the new page's first row or, among milestones, to the first whose reward has not been collected.
    fn on_page_turned(&mut self, context: &Context) {
        let milestones = self.milestones(context);
        let waiting = milestones.iter().position(|it| it.is_earned() && !it.is_claimed);
        self.list = List::at(waiting.or(milestones.iter().position(|it| !it.is_claimed)).unwrap_or(0));
    }

    fn choose(&mut self, context: &mut Context) -> Transition {
        match self.tabs.page() {
            Page::Quests => {
                let quest = context.session.profile.as_ref().and_then(|it| it.campaign.quests.get(self.list.cursor));
                if let Some(id) = quest.filter(|_| self.list.cursor > 0).map(|quest| quest.id.clone()) {
                    context.session.request(Request::TrackQuest(id));
                    self.list = List::default();
                }
                Transition::Stay
            }
            Page::Story => scenes(context)
                .get(self.list.cursor)
                .map_or(Transition::Stay, |scene| Transition::open(SceneScreen::new(scene.clone()))),
            Page::Trophies | Page::Levels => Transition::Stay,
        }
    }

    fn draw_scenes(&self, ui: &mut Painter, scenes: &[Scene]) {
        let inside = ui.panel(PANEL);
        let rows = Rect { width: 260, ..inside };
        for (index, scene) in self.list.visible(scenes, SCENE_ROWS) {
            self.list.draw_text_row(ui, rows, index, &scene.name);
        }
        self.list.draw_scroll_bar(ui, rows, scenes.len(), SCENE_ROWS, ROW_HEIGHT);
        if let Some(page) = scenes.get(self.list.cursor).and_then(|scene| scene.pages.first()) {
            let frame = Rect::new(inside.right() - 332, inside.y + 94, 332, 172);
            ui.border(frame, "ui.inset");
            ui.sprite_frame(frame.x + 6, frame.y + 6, ui.atlas.sprite(&page.art).nth(0), 1);
        }
    }
}

fn scenes(context: &Context) -> &[Scene] {
    context.session.listings.journal.as_ref().map_or(&[], |journal| &journal.scenes)
}

fn unclaimed_count(context: &Context) -> usize {
    context.session.profile.as_ref().map_or(0, |profile| profile.campaign.unclaimed.len())
}

impl Screen for JournalScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Journal
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.session.send(&protocol::ClientMessage::GetJournal);
        }
        self.request.update_journal(context);
        let page = self.tabs.page();
        self.tabs.update(&context.input, &mut context.sound);
        if self.tabs.page() != page {
            self.on_page_turned(context);
        }
        let (length, visible) = self.rows(context);
        self.list.update(&context.input, length, &mut context.sound);
        self.list.scroll(visible);
        if context.input.pressed(Button::X) && unclaimed_count(context) > 0 {
            context.session.request(Request::CollectRewards);
        } else if matches!(page, Page::Quests | Page::Story) && context.confirms() {
            return self.choose(context);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        self.tabs.draw(ui);
        let choose = match self.tabs.page() {
            Page::Quests => {
                quests::draw(ui, PANEL, &self.list, profile);
                if self.list.cursor > 0 { "Track" } else { "" }
            }
            Page::Story => {
                self.draw_scenes(ui, scenes(context));
                "Read again"
            }
            Page::Trophies | Page::Levels => {
                milestones::draw(ui, PANEL, &self.list, self.milestones(context));
                ""
            }
        };
        let collect = if unclaimed_count(context) > 0 { "Collect rewards" } else { "" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, choose), (Button::X, collect)]);
    }
}
