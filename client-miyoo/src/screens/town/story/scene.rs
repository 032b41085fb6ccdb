//! The screen that plays an illustrated scene, and then its credits if it has any.

use protocol::{Scene, ScenePage};

use super::typewriter::Typewriter;
use crate::gfx::draw_list::{HEIGHT, Rect, WIDTH};
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CREAM, GOLD, INK};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

const PICTURE_HEIGHT: i32 = 320;
/// How long each entry of the credits shows.
const CREDIT_MS: u32 = 4200;

pub(crate) struct SceneScreen {
    scene: Scene,
    /// An index into the pages, and then into the credits.
    place: usize,
    typewriter: Typewriter,
    credit_ms: u32,
}

impl SceneScreen {
    pub fn new(scene: Scene) -> Self {
        Self { scene, place: 0, typewriter: Typewriter::default(), credit_ms: 0 }
    }

    fn credit(&self) -> Option<&ScenePage> {
        self.scene.credits.get(self.place.checked_sub(self.scene.pages.len())?)
    }
}

/// Draws a picture with `text` under it, over the whole screen but the hint bar.
pub(super) fn draw_page(ui: &mut Painter, art: &str, text: &str) {
    ui.fill(Rect::new(0, 0, WIDTH, HEIGHT), INK);
    ui.sprite(0, 0, art);
    let inside = ui.panel(Rect::new(0, PICTURE_HEIGHT, WIDTH, button_hints::BAR.y - PICTURE_HEIGHT));
    ui.paragraph(Rect { y: inside.y + 4, ..inside }, TextStyle::new(CREAM), text);
}

/// Draws one entry of the credits in front of the scene's last picture. The first is the title.
fn draw_credit(ui: &mut Painter, credit: &ScenePage, backdrop: &str, is_title: bool) {
    let stage = Rect::new(0, 0, WIDTH, PICTURE_HEIGHT);
    ui.fill(Rect::new(0, 0, WIDTH, HEIGHT), INK);
    ui.sprite(0, 0, backdrop);
    if !credit.art.is_empty() {
        let frame = Rect::centred(60, 240, 216);
        ui.dim(stage);
        ui.border(frame, "ui.inset");
        ui.fit_sprite(frame.inset(12), &credit.art, false);
    }
    let style = if is_title { TextStyle::new(GOLD).large() } else { TextStyle::new(CREAM) };
    ui.paragraph(Rect::centred(stage.bottom() + 40, 560, 3 * LINE_HEIGHT), style.centred(), &credit.text);
}

impl Screen for SceneScreen {
    fn id(&self) -> ScreenId {
        if self.credit().is_some() { ScreenId::Credits } else { ScreenId::Story }
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED | ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn music(&self) -> Option<&str> {
        self.scene.music.as_deref()
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let is_page_over = match self.scene.pages.get(self.place) {
            Some(page) => self.typewriter.update(&page.text, context),
            None => {
                self.credit_ms += context.elapsed_ms;
                self.credit_ms >= CREDIT_MS || context.confirms()
            }
        };
        if is_page_over {
            self.place += 1;
            self.credit_ms = 0;
        }
        Transition::close_if(self.place >= self.scene.pages.len() + self.scene.credits.len() || context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let pages = &self.scene.pages;
        if let Some(page) = pages.get(self.place) {
            draw_page(ui, &page.art, self.typewriter.revealed(&page.text));
        } else if let Some((credit, last)) = self.credit().zip(pages.last()) {
            draw_credit(ui, credit, &last.art, self.place == pages.len());
        }
        button_hints::draw_bar(ui, &[(Button::A, "More"), (Button::B, "Skip")]);
        ui.text(WIDTH - 10, button_hints::BAR.y + 8, TextStyle::new(ASH).right(), &self.scene.name);
    }
}
