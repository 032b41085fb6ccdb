//! The Candy Cannon match screen: input, and the HUD beside the grid.

use protocol::{CandyPlayerCard, CandyPlayerState, CandyView, Gauge, Runner, TickSpan};

use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::modes::candy::view::{self, CandyClient, TICK_RATE};
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, INK, PINK, SHADE, SILVER, SKY, WHITE};
use crate::ui::{LINE_HEIGHT, MinSec, Painter, TextStyle, button_hints};

/// The HUD panel. The grid fills the rest of the screen.
const PANEL: Rect = Rect::new(448, 0, WIDTH - 448, button_hints::BAR.y);
const PATTERN_BOX: Rect = Rect::new(PANEL.x + 4, 66, 88, 88);
const SCORES_Y: i32 = 158;
const SCORE_ROW_HEIGHT: i32 = 36;

pub(crate) struct CandyScreen {
    pub client: CandyClient,
}

impl CandyScreen {
    pub(super) fn new(context: &Context) -> Self {
        Self { client: CandyClient::new(context.atlas.clone()) }
    }
}

impl Screen for CandyScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Candy
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::UNDIMMED | ScreenFlags::PLAYER_BINDINGS | ScreenFlags::EVERY_PRESS | ScreenFlags::WAITS_TO_RESUME
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.client.read_input(&context.input);
        if context.input.pressed(Button::R2) && !context.session.is_offline() {
            return Transition::OpenChat;
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some((view, (runner, _))) = context.session.candy().zip(self.client.runner_and_sequence()) else { return };
        let tick = self.client.predicted_tick(view);
        let TickSpan { start, end } = view.card.span;
        ui.fill(PANEL, INK);
        let left = end.saturating_sub(tick.max(start)).div_ceil(TICK_RATE);
        ui.text(
            PANEL.centre_x(),
            4,
            TextStyle::new(if left <= 30 { CORAL } else { WHITE }).large().centred(),
            MinSec(left),
        );
        if let Some(phase) = view.card.phases.get(view::phase_index(view)) {
            ui.text(PANEL.centre_x(), 44, TextStyle::new(PINK).centred(), phase);
        }
        draw_pattern(ui, view);
        draw_abilities(ui, view, runner, tick);
        for (player, (card, contestant)) in (0..=u8::MAX).zip(view.card.players.iter().zip(&view.state.players)) {
            draw_score(ui, &card.name, &card.art, contestant, player == view.card.me);
        }
        if tick < start {
            draw_countdown(ui, view, (start - tick).div_ceil(TICK_RATE));
        } else if tick >= end {
            let banner = Rect::new(0, 186, PANEL.x, 64);
            ui.dim(banner);
            ui.text(banner.centre_x(), banner.y + 14, TextStyle::new(GOLD).large().centred(), "Time!");
        }
        let cleanse = if runner.has_cleanser { "Cleanser" } else { "" };
        let chat = if context.session.is_offline() { "" } else { "Chat" };
        if context.is_waiting_to_resume {
            button_hints::draw_bar(ui, &[(Button::A, "Go on with your match"), (Button::Start, "Menu")]);
        } else if runner.is_trapped {
            let seconds = view.state.private.trapped_until.saturating_sub(tick).div_ceil(TICK_RATE);
            button_hints::draw_bar(ui, &[(Button::B, cleanse)]);
            ui.text(
                WIDTH / 2,
                button_hints::BAR.y + 8,
                TextStyle::new(PINK).centred(),
                format_args!("Stuck for {seconds} s"),
            );
        } else {
            button_hints::draw_bar(
                ui,
                &[(Button::A, "Smack"), (Button::Start, "Menu"), (Button::R2, chat), (Button::B, cleanse)],
            );
        }
    }

    fn toasts_bottom(&self) -> Option<i32> {
        Some(button_hints::BAR.y)
    }

    fn draw_overlay(&self, ui: &mut Painter, _: &Context) {
        self.client.draw_numbers(ui);
    }
}

