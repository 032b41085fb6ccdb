//! The landing screen, between Tower battles: the last battle's result, and the squad's next move.

use protocol::{
    BattleSummary, LandingKind, NextEnemy, Request, SquadAnimalCard, SquadMemberCard, TOP_FLOOR, TowerOrder,
};

use super::common::{
    ACTION_BAR, LandingState, MemberStatus, draw_floor_bar, draw_health, draw_prize_icon, draw_tokens, send_order,
};
use super::menu::{Page, TowerMenu};
use super::squad::Squad;
use super::stable::Stable;
use super::supplies::Supplies;
use crate::audio::Sound;
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::modes::tower::view::backdrop::{animal_position, draw_landing};
use crate::net::session::Session;
use crate::screens::{BaseScreen, Confirmation, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, INK, LIME, SILVER, SLATE, WHITE};
use crate::ui::{Dialog, LINE_HEIGHT, MinSec, Painter, TextStyle, button_hints, wrap_index};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Go,
    Shop,
    Crates,
    Team,
    Supplies,
    Squad,
    Leave,
}

pub(crate) struct LandingScreen {
    selected: Choice,
    confirmation: Option<Confirmation>,
}

impl LandingState<'_> {
    fn is_safe_floor(&self) -> bool {
        matches!(self.landing.kind, LandingKind::SafeFloor | LandingKind::Summit)
    }

    fn choices(&self) -> impl Iterator<Item = (Choice, &'static str, &'static str)> + Clone + use<> {
        let go = match self.landing.kind {
            LandingKind::Summit => "Finish",
            _ if !self.is_leader => {
                if self.me.is_ready {
                    "Wait"
                } else {
                    "Ready"
                }
            }
            LandingKind::Retry => "Retry",
            _ if self.landing.hint.is_some() => "Boss",
            _ => "Climb",
        };
        let leave = match self.landing.kind {
            LandingKind::SafeFloor => Some("Town"),
            LandingKind::BetweenFights | LandingKind::Retry => self.is_leader.then_some("Retreat"),
            LandingKind::Summit => None,
        };
        let choices = [
            Some((Choice::Go, "icon.tower", go)),
            Some((Choice::Shop, "icon.token", "Shop")),
            Some((Choice::Crates, "icon.crate", "Crates")),
            self.is_safe_floor().then_some((Choice::Team, "icon.paw", "Team")),
            (self.landing.kind == LandingKind::BetweenFights).then_some((Choice::Supplies, "icon.heart", "Tend")),
            (!self.landing.climb.is_solo).then_some((Choice::Squad, "icon.party", "Squad")),
            leave.map(|label| (Choice::Leave, "icon.exit", label)),
        ];
        choices.into_iter().flatten()
    }

    /// Draws what the squad is waiting for or should know, and returns the y below the text.
    fn draw_status_text(&self, ui: &mut Painter, area: Rect) -> i32 {
        let climb = &self.landing.climb;
        let style = TextStyle::new(CREAM);
        let is_awaited = |&(place, member): &(u8, &SquadMemberCard)| place != climb.leader && !member.is_ready;
        let awaited = (0..).zip(&climb.members).find(is_awaited).filter(|_| self.is_leader || self.me.is_ready);
        let is_recruiting = !climb.is_solo && climb.floor == 1 && climb.members.len() == 1;
        match (self.landing.kind, &self.landing.hint, awaited) {
            (LandingKind::Summit, ..) => {
                ui.paragraph(area, style, "The Tower is yours. Every crate can now be won again.")
            }
            _ if self.wipe_cooldown_secs > 0 => ui.paragraph(
                area,
                style,
                format_args!("The animals must rest for {}.", MinSec(self.wipe_cooldown_secs)),
            ),
            (LandingKind::Retry, ..) => {
                let advice = self.landing.advice.as_deref().unwrap_or_default();
                ui.paragraph(area, style, format_args!("One more try. {advice}"))
            }
            (_, Some(hint), _) => {
                ui.paragraph(area, TextStyle::new(CORAL), self.landing.advice.as_ref().unwrap_or(hint))
            }
            _ if is_recruiting => {
                ui.paragraph(area, style, format_args!("Invite from Squad, or give friends the code {}.", climb.code))
            }
            (.., Some((_, member))) => {
                ui.paragraph(area, style, format_args!("Waiting for {} to be ready.", member.name))
            }
            (LandingKind::SafeFloor, ..) => {
                ui.paragraph(area, style, "A safe floor. Everyone is healed, and the run can wait.")
            }
            (LandingKind::BetweenFights, ..) => ui.paragraph(
                area,
                style,
                format_args!("Wounds carry over. A wipe leads back to floor {}.", climb.checkpoint),
            ),
        }
    }

    fn retreat_dialog(&self, is_offline: bool) -> Dialog {
        let floor = self.landing.climb.checkpoint;
        let rest = match self.landing.kind {
            LandingKind::Retry if is_offline => " That declines the retry.",
            LandingKind::Retry => " That declines the retry, so the animals must rest.",
            _ => "",
        };
        Dialog::new(
            "Retreat?",
            format!("You go back to floor {floor}, and keep all that you have won.{rest}"),
            "Stay",
            "Retreat",
        )
    }
}

