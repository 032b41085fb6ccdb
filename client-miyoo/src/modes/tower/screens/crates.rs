//! The Tower's crates tab: each crate's drop rates, and the opening animation.

use protocol::{CrateCard, Gauge, Prize, Rarity, TowerCard, TowerOrder};
use rand::RngExt;

use super::common::send_order;
use crate::audio::Sound;
use crate::gfx::draw_list::{Rect, UiCommand, WIDTH};
use crate::gfx::rng::Rng;
use crate::input::button::Button;
use crate::screens::Context;
use crate::ui::colour::{self, ASH, CREAM, GOLD, SILVER, WHITE};
use crate::ui::item::{CARD_PANEL, SLOTS_PANEL};
use crate::ui::{Grid, LINE_HEIGHT, Painter, TextStyle, button_hints};

const COLUMNS: usize = 2;
const CELL_SIZE: (i32, i32) = (174, 120);
/// The minimum time that a crate shakes before it opens.
const SHAKE_MS: u32 = 1300;
const RISE_MS: u32 = 500;
const MAX_CONFETTI: usize = 60;
/// The screen y of the crate's base during the opening animation.
const CRATE_Y: i32 = 440;
const PRIZE_Y: i32 = 160;

struct OpeningAnimation {
    art: String,
    age_ms: u32,
    /// The prize, once the server has replied.
    prize: Option<Prize>,
    /// The time since the lid opened, if it has.
    since_open_ms: Option<u32>,
}

pub(super) struct Crates {
    grid: Grid,
    opening: Option<OpeningAnimation>,
}

impl Default for Crates {
    fn default() -> Self {
        Self { grid: Grid::new(COLUMNS), opening: None }
    }
}

impl Crates {
    pub fn at_best_crate(tower: &TowerCard) -> Self {
        let mut crates = Self::default();
        crates.grid.cursor = tower.crates.iter().rposition(|kind| kind.owned > 0).unwrap_or(0);
        crates
    }

    pub fn is_modal(&self) -> bool {
        self.opening.is_some()
    }

    pub fn update(&mut self, context: &mut Context) {
        if let Some(opening) = &mut self.opening {
            if !opening.update(context) {
                self.opening = None;
            }
            return;
        }
        let crates = &context.session.tower().crates;
        self.grid.update(&context.input, crates.len(), &mut context.sound);
        match crates
            .get(self.grid.cursor)
            .filter(|_| context.input.confirms() && !context.session.has_pending_request())
        {
            Some(CrateCard { owned: 0, .. }) => context.show_error("Every fifth floor gives crates, once a cycle."),
            Some(CrateCard { id, art, .. }) => {
                self.opening = Some(OpeningAnimation { art: art.clone(), age_ms: 0, prize: None, since_open_ms: None });
                send_order(context, TowerOrder::OpenCrate(id.clone()));
                context.toasts.clear();
                context.sound.play(Sound::CrateShake);
            }
            None => {}
        }
    }

    pub fn draw(&self, ui: &mut Painter, tower: &TowerCard) {
        if let Some(opening) = &self.opening {
            return opening.draw(ui);
        }
        let inside = ui.panel(SLOTS_PANEL);
        for (index, column, row) in self.grid.visible_cells(tower.crates.len(), 3) {
            let kind = &tower.crates[index];
            let cell =
                Rect::new(inside.x + column * CELL_SIZE.0, inside.y + row * CELL_SIZE.1, CELL_SIZE.0, CELL_SIZE.1)
                    .inset(2);
            ui.border(cell, if index == self.grid.cursor { "ui.focus" } else { "ui.inset" });
            let picture = Rect { width: 112, ..cell }.inset(6);
            ui.fit_sprite(picture, &kind.art, false);
            let style = TextStyle::new(if kind.owned > 0 { GOLD } else { ASH }).centred();
            ui.text(cell.right() - 32, cell.y + 50, style, format_args!("x{}", kind.owned.min(999)));
        }
        let card = ui.panel(CARD_PANEL);
        let Some(kind) = tower.crates.get(self.grid.cursor) else {
            return button_hints::draw_bar(ui, &[(Button::B, "Back")]);
        };
        ui.text(card.centre_x(), card.y + 4, TextStyle::new(GOLD).centred(), &kind.name);
        for (y, (rarity, odds)) in (card.y + 40..).step_by(38).zip(Rarity::ALL.into_iter().zip(kind.odds)) {
            let style = TextStyle::new(if odds > 0 { colour::of_rarity(rarity) } else { ASH });
            ui.text(card.x, y, style, rarity.name());
            ui.text(card.right(), y, style.right(), format_args!("{odds}%"));
            ui.bar(Rect::new(card.x, y + 20, card.width, 10), Gauge::new(odds.into(), 100), colour::of_rarity(rarity));
        }
        let text_area = card.inset_top(240);
        let gear = 100_u8.saturating_sub(kind.animal_percent);
        ui.icon_text(text_area.x, text_area.y, "icon.paw", TextStyle::PLAIN, format_args!("{}%", kind.animal_percent));
        ui.icon_text(
            text_area.right(),
            text_area.y,
            "icon.attack",
            TextStyle::PLAIN.right(),
            format_args!("{gear}% gear"),
        );
        let rarest = format_args!("Of its finest prizes, {}% are found nowhere else.", kind.exclusive_percent);
        ui.paragraph(text_area.inset_top(LINE_HEIGHT + 10), TextStyle::new(SILVER), rarest);
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, if kind.owned > 0 { "Open" } else { "" })]);
    }
}