impl BaseScreen for CandyScreen {
    fn update_world(&mut self, context: &mut Context, elapsed_ms: u32) {
        self.client.update(elapsed_ms, &mut context.session, &context.saves.settings, &mut context.sound);
    }

    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        if let Some(view) = context.session.candy() {
            self.client.draw(&mut ui.draw_list.world, view, &context.saves.settings);
        }
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(context.session.candy().map(|view| &view.card.music).as_slice());
    }
}

fn draw_pattern(ui: &mut Painter, view: &CandyView) {
    let private = &view.state.private;
    ui.border(PATTERN_BOX, "ui.focus");
    for (place, &colour) in (0..).zip(&private.pattern) {
        let (x, y) = (PATTERN_BOX.x + 9 + 26 * (place % 3), PATTERN_BOX.y + 10 + 26 * (place / 3));
        if private.filled_mask >> place & 1 == 0 {
            ui.sprite_frame(x & !1, y, ui.atlas.sprite(view::sweet_art(colour, true)).nth(0), 2);
        } else {
            ui.fill(Rect::new((x + 6) & !1, y + 6, 6, 6), ASH);
        }
    }
}

/// Draws the cooldown bar of the smack (a shove), and the status of the Cleanser (an item that clears sticky cells).
fn draw_abilities(ui: &mut Painter, view: &CandyView, runner: &Runner, tick: u32) {
    let refill = view.card.smack_recharge_ticks;
    let x = PATTERN_BOX.right() + 4;
    let left = view.state.private.smack_ready_tick.saturating_sub(tick);
    let smack = ui.sprite(x, PATTERN_BOX.y + 6, "action.smack");
    let bar = Rect::new(smack.right() + 2, smack.y + 8, PANEL.right() - smack.right() - 6, 16);
    ui.bar(bar, Gauge::new(refill.saturating_sub(left), refill), if left == 0 { PINK } else { ASH });
    let cleanser = ui.sprite(x, PATTERN_BOX.y + 50, "action.cleanser");
    match (runner.has_cleanser, runner.cleanser_steps_left) {
        (_, steps @ 1..) => _ = ui.text(bar.x + 4, cleanser.y + 8, TextStyle::new(SKY), steps),
        (true, _) => _ = button_hints::draw_glyph(ui, bar.x + 4, cleanser.y + 8, Button::B),
        (false, _) => ui.dim(cleanser),
    }
    if left > 0 {
        ui.dim(smack);
    }
}

fn draw_score(ui: &mut Painter, name: &str, art: &str, contestant: &CandyPlayerState, is_me: bool) {
    let row = Rect::new(
        PANEL.x + 2,
        SCORES_Y + SCORE_ROW_HEIGHT * (i32::from(contestant.place) - 1),
        PANEL.width - 4,
        SCORE_ROW_HEIGHT,
    );
    if is_me {
        ui.fill(row, SHADE);
    }
    ui.actor(row.x + 14, row.bottom() - 6, art, "idle", 2);
    let [first, second] = if contestant.has_left {
        [ASH, ASH]
    } else if is_me {
        [GOLD, GOLD]
    } else {
        [SILVER, WHITE]
    };
    ui.text(row.x + 32, row.y, TextStyle::new(first), name);
    ui.text(row.x + 32, row.y + 18, TextStyle::new(second), contestant.score);
    if contestant.place == 1 && contestant.score > 0 {
        ui.sprite(row.right() - 22, row.y + 18, "icon.crown");
    }
}

/// Draws the start countdown over the cannon, where it hides no player's starting cell.
fn draw_countdown(ui: &mut Painter, view: &CandyView, seconds: u32) {
    let plate = Rect::new(104, 130, 218, 160);
    ui.border(plate, "ui.focus");
    ui.text(plate.x + 16, plate.y + 34, TextStyle::new(GOLD), "You:");
    if let Some(CandyPlayerCard { art, .. }) = view.card.players.get(usize::from(view.card.me)) {
        ui.actor(plate.x + 92, plate.y + 66, art, "idle", 4);
    }
    ui.text(plate.right() - 44, plate.y + 26, TextStyle::new(WHITE).large().centred(), seconds);
    let text_area = Rect { height: 3 * LINE_HEIGHT, ..plate.inset(10).inset_top(72) };
    ui.paragraph(text_area, TextStyle::new(CREAM).centred(), "Take the bright sweets. Keep off the pink.");
}