impl Default for LandingScreen {
    fn default() -> Self {
        Self { selected: Choice::Go, confirmation: None }
    }
}

impl LandingScreen {
    fn activate_selected(&mut self, context: &mut Context) -> Transition {
        let Some(state) = LandingState::from_session(&context.session) else { return Transition::Stay };
        let tower_order = match self.selected {
            Choice::Shop => return Transition::open(TowerMenu::at_landing(Page::Shop, &context.session)),
            Choice::Crates => return Transition::open(TowerMenu::at_landing(Page::Crates, &context.session)),
            Choice::Team => return Transition::open(Stable::default()),
            Choice::Supplies => return Transition::open(Supplies::at_most_hurt(&context.session)),
            Choice::Squad => return Transition::open(Squad::default()),
            Choice::Go if state.landing.kind == LandingKind::Summit => TowerOrder::ReturnToTown,
            Choice::Go if state.is_leader => TowerOrder::StartBattle,
            Choice::Go => TowerOrder::Ready(!state.me.is_ready),
            Choice::Leave if state.is_safe_floor() => TowerOrder::ReturnToTown,
            Choice::Leave => {
                self.confirmation = Some(Confirmation {
                    request: Request::Tower(TowerOrder::ReturnToCheckpoint),
                    dialog: state.retreat_dialog(context.session.is_offline()),
                });
                return Transition::Stay;
            }
        };
        send_order(context, tower_order);
        Transition::Stay
    }
}

impl Screen for LandingScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Landing
    }

    fn flags(&self) -> ScreenFlags {
        // The background is dimmed only while a dialog is open.
        if self.has_dialog() {
            ScreenFlags::IGNORES_EARLY_CONFIRM
        } else {
            ScreenFlags::IGNORES_EARLY_CONFIRM | ScreenFlags::UNDIMMED
        }
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            self.selected = Choice::Go;
        }
        let Some(choices) = LandingState::from_session(&context.session).map(|state| state.choices().map(|it| it.0))
        else {
            return Transition::Stay;
        };
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        let place = choices.clone().position(|it| it == self.selected).unwrap_or(0);
        let delta = context.input.menu_step().0;
        let place = wrap_index(place, delta, choices.clone().count());
        self.selected = choices.into_iter().nth(place).unwrap_or(Choice::Go);
        if delta != 0 {
            context.sound.play(Sound::MenuMove);
        }
        if context.input.pressed(Button::R2) || context.input.pressed(Button::L2) {
            Transition::OpenChat
        } else if context.confirms() {
            self.activate_selected(context)
        } else {
            Transition::Stay
        }
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(state) = LandingState::from_session(&context.session) else { return };
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let landing = state.landing;
        let climb = &state.landing.climb;
        let tower = context.session.tower();
        draw_floor_bar(ui, climb.floor, &landing.scenery.name);
        let right = draw_tokens(ui, WIDTH - 8, 6, tower.tokens) - 16;
        for floor in climb.checkpoint..climb.checkpoint.saturating_add(10).min(TOP_FLOOR + 1) {
            let x = right - 14 * i32::from(climb.checkpoint + 10 - floor);
            let is_last = floor == climb.checkpoint + 9;
            let colour = if floor <= climb.floor {
                GOLD
            } else if is_last {
                CORAL
            } else {
                SLATE
            };
            let rise = if is_last { 16 } else { 8 };
            ui.fill(Rect::new(x, 22 - rise, 10, rise), colour);
        }
        draw_members(ui, &state);

        let heading = if landing.last_battle.is_some() { 40 } else { 0 };
        let banner = Rect::centred(32, 620, heading + 3 * LINE_HEIGHT + 22);
        ui.border(banner, "ui.inset");
        let plate = ui.last_command();
        if let Some(summary) = &landing.last_battle {
            draw_battle_summary(ui, banner.inset(10), summary);
        }
        let text_area = banner.inset(10).inset_top(heading);
        let mut text_bottom = state.draw_status_text(ui, Rect { height: 2 * LINE_HEIGHT, ..text_area });
        if !landing.next_enemies.is_empty() {
            draw_next_enemies(ui, Rect { y: text_bottom + 4, ..text_area }, &landing.next_enemies);
            text_bottom += LINE_HEIGHT + 4;
        }
        ui.rect_mut(plate).height = text_bottom + 6 - banner.y;

        ui.fill(ACTION_BAR, INK);
        let width = ((WIDTH - 4) / state.choices().count() as i32) & !1;
        for (x, (choice, icon, label)) in (2..).step_by(width as usize).zip(state.choices()) {
            let slot = Rect::new(x, ACTION_BAR.y + 4, width - 2, 42);
            let is_chosen = choice == self.selected;
            let has_crates = choice == Choice::Crates && tower.crates.iter().any(|kind| kind.owned > 0);
            ui.border(slot, if is_chosen { "ui.focus" } else { "ui.inset" });
            let colour = if has_crates {
                GOLD
            } else if is_chosen {
                WHITE
            } else {
                SILVER
            };
            ui.icon_text(slot.centre_x(), slot.y + 13, icon, TextStyle::new(colour).centred(), label);
        }
        button_hints::draw_bar(
            ui,
            &[(Button::A, "Choose"), (Button::Left, "Move"), (Button::R2, "Chat"), (Button::Start, "Menu")],
        );
    }

    fn toasts_bottom(&self) -> Option<i32> {
        self.confirmation.is_none().then_some(ACTION_BAR.y)
    }
}