impl OpeningAnimation {
    /// Advances the animation, and returns whether it continues. If the server has not replied after twice `SHAKE_MS`,
    /// the player may back out. That does not cancel the request, and any prize appears in the records tab.
    fn update(&mut self, context: &mut Context) -> bool {
        self.age_ms = self.age_ms.saturating_add(context.elapsed_ms);
        match context.session.take_answer() {
            Some(Ok(())) => self.prize = context.session.tower().prizes.first().cloned(),
            Some(Err(reason)) => {
                context.sound.stop(Sound::CrateShake);
                context.show_error(&reason);
                return false;
            }
            None => {}
        }
        match (&mut self.since_open_ms, &self.prize) {
            (Some(open_ms), Some(prize)) => {
                let before = std::mem::replace(open_ms, open_ms.saturating_add(context.elapsed_ms));
                if (before..*open_ms).contains(&RISE_MS) {
                    context.sound.play(if prize.rarity >= Rarity::Epic { Sound::Prize } else { Sound::PickupRare });
                }
                *open_ms < RISE_MS || !(context.confirms() || context.cancels())
            }
            (None, Some(_)) if self.age_ms >= SHAKE_MS => {
                self.since_open_ms = Some(0);
                context.sound.play(Sound::CrateOpen);
                true
            }
            _ => self.age_ms < 2 * SHAKE_MS || !context.cancels(),
        }
    }

    fn draw(&self, ui: &mut Painter) {
        ui.dim(Rect::SCREEN);
        let (Some(open_ms), Some(prize)) = (self.since_open_ms, &self.prize) else {
            let amplitude = 2 * (self.age_ms.min(SHAKE_MS) / 200) as i32;
            let sway = [-1, 1][(self.age_ms / 50 % 2) as usize] * amplitude;
            let hop = (self.age_ms / 90 % 2) as i32 * amplitude;
            ui.actor(WIDTH / 2 + sway, CRATE_Y - hop, &self.art, "idle", 4);
            return button_hints::draw_bar(ui, &[(Button::B, if self.age_ms >= 2 * SHAKE_MS { "Back" } else { "" })]);
        };
        let has_risen = open_ms >= RISE_MS;
        let left = RISE_MS.saturating_sub(open_ms) as i32;
        let lid =
            ui.atlas.find_suffixed(&self.art, "open").unwrap_or_else(|| ui.atlas.sprite(&self.art)).frame_at(open_ms);
        ui.anchored_frame(WIDTH / 2, CRATE_Y, lid, 4);
        if has_risen {
            let rays = ui.atlas.sprite("fx.rays").frame_at(open_ms);
            let scale = if prize.rarity >= Rarity::Epic { 4 } else { 2 };
            let side = ui.atlas.frame(rays).width * scale;
            let rect = Rect::new(WIDTH / 2 - side / 2, PRIZE_Y - side / 2, side, side);
            ui.push(rect, UiCommand::Silhouette { frame: rays, scale, colour: colour::of_rarity(prize.rarity) });
            draw_confetti(ui, open_ms - RISE_MS, MAX_CONFETTI * (prize.rarity as usize + 1) / Rarity::ALL.len());
        }
        let y = (PRIZE_Y + 200 * left * left / (RISE_MS * RISE_MS) as i32) & !1;
        ui.fit_sprite(Rect::new(WIDTH / 2 - 100, y - 72, 200, 144), &prize.art, !has_risen);
        if has_risen {
            let plate = Rect::centred(8, 600, 62);
            let destination = if prize.is_animal { "stable" } else { "stash" };
            ui.border(plate, "ui.focus");
            ui.text(plate.centre_x(), plate.y + 12, TextStyle::new(WHITE).centred(), &prize.name);
            let style = TextStyle::new(colour::of_rarity(prize.rarity)).centred();
            ui.text(plate.centre_x(), plate.y + 12 + LINE_HEIGHT, style, prize.rarity.name());
            button_hints::draw_bar(ui, &[(Button::A, "Take")]);
            ui.text(
                WIDTH - 10,
                button_hints::BAR.y + 8,
                TextStyle::new(CREAM).right(),
                format_args!("It goes to your {destination}."),
            );
        }
    }
}

fn draw_confetti(ui: &mut Painter, age_ms: u32, pieces: usize) {
    let mut rng = Rng::new(3);
    let sprite = ui.atlas.sprite("fx.confetti");
    let age = age_ms.min(4000) as i32;
    for _ in 0..pieces {
        let across = rng.random_range(-260..=260_i32);
        let up = rng.random_range(60..420_i32);
        let colour = rng.random::<u32>();
        let (x, y) = (WIDTH / 2 + across * age / (500 + age / 2), PRIZE_Y - up * age / 1000 + age * age / 4000);
        if y < button_hints::BAR.y {
            ui.sprite_frame(x & !1, y, sprite.nth(colour), 2);
        }
    }
}