impl BaseScreen for LandingScreen {
    fn draw_world(&self, ui: &mut Painter, context: &Context) {
        if let Some(landing) = context.session.landing() {
            draw_landing(&mut ui.draw_list.world, ui.atlas, landing, ui.now_ms);
        }
    }

    fn play_music(&self, context: &mut Context) {
        context.sound.set_music(context.session.landing().map(|landing| &landing.scenery.music).as_slice());
    }

    fn has_dialog(&self) -> bool {
        self.confirmation.is_some()
    }

    /// Online, the server sends a squad that stays idle for six minutes back to its checkpoint, so the device may sleep
    /// only if the squad is already there.
    fn must_stay_awake(&self, session: &Session) -> bool {
        !session.is_offline()
            && session.landing().is_some_and(|landing| landing.climb.floor != landing.climb.checkpoint)
    }
}

fn draw_members(ui: &mut Painter, state: &LandingState) {
    let climb = &state.landing.climb;
    let players = state.landing.climb.members.len();
    for (player, member) in (0..).zip(&climb.members) {
        for (animal, SquadAnimalCard { health, .. }) in (0..).zip(&member.animals).filter(|_| member.is_in_tower) {
            draw_health(ui, animal_position(players, player, animal), *health, LIME);
        }
        if players > 1 {
            let y = 2 * animal_position(players, player, 0).1;
            ui.text(4, y - 20, TextStyle::new(if member.name == state.me.name { GOLD } else { SILVER }), &member.name);
            let MemberStatus { icon, label, colour } = MemberStatus::of(member, player == climb.leader);
            ui.icon_text(344, y - 20, icon, TextStyle::new(colour), label);
        }
    }
}

/// Draws one line that names the next floor's enemies, with their traits' icons. It stops when the line is full.
fn draw_next_enemies(ui: &mut Painter, area: Rect, enemies: &[NextEnemy]) {
    /// The room for an icon before a name, and a count after it.
    const EXTRAS_WIDTH: i32 = 52;
    let mut x = ui.text(area.x, area.y, TextStyle::new(ASH), "Next:").right() + 12;
    for NextEnemy { name, count, enemy_trait } in enemies {
        if x + ui.text_width(name) + EXTRAS_WIDTH > area.right() {
            break;
        }
        x = match enemy_trait {
            Some(card) => ui.icon_text(x, area.y, &card.icon, TextStyle::new(WHITE), name),
            None => ui.text(x, area.y, TextStyle::new(WHITE), name),
        }
        .right();
        if *count > 1 {
            x = ui.text(x + 6, area.y, TextStyle::new(SILVER), format_args!("x{count}")).right();
        }
        x += 16;
    }
}

fn draw_battle_summary(ui: &mut Painter, area: Rect, summary: &BattleSummary) {
    let mut x = ui
        .text(area.x, area.y + 8, TextStyle::new(if summary.is_won { GOLD } else { CORAL }), &summary.heading)
        .right()
        + 16;
    if summary.is_won {
        x = ui
            .icon_text(x, area.y + 8, "icon.token", TextStyle::new(CREAM), format_args!("+{}", summary.tokens))
            .right()
            + 12;
    }
    for art in &summary.crates {
        x = ui.small_icon(x, area.y, art).right() + 4;
    }
    if let Some(prize) = &summary.prize {
        draw_prize_icon(ui, x + 8, area.y, prize);
        ui.text(x + 46, area.y + 8, TextStyle::new(colour::of_rarity(prize.rarity)), "Drop!");
    }
}
